"""Duels and battles against the same fights in plain Python."""

import random
from functools import partial

import pytest

import rollwright as rw
from scrap import Reroller, Roller, Scrapper, best_armored, every_way, medic, play

TARGETINGS = ["first", "weakest", "strongest", "random", best_armored]


def results(fight):
    return [
        "winner",
        "rounds",
        "hit_limit",
        *(name for name in fight.plan().declared if name.endswith(".hp")),
    ]


def assert_fits(summaries, odds, names):
    for name in names:
        for outcome in {*summaries[name], *odds[name]}:
            share = summaries[name][outcome]
            assert share == pytest.approx(float(odds[name].get(outcome, 0)), abs=2.5 * share.margin)


@pytest.mark.parametrize("tactics", [None, medic])
@pytest.mark.parametrize("kind", [Scrapper, Roller])
def test_duel_odds(kind, tactics):
    first, second = kind(hp=3, salves=1, weapon="1d3"), kind(hp=4, armor=1, speed=1).with_effect("braced")
    duel = rw.duel(first, second, max_rounds=4, tactics=tactics)
    odds = rw.odds(duel)
    expected = every_way(lambda die: play(die, [first], [second], tactics=tactics, max_rounds=4))
    assert dict(odds.joint(*results(duel))) == expected
    assert_fits(rw.simulate(duel, 20_000, seed=1), odds, results(duel))


@pytest.mark.parametrize("targeting", TARGETINGS)
@pytest.mark.parametrize(("kind", "tactics"), [(Scrapper, None), (Scrapper, medic), (Roller, None)])
@pytest.mark.usefixtures("either_layout")
def test_battle_odds(kind, tactics, targeting):
    first = [kind(hp=2, salves=1, speed=1), kind(hp=1, weapon="1d3")]
    second = [kind(hp=3), kind(hp=2, armor=1, speed=2)]
    options = {"targeting": targeting, "tactics": tactics, "max_rounds": 2}
    battle = rw.battle(first, second, **options)
    odds = rw.odds(battle)
    assert dict(odds.joint(*results(battle))) == every_way(lambda die: play(die, first, second, **options))
    assert_fits(rw.simulate(battle, 20_000, seed=1), odds, results(battle))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.usefixtures("either_layout")
def test_rolled_battles_throw_the_same_dice_in_the_same_order(seed):
    draw, kind = random.Random(seed).randint, [Scrapper, Roller, Reroller][seed % 3]

    def fighter():
        weapon = f"1d{draw(2, 4)}"
        made = kind(hp=draw(0, 9), speed=draw(0, 2), armor=draw(0, 1), salves=draw(0, 2), weapon=weapon)
        return made if draw(0, 2) else made.with_effect("braced", rounds=draw(1, 3))

    first, second = ([fighter() for _ in range(draw(1, 5))] for _ in range(2))
    options = {"targeting": TARGETINGS[seed % 5], "tactics": [None, medic][seed % 2]}
    battle = rw.battle(first, second, **options)
    for trial in range(20):
        rolled = rw.roll(battle, seed=trial)
        faces = iter(rolled.faces)
        expected = play(partial(lambda faces, _: next(faces), faces), first, second, **options)
        assert tuple(rolled[name] for name in results(battle)) == expected
        assert not list(faces)


def test_tied_order_is_rerolled_until_decided():
    # Of the nine throws, the first wins six and ties two.
    duel = rw.duel(Reroller(hp=1, speed=1), Reroller(hp=1))
    winner = rw.odds(duel)["winner"]
    assert (winner["first"] * 7, winner.unresolved) == (6, 0)
    assert rw.roll(duel, faces=[1, 2, 2, 3, 1, 3, 1])["winner"] == "second"


@pytest.mark.usefixtures("either_layout")
def test_a_rerolled_battle_is_simulated_as_it_is_solved():
    battle = rw.battle([Reroller(hp=2), Reroller(hp=1, speed=1)], [Reroller(hp=3, weapon="1d3")])
    assert_fits(rw.simulate(battle, 50_000, seed=1), rw.odds(battle, exact=False), results(battle))


def test_a_program_grows_in_step_with_the_fighters():
    def steps(size):
        party = [Scrapper(weapon=f"1d{2 + place % 2}") for place in range(size)]
        return len(str(rw.battle(party, party, targeting="weakest").plan().program).splitlines())

    assert steps(40) < 12 * steps(4)
