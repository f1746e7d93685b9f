"""Moves fighters' state into arrays while a large fight runs, so that any one of them is a lookup away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rollwright._characters.state import CharacterState
from rollwright._rules.arrays import Array, Slot, Visits
from rollwright._rules.cells import Cell
from rollwright._rules.reads import Path

Column = dict[int, Cell]
"""The cell that each fighter has for one thing, such as its hit points, by the fighter's place."""


def can_lodge(drafts: Sequence[Any]) -> bool:
    """Whether the state of each is its own. Inside a rule, one character may be listed twice."""
    holders = [draft._holder for draft in drafts]
    if any(type(holder) is not CharacterState for holder in holders):
        return False
    roots = {holder.read.path for holder in holders}
    overlap = len(roots) < len(holders) or any(
        root[:end] in roots for root in roots for end in range(len(root))
    )
    return not overlap and not any(
        cell.slot or cell.is_trusted for cell in holders[0].arguments.cells.values()
    )


def columns_of(drafts: Sequence[Any]) -> list[Column]:
    """Every cell of theirs that the rule has touched so far."""
    places = {draft._holder.read.path: place for place, draft in enumerate(drafts)}
    lengths = set(map(len, places))
    columns: dict[Path, Column] = {}
    for path, cell in drafts[0]._holder.arguments.cells.items():
        for length in lengths:
            if path[:length] in places:
                columns.setdefault(path[length:], {})[places[path[:length]]] = cell
    return list(columns.values())


def _changes(column: Column) -> bool:
    return any(cell.written or cell.path in cell.trace.varying for cell in column.values())


@contextmanager
def lodged(drafts: Sequence[Any], visits: Visits) -> Iterator[None]:
    """What has been written so far goes in arrays, and the rest is trusted to stay as it is.

    A slot's owner is its fighter's place, or the choice that it is used through.
    """
    columns = columns_of(drafts)
    for column in columns:
        if _changes(column):
            terms = {place: cell.vary() for place, cell in column.items()}
            entries = [terms.get(place, next(iter(terms.values()))) for place in range(len(drafts))]
            lows, highs = zip(*(cell.bounds for cell in column.values()), strict=True)
            array = Array(entries, (min(lows), max(highs)))
            for place, cell in column.items():
                cell.slot = Slot(array, place, visits, place)
        else:
            for cell in column.values():
                cell.trust()
    try:
        yield
    finally:
        for column in columns:
            for cell in column.values():
                cell.release()
