"""Sizes and numbers at the edges give the right answer or one of our errors: no wrapping and no crash."""

import itertools
import operator
import sys
from fractions import Fraction

import numpy
import pytest

import rollwright as rw
from ordeals import deep_loops, nested_loops, output_of

LOW, HIGH = -(2**63), 2**63 - 1
EDGES = [LOW, LOW + 1, -(2**31) - 1, -1, 0, 2, 2**31, 3_037_000_500, HIGH]
OPERATIONS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.floordiv,
    "remainder": operator.mod,
    "negate": lambda left, _: -left,
    "abs": lambda left, _: abs(left),
    "compare": lambda left, right: (left < right) + 0,
}


class Pair(rw.Character):
    left: int = 0
    right: int = 1

    @rw.action
    def work_out(self, roll, operation: str):
        return {"value": OPERATIONS[operation](self.left, self.right)}


def by_each_engine(left, right, operation):
    def action():
        return Pair(left=left, right=right).work_out(operation)

    def column():
        pairs = rw.population(Pair(), {"left": numpy.array([left, 0]), "right": numpy.array([right, 1])})
        return rw.sample(pairs.work_out(operation))["value"][0]

    return [
        lambda: rw.roll(action())["value"],
        lambda: next(iter(rw.odds(action())["value"])),
        lambda: rw.sample(action(), 1)["value"][0],
        lambda: next(iter(rw.simulate(action(), 2)["value"])),
        column,
    ]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_arithmetic_is_exact_or_refused(operation):
    for left, right in itertools.product(EDGES, EDGES):
        by_zero = right == 0 and operation in ("divide", "remainder")
        expected = None if by_zero else OPERATIONS[operation](left, right)
        for engine in by_each_engine(left, right, operation):
            if not by_zero and LOW <= expected <= HIGH:
                assert engine() == expected, (left, right)
            else:
                with pytest.raises(rw.RefusedError if by_zero else rw.LimitError):
                    engine()


def test_faces_at_the_edges_are_summed_and_averaged_without_wrapping():
    die = f"d{{{-HIGH},{HIGH}}}"
    assert rw.odds(die) == {-HIGH: Fraction(1, 2), HIGH: Fraction(1, 2)}
    assert set(rw.sample(die, 100, seed=1).tolist()) == {-HIGH, HIGH}
    assert rw.simulate(f"d{{{HIGH - 1},{HIGH}}}", 10_000, seed=1).mean == pytest.approx(HIGH)
    assert rw.sweep("1d2 + @x", {"x": [HIGH - 2]}, method="simulate").to_numpy()[0] == pytest.approx(HIGH)
    for verb in (
        lambda text: rw.roll(text, faces=[HIGH, HIGH]),
        rw.odds,
        lambda text: rw.sample(text, 99, seed=1),
    ):
        with pytest.raises(rw.LimitError, match="64 bits"):
            verb("2" + die)


@pytest.mark.parametrize("trials", [0, -1, 1.5, float("nan"), "9", 2**64])
@pytest.mark.parametrize("verb", [rw.sample, rw.simulate])
def test_bad_counts_are_named(verb, trials):
    with pytest.raises(rw.RollwrightError, match="trials"):
        verb("1d6", trials)


@pytest.mark.parametrize("verb", [rw.roll, rw.odds])
def test_limits_of_the_wrong_type_are_named(verb):
    with pytest.raises(rw.UsageError, match="limits must be"):
        verb(nested_loops(1), limits={"dice": 5})


def test_loops_nest_only_so_deep():
    with pytest.raises(rw.LimitError, match="32 loops"):
        deep_loops(33, 1)


def test_a_roll_records_only_so_many_faces():
    with pytest.raises(rw.LimitError, match="recorded faces"):
        rw.roll(nested_loops(100_000, "100d6"), seed=1)


def test_a_roll_too_long_to_narrate_keeps_its_outputs():
    rolled = rw.roll(nested_loops(1000, "0", noted=True))
    assert rolled["value"] == pow(3, 1000**2, 1_000_003)
    with pytest.raises(rw.LimitError, match="narration"):
        str(rolled)


def test_deep_rules_fit_a_small_stack():
    script = """
        import threading
        from concurrent.futures import ThreadPoolExecutor

        def every_verb(subject):
            str(rw.roll(subject)), rw.sample(subject, 10), rw.simulate(subject, 10**5), repr(rw.odds(subject))
            return 1

        subjects = [nested_guards(300), deep_loops(32, 1), long_chain(), "+".join(["1d2"] * 1000)]
        brackets = [("(", ")d1"), ("abs(-", ")"), ("{1,", "}kh1")]
        subjects += [start * 99 + "1" + end * 99 for start, end in brackets]
        rw.odds, rw.sample
        threading.stack_size(256 * 1024)
        with ThreadPoolExecutor(1) as pool:
            print(sum(pool.map(every_verb, subjects)))
    """
    assert output_of(script).split() == [b"7"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_too_much_is_refused_under_a_memory_cap():
    script = """
        import resource

        rw.odds, rw.sample, rw.sweep
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        for call in [
            lambda: rw.roll(nested_loops(100_000, "100d6")),
            lambda: rw.odds("1d1000000000"),
            lambda: rw.odds("100000d1000", exact=False),
            lambda: repr(rw.odds("1d20000000", exact=False, budget=1e9)),
            lambda: rw.sample("1d6", 10**9),
            lambda: rw.simulate("1d1000000000", 10**9, threads=2),
            lambda: rw.sweep("@x", {"x": range(10**12)}),
        ]:
            try:
                call()
            except rw.LimitError:
                print("refused")
    """
    assert output_of(script).split() == [b"refused"] * 7
