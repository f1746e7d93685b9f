"""Effects inside a rule. Each has a fixed slot of cells, so its start and expiry are in the program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from rollwright._characters.members import DeclaredEffect, EffectSlot
from rollwright._characters.modifiers import Modifier
from rollwright._rules import logic
from rollwright._rules.cells import NEVER_NEGATIVE, Cell
from rollwright._rules.flow import require, when
from rollwright._rules.logic import choose, not_
from rollwright._rules.reads import Path, Read

if TYPE_CHECKING:
    from rollwright._characters.graph import ValueGraph

_NUMBERS = ("points", "rounds", "seconds")


class DraftEffect(EffectSlot):
    def __init__(self, bearer: ValueGraph, path: Path, declared: DeclaredEffect, stored: Read | None) -> None:
        self.name, self._declared, self._bearer, arguments = path[-1], declared, bearer, bearer.arguments
        self._draft: Any = arguments.entry(stored) if stored else None
        self._cells: dict[str, Cell] = {}
        for field in (*_NUMBERS, "outlasts_events"):
            read = stored and arguments.reads.item(stored, field, (*path, field), bounds=NEVER_NEGATIVE)
            initial = read.terms[0] if read and read.terms else 0
            cell = Cell(
                arguments.trace, "integer" if field in _NUMBERS else "flag", initial, bounds=NEVER_NEGATIVE
            )
            self._cells[field] = arguments.cell((*path, field), cell)

    @property
    def modifiers(self) -> Sequence[Modifier]:
        return [*self._declared.modifiers, *(self._draft.modifiers if self._draft else ())]

    def _number(self, field: str) -> int:
        return cast(int, self._cells[field].get())

    def _write(self, **values: object) -> None:
        with self._bearer.changing("effects"):
            for field, value in values.items():
                self._cells[field].set(value)

    def start(
        self,
        points: int = 1,
        *,
        rounds: int | None = None,
        seconds: int | None = None,
        outlasts_events: bool = False,
    ) -> None:
        declared = self._declared
        rounds = (declared.rounds or 0) if rounds is None else rounds
        seconds = (declared.seconds or 0) if seconds is None else seconds
        require(points >= 1, f"{self.name} needs at least 1 point, not {points}")
        require((rounds >= 0) & (seconds >= 0), f"{self.name} cannot last a negative time")
        with when(points >= self.points if declared.again == "strongest" else True):
            total = points + self.points if declared.again == "add" else points
            self._write(points=total, rounds=rounds, seconds=seconds, outlasts_events=outlasts_events)

    def end(self) -> None:
        self._write(points=0, rounds=0, seconds=0, outlasts_events=False)

    def count_in_seconds(self, seconds_per_round: int) -> None:
        by_rounds = self.rounds * seconds_per_round
        sooner = (by_rounds > 0) & ((self.seconds == 0) | (by_rounds < self.seconds))
        if sooner is not False:
            self._write(seconds=choose(sooner, by_rounds, self.seconds))

    def elapse(self, rounds: int, seconds: int) -> None:
        expired = False
        for field, passed in (("rounds", rounds), ("seconds", seconds)):
            left = self._number(field)
            if not any(isinstance(number, int) and number == 0 for number in (left, passed)):
                expired = expired | ((left > 0) & (left <= passed))
                self._write(**{field: logic.max(left - passed, 0)})
        self._end_where(expired)

    def hear(self, event: str) -> None:
        if (is_awaited := self.lasts_until(event)) is not False:
            self._end_where(is_awaited & not_(self._cells["outlasts_events"].get()))

    def lasts_until(self, event: str) -> bool:
        return event in self._declared.until or bool(self._draft and event in self._draft.until)

    def _end_where(self, condition: bool) -> None:
        if condition is False or self.active is False:
            return
        cells = self._cells.items()
        self._write(
            **{
                field: choose(condition, 0 if field in _NUMBERS else False, cell.get())
                for field, cell in cells
            }
        )
