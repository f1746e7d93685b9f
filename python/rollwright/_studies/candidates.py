"""Runs a ruleset's own creation rules over a grid of numbers, skipping whatever their bounds rule out."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._characters.sheet import open_character
from rollwright._errors import CharacterError, LimitError, UsageError
from rollwright._rules.reads import Path, path_name
from rollwright._rules.values import operand, truth
from rollwright._studies.columns import column_of
from rollwright._studies.moulds import Mould, stored_at

Box: TypeAlias = list[tuple[int, int]]
"""The least and greatest value of each number that varies."""

_MOST_CANDIDATES = 5 * 10**9
_CANDIDATES_AT_ONCE = 1 << 20
_CANDIDATES_PER_BATCH = 100_000
"""What it costs to compile one, in candidates checked."""
_FAR = 1 << 14
"""Where the search for a number's bounds gives up."""


class _Grid:
    """Every combination of some numbers, as columns."""

    def __init__(self, axes: Sequence[NDArray[Any]], *, by_sum: bool) -> None:
        self._size = math.prod(map(len, axes))
        self._columns = [each.ravel() for each in numpy.meshgrid(*axes, indexing="ij")]
        if by_sum:
            sums = numpy.asarray(column_of(sum(self._columns, numpy.zeros(self._size, numpy.int64)), "total"))
            order = numpy.argsort(sums, kind="stable")
            self._sums, self._columns = (
                sums[order].astype(numpy.int64),
                [each[order] for each in self._columns],
            )

    def rows(self, total: int | None) -> tuple[int, list[NDArray[Any]]]:
        """All of them, or those that add up to `total`."""
        if total is None:
            return self._size, self._columns
        start, end = numpy.searchsorted(self._sums, [total, total + 1]).tolist()
        return end - start, [each[start:end] for each in self._columns]


