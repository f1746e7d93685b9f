"""Picks whom a fighter turns on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from rollwright._errors import UsageError
from rollwright._names import match_name
from rollwright._rules import logic
from rollwright._rules.flow import when
from rollwright._rules.logic import choose, not_
from rollwright._rules.roller import Roller

Targeting: TypeAlias = str | Callable[[Any, Any], float]
"""A name, or a rule that scores an enemy for an actor: `score(actor, enemy)`. The highest is the target."""

_SCORES: dict[str, Callable[[Any, Any], float]] = {
    "weakest": lambda _, enemy: -enemy.hp,
    "strongest": lambda _, enemy: enemy.hp,
}


def checked_targeting(given: object) -> Targeting:
    if isinstance(given, str):
        return match_name(given, ["first", *_SCORES, "random"], "targeting")
    if not callable(given):
        raise UsageError(f"targeting is a name or a function of (actor, enemy), not {given!r}")
    return given


def target_flags(roll: Roller, targeting: Targeting, actor: Any, enemies: Sequence[Any]) -> list[bool]:
    """A flag for each enemy, of which one holds. Somebody must be standing."""
    if len(enemies) == 1:
        return [True]
    standing = [enemy.is_standing() for enemy in enemies]
    if targeting == "first":
        return _first_of(standing)
    if targeting == "random":
        return _random_of(roll, standing)
    score = _SCORES[targeting] if isinstance(targeting, str) else targeting
    scores = [score(actor, enemy) for enemy in enemies]
    least = logic.min(scores)
    best = logic.max(choose(stands, each, least) for stands, each in zip(standing, scores, strict=True))
    return _first_of([stands & (each == best) for stands, each in zip(standing, scores, strict=True)])


def _first_of(flags: Sequence[bool]) -> list[bool]:
    firsts, passed = [], False
    for flag in flags[:-1]:
        firsts.append(flag > passed)
        passed = passed | flag
    return [*firsts, not_(passed)]


def _random_of(roll: Roller, flags: Sequence[bool]) -> list[bool]:
    """One die, with a face for each enemy standing. A lone enemy needs none."""
    count = sum(flags)
    with when(several := count > 1):
        face = roll(f"1d{logic.max(count, 1)}", "target")
    picked, seen, reached = choose(several, face, 1), 0, []
    for flag in flags:
        seen += flag
        reached.append(seen >= picked)
    return _first_of(reached)
