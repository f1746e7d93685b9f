"""A rulebook's lookup tables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from rollwright._rules.logic import choose
from rollwright._rules.trace import rule_error
from rollwright._rules.values import Name

T = TypeVar("T", covariant=True)
Key: TypeAlias = int | tuple[int | None, int | None]


class Span(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        if self.low == -math.inf:
            return f"up to {self.high}"
        if self.high == math.inf:
            return f"{self.low} or more"
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


class Table(Generic[T]):
    """Rows of results by number. Gaps and overlaps are refused; a number outside takes the nearest row.

    A key is a number or `(low, high)` with both ends included; `None` leaves an end open.
    A list gives one row to each number from `start`.
    """

    def __init__(self, rows: Mapping[Key, T] | Sequence[T], *, start: int = 1) -> None:
        keyed = rows.items() if isinstance(rows, Mapping) else enumerate(rows, start)
        self.rows: Sequence[tuple[Span, T]] = sorted(
            ((_span(key), row) for key, row in keyed), key=lambda row: row[0]
        )
        if not self.rows:
            raise rule_error("a table needs at least one row")
        for (below, _), (above, _) in pairwise(self.rows):
            if above.low <= below.high:
                raise rule_error(f"the table's rows {below} and {above} overlap")
            if above.low > below.high + 1:
                raise rule_error(f"the table has a gap at {Span(below.high + 1, above.low - 1)}")

    def __getitem__(self, number: float) -> T:
        if isinstance(number, str | Name):
            raise rule_error("a table is looked up by a number; for texts, use a dict or `rw.choose`")
        result = self.rows[0][1]
        for span, row in self.rows[1:]:
            result = choose(number >= span.low, row, result)
        return result

    # Every number has a row, so Python's fallback of counting up from 0 would never end.
    __iter__ = None

    def __repr__(self) -> str:
        return "Table(" + "; ".join(f"{span}: {row}" for span, row in self.rows) + ")"


def _span(key: object) -> Span:
    match key:
        case int():
            return Span(key, key)
        case (int() | None as low, int() | None as high):
            span = Span(-math.inf if low is None else low, math.inf if high is None else high)
            if span.low <= span.high:
                return span
    raise rule_error(f"a table's key is a whole number or (low, high), not {key!r}")
