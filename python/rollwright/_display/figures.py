"""What all plots share: matplotlib, which is optional, and one look."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rollwright._display.text import printable, shown
from rollwright._errors import UsageError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = ["#2f6fc4", "#e07b28", "#2a9d6f", "#c2457a", "#7a5cc0", "#8c6d31", "#4aa8c9", "#6b7280"]


def pyplot() -> Any:
    try:
        import matplotlib.pyplot
    except ImportError:
        raise UsageError("plots need matplotlib; install it with: pip install 'rollwright[plot]'") from None
    return matplotlib.pyplot


def axes_or_new(ax: Axes | None) -> Axes:
    axes: Axes = ax or pyplot().subplots(figsize=(7.5, 4.2), layout="constrained")[1]
    return axes


def label(value: object) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return printable(shown(value)).replace("$", r"\$")


def finish(ax: Axes, title: str, x: str, y: str, *, grid: bool = True) -> Axes:
    ax.set_title(label(title), loc="left", fontweight="bold", wrap=True)
    ax.set(xlabel=label(x), ylabel=label(y), axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    if grid:
        ax.grid(axis="y", alpha=0.3)
    return ax


def tick_whole_numbers(ax: Axes) -> None:
    ax.xaxis.set_major_locator(pyplot().MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
