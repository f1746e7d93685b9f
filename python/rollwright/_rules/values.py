"""The stand-ins that a rule computes with. Each operation on one adds a step to the program.

To a type checker they are the `int`, `bool` and `str` that they stand for, so one formula serves inside
and outside rules. Whatever is known while tracing stays a plain Python value.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from rollwright import _core
from rollwright._errors import UsageError
from rollwright._names import match_name
from rollwright._rules.trace import ALWAYS, Conditions, Trace, located, rule_error

if TYPE_CHECKING:
    from rollwright._core import Operand

_DIVISIONS = {"truediv", "floordiv", "mod"}


class Value:
    """A value that is known only when the rule runs."""

    __slots__ = ("needs", "term", "trace")

    def __init__(self, trace: Trace, term: Operand, needs: Conditions) -> None:
        self.trace = trace
        self.term = term
        self.needs = needs
        """The conditions under which it was computed. Where they fail, it means nothing."""

    def __bool__(self) -> NoReturn:
        raise rule_error(
            "Python needs a yes or no here, but this value is known only when the rule runs. Instead of "
            "`if c:` write `with rw.when(c):`; for `a if c else b`, `rw.choose(c, a, b)`; for `and`, `or` "
            "and `not`, `&`, `|` and `rw.not_(c)`; for `min`, `max`, `all` and `any`, `rw.min`, `rw.max`, "
            "`rw.all_of` and `rw.any_of`; for `a < b < c`, `(a < b) & (b < c)`; for `a in (1, 2)`, "
            "`(a == 1) | (a == 2)`; for `while`, `rw.repeat`"
        )

    def __index__(self) -> NoReturn:
        raise rule_error(
            "Python needs a plain number here, but this value is known only when the rule runs. To look "
            "something up by it, use `rw.Table`; to loop, `rw.repeat`; to round, `//` or `math.floor`"
        )

    __int__ = __float__ = __index__

    def __hash__(self) -> int:
        self.__index__()

    def __repr__(self) -> str:
        return "<a rule value>"


class NotAValue:
    """Something that holds a rule value, and is easily mistaken for it."""

    __slots__ = ()
    instead: ClassVar[str]

    def _mistaken(self, *_: object) -> NoReturn:
        raise rule_error(f"this is not itself a value; read {self.instead}")

    __bool__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __iter__ = _mistaken
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _mistaken
    __hash__ = object.__hash__


def _forward(name: str) -> Callable[[Number, object], Any]:
    return lambda self, other: arithmetic(self.trace, name, self, other)


def _reflected(name: str) -> Callable[[Number, object], Any]:
    return lambda self, other: arithmetic(self.trace, name, other, self)


def _unary(name: str) -> Callable[[Number], Any]:
    return lambda self: number(self.trace, self.trace.builder.unary(name, operand(self.trace, self)))


class Number(Value):
    """A whole number or an exact fraction."""

    __slots__ = ()

    __add__, __radd__ = _forward("add"), _reflected("add")
    __sub__, __rsub__ = _forward("sub"), _reflected("sub")
    __mul__, __rmul__ = _forward("mul"), _reflected("mul")
    __truediv__, __rtruediv__ = _forward("truediv"), _reflected("truediv")
    __floordiv__, __rfloordiv__ = _forward("floordiv"), _reflected("floordiv")
    __mod__, __rmod__ = _forward("mod"), _reflected("mod")
    __lt__, __gt__ = _forward("lt"), _reflected("lt")
    __le__, __ge__ = _forward("le"), _reflected("le")
    __abs__, __floor__, __ceil__, __trunc__ = map(_unary, ["abs", "floor", "ceil", "trunc"])
    __hash__ = Value.__hash__

    def __eq__(self, other: object) -> Any:
        return False if other is None or isinstance(other, str) else arithmetic(self.trace, "eq", self, other)

    def __ne__(self, other: object) -> Any:
        return negated(self == other)

    def __neg__(self) -> Any:
        return 0 - self

    def __pos__(self) -> Any:
        return self + 0

    def __divmod__(self, other: object) -> tuple[Any, Any]:
        return self // other, self % other

    def __pow__(self, exponent: object) -> Any:
        if not isinstance(exponent, int) or not 0 <= exponent < 64:
            raise rule_error("a power in a rule needs a plain whole exponent from 0 to 63")
        return math.prod([self] * exponent)

    def __rpow__(self, base: object) -> NoReturn:
        raise rule_error("a power in a rule needs a plain exponent; list the powers in an `rw.Table`")

    def __round__(self) -> Any:
        """Halves go to the even neighbour, as they do for the plain numbers that this stands for."""
        up = _unary("round")(self)
        return up - ((up - self == Fraction(1, 2)) * (up % 2))

    def __and__(self, other: object) -> Any:
        return combined("min", self, other)

    def __or__(self, other: object) -> Any:
        return combined("max", self, other)

    def __xor__(self, other: object) -> Any:
        return _checked_flag(self) != _checked_flag(other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> NoReturn:
        raise rule_error("write `rw.not_(c)` instead of `~c`, since Python's `~True` is -2")

    def __format__(self, specification: str) -> str:
        if specification:
            raise rule_error(f"a rule value takes no format, such as {specification!r}, in an f-string")
        self.trace.quoted.append((self.term, self.needs))
        return f"\ue000{len(self.trace.quoted) - 1}\ue001"

    def __str__(self) -> str:
        return format(self)


class Adjusted(Number):
    """A sum or difference. Written to a field, it is taken as a change to what was read there."""

    __slots__ = ()


class Flag(Number):
    """A condition, which counts as 0 or 1 in arithmetic."""

    __slots__ = ("implies",)

    def __init__(
        self, trace: Trace, term: Operand, needs: Conditions, implies: Conditions | None = None
    ) -> None:
        self.trace, self.term, self.needs = trace, term, needs
        self.implies = implies or frozenset([term])
        """The conditions that hold wherever this does: itself, or the parts of an "and"."""


class Name(Value):
    """One of several texts, held as its code."""

    __slots__ = ("sources",)
    __hash__ = Value.__hash__

    def __init__(
        self, trace: Trace, term: Operand, needs: Conditions, sources: Sequence[Sequence[str]]
    ) -> None:
        super().__init__(trace, term, needs)
        self.sources = sources
        """Lists of the possible texts. A variable's list can still grow later in its loop."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for source in self.sources for name in source))

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, str | Name):
            return False
        # A list may be incomplete, but a tuple is every name there is, so a misspelling can be caught.
        if isinstance(other, str) and all(isinstance(source, tuple) for source in self.sources):
            other = match_name(other, self.names, "outcome")
        term = self.trace.builder.binary("eq", code_of(self.trace, self), code_of(self.trace, other))
        return flag(self.trace, term)

    def __ne__(self, other: object) -> Any:
        return negated(self == other)

    def __format__(self, specification: str) -> NoReturn:
        raise rule_error("this text is known only when the rule runs; use `rw.choose` between whole texts")

    def __str__(self, *_: object) -> NoReturn:
        self.__format__("")

    __add__ = __radd__ = __str__


