"""Finds the rule values that an f-string has put into a text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from rollwright._rules.trace import Trace, rule_error
from rollwright._rules.values import is_whole, usable

if TYPE_CHECKING:
    from rollwright._core import Operand

MARK = "\ue000"
PLACEHOLDER = re.compile(MARK + "([0-9]+)\ue001")
"""What `Number.__format__` writes. Its marks are private-use characters, which users' text will not have."""


def quoted(trace: Trace, index: str) -> Operand:
    """The rule value that an f-string's placeholder stands for."""
    if int(index) >= len(trace.quoted):
        raise rule_error("this text holds a value from another run of a rule")
    return usable(trace, *trace.quoted[int(index)])


def split_message(trace: Trace, text: str) -> tuple[list[str], list[Operand]]:
    """The text around an f-string's rule values, and those values. A fraction takes two gaps."""
    if MARK not in text:
        return [text], []
    first, *rest = PLACEHOLDER.split(text)
    parts: list[str] = [first]
    values: list[Operand] = []
    for index, after in zip(rest[::2], rest[1::2], strict=True):
        term = quoted(trace, index)
        if is_whole(term):
            values.append(term)
        else:
            values += [trace.builder.unary("numerator", term), trace.builder.unary("denominator", term)]
            parts.append("/")
        parts.append(after)
    return parts, values
