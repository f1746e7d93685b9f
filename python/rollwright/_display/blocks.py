"""The pieces of a page. All their text is plain, and each medium escapes it in its own way."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias


class Code(str):
    """A name or formula, for media that can set it apart."""


class Bar(NamedTuple):
    length: float
    """From 0 to 1."""


Cell: TypeAlias = str | Bar


class Heading(NamedTuple):
    text: str
    level: int = 2


class Note(NamedTuple):
    """A line of lesser weight."""

    text: str


class Table(NamedTuple):
    headings: Sequence[str]
    """Empty for a table with no header row."""
    rows: Sequence[Sequence[Cell]]
    numeric: Collection[int] = ()
    """The columns that line up on the right."""

    def without_empty_columns(self) -> Table:
        kept = [place for place in range(len(self.headings)) if any(row[place] != "" for row in self.rows)]
        return Table(
            [self.headings[place] for place in kept],
            [[row[place] for place in kept] for row in self.rows],
            [new for new, old in enumerate(kept) if old in self.numeric],
        )


class Facts(NamedTuple):
    """Many short names and values, which flow into as many columns as fit."""

    pairs: Sequence[tuple[str, str]]


Block: TypeAlias = str | Heading | Note | Table | Facts