_RESULTS = {"add": Adjusted, "sub": Adjusted, "eq": Flag, "ne": Flag, "lt": Flag, "le": Flag}


def number(trace: Trace, term: Operand) -> Any:
    """A stand-in for the term, or the plain number if the builder folded it to one."""
    return Number(trace, term, trace.conditions) if isinstance(term, _core.Term) else term


def flag(trace: Trace, term: Operand, implies: Conditions | None = None) -> Any:
    """A stand-in for the term, or a plain bool if the builder folded it to one."""
    return Flag(trace, term, trace.conditions, implies) if isinstance(term, _core.Term) else bool(term)


def exact(value: float) -> Fraction:
    """The fraction that a float in a rule was meant to be, such as 1/3 or 1/10."""
    if not math.isfinite(value):
        raise UsageError(f"{value} is not a number that a rule can use")
    return Fraction(value).limit_denominator(10**9)


def usable(trace: Trace, term: Operand, needs: Conditions, given: Conditions = ALWAYS) -> Operand:
    """The term, if the conditions that it `needs` hold here or are `given`."""
    if not needs <= trace.conditions and not needs - given <= trace.conditions:
        raise rule_error(
            "this value was made inside `rw.when(condition)` and has no meaning outside it. "
            "Give it a default with `rw.choose(condition, value, default)`"
        )
    return term


