"""The percentile game's skills, point buy and combat, beyond what its cases reach."""

from fractions import Fraction

import pytest

import rollwright as rw

GAME = rw.ruleset("percentile")
make = GAME.character

# These stats give each category a different modifier.
STATS = {"STR": 15, "CON": 7, "SIZ": 12, "INT": 13, "POW": 17, "DEX": 14, "CHA": 18}
MODIFIERS = {"agility": 4, "talk": 10, "knowledge": 3, "hands": 9, "perception": 5, "stealth": -5}
RULEBOOK = {
    "agility": "Acrobatics 10, Boating 5, Brawl 25, Climb 40, Dodge 5, Dressage -, Jump 25, Ride 5, Swim 25, "
    "Throw 25, 1H Weapon Parry 10, 2H Weapon Parry 5, Dance of Daggers -, Dance of Storms -, Shield Parry 15",
    "perception": "Listen 25, Scan 25, Search 25, Track 25",
    "knowledge": "Court Lore 10, Critter Lore 5, Doublebluff 5, Evaluate Goods 5, First Aid 10, Gaming 10, "
    "Heraldry 10, History -, Horses and Castles 5, Keeptown Lore 10, Plant Lore 5, Professional Skill 10, "
    "Read and Write a Specific Language -, Veterinary 5",
    "hands": "Conceal 5, Cut Purse 5, Devise 5, Lockpick 5, Play a Specific Instrument -, "
    "Professional Craft 10, Sleight of Hand 5, 1H Cutting Weapons 5, 2H Cutting Weapons 10, "
    "1H Smashing Weapons 10, 2H Smashing Weapons 5, Archery 5, Crossbow 25, Thrusting Weapons 15",
    "stealth": "Hide 10, Sneak 10, Stalk 5",
    "talk": "Fast Talk 5, Orate 5, Sing 5, Speak another specific Language -",
}
ROWS = [(group, *row.rsplit(" ", 1)) for group, rows in RULEBOOK.items() for row in rows.split(", ")]


@pytest.mark.parametrize(("group", "skill", "base"), ROWS)
def test_every_skill_has_its_base_and_category(group, skill, base):
    start = MODIFIERS[group] + (0 if base == "-" else int(base))
    assert make(**STATS).chance(skill) == (0 if base == "-" else start)
    trained = make(**STATS, skills={skill: 7})
    assert getattr(trained, skill.lower().replace(" ", "_")) == start + 7
    assert any("grant" in problem for problem in trained.creation_problems()) == (base == "-")


def test_a_granted_skill_is_legal_and_starts_at_its_modifier():
    scholar = make(intelligence=14, granted=["History"])
    assert scholar.history == 4
    assert scholar.replace(skills={"history": 20}).creation_problems() == []


def test_languages_and_instruments_are_separate_skills():
    bard = make(
        intelligence=12, skills={"Speak Old Elvish": 20, "play lute": 30}, granted=["speak oldelvish"]
    )
    chances = map(bard.chance, ["speak_old_elvish", "speak dwarvish", "Play Lute", "read and write elvish"])
    assert list(chances) == [22, 0, 32, 0]
    assert bard.creation_problems() == ["play_lute has to be taught, so it needs the GM's grant"]
    assert rw.roll(bard.skill_check("SPEAK OLD ELVISH"), faces=[22])["success"]
    with pytest.raises(rw.UnknownNameError, match="speak_native_language"):
        bard.skill_check("speak native langage")


def test_the_gm_can_add_a_skill():
    added = {"Whip Craft": {"category": "Manipulation", "base": 20}}
    tamer = make(DEX=13, added_skills=added, skills={"whipcraft": 10}, weapon={"skill": "whip craft"})
    assert tamer.attack_chance == rw.roll(tamer.skill_check("Whip Craft"))["chance"] == 33
    with pytest.raises(rw.CharacterError, match="already on the skill list"):
        make(added_skills={"Fast Talk": {"category": "stealth"}})


