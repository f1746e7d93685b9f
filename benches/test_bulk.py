"""Notation in bulk, as arrays and as tallies, against tuned NumPy and Numba. One thread, unless named."""

import functools
import itertools

import numpy as np
import pytest

import rollwright as rw
from peers import bulk

TRIALS = 2_000_000
SIZES = [100, 1_000, 10_000, 100_000, 100_000_000]
FORMS = ["sample", "simulate"]
UNSEEN = itertools.count(1)


def ours(form, text, trials, threads=1, limits=None):
    return getattr(rw, form)(text, trials, seed=1, threads=threads, limits=limits)


def first_time(form, text, trials):
    """No cache knows this text or these limits, so parsing and compiling are timed too."""
    number = next(UNSEEN)
    return ours(form, f"{text} # {number}", trials, limits=rw.Limits(sides=10**9 - number))


def check(text, counts):
    """The mean and spread of the outcomes counted are those of the exact odds."""
    odds, outcomes, trials = rw.odds(text, exact=False), np.arange(len(counts)), counts.sum()
    mean = np.average(outcomes, weights=counts)
    assert mean == pytest.approx(odds.mean, abs=5 * odds.std / trials**0.5)
    assert np.average((outcomes - mean) ** 2, weights=counts) ** 0.5 == pytest.approx(odds.std, rel=0.03)


@functools.cache
def checked(text, side):
    """A side's way to do each form, once it has been seen to give the right answer."""
    if side == "rollwright":
        sample, tally = (functools.partial(first_time, form, text) for form in FORMS)
        counts = tally(200_000).counts
        check(text, np.array([counts.get(outcome, 0) for outcome in range(bulk.MOST)]))
    else:
        sample, tally = bulk.loops(text, side)
        check(text, tally(200_000))
    check(text, np.bincount(sample(200_000)))
    return dict(zip(FORMS, (sample, tally), strict=True))


def sides(text):
    return ["rollwright", "numba", "numpy", *["ceiling"] * (text in bulk.TABLES)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("text", "side"), [(text, side) for text in bulk.WORKLOADS for side in sides(text)])
def test_workloads(timed, text, side, form):
    work = checked(text, side)[form]
    target = {"1d20+5": 1, "4d6kh3": 4 if form == "sample" else 2}.get(text, 2)
    rounds = 1 if side == "numpy" and "100" in text else None
    timed(f"{form} {text}, {TRIALS:,} trials", side, lambda: work(TRIALS), target=target, rounds=rounds)


@pytest.mark.parametrize("side", ["rollwright", "numpy"])
@pytest.mark.parametrize(
    ("text", "form", "trials"),
    [
        *itertools.product(["1d20+5", "4d6kh3"], FORMS, SIZES),
        *itertools.product(list(bulk.WORKLOADS)[2:], ["sample"], [1_000]),
    ],
)
def test_sizes(timed, text, form, trials, side):
    work = checked(text, side)[form]
    if side == "rollwright":
        work = functools.partial(ours, form, text)
    target, rounds = (1 if trials >= 1_000 else None), (5 if trials > TRIALS else None)
    timed(f"{form} {text}, {trials:,} trials", side, lambda: work(trials), target=target, rounds=rounds)


@pytest.mark.parametrize("side", ["rollwright", "numpy"])
@pytest.mark.parametrize("text", bulk.WORKLOADS)
def test_first_sight(timed, text, side):
    work = checked(text, side)["sample"]
    timed(f"sample {text}, 100,000 trials, first time", side, lambda: work(100_000), target=1)


@pytest.mark.parametrize(("side", "threads"), [("rollwright", 2), ("one thread", 1)])
@pytest.mark.parametrize(("trials", "target"), [(10_000, None), (200_000_000, 1.8)])
def test_two_threads(timed, trials, target, side, threads):
    assert ours("simulate", "4d6kh3", 10**7, threads).counts == ours("simulate", "4d6kh3", 10**7).counts
    work = functools.partial(ours, "simulate", "4d6kh3", trials, threads)
    timed(f"simulate 4d6kh3, {trials:,} trials, two threads", side, work, target=target)
