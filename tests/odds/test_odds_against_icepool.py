"""Generated expressions, whose odds must equal icepool's exactly."""

import operator
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings, strategies as st
from icepool import Die, d

import rollwright as rw

DEPTH = 2
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, ">=": operator.ge, "==": operator.eq}


def chances(die):
    return {int(outcome): Fraction(ways, die.denominator()) for outcome, ways in die.items() if ways}


@st.composite
def dice(draw):
    """One kind of die, with modifiers that leave it one die."""
    sides = draw(st.sampled_from([2, 3, 4, 6, 8, 10, 20]))
    face = draw(st.integers(1, sides - 1))
    return draw(
        st.sampled_from(
            [
                (f"d{sides}", d(sides)),
                ("dF", d(3) - 2),
                ("d{1,1,2,5}", Die([1, 1, 2, 5])),
                (f"d{sides}ro<={face}", d(sides).reroll(range(1, face + 1), depth=1)),
                (f"d{sides}rr{face}", d(sides).reroll([face], depth="inf")),
                (f"d{sides}!!", d(sides).explode(depth=DEPTH)),
                (f"d{sides}min{face}", d(sides).clip(min_outcome=face)),
                (f"d{sides}max{face}", d(sides).clip(max_outcome=face)),
            ]
        )
    )


@st.composite
def terms(draw):
    (text, die), count = draw(dice()), draw(st.integers(1, 7))
    kept, face = draw(st.integers(1, count)), draw(st.sampled_from(die.outcomes()))
    pool, sides = die.pool(count), draw(st.sampled_from([2, 4, 6]))
    other_text, other = draw(dice())
    exploded = d(sides).explode_to_pool(count, depth=DEPTH)
    choices = {
        f"{count}{text}": lambda: count @ die,
        f"{count}{text}kh{kept}": lambda: pool.highest(kept).sum(),
        f"{count}{text}kl{kept}": lambda: pool.lowest(kept).sum(),
        f"{count + 2}{text}dl1dh1": lambda: die.pool(count + 2)[1:-1].sum(),
        f"{count}{text}cs<={max(face, 1)}": lambda: count @ (die <= max(face, 1)),
        f"(1d{count}){text}": lambda: d(count) @ die,
        f"{count}d(1d{sides})": lambda: d(sides).map(lambda size: count @ d(size)),
        f"{count}d{sides}!kh{kept}": lambda: exploded.highest(kept).sum(),
        f"{count}d{sides}!cs>=2": lambda: exploded.keep_outcomes(lambda value: value >= 2).size(),
        f"{{{count}{text}+2{other_text}}}kh{kept}": lambda: icepool.highest(
            *[die] * count, other, other, keep=kept
        ),
    }
    chosen = draw(st.sampled_from(list(choices)))
    return chosen, choices[chosen]()


@st.composite
def expressions(draw):
    text, die = draw(terms())
    for symbol in draw(st.lists(st.sampled_from(list(OPERATORS)), max_size=2, unique=True)):
        right_text, right = draw(terms())
        text, die = f"({text}) {symbol} ({right_text})", OPERATORS[symbol](die, right)
    return text, die


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(expressions())
def test_generated_expressions(expression):
    text, die = expression
    wanted = chances(die)
    assert rw.odds(text, explode_depth=DEPTH) == wanted
    assert dict(rw.odds(text, explode_depth=DEPTH, exact=False)) == pytest.approx(wanted, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("text", "solve"),
    [
        ("60d6", lambda: 60 @ d(6)),
        ("25d{0,1,1,7}", lambda: 25 @ Die([0, 1, 1, 7])),
        ("40d10kh20", lambda: d(10).highest(40, 20)),
        ("20d10kh12only>=5", lambda: d(10).pool(20).highest(12).keep_outcomes(range(5, 11)).sum()),
        ("30d6dl1omit=3", lambda: d(6).pool(30).highest(29).drop_outcomes([3]).sum()),
        ("30d6dl2", lambda: d(6).highest(30, 28)),
        ("40d{-2,1,1,3}dh3", lambda: Die([-2, 1, 1, 3]).lowest(40, 37)),
        ("max(1d300, 9d20, 2d6 * 20)", lambda: icepool.highest(d(300), 9 @ d(20), (2 @ d(6)) * 20)),
        ("min(1d300, 9d20)", lambda: icepool.lowest(d(300), 9 @ d(20))),
        ("+".join(["1d6", "1d8"] * 20), lambda: 20 @ d(6) + 20 @ d(8)),
    ],
)
def test_large_pools(text, solve):
    assert rw.odds(text) == chances(solve())


