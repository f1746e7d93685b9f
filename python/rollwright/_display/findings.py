"""Lays out the table of a sweep or of the best builds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rollwright._display.blocks import Bar, Block, Cell, Note, Table
from rollwright._display.text import shown

_MOST_ROWS = 200


def findings_blocks(findings: Any, *, every_row: bool = False) -> Iterator[Block]:
    rows = findings.rows
    listed = rows if every_row else rows[:_MOST_ROWS]
    floor = min(0, *(row["value"] for row in listed))
    span = max(row["value"] for row in listed) - floor or 1

    def cells(row: dict[str, Any]) -> Iterator[Cell]:
        yield from (shown(row[name]) for name in [*findings.axes, "value"])
        if not findings.exact:
            yield f"{shown(row['low'])} to {shown(row['high'])}" if row["trials"] else "exact"
        yield Bar((row["value"] - floor) / span)

    headings = [*findings.axes, findings.measure, *["95% interval"] * (not findings.exact), ""]
    yield Table(headings, [list(cells(row)) for row in listed], range(len(headings) - 1))
    if len(listed) < len(rows):
        yield Note(f"  and {len(rows) - len(listed):,} more rows")
    trials = max(row["trials"] for row in rows)
    yield Note("  exact" if findings.exact else f"  {trials:,} trials a row, seed {findings.seed}")
