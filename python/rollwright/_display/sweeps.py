"""Plots of sweeps: lines along the first axis, or a heat map of two."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

from rollwright._display.figures import COLOURS, axes_or_new, finish, label, tick_whole_numbers
from rollwright._display.text import shown
from rollwright._errors import UsageError
from rollwright._names import match_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 24
_MOST_MARKERS = 40
_MOST_TICKS = 21
_MOST_WRITTEN = 13


def plot_sweep(sweep: Any, *, kind: str | None = None, title: str = "", ax: Axes | None = None) -> Axes:
    """`kind` is "lines" or "heatmap". Left out, two long axes make a heat map."""
    shape = sweep.to_numpy().shape
    if kind is None:
        kind = "heatmap" if len(shape) == 2 and shape[1] > len(COLOURS) - 2 else "lines"
    if match_name(kind, ["lines", "heatmap"], "kind of plot") == "lines":
        if (count := len(sweep) // shape[0]) > _MOST_LINES:
            raise UsageError(f"that would be {count} lines; put the longest axis first, or draw a heat map")
        return _lines(sweep, axes_or_new(ax), title)
    if len(shape) != 2:
        raise UsageError(f"a heat map needs two axes, and this sweep has {len(shape)}")
    return _heat_map(sweep, axes_or_new(ax), title)


def _lines(sweep: Any, ax: Axes, title: str) -> Axes:
    (name, values), *others = sweep.grid.items()
    is_numeric = values.dtype.kind in "if"
    order = values.argsort() if is_numeric else slice(None)
    across = values[order] if is_numeric else range(len(values))
    middles, lows, highs = (
        sweep.columns[column].reshape(len(values), -1)[order].T for column in ("value", "low", "high")
    )
    lines = []
    for place, (middle, low, high) in enumerate(zip(middles, lows, highs, strict=True)):
        lap, index = divmod(place, len(COLOURS))
        style = {
            "color": COLOURS[index],
            "marker": "o" if len(values) <= _MOST_MARKERS else "",
            "markersize": 4,
        }
        lines += ax.plot(across, middle, ["-", "--", ":"][lap], **style)  # type: ignore[arg-type]
        ax.fill_between(across, low, high, color=COLOURS[index], alpha=0.2, linewidth=0)
    if others:
        cells = itertools.product(*(each.tolist() for _, each in others))
        heading = label([other for other, _ in others])
        ax.legend(lines, list(map(label, cells)), title=heading, frameon=False, loc=2, bbox_to_anchor=(1, 1))
    if not is_numeric:
        ax.set_xticks(*_ticks(values))
    elif values.dtype.kind == "i":
        tick_whole_numbers(ax)
    return finish(ax, title, name, sweep.measure)


def _heat_map(sweep: Any, ax: Axes, title: str) -> Axes:
    (x_name, xs), (y_name, ys) = sweep.grid.items()
    values = sweep.to_numpy().T
    image = ax.imshow(values, origin="lower", aspect="auto", cmap="viridis", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=label(sweep.measure))
    ax.set_xticks(*_ticks(xs))
    ax.set_yticks(*_ticks(ys))
    if max(values.shape) <= _MOST_WRITTEN:
        lowest, highest = image.get_clim()
        for y, x in itertools.product(range(len(ys)), range(len(xs))):
            value = values[y, x]
            ink = "black" if value > 0.4 * lowest + 0.6 * highest else "white"
            text = f"{value:.2f}" if abs(value) < 10 else shown(float(f"{value:.3g}"))
            ax.text(x, y, text, color=ink, ha="center", va="center", fontsize=8)
    return finish(ax, title, x_name, y_name, grid=False)


def _ticks(values: Any) -> tuple[range, list[str]]:
    step = -(-len(values) // _MOST_TICKS)
    return range(0, len(values), step), list(map(label, values[::step].tolist()))
