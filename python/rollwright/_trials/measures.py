"""The one number that a comparison or a study asks of a rule: an output's mean, or an outcome's chance."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from rollwright._errors import UsageError
from rollwright._names import match_name
from rollwright._plan import Plan
from rollwright._trials.intervals import Estimate
from rollwright._trials.simulating import simulated

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from rollwright._trials.progress import Report


class Measure(NamedTuple):
    output: str
    outcome: Any
    """None for the mean."""

    @classmethod
    def of(cls, plan: Plan, output: str | None, outcome: Any) -> Measure:
        if output is None and len(plan.declared) != 1:
            raise UsageError(f"say which output= to measure: {', '.join(plan.outputs) or 'there are none'}")
        name = match_name(plan.declared[0] if output is None else output, plan.outputs, "output")
        if outcome is None and plan.outputs[name].kind == "named":
            names = ", ".join(plan.outputs[name].names)
            raise UsageError(f"{name} has names, so no mean; say which outcome= to count: {names}")
        return cls(name, outcome)

    def __str__(self) -> str:
        return self.output if self.outcome is None else f"{self.output}={self.outcome}"

    def simulated(
        self,
        plan: Plan,
        trials: float | None,
        seed: int,
        threads: int | None = None,
        precision: float | None = None,
        executor: Executor | None = None,
        progress: bool | Report = False,
    ) -> tuple[Estimate, int]:
        """The estimate, and the trials that it took."""
        alone = plan._replace(declared=(self.output,))
        summary = simulated(alone, trials, seed, threads, precision, executor, progress)[self.output]
        return summary.mean if self.outcome is None else summary[self.outcome], summary.trials


def state_named(output: str | None) -> list[str]:
    """What a plan must include for this output: a role's value afterwards, if it is one."""
    return [output] if isinstance(output, str) and "." in output else []
