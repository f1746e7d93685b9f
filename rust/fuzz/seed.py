"""Writes a starting corpus for each fuzz target: the notation cases, and the rulesets' own programs."""

import json
from pathlib import Path

import rollwright as rw
from rollwright._rules.arrays import Array, pick

HERE = Path(__file__).parent


def write_corpus(target, entries):
    (folder := HERE / "corpus" / target).mkdir(parents=True, exist_ok=True)
    for number, entry in enumerate(entries):
        (folder / f"seed-{number}").write_bytes(entry)


def small_programs():
    @rw.scenario
    def pools(roll, size):
        best = rw.Variable(0)
        with rw.repeat(4) as loop:
            dice = roll.pool(f"{size}d6ro1!kh2")
            with rw.when(dice.largest_set > 1):
                best.value = rw.max(best.value, dice.highest() // roll("1d{0,1,2}"))
            loop.until(roll("{1d4+2d6}dl1") > 9)
        return {"best": best.value, "rounds": loop.round}

    @rw.scenario
    def arrays(roll, size):
        array = Array([size, 0, 2, 5, 1], (-9, 9))
        with rw.repeat(4) as loop:
            with rw.when(roll("1d2") == 1):
                array[array.look("least")] -= pick(loop.round, [1, 2, size, 4, 5])
            array[array.look("nth", roll("1d3"))] = roll("{1d4,1d3,2d2}kh2")
            loop.until(array.look("count") < 3)
        return {"first": array[0], "least": array.look("least")}

    yield pools(3)
    yield arrays(3)
    for name in rw.rulesets():
        first, second = (rw.ruleset(name).generate(seed=seed) for seed in (1, 2))
        yield first.attack(target=second)
        yield rw.duel(first, second, max_rounds=5)


cases = (HERE.parents[1] / "tests" / "cases" / "notation.jsonl").read_text("utf-8").splitlines()
write_corpus("notation", (json.loads(case)["dice"].encode() for case in cases))
programs = (bound.plan().program.with_limits(rw.Limits(dice=50)) for bound in small_programs())
write_corpus("program", (program.__getnewargs__()[0] for program in programs))
