"""Exact odds from cold, stopping at integer weights: pools and a duel against peers, then other loops."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

import rollwright as rw
from peers import exact_odds as peers
from rollwright import _core

DEPTHS = {"10d6!": 10, "30d10!cs>=7": 5}
CALLS = itertools.count()


def odds_from_cold(text):
    """A new comment makes it new text, which no cache has seen."""
    return rw.odds(f"{text} #{next(CALLS)}", explode_depth=DEPTHS.get(text))


def chances(weights):
    total = sum(weights.values())
    return {outcome: Fraction(weight, total) for outcome, weight in weights.items() if weight}


@pytest.mark.parametrize("side", ["rollwright", "icepool"])
@pytest.mark.parametrize("text", peers.POOLS)
def test_pool(timed, text, side):
    target = 10 if text == "4d6kh3" else 20
    if side == "rollwright":
        timed(text, side, lambda: odds_from_cold(text), target=target)
    else:
        rounds = 1 if text == "300d20" else 5
        solved = timed(text, side, peers.POOLS[text], setup=peers.empty_icepool_caches, rounds=rounds)
        assert odds_from_cold(text) == chances(solved)


@pytest.mark.parametrize("side", ["rollwright", "python"])
@pytest.mark.parametrize(("count", "sides"), [(1000, 6), (100, 100)])
def test_large_sum(timed, count, sides, side):
    text = f"{count}d{sides}"
    if side == "rollwright":
        timed(text, side, lambda: odds_from_cold(text), target=2)
    else:
        assert odds_from_cold(text) == chances(timed(text, side, lambda: peers.fair_dice(count, sides)))


@rw.scenario
def readings(roll):
    pool, attack, defence = roll.pool("10d10"), roll.pool("5d10"), roll.pool("5d10")
    won = sum(attack.highest(place) > defence.highest(place) for place in range(1, 6))
    pairs = sum(pool.count(face) // 2 for face in range(1, 11))
    return {"opposed": won, "pairs": pairs, "ties": pool.count(pool.highest())}


@pytest.mark.parametrize("side", ["rollwright", "icepool"])
@pytest.mark.parametrize("workload", peers.RULES)
def test_readings(timed, workload, side):
    rule, output = readings(), workload.split()[0]
    if side == "rollwright":
        timed(workload, side, lambda: rw.odds(rule)[output])
    else:
        solved = timed(workload, side, peers.RULES[workload], setup=peers.empty_icepool_caches, rounds=5)
        assert rw.odds(rule)[output] == chances(solved)


class Fighter(rw.Character):
    max_hp: int = rw.stat(1, 100, default=30)
    needs: int = rw.stat(1, 20, default=9)
    hp: int = rw.pool(maximum="max_hp")

    @rw.action
    def attack(self, roll, target):
        with rw.when(roll("1d20") >= self.needs):
            target.hp -= roll("1d8+2")


@pytest.mark.parametrize("side", ["rollwright", "icepool"])
def test_duel(timed, side):
    workload, duel = "exact duel, 30 hp", rw.duel(Fighter(), Fighter())
    if side == "rollwright":
        timed(workload, side, lambda: rw.odds(duel)["winner"], target=20)
    else:
        solved = timed(workload, side, lambda: peers.duel(30), setup=peers.empty_icepool_caches)
        assert rw.odds(duel)["winner"]["first"] == solved.probability(True)


def decided(result):
    return result["standing"] != "neutral"


@pytest.mark.parametrize("output", ["standing", "rounds"])
@pytest.mark.parametrize("tier", range(1, 6))
def test_relationship(timed, tier, output):
    """Echelon's game sessions until an NPC is an ally or an adversary, with one try at friendship in each."""
    hero = rw.ruleset("echelon").character(charisma=tier)
    session = rw.sequence(hero.new_session(), hero.befriend("Innkeeper", difficulty=4))
    question = rw.repeat_until(session, until=decided)
    workload = f"exact relationship, tier {tier}, {output}"
    solved = timed(workload, "rollwright", lambda: rw.odds(question)[output], rounds=10)
    assert dict(rw.odds(question, exact=False)[output]) == pytest.approx(dict(solved), abs=1e-12)


@pytest.mark.parametrize("exact", [True, False])
def test_duel_with_cycles(timed, exact):
    character = rw.ruleset("surge").character
    duel = rw.duel(character(strength=5, starting_max_hp=20), character(strength=6, starting_max_hp=20))
    timed(
        f"SURGE! duel odds, exact={exact}",
        "rollwright",
        lambda: rw.odds(duel, exact=exact)["winner"],
        rounds=10,
    )


def test_many_small_duels(timed):
    plan = rw.duel(Fighter(max_hp=15, needs=7), Fighter(max_hp=11)).plan()
    rows, winner = np.tile(plan.inputs, (10_000, 1)), plan.outputs["winner"]
    random = np.random.default_rng(1)
    for varied, low, high in [(15, 8, 21), (7, 2, 21), (9, 2, 21)]:
        rows[:, np.equal(plan.inputs, varied)] = random.integers(low, high, (len(rows), 1))

    def solve():
        return _core.solve_means(plan.program, rows, winner.slots, equals=winner.names.index("first"))

    timed("odds of 10,000 small duels", "rollwright", solve, rounds=3)
