"""Outcomes with their weights, read from the core's rows of integers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from rollwright import _core
from rollwright._errors import UsageError
from rollwright._plan import Output

Key: TypeAlias = Any
"""An outcome, a tuple of outcomes, or whatever `Distribution.map` made of one."""


class Weighed(NamedTuple):
    """Exact weights are integers. A chance is a weight divided by `total`."""

    weights: dict[Key, float]
    unresolved: float
    total: float

    @classmethod
    def of(cls, pairs: Iterable[tuple[Key, float]], unresolved: float, *, sort: bool = False) -> Weighed:
        weights: dict[Key, float] = {}
        for outcome, weight in pairs:
            weights[outcome] = weights[outcome] + weight if outcome in weights else weight
        if sort:
            weights = _sorted(weights)
        return cls(weights, unresolved, added([unresolved, *weights.values()]))

    @classmethod
    def decoded(cls, solved: _core.Weights, outputs: Sequence[Output], joint: bool) -> Weighed:
        columns, weights, unresolved = solved.unpack()
        slots = iter(columns)
        values: list[Iterable[Key]] = [
            next(slots)
            if output.kind == "integer"
            else map(output.decode, zip(*[next(slots) for _ in output.slots], strict=True))
            for output in outputs
        ]
        outcomes = zip(*values, strict=True) if joint else values[0]
        # Only fractions come out of order, and more than once.
        sort = any(output.kind == "fraction" for output in outputs)
        return cls.of(zip(outcomes, weights, strict=True), unresolved, sort=sort)

    def where(self, holds: Callable[[Key], object]) -> Weighed:
        """The unresolved weight might meet the condition, so all of it stays."""
        kept = Weighed.of((pair for pair in self.weights.items() if holds(pair[0])), self.unresolved)
        if not kept.weights:
            raise UsageError("no outcome meets the condition, so there are no odds given it")
        return kept

    def mapped(self, convert: Callable[[Key], Key], *, sort: bool) -> Weighed:
        pairs = ((convert(outcome), weight) for outcome, weight in self.weights.items())
        return Weighed.of(pairs, self.unresolved, sort=sort)


def added(weights: Sequence[float]) -> float:
    """Integers exactly, and floats with one rounding."""
    return math.fsum(weights) if weights and isinstance(weights[0], float) else sum(weights)


def _sorted(weights: dict[Key, float]) -> dict[Key, float]:
    try:
        return {outcome: weights[outcome] for outcome in sorted(weights)}
    except TypeError:
        # Outcomes with no order, such as numbers beside text, stay as they came.
        return weights
