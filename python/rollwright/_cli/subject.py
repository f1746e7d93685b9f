"""What a command's words ask to have rolled. Characters are loaded only if the words name a file."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from rollwright._cli.words import literals, names_a_file
from rollwright._errors import UsageError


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
