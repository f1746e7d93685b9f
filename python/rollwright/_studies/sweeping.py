"""`rw.sweep`: one measure over a grid of stats, arguments or settings."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._characters.actions import Bound
from rollwright._errors import LimitError, RollwrightError, UnknownNameError, UsageError
from rollwright._plan import Plan, Rollable
from rollwright._studies.scoring import Effort, Floats, Method, Scores
from rollwright._studies.study import Study, where
from rollwright._studies.tables import Findings, check_axis, label_column, label_of
from rollwright._studies.varying import Rebinder
from rollwright._subjects import plan_of
from rollwright._trials.arrays import stitched
from rollwright._trials.intervals import Estimate
from rollwright._trials.measures import state_named
from rollwright._trials.rows import ByRow, Part

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rollwright._core import Seed

MOST_CELLS = 1_000_000


class Sweep(Findings):
    """A row for each cell of the grid. The last axis changes fastest."""

    def __init__(self, grid: Mapping[str, NDArray[Any]], scores: Scores, measure: str, seed: int) -> None:
        self.grid = dict(grid)
        """The values along each axis."""
        cells = numpy.meshgrid(*grid.values(), indexing="ij")
        super().__init__(
            {name: each.ravel() for name, each in zip(grid, cells, strict=True)}, scores, measure, seed
        )

    def to_numpy(self) -> Floats:
        """The values, with a dimension for each axis."""
        return self._scores.value.reshape([len(values) for values in self.grid.values()])

    def plot(self, *, kind: str | None = None, ax: Axes | None = None) -> Axes:
        """A chart of the `kind` "lines" or "heatmap". It needs matplotlib."""
        from rollwright._display.sweeps import plot_sweep

        return plot_sweep(self, kind=kind, ax=ax)

    def __getitem__(self, cell: Any) -> Estimate:
        """The value where the axes have these values, as in `table[12, "sword"]`, with its `.interval`."""
        labels = cell if isinstance(cell, tuple) else (cell,)
        if len(labels) != len(self.axes):
            raise UnknownNameError(f"give a value for each axis ({', '.join(self.axes)}), not {cell!r}")
        row = 0
        for (name, values), label in zip(self.grid.items(), labels, strict=True):
            if not (places := numpy.flatnonzero(values == label_of(label))).size:
                raise UnknownNameError(f"{name} is never {label!r} in this sweep")
            row = row * len(values) + places[0]
        return self._estimate(row)

    # Else Python would iterate by asking for the cells 0, 1, 2 and so on.
    __iter__ = None


def sweep(
    subject: str | Rollable | Callable[..., str | Rollable],
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    output: str | None = None,
    outcome: object = None,
    method: Method = "auto",
    trials: float = 100_000,
    seed: Seed = None,
    threads: int | None = None,
    dialect: str | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Sweep:
    """The mean of `output`, or the chance that it is `outcome`, for every combination of the grid's values.

    The grid's names are a bound rule's arguments (`"advantage"`, `"target.armor"`, `"settings.name"`),
    notation's variables, or the keywords of a function that returns either. An axis that is a mapping gives
    its values labels. A rule on a population needs no grid. Cells that are too hard to solve get `trials`.
    """
    effort, including = Effort.of(method, trials, threads, seed), state_named(output)
    if isinstance(subject, ByRow):
        if grid:
            raise UsageError("a rule on a population is swept over its rows, and takes no grid")
        labels, parts = {"row": numpy.arange(subject.rows)}, subject.parts(including, explode_depth, limits)
    else:
        axes = _axes_of(grid)
        labels = {name: label_column([label for label, _ in axis]) for name, axis in axes.items()}
        options = {
            "dialect": dialect,
            "explode_depth": explode_depth,
            "limits": limits,
            "outputs": including or None,
        }
        parts = _by_program(_plans_for(subject, axes, options))
    shape = [len(values) for values in labels.values()]

    def settings_of(row: int) -> dict[str, object]:
        places = numpy.unravel_index(row, shape)
        return {name: labels[name].item(place) for name, place in zip(labels, places, strict=True)}

    count, pieces = math.prod(shape), []
    study = Study(parts, count, output, outcome, effort, settings_of)
    for place, cases in enumerate(study.cases):
        with study.naming_refusals(place):
            solved = cases.solved(effort, study.distinct, effort.trials)
            scores = cases.simulated(effort) if solved is None else Scores.exact(solved)
        pieces.append(scores.take(study.numbers[place]))
    rows = [part.rows for part in parts]
    scores = Scores(
        *(stitched(list(zip(rows, each, strict=True)), count) for each in zip(*pieces, strict=True))
    )
    return Sweep(labels, scores, study.measure, effort.seed)


def listed(name: str, values: Any) -> list[Any]:
    """The values of one axis."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise UsageError(f"give {name} a list or range of values, not {values!r:.60}")
    found = [
        each.item() if isinstance(each, numpy.generic) else each
        for each in itertools.islice(values, MOST_CELLS + 1)
    ]
    if not found:
        raise UsageError(f"{name} has no values")
    if len(found) > MOST_CELLS:
        raise LimitError(f"{name} is past the limit of {MOST_CELLS:,} values")
    return found


def _axes_of(grid: object) -> dict[str, list[tuple[Any, Any]]]:
    """Each axis's labels and values."""
    if not isinstance(grid, Mapping) or not grid:
        raise UsageError('give a grid of values by name, such as {"actor.strength": range(8, 19)}')
    axes = {
        check_axis(name): [
            (label_of(each), values[each] if isinstance(values, Mapping) else each)
            for each in listed(name, values)
        ]
        for name, values in grid.items()
    }
    if (count := math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise LimitError(f"a grid of {count:,} cells is past the limit of {MOST_CELLS:,}; use a population")
    return axes


def _plans_for(
    subject: Any, axes: Mapping[str, Sequence[tuple[Any, Any]]], options: Mapping[str, Any]
) -> Iterator[Plan]:
    values = {name: [value for _, value in axis] for name, axis in axes.items()}
    cell = (0,) * len(axes)
    try:
        rebinder = Rebinder(subject, values) if isinstance(subject, Bound) else None
        for cell in itertools.product(*(range(len(axis)) for axis in axes.values())):
            if rebinder:
                yield plan_of(rebinder.at(cell), **options)
                continue
            given = {name: values[name][place] for name, place in zip(axes, cell, strict=True)}
            if callable(subject):
                yield plan_of(subject(**given), **options)
            else:
                yield plan_of(subject, variables=given, **options)
    except RollwrightError as error:
        error.add_note(where({name: axes[name][place][0] for name, place in zip(axes, cell, strict=True)}))
        raise


def _by_program(plans: Iterable[Plan]) -> list[Part]:
    """Cells of one shape share a trace, and differ only in their inputs."""
    found: dict[object, tuple[Plan, list[int], list[Sequence[int]]]] = {}
    for row, plan in enumerate(plans):
        # Options such as `explode_depth` copy the program, but leave the trace's own table of outputs.
        key = id(plan.outputs if plan.inputs else plan.program)
        _, rows, inputs = found.setdefault(key, (plan, [], []))
        rows.append(row)
        inputs.append(plan.inputs)
    return [
        Part(numpy.array(rows), plan._replace(inputs=list(numpy.array(inputs, numpy.int64).T)))
        for plan, rows, inputs in found.values()
    ]
