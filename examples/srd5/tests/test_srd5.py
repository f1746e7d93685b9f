from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
import rollwright_srd5
from rollwright_srd5 import Creature

import rollwright as rw
from rollwright.testing import assert_plugin_ok

FIGHTER = Creature(STR=16, CON=14, armor="chain mail", skills=["Athletics"])
WIZARD = Creature(character_class="wizard", level=3, INT=16, DEX=14)
CLERIC = Creature(character_class="cleric", level=3, WIS=16, weapon="mace")
DYING = FIGHTER.replace(hp=0)


def after(action, *faces, role="actor"):
    return rw.roll(action, faces=faces).after[role]


def test_the_plugin_is_sound():
    assert_plugin_ok(rollwright_srd5)


def test_modifiers_and_proficiency():
    assert [Creature(STR=score).modifier("strength") for score in (1, 9, 10, 11, 20, 30)] == [
        -5,
        -1,
        0,
        0,
        5,
        10,
    ]
    assert [Creature(level=level).proficiency_bonus for level in (1, 4, 5, 9, 16, 17)] == [2, 2, 3, 4, 5, 6]


def test_point_buy():
    standard = Creature(STR=15, DEX=14, CON=13, INT=12, WIS=10, CHA=8)
    assert standard.creation_problems() == []
    assert standard.replace(CHA=9).creation_problems() == ["the scores cost 28 points, of 27"]
    assert standard.replace(STR=16).creation_problems() == ["strength is bought from 8 to 15, not 16"]
    half_orc = standard.replace(gear=[rw.Item(name="half-orc", modifiers=[rw.add("strength", 2)])])
    assert (half_orc.strength, half_orc.creation_problems()) == (17, [])


@pytest.mark.parametrize(
    ("advantage", "disadvantage", "chance"),
    [(False, False, "1/20"), (True, False, "39/400"), (False, True, "1/400"), (True, True, "1/20")],
)
def test_a_natural_20(advantage, disadvantage, chance):
    assert rw.odds(FIGHTER.check("STR", 10, advantage, disadvantage))["natural"][20] == Fraction(chance)
    assert rw.odds(FIGHTER.attack(WIZARD, advantage, disadvantage))["critical"][True] == Fraction(chance)


def test_proficiency_counts_for_known_skills_and_the_saves_of_the_class():
    tests = [
        FIGHTER.check("athletics", 15),
        FIGHTER.check("STR", 15),
        FIGHTER.save("CON", 15),
        FIGHTER.save("DEX", 15),
    ]
    assert [rw.odds(test)["success"][True] * 20 for test in tests] == [11, 9, 10, 6]


@pytest.mark.parametrize(
    ("armor", "dexterity", "armor_class"),
    [("none", 18, 14), ("leather", 8, 10), ("scale mail", 18, 16), ("plate", 8, 18)],
)
def test_armor_class(armor, dexterity, armor_class):
    assert Creature(armor=armor, DEX=dexterity).armor_class == armor_class


def longsword_damage(modifier, armor_class):
    chances = Counter()
    for natural, first, second in product(range(1, 21), range(1, 9), range(1, 9)):
        if natural == 20:
            damage = first + second + modifier
        elif natural > 1 and natural + modifier + 2 >= armor_class:
            damage = first + modifier
        else:
            damage = 0
        chances[max(damage, 0)] += Fraction(1, 20 * 64)
    return chances


