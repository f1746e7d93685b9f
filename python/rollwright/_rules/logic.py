"""Python's own logic, in forms that also work on values known only when a rule runs."""

from __future__ import annotations

import builtins
import operator
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from rollwright._rules.trace import Trace, rule_error
from rollwright._rules.values import (
    Flag,
    Name,
    Number,
    arithmetic,
    code_of,
    flag,
    implied_by_not,
    negated,
    number,
    operand,
    truth,
)

if TYPE_CHECKING:
    from rollwright._core import Operand

T = TypeVar("T")
N = TypeVar("N", bound=float)


def choose(condition: object, if_true: T, if_false: T) -> T:
    """`if_true if condition else if_false`. It only selects: both sides have already been worked out.

    The sides may be numbers, flags, texts, or tuples of those. A value that was made inside
    `rw.when(condition)` may be `if_true`, which gives it a default.
    """
    chosen = truth(condition)
    if not isinstance(chosen, Flag):
        return if_true if chosen else if_false
    selected: T = _select(chosen, if_true, if_false)
    return selected


def _select(condition: Flag, yes: Any, no: Any) -> Any:
    if isinstance(yes, tuple) and isinstance(no, tuple) and len(yes) == len(no):
        parts = [_select(condition, *pair) for pair in zip(yes, no, strict=True)]
        return getattr(yes, "_make", tuple)(parts)
    trace = condition.trace
    texts = isinstance(yes, (str, Name))
    if texts != isinstance(no, (str, Name)):
        raise rule_error("`rw.choose` needs two numbers or two texts, not one of each")
    read = code_of if texts else operand
    sides = read(trace, yes, condition.implies), read(trace, no, implied_by_not(condition, no))
    return one_of(trace, trace.builder.select(operand(trace, condition), *sides), (yes, no))


def one_of(trace: Trace, term: Operand, choices: Sequence[Any]) -> Any:
    """A stand-in for a term that is one of these texts, flags or numbers."""
    if isinstance(choices[0], (str, Name)):
        sources = [source for choice in choices for source in getattr(choice, "sources", [[choice]])]
        return Name(trace, term, trace.conditions, list({id(source): source for source in sources}.values()))
    for choice in choices:
        if not isinstance(choice, (Flag, bool)):
            return number(trace, term)
    return flag(trace, term)


def _each(given: tuple[Any, ...]) -> list[Any]:
    return list(given[0] if len(given) == 1 and isinstance(given[0], Iterable) else given)


def _extreme(name: str, given: tuple[Any, ...]) -> Any:
    values = _each(given)
    if not values:
        raise rule_error(f"`rw.{name}` needs at least one number")
    best = values[0]
    for value in values[1:]:
        unknown = best if isinstance(best, Number) else value
        if isinstance(unknown, Number):
            best = arithmetic(unknown.trace, name, best, value)
        else:
            best = getattr(builtins, name)(best, value)
    return best


@overload
def min(values: Iterable[N], /) -> N: ...
@overload
def min(first: N, second: N, /, *others: N) -> N: ...
def min(*values: Any) -> Any:
    """The least of several numbers, or of one iterable of them."""
    return _extreme("min", values)


@overload
def max(values: Iterable[N], /) -> N: ...
@overload
def max(first: N, second: N, /, *others: N) -> N: ...
def max(*values: Any) -> Any:
    """The greatest of several numbers, or of one iterable of them."""
    return _extreme("max", values)


def clamp(value: N, low: N, high: N) -> N:
    """`value`, held between `low` and `high`."""
    return max(min(value, high), low)


def not_(condition: object) -> bool:
    """`not condition`."""
    return cast(bool, negated(condition))


def all_of(*conditions: object) -> bool:
    """`all(...)`, of several conditions or one iterable of them."""
    return reduce(operator.and_, map(truth, _each(conditions)), True)


def any_of(*conditions: object) -> bool:
    """`any(...)`, of several conditions or one iterable of them."""
    return reduce(operator.or_, map(truth, _each(conditions)), False)
