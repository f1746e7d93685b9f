"""The rules of SURGE! that the case files leave out."""

from fractions import Fraction

import pytest

import rollwright as rw
from rulesets.verbs import assert_verbs_agree

surge = rw.ruleset("surge")
person = surge.character

FAIL = [1]
PASS_ANYTHING = [6] * 9 + [1]


def after(action, faces=()):
    return rw.roll(action, faces=faces).after["actor"]


def saves(character, *throws):
    for faces in throws:
        character = after(character.death_save("survival"), faces)
    return character


@pytest.mark.parametrize(
    ("score", "dice", "plus"),
    [(1, 1, 0), (6, 1, 5), (7, 2, 4), (8, 2, 5), (9, 3, 4), (14, 5, 5), (19, 8, 4), (20, 8, 5)],
)
def test_the_dice_of_a_score(score, dice, plus):
    assert rw.roll(person(luck=score).roll_attribute("Luck"), faces=[2] * dice)["total"] == 2 * dice + plus


def test_a_score_lowered_past_1_rolls_as_1():
    cursed = person().with_effect("curse", rw.add("luck", -3))
    assert rw.roll(cursed.roll_attribute("luck"), faces=[6, 2])["total"] == 8


def test_exact_odds_follow_explosions():
    chance = rw.odds(person().challenge("luck", 10))["success"][True]
    assert chance == pytest.approx(Fraction(1, 6) * Fraction(1, 2), abs=1e-12)


@pytest.mark.parametrize(
    ("species", "row"),
    {
        "human": (5, 1, 0, 10),
        "Djinn": (5, 1, 0, 10),
        "subtan": (5, 1, 0, 10),
        "peri": (7, 1, 0, 10),
        "ponturi": (7, 1, 0, 10),
        "wodell": (8, 2, 0, 10),
        "MOMEN": (10, 2, 2, 15),
    }.items(),
)
def test_species(species, row):
    for each in (person(species=species), person().replace(species=species)):
        assert (each.hp, each.recovery_points, each.menace, each.speed) == row


def test_an_unknown_species_is_reported_with_other_problems():
    with pytest.raises(rw.CharacterError, match=r"(?s)did you mean 'momen'.*luck"):
        person(species="momem", luck=0)


def test_rolled_hp_follows_neither_level_nor_species():
    rolled = after(person(level=3).roll_starting_hp(), [4])
    assert rolled.replace(level=4, species="momen").max_hp == 17


def test_starting_hp_below_the_species_base_breaks_creation():
    assert len(person(species="momen", starting_max_hp=9).creation_problems()) == 1


@pytest.mark.parametrize(("intent", "total"), [(None, 5), ("Stealth", 3), ("persuade", 3), ("intimidate", 7)])
def test_menace_follows_intent_whatever_the_attribute(intent, total):
    brute = person(species="momen")
    assert rw.roll(brute.challenge("luck", 5, intent, bonus=1), faces=[4])["total"] == total
    assert rw.roll(brute.contest("luck", brute, intent=intent, bonus=1), faces=[4, 2])["margin"] == total - 2


@pytest.mark.parametrize("arguments", [("level", 5), ("luck", 5, "bribe")])
def test_unknown_attributes_and_intents_are_refused(arguments):
    with pytest.raises(rw.UnknownNameError):
        person().challenge(*arguments)


def test_no_damage_sets_no_flag_and_clears_none():
    assert not after(person().take_damage(0)).damaged_last_round
    assert after(person(damaged_last_round=True).take_damage(0)).damaged_last_round


def test_combat_recovery_comes_once_for_each_round_of_damage():
    hurt = rw.roll(person().attack(person()), faces=[4, 1]).after["target"]
    recovered = after(hurt.combat_recovery())
    assert (hurt.hp, recovered.hp, after(recovered.combat_recovery()).hp) == (2, 3, 3)


def test_sleep_counts_whole_hours():
    sleeper = person(species="wodell", hp=1)
    assert rw.roll(sleeper.sleep(2.9))["healed"] == 4
    with pytest.raises(rw.RefusedError):
        rw.roll(sleeper.sleep(-1))


