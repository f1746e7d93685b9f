"""Runs whose inputs differ from row to row. Rows of different shapes run different programs."""

from __future__ import annotations

import math
import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

from rollwright import _core
from rollwright._errors import LimitError, RefusedError, UsageError
from rollwright._plan import Plan, Rollable
from rollwright._trials.arrays import Rows, drawn, stitched
from rollwright._trials.checks import count_of, memory_for

_ROW = re.compile(r"^row (\d+)")


class Part(NamedTuple):
    """The rows that share one program. Some of the plan's inputs are columns, with an entry for each."""

    rows: Rows
    plan: Plan

    def size(self, whole: int) -> int:
        return whole if isinstance(self.rows, slice) else len(self.rows)


class ByRow(Rollable):
    """An action or scenario that is bound to a population."""

    __slots__ = ()

    rows: int

    @abstractmethod
    def parts(
        self, including: Iterable[str] | None, explode_depth: int | None, limits: _core.Limits | None
    ) -> list[Part]: ...

    def plan(self, including: Iterable[str] = ()) -> NoReturn:
        raise UsageError(
            f"{self} has a result for each row: use `sample` for their trials, or `sweep` for their odds"
        )

    def _roll(self, *options: object) -> NoReturn:
        self.plan()


def drawn_by_row(
    parts: Sequence[Part], shape: tuple[int, ...], names: Sequence[str], seed: int, threads: int | None
) -> dict[str, Any]:
    """An array of this shape for each of the named outputs."""
    if len(parts) == 1:
        return _drawn(parts[0], shape, names, seed, threads)
    seeds, trials = _core.Generator(seed), math.prod(shape)
    with memory_for(16 * trials * len(names), f"{trials:,} samples", "`sweep` keeps only each row's mean"):
        pieces = [
            (part.rows, _drawn(part, shape, names, _core.resolve_seed(seeds), threads)) for part in parts
        ]
        return {name: stitched([(rows, each[name]) for rows, each in pieces], shape[0]) for name in names}


def _drawn(
    part: Part, shape: tuple[int, ...], names: Sequence[str], seed: int, threads: int | None
) -> dict[str, Any]:
    plan, trials = part.plan, part.size(shape[0])
    if len(shape) > 1:
        trials = count_of(trials * shape[1], "the number of trials over all rows")
    batch = _core.Batch(plan.program, plan.inputs, trials)
    try:
        arrays = drawn(batch, seed, plan.outputs, names, threads)
    except (LimitError, RefusedError) as error:
        if isinstance(rows := part.rows, slice):
            raise
        # The engine counts only the part's own rows, and none where they all have the same inputs.
        found = _ROW.match(message := str(error))
        row, cause = (rows[int(found[1])], message[found.end() :]) if found else (rows[0], f": {message}")
        raise type(error)(f"row {row}{cause}") from None
    return {name: arrays[name].reshape(-1, shape[1]) for name in arrays} if len(shape) > 1 else arrays
