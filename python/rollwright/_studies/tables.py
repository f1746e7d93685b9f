"""The tidy table that a study gives: some settings, and the measure that each row of them scored."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from rollwright._errors import UsageError
from rollwright._studies.scoring import Scores
from rollwright._trials.arrays import pandas_frame, polars_frame
from rollwright._trials.intervals import Estimate
from rollwright._trials.named import NamedArray

if TYPE_CHECKING:
    import pandas
    import polars

_SCORE_COLUMNS = ("value", "low", "high", "method", "trials")
_MOST_SHOWN = 20


class Findings:
    """A row for each combination: its axes, then `value`, `low`, `high`, `method` and `trials`.

    `method` is "exact" or "simulated". `low` and `high` are a 95% interval, or the value where it is exact.
    """

    def __init__(self, axes: Mapping[str, NDArray[Any]], scores: Scores, measure: str, seed: int) -> None:
        self.axes = tuple(axes)
        """The names of the columns that say what was varied."""
        self.measure = measure
        """What `value` is: an output's name for its mean, or `"winner=first"` for an outcome's chance."""
        self.seed = seed
        self._scores = scores
        methods = NamedArray((scores.trials > 0).astype("uint8"), ("exact", "simulated"))
        scored = zip(_SCORE_COLUMNS, (*scores[:3], methods, scores.trials), strict=True)
        self.columns: dict[str, Any] = {**axes, **dict(scored)}
        """An array for each column."""

    @property
    def exact(self) -> bool:
        """Whether every row is."""
        return not self._scores.trials.any()

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Plain numbers, bools and texts by column name."""
        return self._rows(len(self))

    def __len__(self) -> int:
        return len(self._scores.value)

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {"axes": list(self.axes), "measure": self.measure, "seed": self.seed, "rows": self.rows}

    def to_pandas(self) -> pandas.DataFrame:
        return pandas_frame(self.columns)

    def to_polars(self) -> polars.DataFrame:
        return polars_frame({name: _unboxed(each) for name, each in self.columns.items()})

    def _repr_html_(self) -> str:
        from rollwright._display.notebook import findings_html

        return findings_html(self)

    def __repr__(self) -> str:
        shown = [*self.axes, "value"] + ["low", "high"] * (not self.exact) + ["method"]
        lines = [[self.measure if name == "value" else name for name in shown]]
        for row in self._rows(_MOST_SHOWN):
            lines.append(
                [f"{row[name]:.6g}" if isinstance(row[name], float) else str(row[name]) for name in shown]
            )
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        more = [f"... {len(self) - _MOST_SHOWN:,} more rows"] * (len(self) > _MOST_SHOWN)
        return "\n".join(["  ".join(map(str.rjust, line, widths)) for line in lines] + more)

    def _rows(self, count: int) -> list[dict[str, Any]]:
        columns = (column[:count].tolist() for column in self.columns.values())
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    def _estimate(self, row: int) -> Estimate:
        value, low, high, _ = (column.item(row) for column in self._scores)
        return Estimate(value, (low, high))


def check_axis(name: object) -> str:
    if not isinstance(name, str):
        raise UsageError(f"an axis is named by text, not {name!r:.60}")
    if name in _SCORE_COLUMNS:
        raise UsageError(f"an axis cannot be named {name!r}, which is one of the table's own columns")
    return name


def label_of(value: Any) -> Any:
    """What stands for an axis's value in a table."""
    value = value.item() if isinstance(value, numpy.generic) else value
    if isinstance(value, bool | int | float | str | None):
        return value
    if isinstance(value, Fraction):
        return float(value)
    return getattr(value, "name", "") or getattr(value, "__name__", "") or str(value)


def label_column(labels: list[Any]) -> NDArray[Any]:
    kinds = set(map(type, labels))
    return numpy.array(labels, None if kinds <= {int, float} or kinds == {bool} else object)


def _unboxed(column: Any) -> Any:
    return column.tolist() if isinstance(column, numpy.ndarray) and column.dtype == object else column
