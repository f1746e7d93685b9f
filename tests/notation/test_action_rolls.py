"""What a roll of an action keeps, and how it travels."""

import copy
import gc
import pickle
import weakref

import pytest

import rollwright as rw


@rw.scenario
def blast(roll, bonus):
    total = roll("2d6!", "blast") + bonus
    return {"total": total, "half": total / 2, "big": total > 9, "size": rw.choose(total > 9, "big", "small")}


def test_every_kind_of_output_is_read_and_told():
    roll = rw.roll(blast(1), faces=[6, 1, 3])
    assert [type(value).__name__ for value in roll.values()] == ["int", "Fraction", "bool", "str"]
    assert str(roll) == (
        "blast(bonus=1)\n  blast: 2d6! (6!, 1, 3) = 10\ntotal: 11, half: 11/2, big: True, size: big"
    )


@pytest.mark.parametrize("options", [{}, {"explode_depth": 0, "limits": rw.Limits(dice=9)}])
@pytest.mark.parametrize("twin", [copy.copy, copy.deepcopy, lambda roll: pickle.loads(pickle.dumps(roll))])
def test_a_copy_is_the_same_roll(twin, options):
    for seed in range(10):
        roll = rw.roll(blast(1), seed=seed, **options)
        assert twin(roll).to_dict() == roll.to_dict()


def test_a_roll_in_a_cycle_is_freed():
    class Marker:
        pass

    bound, marker = blast(bonus=1), Marker()
    roll = rw.roll(bound)
    assert roll.title == "blast(bonus=1)"
    bound.keywords["cycle"] = roll, marker
    alive = weakref.ref(marker)
    del bound, roll, marker
    gc.collect()
    assert alive() is None


def test_a_call_keeps_its_lists_and_mappings_as_they_were():
    @rw.scenario
    def pay(roll, purses, prices):
        purses[-1] -= prices["ale"]

    purses, prices = [5, 9], {"ale": 2}
    calls = [pay(purses, prices=prices), pay(purses=purses, prices=prices)]
    purses.pop()
    prices["ale"] = 4
    for call in calls:
        assert call.arguments == {"purses": [5, 9], "prices": {"ale": 2}}
        assert rw.roll(call).changes == {"purses.1": (9, 7)}


def test_half_a_character_in_a_name_is_told():
    hero = rw.ruleset("strife").character(name="Half \ud83d")
    assert "Half \\ud83d faces" in str(rw.roll(rw.duel(hero, hero.replace(name="Whole")), seed=1))
