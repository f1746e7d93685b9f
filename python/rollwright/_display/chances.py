"""Lays out exact odds and simulated summaries as bar charts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from rollwright._display.blocks import Bar, Block, Cell, Heading, Note, Table
from rollwright._display.text import percent, shown

Chances: TypeAlias = Any
"""A `Distribution` or a `Summary`."""

_FEW_ROWS = 30
_MOST_ROWS = 42
_THIN_TAIL = 0.0001
_LONGEST_FRACTION = 10**9


class _Group(NamedTuple):
    label: str
    chance: Any


def is_simulated(result: Chances) -> bool:
    return hasattr(result, "trials")


def is_numeric(result: Chances) -> bool:
    return bool(result) and all(type(outcome) in (int, float, Fraction) for outcome in result)


def chances_of(result: Chances) -> dict[Any, Any]:
    if is_simulated(result):
        return {outcome: count / result.trials for outcome, count in result.counts.items()}
    return dict(result.items())


def without_thin_tails(chances: Sequence[Any], tail: float = _THIN_TAIL) -> slice:
    """All but the outcomes at each end that together have almost no chance."""

    def thin(run: Iterator[Any]) -> int:
        return len(
            list(itertools.takewhile(lambda passed: passed < tail, itertools.accumulate(map(float, run))))
        )

    start, stop = thin(iter(chances)), len(chances) - thin(reversed(chances))
    return slice(start, stop) if start < stop else slice(0, len(chances))


def trials_line(result: Chances) -> str:
    return f"{result.trials:,} trials, seed {result.seed}"


def output_blocks(results: Mapping[str, Chances], *, every_row: bool = False) -> Iterator[Block]:
    for name, result in results.items():
        yield Heading(name)
        yield from chance_blocks(result, every_row=every_row)


def chance_blocks(result: Chances, *, every_row: bool = False) -> Iterator[Block]:
    chances, numeric = chances_of(result), is_numeric(result)
    if numeric and not every_row and len(chances) > _FEW_ROWS:
        groups = list(_grouped(chances))
    else:
        groups = [_Group(shown(outcome), chance) for outcome, chance in chances.items()]
    columns: dict[str, Sequence[Cell]] = {
        "outcome": [group.label for group in groups],
        "chance": [percent(float(group.chance)) for group in groups],
    }
    if numeric and len(groups) > 2:
        above = list(itertools.accumulate(group.chance for group in reversed(groups)))
        columns["at least"] = [
            percent(round(float(chance), 15) or float(chance)) for chance in reversed(above)
        ]
    if is_simulated(result) and not numeric:
        columns["95% interval"] = [" to ".join(map(percent, result[each].interval)) for each in result]
    if all(isinstance(chance, Fraction) and chance.denominator < _LONGEST_FRACTION for _, chance in groups):
        columns["exactly"] = [str(group.chance) for group in groups]
    if groups:
        tallest = max(float(group.chance) for group in groups) or 1
        columns[""] = [Bar(float(group.chance) / tallest) for group in groups]
        yield Table(list(columns), list(zip(*columns.values(), strict=True)), range(len(columns) - 1))
    if numeric and (len(chances) > 1 or is_simulated(result)):
        yield Note(f"  {_spread(result)}")
    if getattr(result, "unresolved", 0):
        yield Note(f"  unresolved: {float(result.unresolved):.2g}")


def _spread(result: Chances) -> str:
    mean = shown(float(result.mean))
    if is_simulated(result):
        mean += f" (95% interval {' to '.join(shown(float(end)) for end in result.interval)})"
    return f"mean {mean}, standard deviation {shown(result.std)}"


def _grouped(chances: Mapping[Any, Any]) -> Iterator[_Group]:
    """Neighbouring outcomes share a row, whose chance is their sum. Each thin tail is one row."""
    outcomes = list(chances)
    body = without_thin_tails(list(chances.values()))
    middle = outcomes[body]
    if len(middle) <= _MOST_ROWS:
        runs = [[outcome] for outcome in middle]
    else:
        width = _round_up((middle[-1] - middle[0]) / (_MOST_ROWS - 3))
        runs = [list(run) for _, run in itertools.groupby(middle, lambda each: math.ceil(each / width))]
    for run in filter(None, [outcomes[: body.start], *runs, outcomes[body.stop :]]):
        label = shown(run[0]) if len(run) == 1 else f"{shown(run[0])} to {shown(run[-1])}"
        yield _Group(label, sum(map(chances.__getitem__, run)))


def _round_up(width: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(width))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= width)


def chance_records(result: Chances) -> Iterator[dict[str, object]]:
    """A row for each outcome, for export."""
    for outcome, chance in result.items():
        record = {"outcome": outcome, "chance": float(chance)}
        if is_simulated(result):
            low, high = chance.interval
            record |= {"low": low, "high": high, "count": result.counts[outcome]}
        elif isinstance(chance, Fraction):
            record |= {"numerator": chance.numerator, "denominator": chance.denominator}
        yield record
    if getattr(result, "unresolved", 0):
        yield {"outcome": "unresolved", "chance": float(result.unresolved)}