def operand(trace: Trace, value: object, given: Conditions = ALWAYS) -> Operand:
    """A number as the builder takes it. `given` are conditions to take as holding."""
    if isinstance(value, Number):
        return (
            value.term if value.needs <= trace.conditions else usable(trace, value.term, value.needs, given)
        )
    if isinstance(value, (int, Fraction)):
        return value
    if isinstance(value, float):
        return exact(value)
    raise rule_error(f"a number is needed here, not {'text' if isinstance(value, Name) else repr(value)}")


def code_of(trace: Trace, text: object, given: Conditions = ALWAYS) -> Operand:
    if isinstance(text, Name):
        return usable(trace, text.term, text.needs, given)
    if isinstance(text, str):
        return trace.code(text)
    raise rule_error(f"text is needed here, not {text!r}")


def is_whole(value: object) -> bool:
    term = value.term if isinstance(value, Number) else value
    return term.whole if isinstance(term, _core.Term) else isinstance(term, int)


def arithmetic(trace: Trace, name: str, left: object, right: object) -> Any:
    if name in _DIVISIONS and (by_zero := trace.builder.binary("eq", operand(trace, right), 0)) != 0:
        # The core would refuse too, but cannot say where.
        trace.builder.refuse(by_zero, [located("division by zero (only `rw.when` can guard a division)")], [])
    term = trace.builder.binary(name, operand(trace, left), operand(trace, right))
    kind = _RESULTS.get(name, Number)
    if isinstance(term, _core.Term):
        return kind(trace, term, trace.conditions)
    return bool(term) if kind is Flag else term


def truth(value: object) -> Any:
    """A flag for anything that Python could test, such as a number that is not 0."""
    if isinstance(value, Flag):
        return value
    if value is None or callable(value):
        raise rule_error(f"a condition is needed here, not {value!r:.60}{'; call it' * callable(value)}")
    return value != 0 if isinstance(value, Number) else bool(value)


def negated(value: object) -> Any:
    if not isinstance(value, Number):
        return not truth(value)
    return arithmetic(value.trace, "eq", value, 0)


def implied(value: object) -> Conditions:
    """The conditions that hold wherever this one does."""
    if isinstance(value, Flag):
        return value.implies
    return ALWAYS if value else frozenset([0])


def implied_by_not(value: Flag, other: object) -> Conditions:
    """The conditions that hold wherever this one fails, if `other` has any use for them."""
    if isinstance(other, Value) and not other.needs <= value.trace.conditions:
        return frozenset([value.trace.builder.binary("eq", value.term, 0)])
    return ALWAYS


def _checked_flag(value: object) -> Any:
    if not isinstance(value, (Flag, bool)):
        raise rule_error(
            "`&`, `|` and `^` join conditions. Put each comparison in brackets: `(a > 1) & (b > 1)`"
        )
    return value


def combined(name: str, left: Number, right: object) -> Any:
    """An "and" or an "or". Either side may rest on the other, as `hit & critical` does."""
    left, right, trace = _checked_flag(left), _checked_flag(right), left.trace
    if isinstance(right, bool):
        return left if right == (name == "min") else right
    assert isinstance(left, Flag)
    assert isinstance(right, Flag)
    if name == "min":
        sides = operand(trace, left, right.implies), operand(trace, right, left.implies)
        return flag(trace, trace.builder.binary(name, *sides), left.implies | right.implies)
    sides = (
        operand(trace, left, implied_by_not(right, left)),
        operand(trace, right, implied_by_not(left, right)),
    )
    return flag(trace, trace.builder.binary(name, *sides))
