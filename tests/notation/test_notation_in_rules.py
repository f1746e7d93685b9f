"""Notation built into a larger program, and the plan that the verbs make of a subject."""

from fractions import Fraction

import pytest

import rollwright as rw
from rollwright import _core
from rollwright._plan import Output, Plan, Rollable
from rollwright._subjects import plan_of


def test_every_number_can_be_a_rule_value():
    notation = _core.Notation("(@_1)d(@_2)!kh(@_3)cs>=(@_4)+(@_5)+@_1")
    assert (notation.variables, notation.throws_dice) == (["_1", "_2", "_3", "_4", "_5"], True)
    builder = _core.Builder()
    total = notation.build(builder, [builder.input() for _ in range(5)])
    program = builder.finish([total])
    inputs, faces = [2, 6, 2, 5, 10], [6, 1, 5]
    assert program.roll(inputs, faces=faces)[0] == (14,)


def test_a_throw_is_told_with_its_numbers_worked_out():
    @rw.scenario
    def throw_twice(roll, count):
        rw.note("Attack!")
        roll(f"{count}d6!kh{count}", "*hit*")
        roll.pool("{2d6+1d8}dl1")

    roll = rw.roll(throw_twice(2), faces=[6, 1, 5, 1, 5, 4])
    note, first, second = roll.to_dict()["steps"]
    assert note == {"note": "Attack!"}
    assert [step["throws"][0]["notation"] for step in (first, second)] == ["2d6!kh2", "{2d6+1d8}dl1"]
    assert [die["kept"] for die in first["throws"][0]["dice"]] == [True, False, True]
    assert roll.markdown().split("  \n") == [
        r"throw\_twice(count=2)",
        "Attack!",
        r"- \*hit\*: 2d6!kh2 (6!, ~~1~~, 5) = 11",
        "- {2d6+1d8}dl1 (~~1~~, 5, 4)",
    ]


def test_a_formula_stays_exact():
    notation = _core.Notation("4 + @skill / 2")
    assert (notation.throws_dice, str(notation)) == (False, "4+@skill/2")
    assert notation.build(_core.Builder(), [3]) == Fraction(11, 2)
    with pytest.raises(rw.NotationError, match="@skill"):
        notation.build(_core.Builder(), [])


def test_dice_on_a_branch_not_taken_neither_throw_nor_fail():
    builder = _core.Builder()
    builder.set_guard(builder.input(0, 1))
    program = builder.finish([builder.unary("floor", _core.Notation("1d0/0").build(builder, []))])
    assert program.roll([0])[1] == ()
    with pytest.raises(rw.RefusedError):
        program.roll([1])


def test_a_pool_can_be_read():
    builder = _core.Builder()
    thrown = _core.Notation("{2d6+1d8}dl1").build_pool(builder, [])
    program = builder.finish([builder.read(thrown, "lowest", 1)])
    assert program.roll([], faces=[1, 5, 4])[0] == (4,)


@pytest.mark.parametrize("text", ["2d6+1", "2d6+1d8", "5d10cs>=7", "{1d6,1d8}", "3"])
def test_a_pool_is_dice_alone(text):
    with pytest.raises(rw.NotationError, match="a pool is one term"):
        _core.Notation(text).build_pool(_core.Builder(), [])


def test_the_plan_for_text_has_one_rounded_total():
    plan = plan_of("d6/@x", variables={"x": 2})
    assert (plan.declared, plan.title, plan.outputs["total"].kind) == (("total",), "1d6/2", "integer")
    assert plan.program.roll(plan.inputs, faces=[5])[0] == (2,)
    with pytest.raises(rw.UnknownNameError):
        plan_of("d6", outputs=["damage"])


class Exploding(Rollable):
    def plan(self, including=()):
        builder = _core.Builder()
        program = builder.finish([_core.Notation("2d6!").build(builder, [])])
        return Plan(program, (), {"sum": Output("integer", (0,))}, ("sum", *including), "exploding")


def test_the_plan_for_an_action_takes_the_options():
    plan = plan_of(Exploding(), explode_depth=0, outputs=["more"])
    assert (plan.program.roll([], faces=[6, 6])[0], plan.declared) == ((12,), ("sum", "more"))
    with pytest.raises(rw.LimitError):
        plan_of(Exploding(), limits=rw.Limits(dice=1)).program.roll([])
    with pytest.raises(rw.UsageError, match="variables="):
        plan_of(Exploding(), variables={})
    with pytest.raises(rw.UsageError, match="called first"):
        plan_of(Exploding)
