"""Indexed state and sorting inside a rule, where a step for each candidate would be too slow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, cast

from rollwright import _core
from rollwright._rules.logic import one_of
from rollwright._rules.trace import Guarded, Trace, current_trace
from rollwright._rules.values import Name, code_of, number, operand

if TYPE_CHECKING:
    from rollwright._core import Operand

T = TypeVar("T")


class Array:
    """Whole numbers at places from 0. A search passes over entries of 0, and failing gives the length."""

    def __init__(self, entries: Sequence[object], bounds: tuple[int, int]) -> None:
        self.trace = trace = current_trace("an array")
        self._core = _core.Array(trace.builder, [_term(trace, entry) for entry in entries], *bounds)

    def __getitem__(self, place: object) -> int:
        return self.look("at", place)

    def __setitem__(self, place: object, value: object) -> None:
        trace = self.trace
        self._core.put(trace.builder, _term(trace, place), _term(trace, value))

    def look(self, name: Literal["at", "count", "least", "nth"], parameter: object = 0) -> int:
        trace = self.trace
        return cast(int, number(trace, self._core.look(trace.builder, name, _term(trace, parameter))))


@dataclass
class Visits:
    """The slots that have been used."""

    readers: set[Any] = field(default_factory=set)
    read: set[Array] = field(default_factory=set)
    written: defaultdict[Any, set[Array]] = field(default_factory=lambda: defaultdict(set))
    """By the slot's owner."""


class Slot(NamedTuple):
    """Where in an array a cell is kept."""

    array: Array
    place: Any
    visits: Visits
    owner: object

    def read(self) -> Operand:
        self.visits.readers.add(self.owner)
        self.visits.read.add(self.array)
        return operand(self.array.trace, self.array[self.place])

    def write(self, term: Operand) -> None:
        trace = self.array.trace
        with Guarded(trace, trace.builder.binary("ne", term, self.read()), trace.conditions, trace.read_only):
            self.array[self.place] = term
        self.visits.written[self.owner].add(self.array)


def _term(trace: Trace, value: object) -> Operand:
    return value if isinstance(value, _core.Term) else operand(trace, value)


def pick(place: int, values: Sequence[T]) -> T:
    """`values[place]`, where the values are all numbers or all texts."""
    trace = current_trace("a pick")
    read = code_of if isinstance(values[0], (str, Name)) else operand
    term = _core.pick(trace.builder, operand(trace, place), [read(trace, value) for value in values])
    return cast(T, one_of(trace, term, values))


def sorted_rows(rows: Sequence[Sequence[object]]) -> list[tuple[Any, ...]]:
    """`sorted(rows, reverse=True)`."""
    trace = current_trace("a sort")
    terms = _core.sort_rows(trace.builder, [[operand(trace, each) for each in row] for row in rows])
    return [tuple(number(trace, term) for term in row) for row in terms]
