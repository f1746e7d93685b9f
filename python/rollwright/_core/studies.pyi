from collections.abc import Sequence

import numpy
from numpy.typing import NDArray

from .program import Program

def fingerprint(program: Program, ranges: Sequence[tuple[int, int]], slots: Sequence[int]) -> Program:
    """A dice-free program on inputs in these ranges. Where its outputs agree, so do the odds of the slots."""

def split_groups(groups: NDArray[numpy.int64], column: NDArray[numpy.int64]) -> NDArray[numpy.int64]:
    """Renumbers `groups` in place, by first appearance of (group, entry). Gives the first row of each."""
