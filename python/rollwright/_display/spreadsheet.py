"""Tables as CSV, in which text stays text when a spreadsheet opens it."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from fractions import Fraction

from rollwright._display.text import printable, shown

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def csv_text(records: Iterable[Mapping[str, object]]) -> str:
    records = list(records)
    headings = list({heading: None for record in records for heading in record})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, headings))
    writer.writerows([_cell(record.get(heading)) for heading in headings] for record in records)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, Fraction):
        # A spreadsheet would read 7/2 as a date.
        return float(value)
    if value is None or isinstance(value, int | float):
        return value
    text = printable(shown(value))
    return f"'{text}" if text.lstrip().startswith(_STARTS_A_FORMULA) else text
