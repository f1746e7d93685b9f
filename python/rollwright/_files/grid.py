"""Finds the table in a CSV file as a spreadsheet saves it: its delimiter, its header and its rows."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from rollwright._errors import FileError

_DELIMITERS = ",;\t|"
_ROWS_SEARCHED = 50


class Row(NamedTuple):
    number: int
    """As a spreadsheet numbers it: from 1, blank rows included."""
    cells: list[str]


def find_table(text: str, is_heading: Callable[[str], bool]) -> tuple[Row, Iterator[Row]]:
    """The header, which is the early row with the most known headings, and the rows under it."""
    best, delimiter, header = (0, 0), ",", None
    for each in _DELIMITERS:
        with suppress(FileError):
            for row in islice(_rows(text, each), _ROWS_SEARCHED):
                known = {cell for cell in row.cells if cell and is_heading(cell)}
                if known and (score := (len(known), -row.number)) > best:
                    best, delimiter, header = score, each, row
    rows = _rows(text, delimiter)
    if header is None:
        first = next(rows, None)
        if first is None:
            raise FileError("the file is empty")
        raise FileError(
            f"found no header row that names the ruleset's fields; row {first.number} "
            f"is {delimiter.join(first.cells)!r:.80}"
        )
    for row in rows:
        if row.number == header.number:
            break
        if _filled(row) >= _filled(header) and any(map(str.isdigit, row.cells)):
            raise FileError(
                f"row {row.number} looks like a character, but is above the header in row {header.number}"
            )
    return header, (row for row in rows if row.cells != header.cells)


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(stripped := list(map(str.strip, cells))):
                yield Row(number, stripped)
    except csv.Error as error:
        raise FileError(f"row {number + 1} is not valid CSV ({error}); check its quotation marks") from None


def column_letters(index: int) -> str:
    """A spreadsheet's name for a column: A for 0, AA for 26."""
    more, last = divmod(index, 26)
    return (column_letters(more - 1) if more else "") + chr(ord("A") + last)
