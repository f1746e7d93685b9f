"""`roll`, the argument through which a rule throws dice and runs other rules."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast, overload

from rollwright import _core
from rollwright._errors import UnknownNameError
from rollwright._rules.flow import note, when
from rollwright._rules.logic import choose, not_
from rollwright._rules.messages import MARK, PLACEHOLDER, quoted, split_message
from rollwright._rules.trace import ChanceReached, Trace, current_trace, rule_error
from rollwright._rules.values import Name, NotAValue, flag, number, operand, usable

if TYPE_CHECKING:
    from rollwright._core import Operand

R = TypeVar("R", covariant=True)
Result = TypeVar("Result")

TOTAL_MARK = "\0"
"""Starts the note that follows a throw, and separates its label, text and total."""

parse = lru_cache(maxsize=1024)(_core.Notation)


class Deed(Generic[R]):
    """A call of an action or scenario, with nothing rolled yet."""

    __slots__ = ()

    @abstractmethod
    def run_in(self, trace: Trace) -> R: ...


class Dice(NotAValue):
    """The dice of one throw, from `roll.pool(...)`. Dropped dice are left out of every reading."""

    instead = "the dice's `.total`, `.highest()` or `.count(...)`"

    def __init__(self, trace: Trace, thrown: _core.Thrown) -> None:
        self._trace, self._thrown, self._needs = trace, thrown, trace.conditions

    def _read(self, reading: str, parameter: int = 0) -> int:
        trace = self._trace
        usable(trace, 0, self._needs)
        return cast(int, number(trace, trace.builder.read(self._thrown, reading, operand(trace, parameter))))

    @property
    def total(self) -> int:
        return self._read("sum")

    def highest(self, nth: int = 1) -> int:
        """The nth highest die, or 0 where there are fewer dice."""
        return self._read("highest", nth)

    def lowest(self, nth: int = 1) -> int:
        """The nth lowest die, or 0 where there are fewer dice."""
        return self._read("lowest", nth)

    def count(
        self, face: int | None = None, *, at_least: int | None = None, at_most: int | None = None
    ) -> int:
        """How many dice show `face`, or lie within the bounds. With no argument, how many there are."""
        if face is not None:
            return self._read("equal", face)
        if at_most is None:
            return self._read("at_least", -(2**63) if at_least is None else at_least)
        if at_least is None:
            return self._read("at_most", at_most)
        between = self._read("at_most", at_most) - self._read("at_most", at_least - 1)
        return choose(at_least <= at_most, between, 0)

    @property
    def largest_set(self) -> int:
        """How many dice the largest set of equal dice has."""
        return self._read("largest_set")

    @property
    def largest_set_face(self) -> int:
        """What the largest set shows; of equally large sets, the highest."""
        return self._read("largest_set_value")

    @property
    def longest_run(self) -> int:
        """The length of the longest run of consecutive faces."""
        return self._read("longest_run")


class Roller:
    """Each call is one throw, made in statement order. In dice text, `@name` is a value of the actor."""

    def __init__(self, trace: Trace, value_of: Callable[[str], object] | None = None) -> None:
        self._trace, self._value_of = trace, value_of

    @overload
    def __call__(self, dice: str, label: str = "", /) -> int: ...
    @overload
    def __call__(self, action: Deed[Result], /) -> Result: ...
    def __call__(self, subject: object, label: str = "", /) -> object:
        """The total of dice notation, rounded down; or what another action returns, once it has run."""
        trace = self._trace
        if isinstance(subject, Deed):
            return subject.run_in(trace)
        if isinstance(subject, Name):
            total = 0
            for text in subject.names:
                with when(picked := subject == text):
                    thrown = self(text, label)
                total = choose(picked, thrown, total)
            return total
        notation, values = self._parse(subject)
        term = trace.builder.unary("floor", notation.build(trace.builder, values))
        if notation.throws_dice:
            parts, values = split_message(trace, f"{TOTAL_MARK}{label}{TOTAL_MARK}{subject}{TOTAL_MARK}")
            trace.builder.note([*parts, ""], [*values, term])
        return number(trace, term)

    def pool(self, dice: str, label: str = "") -> Dice:
        """Throws one term of dice, such as `f"{size}d10"`, to be read in other ways than by its total."""
        notation, values = self._parse(dice)
        thrown = notation.build_pool(self._trace.builder, values)
        note(TOTAL_MARK.join(["", label, dice, ""]))
        return Dice(self._trace, thrown)

    def _parse(self, text: object) -> tuple[_core.Notation, list[Operand]]:
        if not isinstance(text, str):
            raise rule_error(f'`roll` takes dice text, such as "1d6", or a called action, not {text!r}')
        notation, values = _read(self._trace, text, self._value_of)
        if notation.throws_dice:
            self._trace.forbid_if_read_only("throw dice")
            if self._trace.undo is not None:
                raise ChanceReached
        return notation, values


def _read(
    trace: Trace, text: str, value_of: Callable[[str], object] | None
) -> tuple[_core.Notation, list[Operand]]:
    """The notation, and the values of its names. Each rule value in an f-string becomes a name."""
    inserted = PLACEHOLDER.findall(text) if MARK in text else ()
    notation, values = parse(PLACEHOLDER.sub(r"(@_\1)", text) if inserted else text), []
    for name in notation.variables:
        if name[0] == "_" and name[1:] in inserted:
            values.append(quoted(trace, name[1:]))
        elif value_of is None:
            raise UnknownNameError(
                f"@{name} names nothing here, since a scenario has no actor; use an f-string"
            )
        else:
            values.append(operand(trace, value_of(name)))
    return notation, values


def formula(text: str, value_of: Callable[[str], object]) -> float:
    """The exact value of dice-free notation, such as `"4 + @skill"`, where `value_of` gives each `@name`."""
    trace = current_trace("`rw.formula`")
    notation, values = _read(trace, text, value_of)
    if notation.throws_dice:
        raise rule_error(f"the formula {text!r} throws dice, and only actions can")
    return cast(float, number(trace, notation.build(trace.builder, values)))


def allowed(action: Deed[Any]) -> bool:
    """Whether a called action would pass every `rw.require` that comes before its first throw or loop."""
    trace = current_trace("`rw.allowed`")
    outer, trace.undo = trace.undo, []
    undo = trace.undo
    with trace.collecting() as problems:
        try:
            action.run_in(trace)
        except ChanceReached:
            pass
        finally:
            trace.undo = outer
    for step in reversed(undo):
        step()
    refused: Operand = 0
    for problem in problems:
        refused = trace.builder.binary("max", refused, problem.applies)
    return not_(flag(trace, refused))


def die(faces: int | Iterable[int] | Mapping[int, int]) -> str:
    """Notation for a die with this many sides, or these faces, or these faces and weights."""
    if not isinstance(faces, Iterable):
        return f"d{faces}"
    listed = (f"{face}:{faces[face]}" for face in faces) if isinstance(faces, Mapping) else map(str, faces)
    return "d{" + ",".join(listed) + "}"
