"""The skill list, and how a skill is found by its name."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated

import rollwright as rw

TAUGHT = None
"""The rulebook's `---`: no chance at all until someone teaches it."""

AGILITY = {
    "acrobatics": 10,
    "boating": 5,
    "brawl": 25,
    "climb": 40,
    "dodge": 5,
    "dressage": TAUGHT,
    "jump": 25,
    "ride": 5,
    "swim": 25,
    "throw": 25,
}
PARRIES = {
    "1h_weapon_parry": 10,
    "2h_weapon_parry": 5,
    "dance_of_daggers": TAUGHT,
    "dance_of_storms": TAUGHT,
    "shield_parry": 15,
}
BUCKLER_PARRY = 5
PERCEPTION = {
    "listen": 25,
    "scan": 25,
    "search": 25,
    "track": 25,
}
KNOWLEDGE = {
    "court_lore": 10,
    "critter_lore": 5,
    "doublebluff": 5,
    "evaluate_goods": 5,
    "first_aid": 10,
    "gaming": 10,
    "heraldry": 10,
    "history": TAUGHT,
    "horses_and_castles": 5,
    "keeptown_lore": 10,
    "plant_lore": 5,
    "professional_skill": 10,
    "read_and_write_a_specific_language": TAUGHT,
    "veterinary": 5,
}
MANIPULATION = {
    "conceal": 5,
    "cut_purse": 5,
    "devise": 5,
    "lockpick": 5,
    "play_a_specific_instrument": TAUGHT,
    "professional_craft": 10,
    "sleight_of_hand": 5,
}
WEAPONS = {
    "1h_cutting_weapons": 5,
    "2h_cutting_weapons": 10,
    "1h_smashing_weapons": 10,
    "2h_smashing_weapons": 5,
    "archery": 5,
    "crossbow": 25,
    "thrusting_weapons": 15,
}
STEALTH = {
    "hide": 10,
    "sneak": 10,
    "stalk": 5,
}
COMMUNICATION = {
    "fast_talk": 5,
    "orate": 5,
    "sing": 5,
    "speak_another_specific_language": TAUGHT,
}
NATIVE_LANGUAGE = "speak_native_language"

CATEGORIES: Mapping[str, Mapping[str, int | None]] = {
    "agility": AGILITY | PARRIES,
    "communication": COMMUNICATION,
    "knowledge": KNOWLEDGE,
    "manipulation": MANIPULATION | WEAPONS,
    "perception": PERCEPTION,
    "stealth": STEALTH,
}
ATTACK_SKILLS = {"brawl", "throw", *WEAPONS}
DEFENCE_SKILLS = {"dodge", *PARRIES}

# Each language and instrument is a skill of its own, such as "speak_elvish" or "play_lute".
FAMILIES = {
    "read_and_write": "read_and_write_a_specific_language",
    "play": "play_a_specific_instrument",
    "speak": "speak_another_specific_language",
}
# The lookahead keeps a misspelling of a listed skill from passing as a new language.
FAMILY_MEMBER = re.compile(
    rf"({'|'.join(FAMILIES)})_(?!native|another|a_specific).+(?<!_language)(?<!_instrument)"
)


class Skill(rw.Record):
    """A row of the skill list. With no base chance, it has to be taught."""

    category: Annotated[str, rw.one_of(tuple(CATEGORIES), "skill category")]
    base: rw.Amount | None = TAUGHT


SKILLS = {
    name: Skill(category=category, base=base)
    for category, rows in CATEGORIES.items()
    for name, base in rows.items()
}
LISTED = dict.fromkeys([*SKILLS, NATIVE_LANGUAGE])


def snake_case(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def skill_name(text: str, others: Iterable[str] = ()) -> str:
    """The listed skill, other skill, language or instrument that `text` spells."""
    if text in LISTED:
        return text
    try:
        return rw.match_name(text, [*LISTED, *others], "skill")
    except rw.UnknownNameError:
        if FAMILY_MEMBER.fullmatch(name := snake_case(text)):
            return name
        raise


def skill_row(name: str, added: Mapping[str, Skill]) -> Skill:
    if name in SKILLS:
        return SKILLS[name]
    if name not in added and (member := FAMILY_MEMBER.fullmatch(name)):
        return SKILLS[FAMILIES[member[1]]]
    return added[name]