TOTALS = {
    "1d4": d(4),
    "2d3": 2 @ d(3),
    "1d6-2": d(6) - 2,
    "5": Die([5]),
    "2d4kh1": d(4).highest(2),
    "1d8": d(8),
}


@pytest.mark.parametrize("count", range(8))
@pytest.mark.parametrize("rank", ["kh", "kl", "dh", "dl"])
def test_a_group_keeps_some_of_its_totals(rank, count):
    group = "{" + ",".join(TOTALS) + "}"

    def kept(totals):
        ordered = sorted(totals, reverse=rank[1] == "h")
        return ordered[:count] if rank[0] == "k" else ordered[count:]

    hands = icepool.Pool(list(TOTALS.values())).expand()
    assert rw.odds(f"{group}{rank}{count}") == chances(hands.map(lambda hand: sum(kept(hand)), star=False))
    again = hands.map(lambda hand: sum(sorted(kept(hand))[1:]), star=False)
    assert rw.odds(f"{group}{rank}{count}dl1") == chances(again)


def test_a_large_group_drops_a_few_totals():
    group = "{" + ",".join(["4d6kh3"] * 12) + "}"
    assert rw.odds(f"{group}dl2") == chances(d(6).highest(4, 3).highest(12, 10))


def test_one_of_a_thousand_dice_is_dropped():
    lowest = sum(Fraction(sides, 6) ** 1000 for sides in range(1, 7))
    assert rw.odds("1000d6dl1").mean == 3500 - lowest


@rw.scenario
def readings(roll):
    pool = roll.pool("7d8")
    return {"second": pool.highest(2), "set": pool.largest_set, "run": pool.longest_run}


def test_several_readings_of_one_throw():
    @icepool.multiset_function
    def read(pool):
        return pool[-2:-1].sum(), pool.largest_count(), pool.largest_straight()

    wanted = read(d(8).pool(7))
    assert rw.odds(readings()).joint() == {row: wanted.probability(row) for row in wanted}


@rw.scenario
def matches(roll):
    pool = roll.pool("12d10")
    return {"ties": pool.count(pool.highest()), "pairs": sum(pool.count(face) // 2 for face in range(1, 11))}


def test_a_reading_that_depends_on_another():
    assert rw.odds(matches())["ties"] == chances(d(10).pool(12).highest_outcome_and_count().marginals[1])


def test_a_count_of_every_face():
    assert rw.odds(matches())["pairs"] == chances((d(10).pool(12) // 2).size())


@pytest.mark.parametrize(
    "text", ["2d1000", "40d100", "150d20", "30d{" + ",".join(map(str, range(-40, 40, 3))) + "}"]
)
def test_floats_keep_their_digits_in_sums_of_large_dice(text):
    wanted = {total: float(chance) for total, chance in rw.odds(text).items()}
    assert dict(rw.odds(text, exact=False)) == pytest.approx(wanted, rel=1e-12, abs=0)


@rw.scenario
def opposed(roll):
    attack, defence = roll.pool("6d8"), roll.pool("4d{1,2,2,7,9}")
    won = sum(attack.highest(place) > defence.highest(place) for place in range(1, 5))
    return {"won": won, "lowest": sum(attack.lowest(place) for place in range(1, 6))}


def test_opposed_pools_are_compared_in_order():
    odds = rw.odds(opposed())
    assert odds["won"] == chances(d(8).pool(6).sort_pair(">", Die([1, 2, 2, 7, 9]).pool(4)).size())
    assert odds["lowest"] == chances(d(8).lowest(6, 5))
