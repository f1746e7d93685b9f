"""Draws blocks in a terminal. Piped, they have no colour and are never wrapped."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from itertools import zip_longest

import rich.table
from rich.console import Console, RenderableType
from rich.text import Text

from rollwright._display.blocks import Bar, Block, Cell, Code, Facts, Heading, Note, Table
from rollwright._display.text import printable

_PIPED_WIDTH = 100_000
_PAGE_WIDTH = 100
_LONGEST_BAR = 40
_EIGHTHS = " ▏▎▍▌▋▊▉"


def terminal_text(blocks: Iterable[Block]) -> str:
    """For standard output, with colour only if that is a terminal."""
    is_terminal = bool(sys.stdout and sys.stdout.isatty())
    console = Console(
        width=None if is_terminal else _PIPED_WIDTH, force_terminal=is_terminal, highlight=False
    )
    page = min(console.width, _PAGE_WIDTH)
    with console.capture() as captured:
        previous: Block | None = None
        for block in blocks:
            if isinstance(block, Heading) and previous is not None:
                console.line()
            console.print(_drawn(block, page))
            previous = block
    return "\n".join(line.rstrip() for line in captured.get().split("\n")).rstrip()


def _drawn(block: Block, page: int) -> RenderableType:
    if isinstance(block, Heading):
        return _text(block.text, "bold underline" if block.level == 1 else "bold")
    if isinstance(block, Note):
        return _text(block.text, "dim")
    if isinstance(block, Facts):
        return _table(_flowed(block, page), page)
    return _table(block, page) if isinstance(block, Table) else _text(block)


def _flowed(facts: Facts, page: int) -> Table:
    """In as many columns as fit the page, each only as wide as it needs to be."""
    for depth in range(1, len(facts.pairs) + 1):
        columns = [facts.pairs[start : start + depth] for start in range(0, len(facts.pairs), depth)]
        widths = [6 + sum(max(map(len, side)) for side in zip(*column, strict=True)) for column in columns]
        if sum(widths) - 2 <= page:
            break
    rows = [
        [cell for place, (name, value) in enumerate(row) for cell in ("  " * bool(place) + name, Code(value))]
        for row in zip_longest(*columns, fillvalue=("", ""))
    ]
    return Table((), rows)


def _table(table: Table, page: int) -> rich.table.Table:
    drawn = rich.table.Table(
        box=None, padding=(0, 0, 0, 2), header_style="dim", show_header=bool(table.headings)
    )
    columns = list(zip(*filter(None, [table.headings, *table.rows]), strict=True))
    for place, column in enumerate(columns):
        drawn.add_column(
            _text(table.headings[place] if table.headings else ""),
            justify="right" if place in table.numeric else "left",
            overflow="fold",
            no_wrap=isinstance(column[-1], Bar) or (place == 0 and max(map(len, column)) <= page // 3),
        )
    taken = sum(
        2 + max((len(cell) for cell in column if isinstance(cell, str)), default=0) for column in columns
    )
    bar_width = max(min(page - taken, _LONGEST_BAR), 4)
    for row in table.rows:
        drawn.add_row(*(_cell(cell, bar_width) for cell in row))
    return drawn


def _cell(cell: Cell, bar_width: int) -> Text:
    if isinstance(cell, Bar):
        whole, eighths = divmod(round(cell.length * bar_width * 8), 8)
        return Text(("█" * whole + _EIGHTHS[eighths]).rstrip(), "blue")
    return _text(cell, "cyan" if isinstance(cell, Code) else "")


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
