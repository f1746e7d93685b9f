"""95% intervals for a mean or a chance, which stay sound where an event is rare or has not come up.

Each end is a score interval's: the furthest that the mean can be pulled toward an extreme outcome
before the sample would be a surprise. For a chance this is Wilson's interval with continuity correction.
"""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import NamedTuple, Self

_Z_SQUARED = NormalDist().inv_cdf(0.975) ** 2


class Estimate(float):
    """A number measured from trials. `interval` holds the true one 95% of the time."""

    __slots__ = ("interval",)

    interval: tuple[float, float]

    def __new__(cls, value: float, interval: tuple[float, float]) -> Self:
        estimate = super().__new__(cls, value)
        estimate.interval = interval
        return estimate

    def __reduce__(self) -> tuple[type[Estimate], tuple[float, tuple[float, float]]]:
        return Estimate, (float(self), self.interval)

    @property
    def margin(self) -> float:
        """How far the further end of the interval is."""
        return max(self - self.interval[0], self.interval[1] - self)


class Moments(NamedTuple):
    trials: int
    mean: float
    variance: float
    lowest: float
    highest: float


def mean_estimate(seen: Moments, floor: float, ceiling: float) -> Estimate:
    """`floor` and `ceiling` are the extreme outcomes to allow for."""
    low, high = _pulled(seen, floor, seen.highest), _pulled(seen, ceiling, seen.lowest)
    return Estimate(seen.mean, (min(low, seen.mean), max(high, seen.mean)))


def chance_estimate(hits: int, trials: int) -> Estimate:
    share = hits / trials
    return mean_estimate(Moments(trials, share, share * (1 - share), hits == trials, hits > 0), 0, 1)


def difference_estimate(first: Estimate, second: Estimate) -> Estimate:
    """For independent estimates, by Newcombe's method, which keeps each one's lopsidedness."""
    below = math.hypot(first - first.interval[0], second.interval[1] - second)
    above = math.hypot(first.interval[1] - first, second - second.interval[0])
    return Estimate(first - second, (first - second - below, first - second + above))


def _pulled(seen: Moments, extreme: float, opposite: float) -> float:
    # Outcomes are discrete, so first move half a trial from the opposite end.
    moved = 0.5 / seen.trials
    shift = moved * (extreme - opposite)
    variance = seen.variance + moved * ((extreme - seen.mean) ** 2 - (opposite - seen.mean) ** 2) - shift**2
    reach = extreme - seen.mean - shift
    if reach * (extreme - opposite) <= 0:
        return float(extreme)
    # Mixing in a share t of the extreme passes the test while trials * t² <= z² * (1 - t) * (ratio + t).
    ratio, weight = max(variance, 0) / reach**2, _Z_SQUARED / (seen.trials + _Z_SQUARED)
    half = weight * (1 - ratio) / 2
    root = math.sqrt(half**2 + weight * ratio)
    share = half + root if half >= 0 else weight * ratio / (root - half)
    return seen.mean + shift + share * reach