def test_the_ladder_climbs_with_each_success_and_stays_at_its_top():
    climbed = [saves(person(hp=0), *[PASS_ANYTHING] * count) for count in range(7)]
    assert [each.death_save_difficulty for each in climbed] == [5, 10, 15, 35, 50, 50, 50]
    assert {(each.state, each.hp) for each in climbed} == {("conscious", 0)}


def test_a_save_must_meet_its_difficulty():
    second = saves(person(hp=0), [5]).death_save("strength")
    assert rw.roll(second, faces=[6, 4])["success"]
    assert not rw.roll(second, faces=[6, 3])["success"]


def test_a_first_failure_restarts_the_ladder_and_a_second_kills():
    fallen = saves(person(hp=0), PASS_ANYTHING, PASS_ANYTHING, FAIL)
    assert (fallen.state, fallen.death_save_difficulty) == ("unconscious", 5)
    assert rw.roll(fallen.death_save("survival"), faces=[5])["state"] == "unconscious"
    assert rw.roll(fallen.death_save("survival"), faces=FAIL)["state"] == "dead"


def test_only_healing_ends_the_saves():
    fallen = saves(person(hp=0, damaged_last_round=True), FAIL, PASS_ANYTHING)
    for action in (fallen.sleep(8), fallen.combat_recovery(), fallen.complete_encounter(), fallen.heal(0)):
        assert after(action) == fallen
    healed = after(fallen.heal(2))
    assert (healed.hp, healed.state, healed.death_save_difficulty) == (2, "conscious", 5)
    with pytest.raises(rw.CharacterError, match="heal"):
        fallen.replace(hp=2)


def test_the_dead_stay_dead():
    dead = saves(person(hp=0), FAIL, FAIL)
    assert rw.roll(dead.heal(5))["healed"] == 0
    assert after(dead.heal(5)) == dead
    for action in (dead.death_save("strength"), dead.roll_starting_hp()):
        with pytest.raises(rw.RefusedError, match="dead"):
            rw.roll(action)


def test_the_dying_act_until_they_are_unconscious():
    assert rw.roll(person(hp=0).challenge("luck", 1))["success"]
    with pytest.raises(rw.RefusedError, match="unconscious"):
        rw.roll(saves(person(hp=0), FAIL).attack(person()))


def test_a_death_save_is_of_strength_or_survival_at_0_hp():
    with pytest.raises(rw.RefusedError, match="at 0 hp, not 5"):
        rw.roll(person().death_save("strength"))
    with pytest.raises(rw.UnknownNameError):
        person(hp=0).death_save("luck")


def test_the_ladder_and_the_fatal_failure_are_settings():
    hardy = rw.ruleset("surge", difficulty_ladder=[2, 3], fatal_failures=3).character(hp=0)
    assert saves(hardy, [2], [3], [3], FAIL, FAIL).state == "unconscious"
    assert saves(hardy, FAIL, FAIL, FAIL).state == "dead"


def test_generated_hp_is_rolled_from_the_fields_that_are_fixed():
    for seed in range(20):
        giant = surge.generate(seed=seed, species="momen", level=7, strength=20)
        strength_roll, remainder = divmod(giant.starting_max_hp - 10, 7)
        assert (strength_roll >= 13, remainder, giant.hp) == (True, 0, giant.max_hp)


@pytest.mark.parametrize(
    "action",
    [
        lambda actor, other: actor.roll_attribute("guile"),
        lambda actor, other: actor.challenge("guile", 15, "stealth"),
        lambda actor, other: actor.contest("guile", other, "luck"),
        lambda actor, other: actor.roll_starting_hp(),
        lambda actor, other: actor.replace(hp=0, death_save_failures=1).death_save("survival"),
        lambda actor, other: actor.attack(other),
    ],
)
def test_the_four_verbs_agree(action):
    assert_verbs_agree(action(person(strength=7, guile=9, survival=2), person(species="peri", strength=5)))
