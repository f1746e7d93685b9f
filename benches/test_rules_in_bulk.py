"""A plugin's rule at every size, binding included: known or new, with stats by row, and in a duel."""

import numpy as np
import pytest

import rollwright as rw
from peers import rules as peers

MIGHT, HP = 4, 30
ROWS = 1_000_000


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
def test_a_rule_seen_for_the_first_time(timed, side):
    knight, trials = Knight(), 100_000
    work = {
        "rollwright": lambda: drawn(rw.action(attack)(knight, knight), trials),
        "numpy": lambda: peers.numpy_attacks(trials, MIGHT),
    }[side]
    check(work(), MIGHT)
    timed(f"sample an attack, {trials:,} trials, traced afresh", side, work, target=1)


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
