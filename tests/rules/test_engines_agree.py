"""Random rules: exact odds equal brute force over the single-roll engine, and samples fit those odds."""

import math
import operator
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

import rollwright as rw

SIDES = 3
TRIALS = 20_000
MOST_ROLLS = 3_000

DICE = ["1d3", "2d3kh1", "2d3cs>=2", "1d3ro1", "1d3xo", "2d3min2"]
OPERATORS = [
    *(operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod),
    *(operator.lt, operator.eq, rw.min, rw.max),
]
PLACES = st.integers(0, 2)

leaves = st.one_of(
    st.tuples(st.just("number"), st.integers(-2, 4)),
    st.tuples(st.just("variable"), PLACES),
    st.tuples(st.just("field"), st.sampled_from(["might", "hp", "max_hp"])),
    st.tuples(st.just("dice"), st.sampled_from(DICE)),
)
expressions = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.tuples(st.just("apply"), st.sampled_from(OPERATORS), inner, inner),
        st.tuples(st.just("choose"), inner, inner, inner),
        st.tuples(st.just("pool"), inner),
    ),
    max_leaves=4,
)
simple_statements = st.one_of(
    st.tuples(st.just("assign"), PLACES, expressions),
    st.tuples(st.just("harm"), expressions),
    st.tuples(st.just("bless"), expressions),
    st.tuples(st.just("elapse")),
    st.tuples(st.just("require"), expressions),
)
statements = st.recursive(
    simple_statements,
    lambda inner: st.one_of(
        st.tuples(st.just("when"), expressions, st.lists(inner, min_size=1, max_size=2)),
        st.tuples(st.just("repeat"), st.integers(1, 3), st.lists(inner, min_size=1, max_size=2), expressions),
    ),
    max_leaves=3,
)


class Subject(rw.Character):
    might: int = rw.stat(0, 5)
    hp: int = rw.pool("max_hp")
    ward: int = rw.pool(shields="hp", starts=1)
    blessing = rw.effect(rw.add("might", "@points"), rounds=2)

    @rw.derived
    def max_hp(self):
        return 4 + self.might


def rule_from(program):
    @rw.scenario
    def rule(roll, who):
        variables = [rw.Variable(place) for place in range(3)]

        def value(node):
            match node:
                case "number", number:
                    return number + 0 * who.might
                case "variable", place:
                    return variables[place].value
                case "field", name:
                    return getattr(who, name)
                case "dice", text:
                    return roll(text)
                case "apply", function, left, right:
                    left, right = value(left), value(right)
                    plain_zero = isinstance(right, int) and right == 0
                    return function(left, 1 if plain_zero else right) + 0
                case "choose", condition, yes, no:
                    return rw.choose(value(condition) > 1, value(yes), value(no))
                case "pool", count:
                    dice = roll.pool(f"{rw.clamp(value(count), 0, 2)}d{SIDES}")
                    return dice.highest() - dice.count(1)

        def run(node):
            match node:
                case "assign", place, expression:
                    variables[place].value = value(expression)
                case "harm", expression:
                    who.hp -= value(expression)
                case "bless", expression:
                    who.blessing.start(rw.clamp(value(expression), 1, 3))
                case ("elapse",):
                    roll(who.elapse(rounds=1))
                case "require", expression:
                    rw.require(value(expression) != -1, "refused")
                case "when", condition, body:
                    with rw.when(value(condition) > 1):
                        list(map(run, body))
                case "repeat", limit, body, ending:
                    with rw.repeat(limit) as loop:
                        list(map(run, body))
                        loop.until(value(ending) > 2)

        list(map(run, program))
        totals = sum(variable.value * 7**place for place, variable in enumerate(variables))
        return {"totals": totals, "state": who.hp + 10 * who.might + 100 * who.ward}

    return rule


def brute_force(bound):
    """The joint odds from every sequence of faces, or None if there are too many."""
    chances, pending = Counter(), [[]]
    for _ in range(MOST_ROLLS):
        if not pending:
            return chances
        faces = pending.pop()
        try:
            chances[tuple(rw.roll(bound, faces=faces).values())] += Fraction(1, SIDES ** len(faces))
        except rw.FacesError:
            pending += [[*faces, face] for face in range(1, SIDES + 1)]
    return None


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(statements, min_size=1, max_size=4), st.integers(0, 5))
def test_the_three_engines_agree(program, might):
    bound = rule_from(program)(Subject(might=might))
    try:
        expected = brute_force(bound)
    except rw.RefusedError:
        with pytest.raises(rw.RefusedError):
            rw.odds(bound)
        return
    if expected is None:
        return
    assert dict(rw.odds(bound).joint("totals", "state")) == expected

    samples = rw.sample(bound, TRIALS, seed=1)
    seen = Counter(zip(samples["totals"].tolist(), samples["state"].tolist(), strict=True))
    assert seen.keys() <= expected.keys()
    for outcome, chance in expected.items():
        assert abs(seen[outcome] - TRIALS * chance) <= 6 * math.sqrt(TRIALS * chance * (1 - chance)) + 6
