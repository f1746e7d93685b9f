"""Draws blocks as HTML for notebooks, and as Markdown for manuals."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape

from rollwright._display.blocks import Bar, Block, Cell, Code, Facts, Heading, Note, Table

_MARKDOWN_SIGNS = re.compile(r"[\\`*|<\[\]&~$]|(?<![^\W_])_|_(?![^\W_])")


def html(blocks: Iterable[Block]) -> str:
    """Text takes the notebook's own colours, so it suits light and dark themes."""
    # The classes stop Jupyter from reading text between dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html_block, blocks))}</div>'


def _html_block(block: Block) -> str:
    if isinstance(block, Heading):
        size = "1.25em" if block.level == 1 else "1em"
        return f'<div style="font-weight:600;font-size:{size};margin:.7em 0 .2em">{escape(block.text)}</div>'
    if isinstance(block, Note):
        return f'<div style="opacity:.7">{escape(block.text)}</div>'
    if isinstance(block, Facts):
        facts = "".join(
            '<div style="display:flex;justify-content:space-between;gap:1em">'
            f"<span>{escape(name)}</span><b>{escape(value)}</b></div>"
            for name, value in block.pairs
        )
        return f'<div style="columns:14em;column-gap:2.5em;max-width:52em">{facts}</div>'
    if isinstance(block, Table):
        header = _html_row(block, block.headings, "th") if block.headings else ""
        rows = "".join(_html_row(block, row, "td") for row in block.rows)
        return f'<table style="margin:.2em 0;border-collapse:collapse">{header}{rows}</table>'
    return f'<div style="white-space:pre-wrap">{escape(block)}</div>'


def _html_row(table: Table, cells: Sequence[Cell], tag: str) -> str:
    drawn = (
        f'<{tag} style="padding:.1em .6em;text-align:{"right" if place in table.numeric else "left"}">'
        f"{_html_cell(cell)}</{tag}>"
        for place, cell in enumerate(cells)
    )
    return f"<tr>{''.join(drawn)}</tr>"


def _html_cell(cell: Cell) -> str:
    if isinstance(cell, Bar):
        return f'<div style="width:{cell.length * 18:.2f}em;height:.9em;background:#3b7dd8"></div>'
    return f"<code>{escape(cell)}</code>" if isinstance(cell, Code) else escape(cell)


def markdown(blocks: Iterable[str | Heading | Table]) -> str:
    return "\n\n".join(map(_markdown_block, blocks)) + "\n"


def _markdown_block(block: str | Heading | Table) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {_markdown_cell(block.text)}"
    if isinstance(block, Table):
        header, *rows = (
            f"| {' | '.join(map(_markdown_cell, row))} |" for row in [block.headings, *block.rows]
        )
        return "\n".join([header, "|" + "---|" * len(block.headings), *rows])
    return _markdown_cell(block)


def _markdown_cell(cell: Cell) -> str:
    """Text between backticks, as docstrings have it, stays code."""
    text = " ".join(str(cell).split())
    parts = re.split(r"(`[^`]+`)", f"`{text}`" if isinstance(cell, Code) and text else text)
    return "".join(
        part.replace("|", r"\|") if place % 2 else _MARKDOWN_SIGNS.sub(r"\\\g<0>", part)
        for place, part in enumerate(parts)
    )
