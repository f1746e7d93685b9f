"""Writes a command's answer in the form that was asked for: a page, JSON, CSV or a plot."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rollwright._cli.output import say_json, warn
from rollwright._display.blocks import Block
from rollwright._display.figures import pyplot
from rollwright._errors import FileError, UsageError


def report(
    options: Namespace,
    *,
    page: Callable[[], Iterable[Block]],
    data: Callable[[], object],
    records: Callable[[], Iterable[Mapping[str, object]]],
    seed: int | None = None,
) -> None:
    """Prints the one form that the options ask for. The others are never worked out."""
    if options.json:
        say_json(data())
    elif options.csv:
        from rollwright._display.spreadsheet import csv_text

        print(csv_text(records()), end="")
        if seed is not None:
            warn(f"seed {seed}")
    else:
        say_page(page())


def say_page(blocks: Iterable[Block]) -> None:
    from rollwright._display.terminal import terminal_text

    print(terminal_text(blocks))


def check_can_plot(options: Namespace) -> None:
    """Comes before the work, so that a long run is not wasted."""
    if options.plot:
        pyplot().switch_backend("agg")
        if not options.plot.lower().endswith((".png", ".svg", ".pdf")):
            raise UsageError(f"--plot takes the name of a .png, .svg or .pdf file, not {options.plot}")
        if not os.path.isdir(os.path.dirname(options.plot) or "."):
            raise FileError(f"cannot write {options.plot}: there is no such folder")


def save_plot(options: Namespace, figure: Callable[[], Any]) -> None:
    if options.plot:
        figure().savefig(options.plot, dpi=150)
