"""The rules of Realm of Strife that the case files leave out."""

from fractions import Fraction
from itertools import product

import pytest

import rollwright as rw
from rulesets.verbs import assert_verbs_agree

strife = rw.ruleset("strife")
person = strife.character


def layers(slot, *names, **traits):
    return [{"slot": slot, "layer": name, **traits} for name in names]


def target_number(character, *args, **keywords):
    return rw.roll(character.stat_test(*args, **keywords), faces=[10])["target_number"]


def test_the_tables_row_by_row():
    sheets = [person(strength=score, intellect=score, initiative=score) for score in range(21)]
    assert [each.damage_modifier for each in sheets] == [-2] * 4 + [-1] * 4 + [0] * 7 + [1] * 3 + [2, 2, 3]
    assert [each.spirit_per_level for each in sheets] == [-1] * 7 + [0] * 4 + [1] * 5 + [2] * 3 + [3] * 2
    assert [each.movement for each in sheets] == [3] * 4 + [4] * 14 + [5] * 3


def test_modifiers_take_a_stat_past_20_and_a_20_still_fails():
    giant = person(strength=20, equipment=[rw.Item(name="Belt", modifiers=[rw.add("STR", 4)])])
    assert (giant.strength, giant.damage_modifier) == (24, 3)
    assert rw.odds(giant.stat_test("strength"))["success"][True] == Fraction(19, 20)


def test_a_1_is_not_special():
    assert not rw.roll(person(charm=0).stat_test("charm"), faces=[1])["success"]


@pytest.mark.parametrize(
    ("difficulty", "advantage"),
    {
        "Very Easy": 10,
        "easy": 5,
        "normal": 0,
        "moderate": -5,
        "HARD": -10,
        "very_hard": -15,
        "nearly impossible": -20,
    }.items(),
)
def test_difficulties(difficulty, advantage):
    assert target_number(person(), "charm", difficulty) == 10 + advantage


def test_every_part_of_a_target_number_adds_up():
    helper = person(strength=9, wisdom=14)
    number = target_number(person(strength=12, wisdom=15), ["STR", "wis"], 2, helpers=[helper] * 2, dc=13)
    assert number == 13 + 2 + 5 + 5 - 3


def test_stiff_armour_lowers_agility_and_dodge_but_not_avoidance():
    knight = person(worn=layers("chest", "base", "mid", stiff=True))
    tested = [target_number(knight, stat) for stat in ("AGIL", "Dodge", "AVD")]
    assert tested == [8, 8, 10]
    assert target_number(person(), "agility", helpers=[knight]) == 14


@pytest.mark.parametrize("stat", ["movement", "ac", "level", "strenght"])
def test_only_stats_and_dodge_can_be_tested(stat):
    with pytest.raises(rw.UnknownNameError):
        person().stat_test(stat)


def test_a_test_of_no_stats_is_refused():
    for action in (person().stat_test, person().stat_series):
        with pytest.raises(rw.RefusedError, match="at least one stat"):
            rw.roll(action([]))


def test_a_roll_off_until_decided_throws_again_and_has_exact_odds():
    contest = person(strength=12).roll_off("strength", person(), until_decided=True)
    rolled = rw.roll(contest, faces=[3, 5, 6, 8, 4, 9])
    assert (rolled["result"], rolled["margin"]) == ("loss", -3)
    margins = [own + 2 - theirs for own, theirs in product(range(1, 13), repeat=2) if own + 2 != theirs]
    odds = rw.odds(contest)["result"]
    assert odds["win"] == Fraction(sum(margin > 0 for margin in margins), len(margins))
    assert odds["win"] + odds["loss"] == 1
    assert odds.unresolved == 0


def test_either_side_of_a_roll_off_can_have_advantage():
    contest = person().roll_off("charm", person(wisdom=12), "WIS", advantage="easy", target_advantage=-2)
    assert rw.roll(contest, faces=[4, 4])["margin"] == 5


def test_layers_are_counted_by_slot_however_it_is_spelt():
    worn = [*layers("Left Arm", "base"), *layers("left_arm", "Top"), *layers("chest", "base", "mid", "top")]
    knight = person(agility=18, worn=worn)
    assert (knight.double_layers, knight.triple_layers, knight.melee_hit, knight.melee_crit) == (1, 1, 5, 3)
    stricter = rw.ruleset("strife", triple_counts_as_double=True).character(agility=18, worn=worn)
    assert (stricter.double_layers, stricter.melee_hit) == (2, 4)


