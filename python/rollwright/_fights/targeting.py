"""Picks whom a fighter turns on."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from itertools import accumulate
from numbers import Real
from typing import Any, TypeAlias

from rollwright._errors import UsageError
from rollwright._fights.tactics import checked_function
from rollwright._names import match_name
from rollwright._rules import logic
from rollwright._rules.arrays import Array
from rollwright._rules.flow import when
from rollwright._rules.logic import choose, not_
from rollwright._rules.roller import Roller
from rollwright._rules.values import Number

Targeting: TypeAlias = str | Callable[[Any, Any], float]
"""A name, or a rule that scores an enemy for an actor: `score(actor, enemy)`. The highest is the target."""

_NAMED = ("first", "weakest", "strongest", "random")


def checked_targeting(given: object) -> Targeting:
    if isinstance(given, str):
        return match_name(given, _NAMED, "targeting")
    rule: Targeting = checked_function(given, "targeting", "actor", "enemy")
    return rule


def target_marks(roll: Roller, targeting: Targeting, actor: Any, enemies: Sequence[Any]) -> list[bool]:
    """A flag for each enemy. The target is the first whose flag holds, or else the last enemy."""
    if len(enemies) == 1:
        return [True]
    standing = [enemy.is_standing() for enemy in enemies]
    if callable(targeting):
        scores: list[Any] = [targeting(actor, enemy) for enemy in enemies]
        if not all(isinstance(score, Number | Real) for score in scores):
            raise UsageError("a targeting rule must give a number for each enemy")
        return _best_of(standing, scores, operator.gt)
    if targeting == "first":
        return standing
    if targeting == "random":
        return _random_of(roll, standing)
    beats = operator.lt if targeting == "weakest" else operator.gt
    return _best_of(standing, [enemy.hp for enemy in enemies], beats)


def first_of(marks: Sequence[bool]) -> list[bool]:
    """Flags of which only the target's holds."""
    firsts, passed = [], False
    for mark in marks[:-1]:
        firsts.append(mark if passed is False else mark > passed)
        passed = passed | mark
    return [*firsts, not_(passed)]


def _best_of(
    standing: Sequence[bool], scores: Sequence[float], beats: Callable[[float, float], bool]
) -> list[bool]:
    """Marks each who stands and is beaten by nobody listed later."""
    marks, best, any_later = [True], scores[-1], standing[-1]
    for stands, score in zip(standing[-2::-1], scores[-2::-1], strict=True):
        marks.append(stands > (any_later & beats(best, score)))
        best, any_later = choose(marks[-1], score, best), any_later | stands
    return marks[::-1]


def _random_of(roll: Roller, standing: Sequence[bool]) -> list[bool]:
    counts = list(accumulate(standing))
    picked = _one_in(roll, counts[-1])
    return [count >= picked for count in counts]


def _one_in(roll: Roller, standing: int) -> int:
    """One die, with a face for each enemy standing. A lone enemy needs none."""
    with when(several := standing > 1):
        face = roll(f"1d{logic.max(standing, 1)}", "target")
    return choose(several, face, 1)


def search_key(targeting: str, enemy: Any) -> int:
    """0 for the fallen. Of the rest, the first with the least key is the target, unless that is random."""
    key = 1
    if targeting in ("weakest", "strongest"):
        past_zero = enemy.hp + (enemy.hp >= 0)
        key = past_zero if targeting == "weakest" else -past_zero
    return choose(enemy.is_standing(), key, 0)


def target_in(roll: Roller, targeting: str, keys: Array) -> int:
    """The target's place among the enemies, from their `search_key`s."""
    return (
        keys.look("nth", _one_in(roll, keys.look("count"))) if targeting == "random" else keys.look("least")
    )
