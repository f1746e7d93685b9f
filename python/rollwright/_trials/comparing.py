"""`rw.compare`: how much one build or setting differs from another, and how sure that is."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rollwright import _core
from rollwright._plan import Rollable
from rollwright._subjects import plan_of
from rollwright._trials.intervals import Estimate, difference_estimate
from rollwright._trials.measures import Measure, state_named
from rollwright._trials.simulating import margin_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from matplotlib.axes import Axes

    from rollwright._core import Seed
    from rollwright._core.notation import Variables
    from rollwright._trials.progress import Report


@dataclass(frozen=True)
class Comparison:
    """One measure of two subjects, each from trials of its own."""

    measure: str
    first: Estimate
    second: Estimate
    trials: tuple[int, int]
    seed: int

    @property
    def difference(self) -> Estimate:
        """The first less the second."""
        return difference_estimate(self.first, self.second)

    @property
    def interval(self) -> tuple[float, float]:
        """Holds the true difference 95% of the time."""
        return self.difference.interval

    @property
    def significant(self) -> bool:
        """Whether the interval leaves out 0."""
        low, high = self.interval
        return not low <= 0 <= high

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        estimates = {"first": self.first, "second": self.second, "difference": self.difference}
        return {
            "measure": self.measure,
            **{name: {"mean": float(each), "interval": [*each.interval]} for name, each in estimates.items()},
            "significant": self.significant,
            "trials": list(self.trials),
            "seed": self.seed,
        }

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Both estimates with their intervals. It needs matplotlib."""
        from rollwright._display.plots import plot_comparison

        return plot_comparison(self, ax=ax)

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"{self.measure}: {self.first:.5g} against {self.second:.5g}, "
            f"a difference of {self.difference:+.3g} (95%: {low:+.3g} to {high:+.3g})"
        )


def compare(
    first: str | Rollable,
    second: str | Rollable,
    trials: float | None = None,
    *,
    output: str | None = None,
    outcome: object = None,
    seed: Seed = None,
    threads: int | None = None,
    precision: float | None = None,
    executor: Executor | None = None,
    progress: bool | Report = True,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Comparison:
    """Simulates both, and compares the mean of `output`, or the chance that it is `outcome`.

    Each gets `trials` trials. `precision` bounds the margin of the difference.
    """
    options: dict[str, Any] = {
        "dialect": dialect,
        "variables": variables,
        "explode_depth": explode_depth,
        "limits": limits,
    }
    plans = [plan_of(subject, outputs=state_named(output), **options) for subject in (first, second)]
    measures = [Measure.of(plan, output, outcome) for plan in plans]
    each_margin = None if precision is None else margin_of(precision) / math.sqrt(2)
    seeds = _core.Generator(seed := _core.resolve_seed(seed))
    (one, its_trials), (other, other_trials) = (
        measure.simulated(plan, trials, _core.resolve_seed(seeds), threads, each_margin, executor, progress)
        for plan, measure in zip(plans, measures, strict=True)
    )
    return Comparison(str(measures[0]), one, other, (its_trials, other_trials), seed)