def test_a_piece_that_is_not_equipped_counts_for_nothing():
    spare = layers("head", "base", "mid", armor=5, stiff=True, noisy=True, equipped=False)
    knight = person(worn=layers("head", "base", armor=2) + spare)
    assert (knight.armor, knight.stiff, knight.noisy, knight.double_layers) == (2, 0, 0, 0)


def test_every_badly_layered_slot_is_reported():
    with pytest.raises(rw.CharacterError, match=r"(?s)head.*chest"):
        person(worn=layers("head", "base", "base") + layers("chest", "mid", "top"))


@pytest.mark.parametrize(
    ("race", "movement"),
    [
        ("human", 3.5),
        ("elf", 3.5),
        (" Dwarf", 4),
        ({"name": "dwarf"}, 3.5),
        ({"name": "golem", "implacable": True, "movement": -1}, 3),
        ({"name": "slug", "movement": -9}, 0),
    ],
)
def test_race_and_triple_layers_set_movement(race, movement):
    assert person(race=race, worn=layers("legs", "base", "mid", "top")).movement == movement


@pytest.mark.parametrize(
    "fields",
    [
        {"weapon": {"damage": "1d"}},
        {"weapon": {"kind": "psychic"}},
        {"race": {"name": "elf", "resistances": {"fire": 5}}},
        {"max_fury": 3, "fury": 4},
    ],
)
def test_bad_fields_are_refused(fields):
    with pytest.raises(rw.CharacterError):
        person(**fields)


@pytest.mark.parametrize("pool", ["vigor", "stealth", "fury", "spirit", "faith", "focus"])
def test_a_class_pool_is_spent_and_regained(pool):
    spent = rw.roll(person(**{f"max_{pool}": 8}).spend(pool.title(), 5)).after["actor"]
    assert spent.value_of(pool) == 3
    with pytest.raises(rw.RefusedError, match=f"takes 4 {pool}, and 3 is left"):
        rw.roll(spent.spend(pool, 4))
    assert rw.roll(spent.regain(pool, 20)).after["actor"].value_of(pool) == 8


def test_noisy_armour_costs_stealth_and_focus():
    rogue = person(max_stealth=10).replace(worn=layers("chest", "base", "mid", noisy=True))
    assert (rogue.stealth, rogue.focus_penalty) == (4, 2)


def test_a_new_level_adds_hp_and_spirit():
    mage = person(stamina=8, intellect=16, max_spirit=10).level_up(hit_die=3)
    assert (mage.level, mage.max_hp, mage.max_spirit) == (2, 19, 12)
    assert person(intellect=16).level_up().max_spirit == 0


def test_a_critical_doubles_damage_after_it_is_held_to_0():
    weakling = person(strength=1)
    assert rw.roll(weakling.attack(person()), faces=[90, 1, 1])["damage"] == 0
    assert rw.roll(weakling.attack(person()), faces=[90, 1, 5])["damage"] == 6
    assert not rw.roll(weakling.attack(person()), faces=[9])["hit"]


def test_creation_takes_only_what_3d6_can_roll():
    assert len(person(strength=19, charm=2).creation_problems()) == 2
    strengths = [strife.generate(seed=seed).strength for seed in range(300)]
    assert sum(9 <= strength <= 12 for strength in strengths) / 300 == pytest.approx(104 / 216, abs=0.1)


@pytest.mark.parametrize(
    "action",
    [
        lambda actor, other: actor.stat_test(["strength", "charm"], helpers=[other]),
        lambda actor, other: actor.stat_series(["agility", "dodge"]),
        lambda actor, other: actor.roll_off("wisdom", other),
        lambda actor, other: actor.roll_off("wisdom", other, until_decided=True),
        lambda actor, other: actor.sneak(other),
        lambda actor, other: actor.resist("Holy", projectile=True),
        lambda actor, other: actor.attack(other),
        rw.duel,
    ],
)
def test_the_four_verbs_agree(action):
    assert_verbs_agree(action(strife.generate(seed=1), strife.generate(seed=2)))


def test_modifiers_keep_half_inches_and_stop_at_the_floors():
    runner = rw.ruleset("strife").character(initiative=18)
    assert runner.with_effect("slow", rw.multiply("movement", 0.5)).movement == 2.5
    cursed = runner.with_effect(
        "curse", *(rw.add(name, -99) for name in ("movement", "melee_crit", "max_hp"))
    )
    assert (cursed.movement, cursed.melee_crit, cursed.max_hp) == (0, 0, 1)
