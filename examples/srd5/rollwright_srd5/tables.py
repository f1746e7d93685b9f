"""The rulebook's lists and tables."""

from typing import NamedTuple

import rollwright as rw

ABILITIES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")

SKILLS_BY_ABILITY = {
    "strength": ("athletics",),
    "dexterity": ("acrobatics", "sleight of hand", "stealth"),
    "intelligence": ("arcana", "history", "investigation", "nature", "religion"),
    "wisdom": ("animal handling", "insight", "medicine", "perception", "survival"),
    "charisma": ("deception", "intimidation", "performance", "persuasion"),
}
SKILLS = {skill: ability for ability, skills in SKILLS_BY_ABILITY.items() for skill in skills}

DAMAGE_TYPES = (
    *("bludgeoning", "piercing", "slashing"),
    *("acid", "cold", "fire", "force", "lightning", "necrotic", "poison", "psychic", "radiant", "thunder"),
)

POINT_COST = rw.Table({8: 0, 9: 1, 10: 2, 11: 3, 12: 4, 13: 5, 14: 7, 15: 9})

# By character level.
PROFICIENCY_BONUS = rw.Table({(1, 4): 2, (5, 8): 3, (9, 12): 4, (13, 16): 5, (17, 20): 6})
FIGHTER_ATTACKS = rw.Table({(1, 4): 1, (5, 10): 2, (11, 19): 3, 20: 4})
CANTRIP_DICE = rw.Table({(1, 4): 1, (5, 10): 2, (11, 16): 3, (17, 20): 4})
SPELL_SLOTS = rw.Table(
    {
        # Slots of 1st, 2nd and 3rd level.
        1: (2, 0, 0),
        2: (3, 0, 0),
        3: (4, 2, 0),
        4: (4, 3, 0),
        5: (4, 3, 2),
        (6, 20): (4, 3, 3),
    }
)


class CharacterClass(NamedTuple):
    hit_die: int
    saves: tuple[str, str]
    casts_with: str | None = None
    spells: tuple[str, ...] = ()


CLASSES = {
    "fighter": CharacterClass(10, ("strength", "constitution")),
    "cleric": CharacterClass(8, ("wisdom", "charisma"), "wisdom", ("cure wounds", "shield of faith")),
    "wizard": CharacterClass(
        6, ("intelligence", "wisdom"), "intelligence", ("fire bolt", "magic missile", "burning hands")
    ),
}


class Armor(NamedTuple):
    base: int
    weight: str


ARMOR = {
    "none": Armor(10, "light"),
    "leather": Armor(11, "light"),
    "studded leather": Armor(12, "light"),
    "chain shirt": Armor(13, "medium"),
    "scale mail": Armor(14, "medium"),
    "half plate": Armor(15, "medium"),
    "chain mail": Armor(16, "heavy"),
    "plate": Armor(18, "heavy"),
}


class Damage(NamedTuple):
    dice: int
    sides: int
    type: str
    bonus: int = 0


class Weapon(NamedTuple):
    damage: Damage
    abilities: tuple[str, ...] = ("strength",)


FINESSE = ("strength", "dexterity")
RANGED = ("dexterity",)

WEAPONS = {
    "dagger": Weapon(Damage(1, 4, "piercing"), FINESSE),
    "mace": Weapon(Damage(1, 6, "bludgeoning")),
    "rapier": Weapon(Damage(1, 8, "piercing"), FINESSE),
    "longsword": Weapon(Damage(1, 8, "slashing")),
    "greataxe": Weapon(Damage(1, 12, "slashing")),
    "greatsword": Weapon(Damage(2, 6, "slashing")),
    "longbow": Weapon(Damage(1, 8, "piercing"), RANGED),
}
