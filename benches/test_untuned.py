"""Seeded expressions and rules that nobody has tuned for. The table shows the slowest for each die thrown."""

import random
import statistics
import time

import pytest

import rollwright as rw

SEED = 2027
CANDIDATES, SHOWN, TRIALS = 60, 4, 200_000
SIDES = [4, 6, 6, 8, 10, 12, 20, 30, 100]


def random_term(rng):
    count, sides = rng.choice([1, 2, 3, 4, 5, 8, 12, 25, 60]), rng.choice(SIDES)
    extra = rng.choice(["", "", "", "!", "!!", "!p", "xo", "ro1", "rr1", "min2"])
    kept = rng.randint(1, count)
    choice = rng.choice(
        ["", "", f"kh{kept}", f"kl{kept}", f"cs>={rng.randint(2, sides)}", "dl1" * (count > 1)]
    )
    return f"{f'(1d{count})' if count > 2 and rng.random() < 0.15 else count}d{sides}{extra}{choice}"


def random_expression(rng):
    terms = [random_term(rng) for _ in range(rng.randint(1, 3))]
    if len(terms) > 1 and rng.random() < 0.3:
        return rng.choice([f"max({', '.join(terms)})", "{" + ", ".join(terms) + "}kl1"])
    text = rng.choice([" + ", " - ", " * "]).join(terms)
    return rng.choice([text, f"({text}) // {rng.randint(2, 9)}", f"{text} + {rng.randint(1, 9)}"])


def random_rule(rng):
    """A loop of guarded throws that wear down a store of points."""
    steps = [(random_term(rng), rng.randint(2, 5), random_term(rng)) for _ in range(rng.randint(1, 3))]

    @rw.scenario
    def rule(roll, points):
        left = rw.Variable(points)
        with rw.repeat(6) as loop:
            for test, odds_against, harm in steps:
                with rw.when(roll(test) % odds_against != 0):
                    left.value = rw.max(left.value - roll(harm), 0)
            loop.until(left.value == 0)
        return {"left": left.value, "rounds": loop.round}

    return "a loop of " + "; ".join(f"{test} then {harm}" for test, _, harm in steps), rule(
        rng.randint(20, 400)
    )


def simulated(subject):
    return rw.simulate(subject, TRIALS, seed=1, threads=1, progress=False)


@pytest.fixture(scope="module")
def slowest():
    """For each kind, its cases from the slowest per die, each with its mean number of dice."""
    rng = random.Random(SEED)
    texts = [random_expression(rng) for _ in range(CANDIDATES)]
    kinds = {
        "expression": zip(texts, texts, strict=True),
        "rule": [random_rule(rng) for _ in range(CANDIDATES // 2)],
    }

    def measured(name, subject):
        dice = statistics.mean(len(rw.roll(subject, seed=seed).faces) for seed in range(300))
        started = time.process_time()
        simulated(subject)
        return (time.process_time() - started) / dice, name, subject, dice

    return {
        kind: sorted((measured(*case) for case in cases), key=lambda row: -row[0])
        for kind, cases in kinds.items()
    }


@pytest.mark.parametrize("place", [*range(SHOWN), "median"])
@pytest.mark.parametrize("kind", ["expression", "rule"])
def test_time_for_each_die(timed, slowest, kind, place):
    ranked = slowest[kind]
    _, name, subject, dice = ranked[len(ranked) // 2 if place == "median" else place]
    summary = simulated(subject)
    rolls = [rw.roll(subject, seed=seed) for seed in range(1000)]
    totals = [each.total if kind == "expression" else each["left"] for each in rolls]
    summary = summary if kind == "expression" else summary["left"]
    assert statistics.mean(totals) == pytest.approx(
        summary.mean, abs=6 * summary.std / len(totals) ** 0.5 + 0.05
    )

    rank = "median" if place == "median" else f"slowest {place + 1}"
    timed(
        f"{kind}, {rank}, per die: {name}",
        "rollwright",
        lambda: simulated(subject),
        rounds=3,
        per=dice * TRIALS,
    )
