"""Groups that choose among totals, against every combination of those totals."""

import itertools
import operator
from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings, strategies as st
from icepool import d

import rollwright as rw

MEMBERS = ["1d2", "1d3", "1d4", "2d2", "1d3-2", "2", "2d3kh1", "1d2*3", "{1d2,1d3,2}kh2"]
# Makes every total whole, so that none is rounded.
SCALE = 4
RELATIONS = {">=": operator.ge, "<=": operator.le, "=": operator.eq}
numbers, relations = st.integers(0, 4), st.sampled_from(list(RELATIONS))
ranks = st.tuples(st.sampled_from(["kh", "kl", "dh", "dl"]), st.one_of(numbers, numbers, st.just("(1d3)")))
clamps = st.tuples(st.sampled_from(["min", "max"]), numbers)
filters = st.tuples(st.sampled_from(["only>=", "only<=", "omit="]), numbers)
tallies = st.lists(st.tuples(relations, numbers), max_size=2)


def modified(totals, name, number):
    if name in ("min", "max"):
        return [(max if name == "min" else min)(total, number) for total in totals]
    if name[4:] in RELATIONS:
        return [total for total in totals if RELATIONS[name[4:]](total, number) == (name[:4] == "only")]
    ordered = sorted(totals, reverse=name[1] == "h")
    return ordered[:number] if name[0] == "k" else ordered[number:]


def brute_force(members, modifiers, tally):
    chances = Counter()
    parts = [
        rw.odds(f"({text}) * {SCALE}").map(lambda total: Fraction(total, SCALE)).items() for text in members
    ]
    parts += [rw.odds(str(number)).items() for _, number in modifiers]
    for combination in itertools.product(*parts):
        values, chance = [value for value, _ in combination], Fraction(1)
        for _, part in combination:
            chance *= part
        totals = values[: len(members)]
        for (name, _), number in zip(modifiers, values[len(members) :], strict=True):
            totals = modified(totals, name, number)
        counts = [sum(RELATIONS[relation](total, number) for total in totals) for relation, number in tally]
        chances[SCALE * (counts[0] - sum(counts[1:]) if tally else sum(totals))] += chance
    return chances


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(st.sampled_from(MEMBERS), min_size=2, max_size=4),
    st.lists(st.one_of(ranks, ranks, clamps), min_size=1, max_size=3),
    st.one_of(st.just([]), st.lists(st.one_of(filters, clamps), max_size=2)),
    tallies,
    st.sampled_from([[], [], [], ["1d3/2"], ["1d2/4", "3/2"], ["3/1d2"]]),
)
def test_every_engine_agrees_with_brute_force(members, first, then, tally, fraction):
    members, modifiers = members + fraction, first + then
    counting = [
        (name + relation, number) for name, (relation, number) in zip(["cs", "df"], tally, strict=False)
    ]
    text = "{" + ",".join(members) + "}" + "".join(f"{name}{number}" for name, number in modifiers + counting)
    text = f"({text}) * {SCALE}"
    wanted = brute_force(members, modifiers, tally)
    assert rw.odds(text) == wanted
    assert {rw.roll(text, seed=seed).total for seed in range(10)} <= set(wanted)
    assert set(rw.sample(text, 200, seed=1).tolist()) <= set(wanted)


def chances(die):
    return {outcome: die.probability(outcome) for outcome in die}


@pytest.mark.parametrize(
    ("members", "rank", "solve"),
    [
        (["4d6kh3"] * 12, "kh6", lambda: d(6).highest(4, 3).highest(12, 6)),
        (["2d4"] * 30, "dl10dh9", lambda: (2 @ d(4)).pool(30)[10:-9].sum()),
        (["3d6", "1d20"] * 5, "kl5", lambda: icepool.lowest(*[3 @ d(6), d(20)] * 5, keep=5)),
    ],
)
def test_many_totals_are_both_kept_and_dropped(members, rank, solve):
    assert rw.odds("{" + ",".join(members) + "}" + rank) == chances(solve())


def test_one_of_many_unlike_totals_is_dropped():
    members = [f"1d{sides}" for sides in range(2, 32)]
    wanted = rw.odds("+".join(members)).mean - rw.odds(f"min({','.join(members)})").mean
    assert rw.odds("{" + ",".join(members) + "}dl1").mean == wanted


@rw.scenario
def best_two(roll):
    scores = [roll("3d6") for _ in range(9)]
    best = roll("{" + ",".join(f"{score}" for score in scores) + "}kh2")
    return {"rest": sum(scores) - best}


def test_totals_may_be_used_outside_their_group():
    assert rw.odds(best_two())["rest"] == chances((3 @ d(6)).lowest(9, 7))


@pytest.mark.parametrize(
    "text", ["300d6dl1", "60d20dh3", "40d12kh25", "30d{-3,0,0,2}kl20", "12d6!!dl2", "25d10ro1dl1", "9d30kh2"]
)
def test_floats_keep_their_digits_when_dice_are_dropped(text):
    wanted = {total: float(chance) for total, chance in rw.odds(text, explode_depth=3).items()}
    assert dict(rw.odds(text, explode_depth=3, exact=False)) == pytest.approx(wanted, rel=1e-12, abs=0)
