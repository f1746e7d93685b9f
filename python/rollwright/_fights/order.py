"""Settles who goes when, from each fighter's `turn_order`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest
from typing import TypeAlias

from rollwright._characters.character import Character
from rollwright._fights.choices import selected
from rollwright._rules import logic
from rollwright._rules.arrays import Array, sorted_rows
from rollwright._rules.flow import Variable, repeat, when
from rollwright._rules.logic import any_of, choose, not_
from rollwright._rules.roller import Roller
from rollwright._rules.trace import rule_error

Key: TypeAlias = tuple[int, ...]
_Ranking: TypeAlias = Callable[[Sequence[Key]], tuple[list[int], list[bool]]]
"""Gives each key's rank, which is 1 for the greatest, and whether another key has that rank too."""

_MOST_REROLLS = 1000


def for_each_place(count: int, step: Callable[[int], None]) -> None:
    """Traces the step once, for however many places from 1. The core writes it out where that pays."""
    if count == 2:
        step(1)
        step(2)
    else:
        with repeat(count) as loop:
            step(loop.round)


def seats_of(roll: Roller, fighters: Sequence[Character]) -> list[int]:
    """Each fighter's place in a round, from 1."""
    return _ranked_by_counting(_final_keys(roll, fighters, _ranked_by_counting))[0]


def places_in_order(roll: Roller, fighters: Sequence[Character]) -> list[int]:
    """The place in the list of each who acts in a round. For many fighters, it is quicker than `seats_of`."""
    return [-key[-1] for key in sorted_rows(_final_keys(roll, fighters, _ranked_by_sorting))]


def _final_keys(roll: Roller, fighters: Sequence[Character], ranked: _Ranking) -> list[Key]:
    """No two are equal, since ties that are not rerolled go to the one listed first."""
    ranks = [1] * len(fighters)
    keys: Sequence[Key] = [()] * len(fighters)
    if any(fighter.rerolls_tied_order for fighter in fighters):
        ranks = _rolled_off(roll, fighters, ranked)
    else:
        keys = _padded([_key(roll, fighter) for fighter in fighters])
    return [(-rank, *key, -place) for place, (rank, key) in enumerate(zip(ranks, keys, strict=True))]


def _rolled_off(roll: Roller, fighters: Sequence[Character], ranked: _Ranking) -> list[int]:
    """Each fighter's rank, once those who tie have taken their order again among themselves."""
    ranks, tied = [Variable(1) for _ in fighters], [Variable(True) for _ in fighters]
    with repeat(give_up_after=_MOST_REROLLS) as loop:
        keys = []
        for fighter, is_tied in zip(fighters, tied, strict=True):
            # Of two fighters, both are tied for as long as the loop runs.
            rolls = is_tied.value if len(fighters) > 2 else True
            with when(rolls):
                key = _key(roll, fighter)
            keys.append(choose(rolls, key, (0,) * len(key)))
        standings = [(-rank.value, *key) for rank, key in zip(ranks, _padded(keys), strict=True)]
        ahead, level = ranked(standings if len(fighters) > 2 else _padded(keys))
        for rank, is_tied, before, beside in zip(ranks, tied, ahead, level, strict=True):
            rank.value, is_tied.value = before, beside
        loop.until(not_(any_of(is_tied.value for is_tied in tied)))
    return [rank.value for rank in ranks]


def _key(roll: Roller, fighter: Character) -> Key:
    key = fighter.turn_order(roll)
    if not isinstance(key, tuple):
        raise rule_error(f"{fighter.__class__.__name__}.turn_order must return a tuple of numbers")
    return key


def _padded(keys: Sequence[Key]) -> Sequence[Key]:
    return list(zip(*zip_longest(*keys, fillvalue=0), strict=True)) or keys


def _ranked_by_sorting(keys: Sequence[Key]) -> tuple[list[int], list[bool]]:
    count, rank = len(keys), 1
    rows = sorted_rows([(*key, place) for place, key in enumerate(keys)])
    is_level = [False, *(_compared(one[:-1], other[:-1])[1] for one, other in pairwise(rows)), False]
    ranks, tied = Array([1] * count, (1, count)), Array([0] * count, (0, 1))
    for seat, (*_, place) in enumerate(rows):
        ranks[place] = rank = choose(is_level[seat], rank, seat + 1)
        tied[place] = is_level[seat] | is_level[seat + 1]
    return [ranks[place] for place in range(count)], [tied[place] > 0 for place in range(count)]


def _ranked_by_counting(keys: Sequence[Key]) -> tuple[list[int], list[bool]]:
    ahead, level = [Variable(1) for _ in keys], [Variable(0) for _ in keys]

    def count(place: int) -> None:
        places = range(1, len(keys) + 1)
        rival = selected([place == each for each in places], keys)
        for key, before, beside in zip(keys, ahead, level, strict=True):
            greater, equal = _compared(rival, key)
            before.value = logic.min(before.value + greater, len(keys))
            beside.value = logic.min(beside.value + equal, len(keys))

    for_each_place(len(keys), count)
    return [each.value for each in ahead], [each.value > 1 for each in level]


def _compared(left: Key, right: Key) -> tuple[bool, bool]:
    """`left > right` and `left == right`."""
    greater, equal = False, True
    for mine, theirs in zip(left, right, strict=True):
        greater, equal = greater | (equal & (mine > theirs)), equal & (mine == theirs)
    return greater, equal
