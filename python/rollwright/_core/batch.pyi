from collections.abc import Sequence
from typing import Any, Literal, final

import numpy
from numpy.typing import NDArray

from .program import Program

MOST_ROUNDS: int
"""The most rounds that a loop may be given."""
MOST_TALLIED: int
"""The most different outcomes that one tally keeps."""

def column_range(column: NDArray[Any]) -> tuple[int, int]:
    """The least and greatest entry of a column of integers or bools that has some."""

@final
class Moments:
    """The mean and spread of some trials."""

    def __new__(cls, outcomes: NDArray[numpy.int64], counts: NDArray[numpy.int64]) -> Moments:
        """Distinct outcomes in rising order: each a row of a whole number, or of a fraction's two parts."""
    @staticmethod
    def of_chance(hits: int, trials: int) -> Moments: ...
    @property
    def trials(self) -> float: ...
    @property
    def mean(self) -> float: ...
    @property
    def variance(self) -> float: ...
    @property
    def lowest(self) -> float: ...
    @property
    def highest(self) -> float: ...
    @property
    def commonest(self) -> float:
        """How many trials gave the commonest outcome."""
    def interval(self, floor: float, ceiling: float) -> tuple[float, float]:
        """Holds the true mean 95% of the time, allowing for outcomes from `floor` to `ceiling`."""

@final
class Batch:
    """A program compiled for a run of many trials.

    Each input is an `int`, or a one-dimensional NumPy column of integers or bools with one entry per
    row. Columns must be equally long, and `trials` a multiple of that length: trial `t` uses row
    `t // (trials // rows)`. Columns are read in place, so they must not change while the batch is in use.

    What a seed gives depends only on the program, the inputs and `trials`: never on the slots asked
    for, the threads, the CPU, or how blocks are shared between calls or processes. Compiled plans are
    cached, and a batch pickles as its arguments. A `loose` one compiles for rounder bounds than its
    columns have, so that other columns are likely to find its plan.

    A slot is a place among the program's outputs. `threads=None` means every core. Each method releases
    the GIL, sees Ctrl-C, and raises the first failure of the earliest failing block.
    """

    def __new__(
        cls, program: Program, inputs: Sequence[int | NDArray[Any]], trials: int, loose: bool = False
    ) -> Batch: ...
    @property
    def trials(self) -> int: ...
    @property
    def ranges(self) -> tuple[tuple[int, int], ...]:
        """Bounds on each slot, both ends included."""
    @property
    def block_size(self) -> int:
        """The trials in every block but the last, which may have fewer."""
    @property
    def blocks(self) -> int: ...
    def sample(
        self,
        seed: int,
        slots: Sequence[int],
        dtypes: Sequence[Literal["bool", "uint8", "int32", "int64"]],
        threads: int | None = None,
    ) -> list[NDArray[Any]]:
        """An array for each slot, with one entry per trial. Each dtype must hold its slot's range."""
    def tally(
        self,
        seed: int,
        groups: Sequence[Sequence[int]],
        first_block: int = 0,
        block_count: int | None = None,
        threads: int | None = None,
    ) -> list[tuple[NDArray[numpy.int64], NDArray[numpy.int64]]]:
        """For each group of slots, the joint outcomes that came up, in rising order, and their counts.

        Outcomes have the shape `(len(counts), len(group))`. `block_count=None` runs to the end. Tallies
        of disjoint ranges of blocks add up to the tally of the whole. Too many distinct outcomes to
        keep (`MOST_TALLIED`) is a `LimitError`.
        """
    def row_sums(
        self,
        seed: int,
        slots: Sequence[int],
        first_block: int = 0,
        block_count: int | None = None,
        threads: int | None = None,
    ) -> list[tuple[NDArray[numpy.float64], NDArray[numpy.float64]]]:
        """For each slot, the sum of each row's trials and the sum of their squares.

        They are added as integers and rounded once. A batch with no columns has one row.
        """
