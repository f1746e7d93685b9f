"""`rw.simulate`: many trials in constant memory, kept as tallies."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from rollwright import _core
from rollwright._display.methods import ShowsOutputs
from rollwright._errors import LimitError, UsageError
from rollwright._names import match_name
from rollwright._plan import Output, Plan, Rollable
from rollwright._subjects import TOTAL, plan_of
from rollwright._trials.arrays import pandas_frame, polars_frame
from rollwright._trials.checks import count_of, threads_of
from rollwright._trials.progress import Bar, Report, report_for
from rollwright._trials.results import ByOutput
from rollwright._trials.summary import Summary
from rollwright._trials.tallying import Tallier

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas
    import polars

    from rollwright._core import Seed
    from rollwright._core.notation import Variables

Precision: TypeAlias = float | Mapping[str, float]

_UNSTATED_CAP = 10**12
_FIRST_LOOK = 10_000
_MOST_GROWTH = 8


class Summaries(ShowsOutputs, ByOutput[Summary]):
    """A `Summary` of each output."""

    __slots__ = ("_batch", "_blocks", "_threads")

    def __init__(self, plan: Plan, run: Tallier, threads: int | None) -> None:
        self._batch, self._blocks, self._threads = run.batch, run.blocks, threads
        found = _summaries(run, plan.declared, plan.outputs)
        super().__init__(found, plan.outputs, plan, run.trials, run.seed)

    def _fetched(self, name: str) -> Summary:
        run = Tallier(self._batch, self.seed, [self._plan.outputs[name].slots], self._threads)
        run.run_to(self._blocks)
        return _summaries(run, [name], self._plan.outputs)[name]

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """Ready for JSON: each summary's own `to_dict()`, by output name."""
        return {name: summary.to_dict() for name, summary in self.items()}

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each output's mean, or each named outcome's share, with `low` and `high`."""
        return pandas_frame(self._columns())

    def to_polars(self) -> polars.DataFrame:
        """A row for each output's mean, or each named outcome's share, with `low` and `high`."""
        return polars_frame(self._columns())

    def __repr__(self) -> str:
        return "\n  ".join([f"{self.title}:", *(f"{name}: {summary!r}" for name, summary in self.items())])

    def _columns(self) -> dict[str, list[Any]]:
        rows = [
            (name, outcome, float(estimate), *estimate.interval)
            for name, summary in self.items()
            for outcome, estimate in (summary.items() if summary.kind == "named" else [(None, summary.mean)])
        ]
        headings = ("output", "outcome", "mean", "low", "high")
        return {heading: [row[place] for row in rows] for place, heading in enumerate(headings)}


@overload
def simulate(
    subject: str,
    trials: float | None = None,
    *,
    seed: Seed = None,
    threads: int | None = None,
    precision: float | None = None,
    executor: Executor | None = None,
    progress: bool | Report = True,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Summary: ...
@overload
def simulate(
    subject: Rollable,
    trials: float | None = None,
    *,
    seed: Seed = None,
    threads: int | None = None,
    precision: Precision | None = None,
    executor: Executor | None = None,
    progress: bool | Report = True,
    outputs: Iterable[str] | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Summaries: ...
def simulate(
    subject: str | Rollable,
    trials: float | None = None,
    *,
    seed: Seed = None,
    threads: int | None = None,
    precision: Precision | None = None,
    executor: Executor | None = None,
    progress: bool | Report = True,
    outputs: Iterable[str] | None = None,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Summary | Summaries:
    """Draws many trials and keeps their tallies. Notation gives one summary, and a rule one for each output.

    With `precision`, it stops once every interval reaches no further than that from its estimate, or at
    `trials` if that comes first. A mapping gives a precision to only the outputs that it names.
    """
    is_plain = precision is None and executor is None and outputs is None
    if is_plain and isinstance(subject, str) and trials is not None:
        program = _core.compile_notation(subject, dialect, variables, explode_depth, limits)[0]
        batch = _core.Batch(program, (), count_of(trials, "trials"))
        if report_for(progress, batch.blocks) is None:
            # A short run of notation is over in microseconds, so it makes no plan.
            start = _core.resolve_seed(seed)
            tally = batch.tally(start, (TOTAL.slots,), 0, None, threads_of(threads))[0]
            return Summary("total", TOTAL, tally, batch.ranges, batch.trials, start)
    plan = plan_of(
        subject,
        dialect=dialect,
        variables=variables,
        explode_depth=explode_depth,
        limits=limits,
        outputs=outputs,
    )
    found = simulated(plan, trials, _core.resolve_seed(seed), threads, precision, executor, progress)
    return found["total"] if isinstance(subject, str) else found


def simulated(
    plan: Plan,
    trials: float | None,
    seed: int,
    threads: int | None = None,
    precision: Precision | None = None,
    executor: Executor | None = None,
    progress: bool | Report = False,
) -> Summaries:
    if trials is None and precision is None:
        raise UsageError("give a number of trials, or a precision= to stop at")
    if executor is not None and not hasattr(executor, "submit"):
        raise UsageError(f"executor must be a concurrent.futures executor, not {executor!r:.60}")
    count, threads = _UNSTATED_CAP if trials is None else count_of(trials, "trials"), threads_of(threads)
    batch = _core.Batch(plan.program, plan.inputs, count)
    run = Tallier(batch, seed, [plan.outputs[name].slots for name in plan.declared], threads, executor)
    report = report_for(progress, batch.blocks)
    try:
        if precision is None:
            run.run_to(batch.blocks, report)
        else:
            _run_until_precise(run, plan, _margins_wanted(precision, plan), report, is_capped=bool(trials))
    finally:
        if isinstance(report, Bar):
            report.close()
    return Summaries(plan, run, threads)


def _summaries(run: Tallier, names: Iterable[str], outputs: Mapping[str, Output]) -> dict[str, Summary]:
    ranges, found = run.batch.ranges, {}
    for place, name in enumerate(names):
        found[name] = Summary(name, outputs[name], run.tallies[place], ranges, run.trials, run.seed)
    return found


def _margins_wanted(precision: Precision, plan: Plan) -> dict[str, float]:
    given = precision if isinstance(precision, Mapping) else dict.fromkeys(plan.declared, precision)
    if not given:
        raise UsageError("precision needs an output to measure; name one in outputs=")
    return {match_name(name, plan.declared, "output"): margin_of(margin) for name, margin in given.items()}


def margin_of(precision: Any) -> float:
    if not isinstance(precision, Real) or isinstance(precision, bool) or not 0 < float(precision) < math.inf:
        raise UsageError(f"precision must be a number above 0, not {precision!r:.60}")
    return float(precision)


def _run_until_precise(
    run: Tallier, plan: Plan, wanted: Mapping[str, float], report: Report | None, *, is_capped: bool
) -> None:
    """Where it looks depends only on the tallies so far, so a seed stops at the same block anywhere."""
    batch = run.batch
    end = math.ceil(_FIRST_LOOK / batch.block_size)
    while run.blocks < batch.blocks:
        run.run_to(min(end, batch.blocks), report)
        found = _summaries(run, plan.declared, plan.outputs)
        excess = {name: min(found[name].margin / margin, _UNSTATED_CAP) for name, margin in wanted.items()}
        if max(excess.values()) <= 1:
            return
        # A margin shrinks with the root of the trials, or with the trials themselves while few differ.
        growth = max(times**2 if found[name]._shows_spread else times for name, times in excess.items())
        if not is_capped and run.trials * growth > _UNSTATED_CAP:
            raise LimitError(
                f"that precision needs more than {_UNSTATED_CAP:,} trials; ask for less, or give trials="
            )
        end = math.ceil(run.blocks * min(1.02 * growth, _MOST_GROWTH))
