"""`rw.sample`: every trial's result, as arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from numpy.typing import NDArray

from rollwright import _core
from rollwright._plan import Plan, Rollable
from rollwright._subjects import plan_of
from rollwright._trials.arrays import drawn, integer_dtype, pandas_frame, polars_frame
from rollwright._trials.checks import SURELY_FITS, count_of, threads_of
from rollwright._trials.results import ByOutput

if TYPE_CHECKING:
    import pandas
    import polars

    from rollwright._core import Seed
    from rollwright._core.notation import Variables


class Samples(ByOutput[Any]):
    """An array for each output, with an entry for each trial. Named outcomes come as a `NamedArray`."""

    __slots__ = ("_batch", "_outputs", "_threads")

    def __init__(self, plan: Plan, trials: int, seed: int, threads: int | None) -> None:
        self._batch = _core.Batch(plan.program, plan.inputs, trials)
        self._outputs, self._threads = plan.outputs, threads
        arrays = drawn(self._batch, seed, [plan.outputs[name] for name in plan.declared], threads)
        super().__init__(
            dict(zip(plan.declared, arrays, strict=True)), plan.outputs, plan.title, trials, seed
        )

    def _fetched(self, name: str) -> Any:
        return drawn(self._batch, self.seed, [self._outputs[name]], self._threads)[0]

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each trial."""
        return pandas_frame(self)

    def to_polars(self) -> polars.DataFrame:
        """A row for each trial."""
        return polars_frame(self)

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
    trials: float,
    *,
    seed: Seed = None,
    threads: int | None = None,
    outputs: Iterable[str] | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Samples: ...
def sample(
    subject: str | Rollable,
    trials: float,
    *,
    seed: Seed = None,
    threads: int | None = None,
    outputs: Iterable[str] | None = None,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Any:
    """Draws many trials and keeps each. Notation gives one array, and a rule an array for each output."""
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
    samples = Samples(plan, count, _core.resolve_seed(seed), threads)
    return samples["total"] if isinstance(subject, str) else samples