class Search:
    """The legal combinations of the numbers that vary, with everything else chosen."""

    def __init__(
        self,
        mould: Mould,
        chosen: Mapping[Path, object],
        axes: Mapping[Path, Sequence[int] | None],
        total: int | None,
        where: Callable[[Any], object] | None,
    ) -> None:
        self._mould, self._axes, self._examined = mould, axes, 0
        spent = sum(value for value in chosen.values() if type(value) is int)
        self._total = None if total is None else total - spent
        start = mould.blank(chosen)
        self._values = dict(chosen) | {path: self._first_value(start, path) for path in axes}
        blank = mould.blank(self._values)
        state = open_character(blank)
        trace, builder = state.trace, state.trace.builder
        with trace:
            with trace.collecting() as problems:
                for check in state.book.checks.values():
                    state.run_check(check)
            with trace.working_out("`where`"):
                legal = operand(trace, truth(where(state.draft)) if where else True)
            stored = [stored_at(blank, path)[0] for path in axes]
            if total is not None:
                adds_up = sum(self._read(state, path) for path in stored) == self._total
                legal = builder.binary("min", legal, operand(trace, adds_up))
            for problem in problems:
                legal = builder.binary("min", legal, builder.binary("eq", problem.applies, 0))
            for name in state.book.pools.keys() & {path[0] for path in stored}:
                held = state.arguments.reads.item(state.read, name, ("actor", name)).terms[0]
                legal = builder.binary(
                    "min", legal, builder.binary("le", held, operand(trace, state.maximum(name)))
                )
        reads = state.arguments.reads
        self._program = builder.finish([legal])
        self._inputs = reads.remember(_core.Shapes(), None)
        places = {("actor", *path): place for place, path in enumerate(stored)}
        self._places = [places.get(path) for path in reads.inputs]

    def found(self) -> Iterator[tuple[int, list[NDArray[Any]]]]:
        """Some legal builds at a time: how many, and a column for each number."""
        axes = self._bounded_axes()
        if axes is None:
            return
        outer = len(axes) - bool(axes)
        while outer and math.prod(map(len, axes[outer - 1 :])) <= _CANDIDATES_AT_ONCE:
            outer -= 1
        box = [(int(each.min()), int(each.max())) for each in axes]
        grid = _Grid(axes[outer:], by_sum=self._total is not None)
        for fixed in self._promising(axes[:outer], box, ()):
            size, inner = grid.rows(None if self._total is None else self._total - sum(fixed))
            self._examined += size + _CANDIDATES_PER_BATCH
            if self._examined > _MOST_CANDIDATES:
                raise LimitError(f"there are more than {_MOST_CANDIDATES:,} candidates to check; vary less")
            if not size:
                continue
            legal = numpy.flatnonzero(self._batch([*fixed, *inner], size).sample(0, [0], ["bool"])[0])
            settled = [numpy.full(legal.size, value, axes[place].dtype) for place, value in enumerate(fixed)]
            yield legal.size, settled + [column[legal] for column in inner]

    def _promising(
        self, axes: Sequence[NDArray[Any]], box: Box, fixed: tuple[int, ...]
    ) -> Iterator[tuple[int, ...]]:
        if len(fixed) == len(axes):
            yield fixed
            return
        for value in axes[len(fixed)].tolist():
            tried = (*fixed, int(value))
            if self._may_be_legal([(each, each) for each in tried] + box[len(tried) :]):
                yield from self._promising(axes, box, tried)

    def _bounded_axes(self) -> list[NDArray[Any]] | None:
        """The values of each number that are not ruled out at once. `None` if some number has none."""
        box = [self._widest(path) for path in self._axes]
        # Raising one number's floor can lower another's ceiling, so go round twice.
        for place in list(range(len(box))) * 2:
            box[place] = self._tightened(box, place)
            if box[place][0] > box[place][1]:
                return None
        axes = []
        for (path, given), (low, high) in zip(self._axes.items(), box, strict=True):
            if given is None and _FAR in (-low, high):
                name = path_name(path)
                raise UsageError(f"no rule bounds {name}; give its values, as in {{{name!r}: range(1, 21)}}")
            values = [each for each in dict.fromkeys(given or range(low, high + 1)) if low <= each <= high]
            if not (values := [value for value in values if self._is_valid(path, value)]):
                return None
            axes.append(numpy.asarray(column_of(values, path_name(path))))
        return axes

    def _tightened(self, box: Box, place: int) -> tuple[int, int]:
        def is_open(low: int, high: int) -> bool:
            return self._may_be_legal([*box[:place], (low, high), *box[place + 1 :]])

        low, high = box[place]
        if not is_open(low, low):
            low += bisect.bisect_left(range(low, high + 1), True, key=lambda end: is_open(box[place][0], end))
        if low <= high and not is_open(high, high):
            high = (
                low
                + bisect.bisect_left(range(low, high + 1), True, key=lambda start: not is_open(start, high))
                - 1
            )
        return low, high

    def _widest(self, path: Path) -> tuple[int, int]:
        stat, given = self._mould.book.stats.get(path[0]), self._axes[path]
        low = -_FAR if stat and stat.low is None else (stat and stat.low) or 0
        high = _FAR if not stat or stat.high is None else stat.high
        if given is None:
            return low, high
        valid = [value for value in given if self._is_valid(path, value)]
        return int(min(valid)), int(max(valid))

    def _first_value(self, start: Any, path: Path) -> int:
        """One that the field takes."""
        if (given := self._axes[path]) is None:
            held = stored_at(start, path)[1]
            if not isinstance(held, int | None):
                raise UsageError(f"{path_name(path)} is not a number, so give the values for it to take")
            return held or 0
        for value in given[:-1]:
            try:
                self._mould.blank({path: value})
            except CharacterError:
                continue
            return value
        return given[-1]

    def _is_valid(self, path: Path, value: int) -> bool:
        try:
            self._mould.blank(self._values | {path: value})
        except CharacterError:
            return False
        return True

    @staticmethod
    def _read(state: Any, path: Path) -> Any:
        held = state.base(path[0]) if path[0] in state.book.stats else state.get(path[0])
        for step in path[1:]:
            held = held[step] if isinstance(held, Mapping | Sequence) else getattr(held, step)
        return held

    def _may_be_legal(self, box: Box) -> bool:
        """False only where the bounds of the program's values prove that nothing in the box is legal."""
        ends = [low if low == high else numpy.array([low, high]) for low, high in box]
        return self._batch(ends, 2).ranges[0][1] > 0

    def _batch(self, numbers: Sequence[Any], size: int) -> _core.Batch:
        inputs = [
            given if place is None else numbers[place]
            for given, place in zip(self._inputs, self._places, strict=True)
        ]
        return _core.Batch(self._program, inputs, size)
