"""A plugin's rule at every size, binding included: known or new, with stats by row, and in a duel."""

import itertools
from types import FunctionType

import numpy as np
import pytest

import rollwright as rw
from peers import rules as peers, strife

MIGHT, HP = 4, 30
ROWS, FIRST_TRIALS = 1_000_000, 100_000


def attack(self, roll, target):
    hit = roll("1d20") + self.might >= 12
    with rw.when(hit):
        damage = roll("1d8") + self.might // 2
        target.hp -= damage
    return {"hit": hit, "damage": rw.choose(hit, damage, 0)}


class Knight(rw.Character):
    might = rw.stat(1, 10, default=MIGHT)
    hp = rw.pool(HP)
    attack = rw.action(attack)


class Giant(Knight):
    hp = rw.pool(200)


def drawn(subject, trials=None):
    return list(rw.sample(subject, trials, threads=1).values())


def check(outputs, might):
    hit, damage = outputs
    chance, margin = (9 + might) / 20, 5 / len(hit) ** 0.5
    assert hit.mean() == pytest.approx(np.mean(chance), abs=margin / 2)
    assert damage.mean() == pytest.approx(np.mean(chance * (4.5 + might // 2)), abs=5 * margin)


@pytest.mark.parametrize("side", ["rollwright", "numpy"])
@pytest.mark.parametrize("trials", [100, 1_000, 10_000, 100_000, 10_000_000])
def test_sizes(timed, side, trials):
    knight = Knight()
    work = {
        "rollwright": lambda: drawn(knight.attack(knight), trials),
        "numpy": lambda: peers.numpy_attacks(trials, MIGHT),
    }[side]
    check(work(), MIGHT)
    timed(f"sample an attack, {trials:,} trials", side, work, target=1 if trials >= 1_000 else None)


@pytest.mark.parametrize("side", ["rollwright", "numpy"])
@pytest.mark.parametrize("trials", [1_000, 100_000])
def test_tallies(timed, side, trials):
    knight = Knight()

    def ours():
        found = rw.simulate(knight.attack(knight), trials, threads=1)
        return found["hit"].mean, found["damage"].mean

    work = ours if side == "rollwright" else lambda: peers.numpy_means(trials, MIGHT)
    assert work() == pytest.approx((0.65, 0.65 * 6.5), rel=5 / trials**0.5)
    timed(f"simulate an attack and read its means, {trials:,} trials", side, work, target=1)


def first_sights(function, actor, target):
    """A `setup` that gives a rule, its code and its inputs all new, so that no trace or plan is reused."""
    numbers = itertools.count(1)

    def setup():
        number = next(numbers)
        copy = FunctionType(function.__code__.replace(co_name=f"rule_{number}"), function.__globals__)
        copy.__annotations__ = function.__annotations__
        return (copy, actor, target.replace(hp=target.hp - number % 100)), {}

    return setup


def sampled_afresh(function, actor, target):
    return drawn(rw.action(function)(actor, target), FIRST_TRIALS)


@pytest.mark.parametrize("side", ["rollwright", "numpy"])
def test_a_rule_seen_for_the_first_time(timed, side):
    setup = first_sights(attack, Knight(), Giant())
    work = sampled_afresh if side == "rollwright" else lambda *_: peers.numpy_attacks(FIRST_TRIALS, MIGHT)
    check(work(*setup()[0]), MIGHT)
    workload = f"sample an attack, {FIRST_TRIALS:,} trials, traced afresh"
    timed(workload, side, work, target=1, setup=setup, rounds=500)


@pytest.mark.parametrize("side", ["rollwright", "numpy"])
def test_a_rulesets_action_seen_for_the_first_time(timed, side):
    adventurer = rw.ruleset("strife").character
    actor, target = adventurer(strength=16, weapon={"damage": "2d6"}), adventurer(level=20)
    ratings = actor.melee_hit, actor.melee_crit, actor.damage_modifier, target.ac
    setup = first_sights(adventurer.attack.function, actor, target)
    work = sampled_afresh if side == "rollwright" else lambda *_: strife.numpy_attacks(FIRST_TRIALS, *ratings)
    for odds, trials in zip(rw.odds(actor.attack(target)).values(), work(*setup()[0]), strict=True):
        assert trials.mean() == pytest.approx(float(odds.mean), abs=5 * odds.std / FIRST_TRIALS**0.5)
    workload = f"sample a Strife attack, {FIRST_TRIALS:,} trials, traced afresh"
    timed(workload, side, work, target=1, setup=setup, rounds=500)


@pytest.mark.parametrize("side", ["rollwright", "numba", "numpy"])
def test_stats_by_row(timed, side):
    might = np.random.default_rng(1).integers(1, 11, ROWS, np.int8)
    knights, knight = rw.population(Knight(), {"might": might}), Knight()
    work = {
        "rollwright": lambda: drawn(knights.attack(knight)),
        "numba": lambda: peers.numba_attacks(ROWS, might),
        "numpy": lambda: peers.numpy_attacks(ROWS, might),
    }[side]
    check(work(), might)
    timed(f"an attack for each of {ROWS:,} rows", side, work, target=2)


@pytest.mark.parametrize("side", ["rollwright", *peers.DUELS])
def test_a_duel(timed, side):
    duel = rw.duel(Knight(), Knight())

    def work():
        if side == "rollwright":
            return rw.simulate(duel, ROWS, threads=1, progress=False)["winner"]["first"]
        return peers.DUELS[side](ROWS, MIGHT, HP)

    assert work() == pytest.approx(rw.odds(duel, exact=False)["winner"]["first"], abs=0.003)
    timed(f"{ROWS:,} duels at {HP} hp", side, work, target=3, rounds=5)
