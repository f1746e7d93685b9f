"""Works out one measure for many rows of inputs: exactly where that is cheap, and by trials otherwise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._errors import LimitError, RefusedError, UnknownNameError, UsageError
from rollwright._names import match_name
from rollwright._odds.distribution import spelt
from rollwright._plan import Plan
from rollwright._trials.arrays import distinct_rows, drawn
from rollwright._trials.checks import count_of, threads_of
from rollwright._trials.measures import Measure

Method: TypeAlias = Literal["auto", "exact", "simulate"]
Floats: TypeAlias = NDArray[numpy.float64]

# In the exact engine's budgets, of about a second each: for a study, at most for a case, and for a trial.
_STUDY_BUDGET = 12
_CASE_BUDGET = 0.25
_TRIAL_BUDGET = 3e-8
_FEW_TRIALS = 256
_ROWS_SOLVED_AT_ONCE = 1 << 14
_TRIALS_KEPT_AT_ONCE = 1 << 22


class Effort(NamedTuple):
    method: str
    trials: int
    threads: int | None
    seed: int
    seeds: _core.Generator

    @classmethod
    def of(cls, method: str, trials: float, threads: int | None, seed: Any) -> Effort:
        method, seed = match_name(method, ("auto", "exact", "simulate"), "method"), _core.resolve_seed(seed)
        return cls(method, count_of(trials, "trials"), threads_of(threads), seed, _core.Generator(seed))


class Scores(NamedTuple):
    value: Floats
    low: Floats
    high: Floats
    trials: NDArray[numpy.int64]
    """0 where the value is exact."""

    @classmethod
    def exact(cls, values: Floats) -> Scores:
        return cls(values, values, values, numpy.zeros(len(values), numpy.int64))

    def take(self, rows: Any) -> Scores:
        return Scores(*(column[rows] for column in self))


class Cases(NamedTuple):
    """Rows of inputs to one program. Each of the plan's inputs is a column, or one number for all."""

    plan: Plan
    measure: Measure
    size: int

    def take(self, rows: NDArray[numpy.int64]) -> Cases:
        """A single case has plain numbers for inputs, which the engines fold into its dice."""
        pick = (lambda column: int(column[rows[0]])) if len(rows) == 1 else (lambda column: column[rows])
        inputs: list[Any] = [pick(each) if isinstance(each, numpy.ndarray) else each for each in self._inputs]
        return Cases(self.plan._replace(inputs=inputs), self.measure, len(rows))

    def merged(self, threads: int | None) -> tuple[Cases, NDArray[numpy.int64], NDArray[numpy.int64]]:
        """A case for all rows that the measure cannot tell apart; each row's case; each case's first row."""
        words: list[NDArray[Any]] = []
        if self.size > 1:
            ranges = [(int(numpy.min(each)), int(numpy.max(each))) for each in self._inputs]
            program = _core.fingerprint(
                self.plan.program, ranges, self.plan.outputs[self.measure.output].slots
            )
            batch = _core.Batch(program, self._inputs, self.size)
            count = len(batch.ranges)
            words = batch.sample(0, range(count), ["int64"] * count, threads)
        numbers, firsts = distinct_rows(words or [numpy.zeros(self.size, numpy.int64)])
        return self.take(firsts), numbers, firsts

    def solved(self, effort: Effort, study_size: int, trials_saved: int) -> Floats | None:
        """`None` where trials are to be drawn instead.

        `study_size` counts the cases that share the budget. Each may cost as much as the trials it saves.
        """
        output, outcome = self.plan.outputs[self.measure.output], self.measure.outcome
        if effort.method == "simulate":
            return None
        if outcome is not None and len(output.slots) > 1:
            if effort.method == "exact":
                raise UsageError(f"the exact chance of {self.measure} comes only from `odds`")
            return None
        cheap = max(min(_STUDY_BUDGET / study_size, _CASE_BUDGET), trials_saved * _TRIAL_BUDGET)
        budget = 1 if effort.method == "exact" else min(cheap, 1)
        options: dict[str, Any] = {"equals": self._code(), "threads": effort.threads, "budget": budget}
        try:
            solved = [
                _core.solve_means(self.plan.program, chunk._matrix(), output.slots, **options)
                for chunk in self._chunks(_ROWS_SOLVED_AT_ONCE)
            ]
        except LimitError:
            if effort.method == "exact":
                raise
            return None
        return numpy.concatenate(solved)

    def simulated(self, effort: Effort) -> Scores:
        """Each case gets trials of its own, and an interval."""
        found = numpy.empty((3, self.size))
        for row, case in enumerate(self._chunks(1)):
            seed = _core.resolve_seed(effort.seeds)
            estimate, _ = self.measure.simulated(case.plan, effort.trials, seed, effort.threads)
            found[:, row] = estimate, *estimate.interval
        return Scores(found[0], found[1], found[2], numpy.full(self.size, effort.trials))

    def sums(self, trials: int, effort: Effort) -> Floats:
        """For each case, the sum of the measure over some trials, and of its square. All share one batch."""
        name, sums = self.measure.output, []
        for chunk in self._chunks(max(_TRIALS_KEPT_AT_ONCE // trials, 1)):
            total = numpy.zeros((2, chunk.size))
            for done in range(0, trials, _TRIALS_KEPT_AT_ONCE):
                count = chunk.size * min(trials - done, _TRIALS_KEPT_AT_ONCE)
                batch = _core.Batch(self.plan.program, chunk._inputs, count)
                seed = _core.resolve_seed(effort.seeds)
                found = drawn(batch, seed, self.plan.outputs, [name], effort.threads)[name]
                found = found if self.measure.outcome is None else found == self.measure.outcome
                found = found.reshape(chunk.size, -1).astype(float)
                total += found.sum(axis=1), numpy.einsum("ij,ij->i", found, found)
            sums.append(total)
        return numpy.concatenate(sums, axis=1)

    def refusal(self, effort: Effort) -> RefusedError | None:
        """The refusal that some case reaches, if that is quickly found."""
        try:
            if self.solved(effort, self.size, _FEW_TRIALS) is None:
                self.sums(_FEW_TRIALS, effort)
        except RefusedError as error:
            return error
        return None

    @property
    def _inputs(self) -> Sequence[Any]:
        return self.plan.inputs

    def _chunks(self, size: int) -> Iterator[Cases]:
        return (self.take(numpy.arange(row, min(row + size, self.size))) for row in range(0, self.size, size))

    def _matrix(self) -> NDArray[numpy.int64]:
        matrix = numpy.empty((self.size, len(self._inputs)), numpy.int64)
        for place, each in enumerate(self._inputs):
            matrix[:, place] = each
        return matrix

    def _code(self) -> int | None:
        (name, outcome), output = self.measure, self.plan.outputs[self.measure.output]
        if outcome is None:
            return None
        outcome = spelt(outcome, output, name)
        if output.kind == "named":
            return output.names.index(outcome)
        if not abs(outcome) < 2**63 or outcome != int(outcome):
            raise UnknownNameError(f"an outcome of {name} is a whole number, not {outcome!r}")
        return int(outcome)
