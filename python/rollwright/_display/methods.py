"""The picture methods that exact and simulated results share. What draws them loads on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class ShowsChances:
    __slots__ = ()

    def plot(self, *, at_least: bool = False, title: str = "", ax: Axes | None = None) -> Axes:
        """A chart of each outcome's chance, or of the chance of at least each. Needs matplotlib."""
        from rollwright._display.plots import plot

        return plot(cast(Any, self), at_least=at_least, title=title, ax=ax)

    def _repr_html_(self) -> str:
        from rollwright._display.notebook import chances_html

        return chances_html(cast(Any, self))


class ShowsOutputs:
    __slots__ = ()

    def plot(self, *, at_least: bool = False) -> Figure:
        """A chart for each output. Needs matplotlib."""
        from rollwright._display.plots import plot_outputs

        return plot_outputs(cast(Any, self), cast(Any, self).title, at_least=at_least)

    def _repr_html_(self) -> str:
        from rollwright._display.notebook import outputs_html

        return outputs_html(self)
