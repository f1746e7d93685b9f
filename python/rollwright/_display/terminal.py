"""Draws blocks in a terminal. Piped, they have no colour and are never wrapped."""

from __future__ import annotations

import sys
from collections.abc import Iterable

import rich.table
from rich.columns import Columns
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
    is_terminal = sys.stdout.isatty()
    console = Console(
        width=None if is_terminal else _PIPED_WIDTH, force_terminal=is_terminal, highlight=False
    )
    page = min(console.width, _PAGE_WIDTH)
    with console.capture() as captured:
        previous: Block | None = None
        for block in blocks:
            if isinstance(block, Heading) and previous is not None:
                console.line()
            console.print(_drawn(block, page), width=page if isinstance(block, Facts) else None)
            previous = block
    return "\n".join(line.rstrip() for line in captured.get().split("\n")).rstrip()


def _drawn(block: Block, page: int) -> RenderableType:
    if isinstance(block, Heading):
        return _text(block.text, "bold underline" if block.level == 1 else "bold")
    if isinstance(block, Note):
        return _text(block.text, "dim")
    if isinstance(block, Facts):
        names, values = (max(map(len, column)) for column in zip(*block.pairs, strict=True))
        facts = [
            _text(f"  {name:<{names}}  ") + _text(f"{value:<{values}}", "cyan") for name, value in block.pairs
        ]
        return Columns(facts, padding=(0, 2), column_first=True)
    return _table(block, page) if isinstance(block, Table) else _text(block)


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
            no_wrap=isinstance(column[-1], Bar),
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
