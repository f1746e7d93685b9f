"""Calls from many threads, and from a forked child, give what they give alone."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import rollwright as rw
from ordeals import output_of

THREADS = 8


def all_at_once(work):
    barrier, interval = threading.Barrier(THREADS), sys.getswitchinterval()

    def together(number):
        barrier.wait()
        return work(number)

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(together, range(THREADS)))
    finally:
        sys.setswitchinterval(interval)


def new_class():
    class Knight(rw.Character):
        might: int = rw.stat(1, 20, default=3)
        hp: int = rw.pool(maximum="max_hp")

        @rw.derived
        def max_hp(self):
            return 4 + self.might

        @rw.action
        def attack(self, roll, target, dice="1d4"):
            with rw.when(roll("1d20") + self.might >= 12):
                target.hp -= roll(dice)

    return Knight


def test_threads_trace_one_rule_for_the_first_time():
    def everything(kind, number):
        knight = kind(might=number + 1)
        attack, duel = knight.attack(knight, f"1d{number % 3 + 2}"), rw.duel(knight, kind())
        return (
            knight.max_hp,
            rw.roll(duel, seed=number).to_dict(),
            rw.odds(attack)["target.hp"],
            rw.sample(duel, 50, seed=number)["rounds"].tolist(),
            rw.simulate(duel, 5000, seed=number)["winner"].counts,
        )

    shared, alone = new_class(), new_class()
    expected = [everything(alone, number) for number in range(THREADS)]
    assert all_at_once(lambda number: everything(shared, number)) == expected


def test_threads_share_lazy_results():
    knight = new_class()()
    attack = knight.attack(knight)
    odds, summaries = rw.odds(attack), rw.simulate(attack, 1000, seed=1)
    seen = all_at_once(lambda _: (odds["target.hp"], summaries["target.hp"].counts))
    assert seen == [(rw.odds(attack)["target.hp"], summaries["target.hp"].counts)] * THREADS


def test_a_shared_generator_gives_each_seed_once():
    shared, alone = rw.Generator(1), rw.Generator(1)
    seeds = all_at_once(lambda _: [rw.roll("1d6", seed=shared).seed for _ in range(200)])
    expected = [rw.roll("1d6", seed=alone).seed for _ in range(200 * THREADS)]
    assert sorted(seed for some in seeds for seed in some) == sorted(set(expected))


def test_threads_are_the_first_to_use_the_package():
    script = """
        from concurrent.futures import ThreadPoolExecutor

        def first_use(number):
            hero = rw.ruleset("percentile").character()
            [rw.odds, rw.sample][number % 2]
            return hero, rw.simulate(rw.duel(hero, hero), 100, seed=1)["rounds"].counts

        sys.setswitchinterval(1e-4)
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(first_use, range(8)))
        print(sum(result == results[0] for result in results))
    """
    assert output_of(script).split() == [b"8"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_works_and_rolls_its_own_dice():
    script = """
        import multiprocessing

        def work(_=None):
            table = rw.sweep("(@n)d20kh3", {"n": range(4, 40)}, threads=2)
            seeded = rw.simulate("4d6kh3", 10**7, seed=1, threads=2).counts, table.rows
            return seeded, (rw.roll("1d6").seed, rw.simulate("1d6", 1).seed, rw.Generator().__getnewargs__())

        results = [work()]
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            results += pool.map(work, range(3), chunksize=1)
        results.append(work())
        print(sum(seeded == results[0][0] for seeded, _ in results))
        print(len({seed for _, seeds in results for seed in seeds}))
    """
    assert output_of(script).split() == [b"5", b"15"]