def test_a_cult_skill_needs_a_grant_or_its_premium():
    outsider = make(skills={"heraldry": 225}, cult_skills={"Heraldry": 0})
    assert "cult skill" in outsider.creation_problems()[0]
    assert outsider.replace(cult_skills={"heraldry": 5}).creation_problems() == []
    dear = outsider.replace(cult_skills={"heraldry": 6})
    assert "301" in dear.creation_problems()[0]
    assert dear.replace(granted=["heraldry"]).creation_problems() == []


def test_a_buckler_or_an_unusual_weapon_changes_the_base_chance():
    assert make(buckler=True).shield_parry == 5
    assert make(weapon={"skill": "1h cutting weapons", "base_chance": 15}).attack_chance == 15


@pytest.mark.parametrize(
    ("build", "dice"),
    [(2, "-1d4"), (12, "-1d4"), (13, "0"), (24, "0"), (25, "+1d4"), (32, "+1d4"), (33, "+1d6"), (40, "+1d6"),
     (41, "+2d6"), (56, "+2d6"), (57, "+3d6"), (72, "+3d6"), (73, "+4d6")],
)  # fmt: skip
def test_damage_modifier(build, dice):
    assert make(size=1, strength=build - 1).damage_modifier == dice


def test_every_creation_problem_is_listed():
    fields = {"STR": 40, "SIZ": 7, "INT": 7, "CON": 17, "skills": {"climb": 250}}
    spells = {"common_spells": {"heal": 6, "light": 1}, "divine_spells": {"divination": 4}}
    assert len(make(**fields, **spells).creation_problems()) == 8
    blessed = make(**spells, cult_rank="Lord", bonus_common_points=1, bonus_divine_points=1)
    assert blessed.creation_problems() == []


def test_few_stat_points_are_only_advised_against():
    assert make().creation_problems() == []
    assert "75" in make().creation_advice()[0]
    assert make(strength=15).creation_advice() == []


@pytest.mark.parametrize(
    "fields",
    [
        {"weapon": {"skill": "swrod"}},
        {"weapon": {"damage": "1d"}},
        {"parry_skill": "dodgy"},
        {"skills": {"fast talk": 1, "fast_talk": 2}},
        {"common_spells": {"heal": 7}},
        {"common_spells": {"blaze": 2}},
        {"common_spells": {"teach": 1}},
        {"divine_spells": {"vision": 3}},
        {"cult_rank": "pope"},
    ],
)
def test_impossible_characters(fields):
    with pytest.raises(rw.CharacterError):
        make(**fields)


@pytest.mark.parametrize("seed", range(10))
def test_generated_characters_spend_every_point(seed):
    hero = GAME.generate(seed=seed)
    assert hero.stat_points + hero.skill_points == 300
    assert hero.creation_problems() == hero.creation_advice() == []


def test_a_generated_character_is_built_around_its_fixed_fields():
    hero = GAME.generate(seed=1, STR=17, weapon={"skill": "Crossbow"}, cult_rank="none")
    assert (hero.strength, hero.stat_points + hero.skill_points, hero.divine_spells) == (17, 300, {})
    assert hero.skills["crossbow"] > 20


def test_attack_odds_and_simulation():
    # 25% to hit and 5% to dodge; 1d3 less 1 armor.
    attack, lands = make().attack(make(armor=1)), Fraction(25 * 95, 100**2)
    assert rw.odds(attack)["damage"][2] == lands / 3
    assert rw.simulate(attack, 200_000, seed=1)["damage"].mean == pytest.approx(lands, abs=0.01)


@pytest.mark.parametrize(
    ("second", "winner"),
    [({}, "first"), ({"dexterity": 11}, "second"), ({"size": 16, "dexterity": 10, "strength": 4}, "second")],
)
def test_duel_order(second, winner):
    duel = rw.duel(make(hp=1), make(hp=1, **second))
    assert rw.roll(duel, faces=[1, 100, 3])["winner"] == winner


@pytest.mark.parametrize("example", GAME.examples, ids=lambda example: example.title)
def test_examples(example):
    built = example.build(GAME)
    read = (
        built.value_of if isinstance(built, rw.Character) else rw.roll(built, faces=example.faces).__getitem__
    )
    assert {name: read(name) for name in example.expect} == example.expect