@pytest.mark.parametrize(("strength", "dexterity"), [(16, 14), (30, 1), (4, 30)])
def test_attacks_match_brute_force(strength, dexterity):
    damage = rw.odds(Creature(STR=strength).attack(Creature(DEX=dexterity)))["damage"]
    assert dict(damage) == longsword_damage(strength // 2 - 5, dexterity // 2 + 5)


@pytest.mark.parametrize(
    ("traits", "damage"),
    [
        ({"resistances": ["cold"]}, 7),
        ({"resistances": ["fire"]}, 3),
        ({"vulnerabilities": ["fire"]}, 14),
        ({"resistances": ["fire"], "vulnerabilities": ["fire"]}, 6),
        ({"immunities": ["fire"]}, 0),
    ],
)
def test_damage_types(traits, damage):
    assert rw.roll(Creature(**traits).take_damage(7, "Fire"))["damage"] == damage


def test_temporary_hit_points_go_first_and_do_not_add_up():
    warded = after(after(FIGHTER.gain_temporary_hp(5)).gain_temporary_hp(3))
    hurt = after(warded.take_damage(7, "acid"))
    assert (warded.temporary_hp, hurt.temporary_hp, hurt.hp) == (5, 0, 10)


def test_massive_damage_kills():
    assert after(FIGHTER.take_damage(23, "acid")).dying
    assert after(FIGHTER.take_damage(24, "acid")).dead


def test_unaided_death_saves():
    assert rw.odds(DYING.death_saves())["survived"][True] == Fraction("0.595125")
    assert rw.simulate(DYING.death_saves(), 10**6, seed=1)["survived"].mean == pytest.approx(
        0.595125, abs=0.003
    )


def test_damage_at_0_hit_points_fails_death_saves():
    hurt = after(DYING.replace(stable=True).take_damage(1, "acid", critical=True))
    assert (hurt.death_failures, hurt.dying) == (2, True)
    assert after(hurt.take_damage(1, "acid")).dead


def test_healing_wakes_the_dying_but_not_the_dead():
    healed = after(CLERIC.cure_wounds(DYING.replace(death_failures=2)), 4, role="target")
    assert (healed.hp, healed.death_failures) == (7, 0)
    with pytest.raises(rw.RefusedError, match="the dead"):
        rw.roll(CLERIC.cure_wounds(DYING.replace(dead=True)))


def test_slots_run_out_and_a_long_rest_restores_them():
    spent = after(WIZARD.replace(slots_2=1, hp=1).magic_missile(FIGHTER, slot=2), 1, 1, 1, 1)
    with pytest.raises(rw.RefusedError, match="no spell slot of level 2"):
        rw.roll(spent.magic_missile(FIGHTER, slot=2))
    assert after(spent.long_rest()) == WIZARD


def test_a_fighter_casts_nothing():
    with pytest.raises(rw.RefusedError, match="a fighter cannot cast fire bolt"):
        rw.roll(FIGHTER.fire_bolt(WIZARD))


def test_burning_hands_is_rolled_once_and_saved_against_by_each():
    burnt = rw.roll(WIZARD.burning_hands([FIGHTER, FIGHTER]), faces=[2, 2, 3, 13, 12])
    assert (burnt["targets.0.hp"], burnt["targets.1.hp"]) == (9, 5)


def test_shield_of_faith_lasts_ten_minutes():
    shielded = after(CLERIC.shield_of_faith())
    assert [after(shielded.elapse(rounds=rounds)).armor_class for rounds in (99, 100)] == [12, 10]


def test_damage_can_break_concentration():
    shielded = after(CLERIC.shield_of_faith())
    odds = rw.odds(shielded.take_damage(5, "acid"), outputs=["actor.armor_class"])
    assert odds["actor.armor_class"][12] == Fraction(11, 20)


def test_a_duel_matches_brute_force():
    first, second = longsword_damage(3, 10), longsword_damage(0, 16)

    @cache
    def wins(own, other, own_turn):
        """The first fighter's chance. Turns in which both miss only bring the same state back."""
        if own <= 0 or other <= 0:
            return int(own > 0)
        strikes = sum(chance * wins(own, other - dealt, False) for dealt, chance in first.items() if dealt)
        struck = sum(chance * wins(own - dealt, other, True) for dealt, chance in second.items() if dealt)
        decisive = strikes + first[0] * struck if own_turn else struck + second[0] * strikes
        return decisive / (1 - first[0] * second[0])

    winner = rw.odds(rw.duel(FIGHTER, Creature()))["winner"]
    assert winner["first"] == (wins(12, 10, True) + wins(12, 10, False)) / 2


def test_casters_duel_alike_in_odds_and_simulation():
    duel = rw.duel(WIZARD.replace(level=1), CLERIC.replace(level=2))
    simulated = rw.simulate(duel, 200_000, seed=1)["winner"]["first"]
    assert simulated == pytest.approx(float(rw.odds(duel)["winner"]["first"]), abs=0.006)
