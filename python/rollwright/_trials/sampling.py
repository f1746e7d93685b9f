"""`rw.sample`: every trial's result, as arrays."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._plan import Rollable
from rollwright._subjects import plan_of
from rollwright._trials.arrays import integer_dtype, pandas_frame, polars_frame
from rollwright._trials.checks import SURELY_FITS, count_of, threads_of
from rollwright._trials.results import ByOutput
from rollwright._trials.rows import ByRow, Part, drawn_by_row

if TYPE_CHECKING:
    import pandas
    import polars

    from rollwright._core import Seed
    from rollwright._core.notation import Variables


class Samples(ByOutput[Any]):
    """An array for each output, with an entry for each trial. Named outcomes come as a `NamedArray`."""

    __slots__ = ("_parts", "_shape", "_threads")

    def __init__(self, parts: Sequence[Part], shape: tuple[int, ...], seed: int, threads: int | None) -> None:
        """`shape` is the trials, or the rows and then any trials for each."""
        self._parts, self._shape, self._threads = parts, shape, threads
        plan = parts[0].plan
        declared, known = plan.declared, plan.outputs
        for other in parts[1:]:
            declared = tuple(name for name in declared if name in other.plan.outputs)
            known = {name: known[name] for name in known if name in other.plan.outputs}
        found = drawn_by_row(parts, shape, declared, seed, threads)
        super().__init__(found, known, plan, math.prod(shape), seed)

    def _fetched(self, name: str) -> Any:
        return drawn_by_row(self._parts, self._shape, [name], self.seed, self._threads)[name]

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each trial."""
        return pandas_frame(self._columns())

    def to_polars(self) -> polars.DataFrame:
        """A row for each trial."""
        return polars_frame(self._columns())

    def _columns(self) -> dict[str, Any]:
        rows = {"row": numpy.arange(self.trials) // self._shape[1]} if len(self._shape) > 1 else {}
        return rows | {name: array.reshape(-1) for name, array in self.items()}

    def __repr__(self) -> str:
        return f"<{self.trials:,} samples of {self.title}: {', '.join(self)}>"


@overload
def sample(
    subject: str,
    trials: float,
    *,
    seed: Seed = None,
    threads: int | None = None,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> NDArray[Any]: ...
@overload
def sample(
    subject: Rollable,
    trials: float | None = None,
    *,
    seed: Seed = None,
    threads: int | None = None,
    outputs: Iterable[str] | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Samples: ...
def sample(
    subject: str | Rollable,
    trials: float | None = None,
    *,
    seed: Seed = None,
    threads: int | None = None,
    outputs: Iterable[str] | None = None,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Any:
    """Draws many trials and keeps each. Notation gives one array, and a rule an array for each output.

    A rule on a population gives one trial for each row, or with `trials`, arrays of rows by trials.
    """
    if isinstance(subject, ByRow):
        _core.check_subject(subject, True, dialect, variables)
        each = () if trials is None else (count_of(trials, "trials"),)
        parts = subject.parts(outputs, explode_depth, limits)
        return Samples(parts, (subject.rows, *each), _core.resolve_seed(seed), threads_of(threads))
    count, threads = count_of(trials, "trials"), threads_of(threads)
    if isinstance(subject, str) and outputs is None and 8 * count < SURELY_FITS:
        # A short run of notation is over in microseconds, so it makes no plan.
        program = _core.compile_notation(subject, dialect, variables, explode_depth, limits)[0]
        batch = _core.Batch(program, (), count)
        return batch.sample(_core.resolve_seed(seed), (0,), (integer_dtype(*batch.ranges[0]),), threads)[0]
    plan = plan_of(
        subject,
        dialect=dialect,
        variables=variables,
        explode_depth=explode_depth,
        limits=limits,
        outputs=outputs,
    )
    samples = Samples([Part(slice(None), plan)], (count,), _core.resolve_seed(seed), threads)
    return samples["total"] if isinstance(subject, str) else samples
