"""Reads the words of a command line: numbers and NAME=VALUE pairs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from rollwright._errors import UsageError


def names_a_file(word: str) -> bool:
    """Whether it is a character's file, and not notation whose comment happens to end like one."""
    return word.lower().endswith((".toml", ".json")) and "#" not in word.partition(" ")[2]


def assignments(words: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not name or not equals:
            raise UsageError(f"expected NAME=VALUE, not {word!r}")
        if name in found:
            raise UsageError(f"{name} is given twice")
        found[name] = value
    return found


def literal(text: str) -> Any:
    """A number, flag, list or table if the text is one in TOML, and otherwise the text."""
    import tomllib

    try:
        value = tomllib.loads(f"value = {text.lower() if text.isalpha() else text}\n")["value"]
    except (ValueError, RecursionError):
        return text
    is_plain = isinstance(value, int | float | list | dict | str) and not (
        text.isalpha() and type(value) is float
    )
    return value if is_plain and (text[0] in "[{\"'" or "#" not in text) else text


def literals(words: Iterable[str]) -> dict[str, Any]:
    return {name: literal(text) for name, text in assignments(words).items()}
