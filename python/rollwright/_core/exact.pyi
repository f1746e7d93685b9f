from collections.abc import Sequence
from typing import final

import numpy
from numpy.typing import NDArray

from .program import Program

@final
class Weights:
    """A solved joint distribution."""

    def unpack(self) -> tuple[list[list[int]], list[float], float]:
        """Each output's values in the sorted rows, the weight of each row, and the unresolved weight.

        The weights of exact odds are integers.
        """

def solve(
    program: Program,
    inputs: Sequence[int],
    slots: Sequence[int],
    exact: bool,
    tolerance: float | None = None,
    budget: float | None = None,
) -> Weights:
    """The joint distribution of the outputs in these slots. With none, it only checks that nothing fails."""

def solve_means(
    program: Program,
    inputs: NDArray[numpy.int64],
    slots: Sequence[int],
    *,
    equals: int | None = None,
    threads: int | None = None,
    tolerance: float | None = None,
    budget: float | None = None,
) -> NDArray[numpy.float64]:
    """For each row of `inputs`, the mean of one output, or the chance that it `equals` a code.

    A fraction has two slots. Each row has a budget of its own. Neighbouring rows share the most work.
    """
