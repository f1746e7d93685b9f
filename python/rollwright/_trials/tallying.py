"""Counts the outcomes of a batch's blocks, here or on an executor's workers, and adds the counts up."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._errors import LimitError
from rollwright._trials.arrays import distinct_rows

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from rollwright._trials.progress import Report

Tally: TypeAlias = tuple[NDArray[numpy.int64], NDArray[numpy.int64]]
"""The distinct rows of an output's slots, in rising order, and how often each came up."""

_FIRST_STRIDE = 16
_SECONDS_BETWEEN_REPORTS = 0.1
# A task takes from milliseconds to about a second. One that has begun outlives Ctrl-C, so none is long.
_TASK_BLOCKS = (64, 2048)
_TASKS_WANTED = 64
_MOST_PENDING = 1024


class Tallier:
    """A run in progress. `tallies` count the first `blocks` blocks, however they were shared out."""

    def __init__(
        self,
        batch: _core.Batch,
        seed: int,
        groups: Sequence[Sequence[int]],
        threads: int | None,
        executor: Executor | None = None,
    ) -> None:
        self.batch, self.seed, self._groups = batch, seed, groups
        self._threads, self._executor = threads, executor
        self.blocks = self.trials = 0
        self.tallies: list[Tally] = []

    def run_to(self, end: int, report: Report | None = None) -> None:
        if self._executor is not None:
            self._run_on(self._executor, end, report)
            return
        stride = _FIRST_STRIDE if report else end
        while self.blocks < end:
            began, count = time.perf_counter(), min(stride, end - self.blocks)
            self._add(self.batch.tally(self.seed, self._groups, self.blocks, count, self._threads), count)
            if report:
                report(self.trials, self._trials_in(end))
                if time.perf_counter() - began < _SECONDS_BETWEEN_REPORTS:
                    stride *= 2

    def _run_on(self, executor: Executor, end: int, report: Report | None) -> None:
        pending: deque[tuple[Future[list[Tally]], int]] = deque()

        def take_in_oldest() -> None:
            future, count = pending[0]
            self._add(future.result(), count)
            pending.popleft()
            if report:
                report(self.trials, self._trials_in(end))

        try:
            for first, count in _tasks(self.blocks, end):
                work = (self.seed, self._groups, first, count, self._threads or 1)
                pending.append((executor.submit(tally_blocks, self.batch, *work), count))
                if len(pending) == _MOST_PENDING:
                    take_in_oldest()
            while pending:
                take_in_oldest()
        finally:
            for future, _ in pending:
                future.cancel()

    def _add(self, tallies: list[Tally], blocks: int) -> None:
        self.tallies = list(map(_merged, self.tallies, tallies)) if self.blocks else tallies
        self.blocks += blocks
        self.trials = self._trials_in(self.blocks)

    def _trials_in(self, blocks: int) -> int:
        return min(blocks * self.batch.block_size, self.batch.trials)


def tally_blocks(
    batch: _core.Batch, seed: int, groups: Sequence[Sequence[int]], first: int, count: int, threads: int
) -> list[Tally]:
    """One task for a worker, which needs Rollwright but none of the plugins."""
    return batch.tally(seed, groups, first, count, threads)


def _tasks(start: int, end: int) -> Iterator[tuple[int, int]]:
    size = min(max((end - start) // _TASKS_WANTED, _TASK_BLOCKS[0]), _TASK_BLOCKS[1])
    return ((first, min(size, end - first)) for first in range(start, end, size))


def _merged(one: Tally, other: Tally) -> Tally:
    if numpy.array_equal(one[0], other[0]):
        return one[0], one[1] + other[1]
    outcomes = numpy.concatenate([one[0], other[0]])
    numbers, firsts = distinct_rows(list(outcomes.T))
    if len(firsts) > _core.MOST_TALLIED:
        raise LimitError(f"an output has more than {_core.MOST_TALLIED:,} outcomes to tally; use `sample`")
    counts = numpy.zeros(len(firsts), numpy.int64)
    numpy.add.at(counts, numbers, numpy.concatenate([one[1], other[1]]))
    return outcomes[firsts], counts
