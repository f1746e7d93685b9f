"""Numbers that are measured from trials, each with its 95% interval."""

from __future__ import annotations

import math
from typing import Self

from rollwright._core import Moments


class Estimate(float):
    """A number measured from trials. `interval` holds the true one 95% of the time."""

    __slots__ = ("interval",)

    interval: tuple[float, float]

    def __new__(cls, value: float, interval: tuple[float, float]) -> Self:
        estimate = float.__new__(cls, value)
        estimate.interval = interval
        return estimate

    def __reduce__(self) -> tuple[type[Estimate], tuple[float, tuple[float, float]]]:
        return Estimate, (float(self), self.interval)

    @property
    def margin(self) -> float:
        """How far the further end of the interval is."""
        return max(self - self.interval[0], self.interval[1] - self)


def chance_estimate(hits: int, trials: int) -> Estimate:
    return Estimate(hits / trials, Moments.of_chance(hits, trials).interval(0, 1))


def difference_estimate(first: Estimate, second: Estimate) -> Estimate:
    """For independent estimates, by Newcombe's method, which keeps each one's lopsidedness."""
    below = math.hypot(first - first.interval[0], second.interval[1] - second)
    above = math.hypot(first.interval[1] - first, second - second.interval[0])
    return Estimate(first - second, (first - second - below, first - second + above))
