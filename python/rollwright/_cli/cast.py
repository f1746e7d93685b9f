"""The rulesets, characters and actions that a command line names."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from rollwright._characters.actions import Action, Bound
from rollwright._characters.record import Record, types_in
from rollwright._cli.words import assignments, literal, literals, names_a_file
from rollwright._display.sheet import sheet_values
from rollwright._errors import FileError, UsageError
from rollwright._files.disk import as_path
from rollwright._files.loading import load_adjusted
from rollwright._files.saving import save_all
from rollwright._files.syntax import is_toml
from rollwright._names import match_name
from rollwright._plugins import discovery
from rollwright._plugins.ruleset import Ruleset


def plugin_named(word: str) -> str | Path:
    """On the command line, and only there, a name that ends in .py is a file to run."""
    return as_path(word) if word.endswith(".py") else word


def ruleset_named(word: str, options: Namespace) -> Ruleset[Any]:
    return _with_house_rules(discovery.ruleset(plugin_named(word)), options)


def _with_house_rules(ruleset: Ruleset[Any], options: Namespace) -> Ruleset[Any]:
    if not options.plugin and not options.set:
        return ruleset
    with_plugins = discovery.ruleset(ruleset, plugins=list(map(plugin_named, options.plugin)))
    return with_plugins.configured(None, **literals(options.set))


class Cast:
    """Loads characters under the command's house rules, and remembers which file each came from."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._ruleset = discovery.ruleset(plugin_named(options.ruleset)) if options.ruleset else None
        self._files: list[tuple[Any, Path]] = []

    def character(self, word: str) -> Any:
        path = as_path(word)
        character = load_adjusted(path, self._ruleset, lambda found: _with_house_rules(found, self._options))
        self._files.append((character, path))
        return character

    def variables(self, word: str, given: Mapping[str, Any]) -> Any:
        """What `@name` reads: the character in this file, under any values that are `given`."""
        character = self.character(word)
        if not given:
            return character
        spellings, values = character.__rulebook__.value_spellings, sheet_values(character)
        return {spelling: values[name] for spelling, name in spellings.items() if name in values} | dict(
            given
        )

    def action(self, words: Sequence[str]) -> Bound[Any]:
        """From `FILE ACTION NAME=VALUE ...`."""
        actor = self.character(words[0])
        action = action_named(type(actor), words[1:2])
        bound: Bound[Any] = action(actor, **self.arguments(action, words[2:]))
        return bound

    def arguments(self, action: Action[Any, Any], words: Sequence[str]) -> dict[str, Any]:
        """The keywords for an action, from NAME=VALUE words, `--target` and `--helper`."""
        options = self._options
        given = assignments([*words, *(f"target={path}" for path in options.target)])
        named = dict(self.argument(action, spelling, text) for spelling, text in given.items())
        if options.helper:
            named["helpers"] = [*named.get("helpers", ()), *map(self.character, options.helper)]
        return named

    def argument(self, action: Action[Any, Any], spelling: str, text: str) -> tuple[str, Any]:
        """The first reading of the text that the parameter's type takes."""
        name = match_name(spelling, action.signature.parameters, f"argument of {action.name}")
        hint = action.signature.hints().get(name, Any)
        checker = TypeAdapter[Any](tuple[hint], config=ConfigDict(arbitrary_types_allowed=True))  # type: ignore[valid-type]
        has_records = any(isinstance(part, type) and issubclass(part, Record) for part in types_in(hint))
        readings = [text] if hint is str and literal(text) != text[1:-1] else list(self._readings(text))
        for strict in (True, False):
            for reading in readings:
                with suppress(ValidationError):
                    # Lax validation turns tables into records and "yes" into true, but also true into 1.
                    if strict or has_records or not isinstance(reading, bool | list):
                        return name, checker.validate_python((reading,), strict=strict)[0]
        return name, readings[0]

    def _readings(self, text: str) -> Iterator[Any]:
        value = literal(text)
        if isinstance(value, list | dict) or (isinstance(value, str) and value != text):
            yield from (value, tuple(value)) if isinstance(value, list) else (value,)
            return
        items = [self.character(each) if names_a_file(each) else literal(each) for each in comma_list(text)]
        if len(items) == 1:
            yield items[0]
        yield from (items, tuple(items), text)

    def save(self, bound: Bound[Any], after: Mapping[str, Any]) -> list[Path]:
        """Writes back each character that a roll changed: all of them, or none."""
        paths = {id(character): path for character, path in self._files}
        changed: dict[Path, tuple[Path, Any]] = {}
        for role, held in after.items():
            before = bound.arguments[role]
            pairs = zip(before, held, strict=True) if isinstance(held, list | tuple) else [(before, held)]
            for old, new in pairs:
                if id(old) in paths and old != new:
                    path = paths[id(old)]
                    if path.resolve() in changed:
                        raise UsageError(f"nothing was saved: {path} plays two roles, and both changed")
                    changed[path.resolve()] = path, new
        save_all(dict(changed.values()))
        return [path for path, _ in changed.values()]


def check_can_save(word: str, options: Namespace) -> Path:
    """The path for a new character, which must not be somebody else's."""
    path = as_path(word)
    is_toml(path)
    if os.path.lexists(path) and not options.force:
        raise FileError(f"{path} is already there; --force replaces it")
    return path


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def action_named(character: Any, words: Sequence[str]) -> Action[Any, Any]:
    actions: dict[str, Action[Any, Any]] = character.__rulebook__.of_kind(Action)
    if not words or "=" in words[0]:
        raise UsageError(f"name an action: {', '.join(actions)}")
    return actions[match_name(words[0], actions, "action")]
