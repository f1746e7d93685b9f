"""Whether the three engines tell the same story about one action."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from rollwright import _core
from rollwright._characters.actions import Bound
from rollwright._odds import odds
from rollwright._trials import simulate

_ROLLS, _TRIALS = 300, 20_000
# A fair count is this far out less than once in e**25, so a false alarm is out of the question.
_MOST_SURPRISE = 25.0


def disagreements(bound: Bound[Any]) -> Iterator[str]:
    exact, tallies = odds(bound, exact=False), simulate(bound, _TRIALS, seed=1)
    rolls = [_core.roll(bound, seed=seed) for seed in range(_ROLLS)]
    for name in bound.plan().outputs:
        drawn = {
            "single rolls": Counter(rolled[name] for rolled in rolls),
            "simulation": tallies[name].counts,
        }
        for engine, counts in drawn.items():
            if misfit := _misfit(counts, exact[name]):
                yield f"{engine} and exact odds disagree on {name}: {misfit}"


def _misfit(counts: Mapping[Any, int], chances: Mapping[Any, Any]) -> str | None:
    trials, possible = sum(counts.values()), dict(chances)
    for outcome in {*counts, *possible}:
        seen, chance = counts.get(outcome, 0) / trials, float(possible.get(outcome, 0))
        if trials * (_divergence(seen, chance) + _divergence(1 - seen, 1 - chance)) > _MOST_SURPRISE:
            return f"{outcome} came up {seen:.2%} of the time, and its chance is {chance:.2%}"
    return None


def _divergence(seen: float, chance: float) -> float:
    """One term of the Chernoff bound on a count."""
    return seen * math.log(seen / max(chance, 1e-18)) if seen else 0.0
