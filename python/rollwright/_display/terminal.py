"""Draws blocks in a terminal. Piped, they have no colour and are never wrapped."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rollwright._display.blocks import Bar, Block, Cell, Code, Facts, Heading, Table
from rollwright._display.text import printable

_PIPED_WIDTH = 100_000
_PAGE_WIDTH = 100
_LONGEST_BAR = 40
_EIGHTHS = " ▏▎▍▌▋▊▉"
_GAP = "  "
_BOLD, _UNDERLINED, _DIM, _BLUE, _CYAN = "1", "1;4", "2", "34", "36"
_STYLES: dict[type, str] = {Bar: _BLUE, Code: _CYAN}
_NARROW = re.compile("[ -~▁-▏…·×→±–—]*")
"""Text in which each character surely takes one column."""


def terminal_text(blocks: Iterable[Block]) -> str:
    """For standard output, with colour only if that is a terminal."""
    screen = _Screen(is_terminal=bool(sys.stdout and sys.stdout.isatty()))
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Heading) and lines:
            lines.append("")
        lines += screen.lines_of(block)
    return "\n".join(map(str.rstrip, lines)).rstrip()


class _Screen:
    """It pads cells itself: Rich takes longer to import than most commands to run, and long per cell."""

    def __init__(self, *, is_terminal: bool) -> None:
        self._width = shutil.get_terminal_size().columns if is_terminal else _PIPED_WIDTH
        self._page = min(self._width, _PAGE_WIDTH)
        self._is_styled = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def lines_of(self, block: Block) -> Iterable[str]:
        if isinstance(block, Facts | Table):
            return self._table(_flowed(block, self._page) if isinstance(block, Facts) else block)
        text, style = (block, "") if isinstance(block, str) else (block.text, _DIM)
        if isinstance(block, Heading):
            style = _UNDERLINED if block.level == 1 else _BOLD
        return [self._styled(line, style) for line in _wrapped(printable(text), self._width)]

    def _table(self, table: Table) -> Iterator[str]:
        rows = list(filter(None, [table.headings, *table.rows]))
        columns = list(zip(*rows, strict=True))
        taken = sum(
            2 + max((len(cell) for cell in each if isinstance(cell, str)), default=0) for each in columns
        )
        bar_width = max(min(self._page - taken, _LONGEST_BAR), 4)
        texts = [[_text_of(cell, bar_width) for cell in column] for column in columns]
        widths = [max(map(_width, "\n".join(column).split("\n"))) for column in texts]
        # Bars stay whole, and so do short labels in the first column.
        wrappable = [
            place
            for place, column in enumerate(columns)
            if not isinstance(column[-1], Bar) and (place or widths[0] > self._page // 3)
        ]
        for _ in range(sum(widths) + len(_GAP) * len(widths) - self._width if wrappable else 0):
            widest = max(wrappable, key=widths.__getitem__)
            widths[widest] = max(widths[widest] - 1, 1)
        for row, own in zip(rows, zip(*texts, strict=True), strict=True):
            styles = [_DIM if row is table.headings else _STYLES.get(type(cell), "") for cell in row]
            for line in zip_longest(*map(_wrapped, own, widths), fillvalue=""):
                cells = []
                for place, text in enumerate(line):
                    space, text = " " * (widths[place] - _width(text)), self._styled(text, styles[place])
                    cells.append(space + text if place in table.numeric else text + space)
                yield _GAP + _GAP.join(cells)

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._is_styled and style and text else text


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


def _text_of(cell: Cell, bar_width: int) -> str:
    if not isinstance(cell, Bar):
        return printable(cell)
    whole, eighths = divmod(round(cell.length * bar_width * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()


def _width(line: str) -> int:
    if _NARROW.fullmatch(line):
        return len(line)
    from rich.cells import cell_len

    return cell_len(line)


def _wrapped(text: str, width: int) -> Sequence[str]:
    if "\n" not in text and _width(text) <= width:
        return (text,)
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), width, overflow="fold")]
