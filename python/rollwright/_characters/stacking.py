"""How the modifiers of one value combine: which of them apply, and in what order."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from rollwright._characters.modifiers import Operation
from rollwright._rules import logic
from rollwright._rules.logic import any_of, choose, not_
from rollwright._rules.trace import rule_error
from rollwright._rules.values import Flag, Name

Stacking: TypeAlias = Literal["all", "strongest", "latest"]

_APPLY: dict[Operation, Callable[[Any, Any], Any]] = {
    "set": lambda _, amount: amount,
    "add": lambda value, amount: value + amount,
    "multiply": lambda value, amount: value * amount,
    "cap": logic.min,
    "floor": logic.max,
}


@dataclass
class Candidate:
    """One modifier of a value, with rule values for its numbers."""

    source: Callable[[], str]
    operation: Operation
    kind: str | None
    amount: Any
    active: Any
    applied: Any = False
    result: Any = None
    """The value once this modifier has had its turn."""


def modified(
    base: Any,
    candidates: list[Candidate],
    order: Sequence[Operation],
    stacking: Mapping[str, Stacking],
    *,
    whole: bool,
) -> Any:
    """Sorts the candidates and applies them. A `whole` value is rounded down after each operation."""
    if isinstance(base, str | Name):
        raise rule_error("a modifier cannot change a value that is text")
    stages = list(dict.fromkeys([*order, *_APPLY]))
    candidates.sort(key=lambda candidate: stages.index(candidate.operation))
    value = base
    for stage in stages:
        group = [candidate for candidate in candidates if candidate.operation == stage]
        for place, candidate in enumerate(group):
            candidate.applied = candidate.active & not_(_suppressed(place, group, stacking))
            value = candidate.result = choose(
                candidate.applied, _APPLY[stage](value, candidate.amount), value
            )
        if group and whole:
            value = group[-1].result = math.floor(value)
    return value != 0 if isinstance(base, Flag | bool) else value


def _suppressed(place: int, group: list[Candidate], stacking: Mapping[str, Stacking]) -> bool:
    candidate = group[place]
    rule = stacking.get(candidate.kind or "", "all")
    rivals = [
        (index, rival) for index, rival in enumerate(group) if index != place and rival.kind == candidate.kind
    ]
    if rule == "strongest":
        return any_of(
            rival.active & _beats(rival, candidate, wins_ties=index < place) for index, rival in rivals
        )
    return rule == "latest" and any_of(rival.active for index, rival in rivals if index > place)


def _beats(rival: Candidate, candidate: Candidate, *, wins_ties: bool) -> Any:
    """A bonus competes only with bonuses, and a penalty with penalties."""
    theirs, ours = rival.amount, candidate.amount
    if rival.operation in ("add", "multiply"):
        neutral = int(rival.operation == "multiply")
        stronger = choose(ours >= neutral, theirs > ours, theirs < ours)
    else:
        stronger = theirs < ours if rival.operation == "cap" else theirs > ours
    return stronger | ((theirs == ours) & wins_ties)
