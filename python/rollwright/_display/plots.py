"""Plots of exact odds, summaries and comparisons."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from rollwright._display.chances import Chances, chances_of, is_numeric, is_simulated, without_thin_tails
from rollwright._display.figures import COLOURS, axes_or_new, finish, label, pyplot, tick_whole_numbers
from rollwright._display.text import percent
from rollwright._errors import UsageError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_BARS = 60
_MOST_GAPS = 10
_MOST_LABELLED = 12
_INVISIBLE_TAIL = 1e-5


def plot(
    results: Chances | Mapping[str, Chances],
    *,
    at_least: bool = False,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draws a distribution or a summary, or several by label on the same axes.

    With `at_least`, each point is the chance of that outcome or more.
    """
    series = {"": results} if _is_chances(results) else results
    if not isinstance(series, Mapping) or not series or not all(map(_is_chances, series.values())):
        raise UsageError(f"plot takes a distribution, a summary or a dict of them, not {results!r:.60}")
    numeric = all(map(is_numeric, series.values()))
    if at_least and not numeric:
        raise UsageError("at_least needs outcomes that are numbers")
    ax = axes_or_new(ax)
    drawn = _draw_numbers(ax, series, at_least) if numeric else _draw_names(ax, series)
    if any(series):
        ax.legend(drawn, list(map(label, series)), frameon=False)
    ax.yaxis.set_major_formatter(lambda share, _: f"{share * 100:.6g}%")
    ax.set_ylim(bottom=0)
    return finish(ax, title, "", "chance of at least" if at_least else "chance")


def _is_chances(result: object) -> bool:
    return hasattr(result, "quantile") and isinstance(result, Mapping)


def _draw_numbers(ax: Axes, series: Mapping[str, Chances], at_least: bool) -> list[Any]:
    drawn: list[Any] = []
    for place, result in enumerate(series.values()):
        chances, colour = _with_gaps(chances_of(result)), COLOURS[place % len(COLOURS)]
        outcomes, heights = list(map(float, chances)), list(map(float, chances.values()))
        seen = without_thin_tails(heights, _INVISIBLE_TAIL) if len(heights) > _MOST_BARS else slice(None)
        if at_least:
            heights = list(accumulate(reversed(heights)))[::-1]
        outcomes, heights = outcomes[seen], heights[seen]
        is_few = len(outcomes) <= _MOST_BARS
        if is_few and len(series) == 1 and not at_least:
            gap = min((high - low for low, high in pairwise(outcomes)), default=1)
            drawn.append(ax.bar(outcomes, heights, 0.85 * gap, color=colour, edgecolor=colour, linewidth=0.5))
            continue
        drawn += ax.plot(outcomes, heights, color=colour, marker="o" if is_few else "", markersize=4)
        if not at_least:
            ax.fill_between(outcomes, heights, color=colour, alpha=0.12, linewidth=0)
    if all(isinstance(outcome, int) for result in series.values() for outcome in result):
        tick_whole_numbers(ax)
    return drawn


def _with_gaps(chances: dict[Any, Any]) -> dict[Any, Any]:
    """A line must fall to 0 at a whole number that cannot come up, and not pass over it."""
    if len(chances) < 2 or not all(isinstance(outcome, int) for outcome in chances):
        return chances
    lowest, highest = min(chances), max(chances)
    step = math.gcd(*(outcome - lowest for outcome in chances))
    if (highest - lowest) // step > _MOST_GAPS * len(chances):
        return chances
    return {outcome: chances.get(outcome, 0) for outcome in range(lowest, highest + 1, step)}


def _draw_names(ax: Axes, series: Mapping[str, Chances]) -> list[Any]:
    outcomes = list({outcome: None for result in series.values() for outcome in result})
    width, drawn = 0.8 / len(series), []
    for place, result in enumerate(series.values()):
        chances = chances_of(result)
        heights = [float(chances.get(outcome, 0)) for outcome in outcomes]
        centres = [index - 0.4 + width * (place + 0.5) for index in range(len(outcomes))]
        errors = None
        if is_simulated(result):
            errors = _reaches([result[each] if each in chances else 0 for each in outcomes])
        bars = ax.bar(centres, heights, width * 0.95, yerr=errors, color=COLOURS[place % len(COLOURS)])
        if len(outcomes) * len(series) <= _MOST_LABELLED:
            ax.bar_label(bars, list(map(percent, heights)), padding=2)
        drawn.append(bars)
    ax.set_xticks(
        range(len(outcomes)), list(map(label, outcomes)), rotation=90 * (len(outcomes) > _MOST_LABELLED)
    )
    ax.margins(y=0.12)
    return drawn


def _reaches(estimates: list[Any]) -> list[list[float]]:
    """How far each interval goes below and above its estimate."""
    ends = [(each, *getattr(each, "interval", (each, each))) for each in estimates]
    return [[max(each - low, 0) for each, low, _ in ends], [max(high - each, 0) for each, _, high in ends]]


def plot_outputs(outputs: Mapping[str, Any], title: str, *, at_least: bool = False) -> Figure:
    """A panel for each output, which holds whatever `plot` takes."""
    if not outputs:
        raise UsageError("there are no outputs to plot")
    across = min(len(outputs), 2 if len(outputs) == 4 else 3)
    down = -(-len(outputs) // across)
    size = (7.5, 4.2) if len(outputs) == 1 else (4.4 * across, 3.4 * down)
    figure: Figure = pyplot().figure(figsize=size, layout="constrained")
    for place, (name, results) in enumerate(outputs.items(), 1):
        numeric = all(map(is_numeric, [results] if _is_chances(results) else results.values()))
        ax = figure.add_subplot(down, across, place)
        plot(results, at_least=at_least and numeric, title=title if len(outputs) == 1 else "", ax=ax)
        ax.set_xlabel(label(name))
        if len(outputs) > 1 and (legend := ax.get_legend()):
            # Panels are small, so one legend under them all serves.
            if not figure.legends:
                names = [text.get_text() for text in legend.get_texts()]
                handles = list(filter(None, legend.legend_handles))
                figure.legend(handles, names, loc="outside lower center", frameon=False)
            legend.remove()
    if len(outputs) > 1:
        figure.suptitle(label(title), x=0.01, ha="left", fontweight="bold", wrap=True)
    return figure


def plot_comparison(comparison: Any, *, ax: Axes | None = None) -> Axes:
    """Both estimates of a `Comparison`, each with its 95% interval."""
    ax, estimates = axes_or_new(ax), [comparison.first, comparison.second]
    for place, estimate in enumerate(estimates):
        ax.errorbar(place, estimate, _reaches([estimate]), fmt="o", capsize=6, color=COLOURS[place])
        ax.annotate(
            label(float(estimate)), (place, estimate), (10, 0), textcoords="offset points", va="center"
        )
    ax.set_xticks([0, 1], ["first", "second"])
    ax.set_xlim(-0.6, 1.6)
    low, high = comparison.interval
    title = f"Difference {comparison.difference:+.3g} (95% interval {low:+.3g} to {high:+.3g})"
    return finish(ax, title, "", comparison.measure)
