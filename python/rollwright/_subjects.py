"""Turns whatever was passed to a verb into the plan that the engines run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rollwright import _core
from rollwright._errors import UsageError
from rollwright._names import match_name
from rollwright._plan import Output, Plan, Rollable, adjusted

if TYPE_CHECKING:
    from rollwright._core.notation import Variables

TOTAL = Output("integer", (0,))


def plan_of(
    subject: str | Rollable,
    *,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
    outputs: Iterable[str] | None = None,
) -> Plan:
    """`outputs` names more results of an action or scenario. Notation has only its total."""
    if isinstance(subject, str):
        for name in outputs or ():
            match_name(name, ["total"], "output")
        for name in set(outputs or ()) - {"total"}:
            raise UsageError(f"notation has only its total, so there is no output {name!r}")
        program, title = _core.compile_notation(subject, dialect, variables, explode_depth, limits)
        return Plan(program, (), {"total": TOTAL}, ("total",), title)
    _core.check_subject(subject, isinstance(subject, Rollable), dialect, variables)
    plan = subject.plan(outputs or ())
    if explode_depth is None and limits is None:
        return plan
    return plan._replace(program=adjusted(plan.program, explode_depth=explode_depth, limits=limits))
