"""Populations against hand-written NumPy; then rules on rows, sweeps and the optimiser, on their own."""

import numpy as np
import pytest

import rollwright as rw
from peers import studies
from peers.studies import STATS

FIRST_WINS = {"output": "winner", "outcome": "first"}


@pytest.fixture(scope="module")
def swordsman():
    return rw.ruleset("percentile").character(
        **dict.fromkeys(STATS, 11),
        weapon={"skill": "1h_cutting_weapons", "damage": "1d8+1", "strike_rank": 2},
        skills={"1h_cutting_weapons": 45, "1h_weapon_parry": 20},
        parry_skill="1h_weapon_parry",
    )


def stats_for(rows):
    generator = np.random.default_rng(1)
    return {stat: generator.integers(3, 22, rows) for stat in STATS}


@pytest.mark.parametrize("side", ["rollwright", "numpy"])
@pytest.mark.parametrize("rows", [1_000, 10_000, 1_000_000])
def test_deriving(timed, swordsman, side, rows):
    columns = stats_for(rows)
    expected = studies.derived(columns)

    def ours():
        return rw.population(swordsman, columns).values(*expected)

    assert all(np.array_equal(array, expected[name]) for name, array in ours().items())
    work = ours if side == "rollwright" else lambda: studies.derived(columns)
    timed(f"validate and derive {rows:,} rows", side, work, target=1)


@pytest.mark.parametrize("rule", ["attack", "duel"])
def test_a_trial_for_each_row(timed, swordsman, rule):
    people = rw.population(swordsman, stats_for(1_000_000))
    subject = people.attack(target=swordsman) if rule == "attack" else rw.duel(people, swordsman)
    timed(
        f"one {rule} for each of 1,000,000 rows",
        "rollwright",
        lambda: rw.sample(subject, threads=1),
        rounds=5,
    )


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_sweeping(timed, swordsman, method):
    duel, grid = rw.duel(swordsman, swordsman), {"first.size": range(8, 18), "first.dexterity": range(8, 18)}

    def work():
        return rw.sweep(duel, grid, method=method, threads=1, **FIRST_WINS)

    assert work()[11, 11] == pytest.approx(rw.odds(duel, exact=False)["winner"]["first"], abs=0.01)
    timed(f"sweep 100 duels, {method}", "rollwright", work, rounds=3)


def test_sweeping_two_roles(timed):
    fighter = rw.ruleset("strife").character()
    grid = dict.fromkeys(["actor.strength", "actor.agility", "target.avoidance"], range(1, 21))

    def work():
        return rw.sweep(fighter.attack(fighter), grid, output="damage", threads=1)

    assert work()[10, 10, 10] == pytest.approx(float(rw.odds(fighter.attack(fighter))["damage"].mean))
    timed("sweep 8,000 attacks, exact", "rollwright", work, rounds=3)


@pytest.mark.parametrize("method", ["auto", "simulate"])
def test_optimizing(timed, swordsman, method):
    def work():
        return rw.optimize(
            swordsman, lambda build: rw.duel(build, swordsman), STATS, total=80, method=method, **FIRST_WINS
        )

    found = work()
    assert (found.legal, found.exact) == (3_382_260, method == "auto")
    timed(f"best of 3,382,260 percentile builds, {method}", "rollwright", work, rounds=3)
