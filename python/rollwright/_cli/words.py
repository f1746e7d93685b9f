"""Reads the words of a command line: numbers, NAME=VALUE pairs, and what is to be rolled."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from rollwright._errors import UsageError


def names_a_file(word: str) -> bool:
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


def subject_of(words: Sequence[str], options: Namespace) -> tuple[Any, dict[str, Any]]:
    """Notation or a bound action, and the options that every verb takes with it."""
    shared = {"explode_depth": options.explode_depth, "dialect": options.dialect}
    if names_a_file(words[0]):
        from rollwright._cli.cast import Cast

        if options.var or options.character or options.dialect:
            raise UsageError("--var, --character and --dialect are for dice notation, not actions")
        options.cast = Cast(options)
        return options.cast.action(words), shared
    if options.target or options.helper:
        raise UsageError(
            "--target and --helper are for an action, as in: hero.toml attack --target ogre.toml"
        )
    variables = literals(word.lstrip("@") for word in options.var) or None
    if options.character:
        from rollwright._cli.cast import Cast

        variables = Cast(options).variables(options.character, variables or {})
    elif options.set or options.plugin or options.ruleset:
        raise UsageError("--ruleset, --set and --plugin need a character file")
    return " ".join(words), shared | {"variables": variables}
