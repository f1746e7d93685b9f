"""`sequence` and `repeat_until`."""

import pickle
from fractions import Fraction

import pytest

import rollwright as rw
from games.brawl import Knight, rout

ANN, BOB = Knight(name="Ann", might=4), Knight(name="Bob")


def felled(result):
    return result["target.hp"] == 0


def test_state_carries_from_step_to_step():
    steps = rw.sequence(ANN.cry(), ANN.attack(BOB), BOB.attack(target=ANN), ANN.attack(BOB))
    rolled = rw.roll(steps, faces=[6, 1, 9, 8, 6, 2])
    assert [rolled[f"{step}.damage"] for step in (1, 2, 3)] == [4, 9, 5]
    assert {role: after.hp for role, after in rolled.after.items()} == {"actor": 9, "target": 7}


def test_equal_characters_are_different_roles_unless_they_are_one_object():
    twin = BOB.replace()
    after = rw.roll(rw.sequence(ANN.attack(BOB), ANN.attack(twin)), faces=[20, 1, 20, 2]).after
    assert (after["target"].hp, after["target_2"].hp) == (13, 12)


def test_one_object_listed_twice_is_two_people_but_an_actor_is_itself():
    steps = rw.sequence(rw.battle([ANN], [BOB, BOB], max_rounds=1), BOB.attack(BOB))
    rolled = rw.roll(steps, faces=[20, 1, 1, 1, 20, 2])
    assert [each.hp for each in rolled.after["second"]] == [10, 16]
    assert (rolled["winner"], rolled["0.second.0.hp"], rolled["second.0.hp"]) == ("draw", 13, 10)


def test_a_party_may_mix_newcomers_with_earlier_roles():
    steps = rw.sequence(ANN.cry(), rw.battle([ANN, Knight()], [BOB.replace(hp=1)]))
    rolled = rw.roll(steps, faces=[6, 1])
    assert (rolled["winner"], list(rolled.after)) == ("first", ["actor", "first", "second"])


def test_composing_matches_a_written_scenario():
    blows = rw.repeat_until(rw.sequence(ANN.attack(BOB), ANN.elapse(rounds=1)), felled, max_rounds=10)
    composed, written = rw.odds(rw.sequence(ANN.cry(), blows)), rw.odds(rout(ANN, BOB))
    assert dict(composed["rounds"]) == dict(written["rounds"])
    assert composed["hit_limit"][True] == written["felled"][False]


def test_hitting_the_limit_is_an_outcome():
    tries = rw.repeat_until(ANN.attack(BOB), "hit", max_rounds=2)
    assert rw.odds(tries)["hit_limit"][True] == Fraction(7, 20) ** 2
    assert dict(rw.roll(tries, faces=[1, 1])) == {"hit": False, "damage": 0, "rounds": 2, "hit_limit": True}
    samples = rw.sample(tries, 1000, seed=1)
    assert (samples["hit_limit"] != samples["hit"]).all()


def test_with_no_limit_only_dice_give_up():
    never = rw.repeat_until(ANN.cry(), lambda result: result.after["actor"].hp == 0)
    assert dict(rw.roll(never)) == {"rounds": 1000, "hit_limit": True}
    assert rw.odds(never)["hit_limit"][True] == 1


def test_a_steps_own_rounds_are_kept_apart():
    bouts = rw.repeat_until(rw.duel(ANN, BOB, max_rounds=1), lambda result: result["winner"] != "draw")
    rolled = rw.roll(bouts, faces=[20, 8, 1, 20, 8])
    assert (rolled["winner"], rolled["rounds"], rolled["last.rounds"]) == ("first", 2, 1)


def test_other_numbers_reuse_the_program():
    def made(might, rounds):
        knight = Knight(might=might)
        return rw.repeat_until(
            rw.sequence(knight.attack(BOB), knight.elapse(rounds)), felled, max_rounds=might
        )

    assert made(2, 1).plan().program is made(7, 3).plan().program


def test_composed_scenarios_pickle_with_their_roles():
    made = rw.repeat_until(rw.sequence(ANN.attack(BOB), BOB.attack(ANN)), felled, max_rounds=9)
    assert str(rw.roll(pickle.loads(pickle.dumps(made)), seed=1)) == str(rw.roll(made, seed=1))


@rw.scenario
def composes_inside(roll, knight):
    roll(rw.sequence(knight.cry()))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (rw.sequence, "at least one step"),
        (lambda: rw.sequence("1d6"), "takes called actions"),
        (lambda: rw.sequence(ANN.cry), "takes called actions"),
        (lambda: rw.repeat_until(ANN.attack(BOB), "hti"), "did you mean 'hit'"),
        (lambda: rw.repeat_until(ANN.attack(BOB), "target.hp"), "not a yes or no"),
        (lambda: rw.repeat_until(ANN.attack(BOB), 3), "until takes a function"),
        (lambda: rw.repeat_until(ANN.attack(BOB), lambda result: None), "until must give"),
        (lambda: rw.repeat_until(ANN.attack(BOB), "hit", max_rounds="3"), "whole number"),
        (lambda: rw.roll(rw.repeat_until(ANN.attack(BOB), "hit", max_rounds=0)), "at least 1"),
        (lambda: composes_inside(ANN), "inside a rule"),
    ],
)
def test_mistakes(attempt, message):
    with pytest.raises(rw.RollwrightError, match=message):
        attempt()
