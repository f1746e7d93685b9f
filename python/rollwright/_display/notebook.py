"""The HTML behind each result's `_repr_html_`."""

from __future__ import annotations

from typing import Any

from rollwright._display.blocks import Heading, Note
from rollwright._display.chances import Chances, chance_blocks, is_simulated, output_blocks, trials_line
from rollwright._display.findings import findings_blocks
from rollwright._display.markup import html
from rollwright._display.sheet import sheet_blocks


def chances_html(result: Chances) -> str:
    """A `Distribution` or a `Summary`."""
    return html([*chance_blocks(result), *_trials(result)])


def outputs_html(results: Any) -> str:
    """`Odds` or `Summaries`."""
    return html([Heading(results.title, level=1), *output_blocks(results), *_trials(results)])


def findings_html(findings: Any) -> str:
    """A `Sweep` or an `Optimum`."""
    return html(findings_blocks(findings))


def roll_html(roll: Any) -> str:
    """An `ActionRoll`."""
    title, _, story = str(roll).partition("\n")
    return html([Heading(title), story])


def sheet_html(character: Any) -> str:
    return html(sheet_blocks(character))


def _trials(result: Chances) -> list[Note]:
    return [Note(trials_line(result))] if is_simulated(result) else []
