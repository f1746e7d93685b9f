"""`new`, `sheet`, `explain` and `roster`."""

from __future__ import annotations

from argparse import Namespace
from numbers import Real
from pathlib import Path
from typing import Any

from rollwright import _core
from rollwright._cli.cast import Cast, check_can_save, ruleset_named
from rollwright._cli.output import say, say_json, warn
from rollwright._cli.reports import report
from rollwright._cli.words import assignments, literal, names_a_file
from rollwright._display.blocks import Table
from rollwright._display.sheet import described, sheet_blocks, sheet_values
from rollwright._display.text import shown
from rollwright._errors import UsageError
from rollwright._files.paths import FieldPath
from rollwright._files.roster import load_roster
from rollwright._files.saving import save, text_of
from rollwright._names import resolve_name


def new(options: Namespace) -> None:
    words = options.words
    has_file = words and names_a_file(words[0]) and "=" not in words[0]
    path = check_can_save(words.pop(0), options) if has_file else None
    ruleset = ruleset_named(options.name, options)
    fields = _fields_from(words, ruleset.character)
    if options.random or options.seed is not None:
        seed = _core.resolve_seed(options.seed)
        character = ruleset.generate(seed, **fields)
        warn(f"seed {seed}")
    else:
        character = ruleset.character(**fields)
    for problem in character.creation_problems():
        warn(f"creation problem: {problem}")
    if path:
        save(character, path)
    if path and not options.json:
        say(f"saved {path}")
    else:
        say(text_of(character, Path("new.json" if options.json else "new.toml")).rstrip("\n"))


def _fields_from(words: list[str], character: Any) -> dict[str, Any]:
    """From NAME=VALUE words. A name with dots, such as `weapon.damage`, reaches inside a field."""
    fields: dict[str, Any] = {}
    for spelling, text in assignments(words).items():
        path = FieldPath.of(character, spelling)
        if not path.put(fields, text if path.is_text else literal(text)):
            raise UsageError(f"{spelling} is given twice")
    return fields


def sheet(options: Namespace) -> None:
    character = Cast(options).character(options.file)
    report(
        options,
        page=lambda: sheet_blocks(character),
        data=lambda: _data(character),
        records=lambda: [_record(character)],
    )


def explain(options: Namespace) -> None:
    explanation = Cast(options).character(options.file).explain(" ".join(options.words))
    if options.json:
        say_json(explanation.to_dict())
    else:
        say(explanation)


def roster(options: Namespace) -> None:
    ruleset = ruleset_named(options.name, options)
    characters = load_roster(options.file, ruleset, ignore=options.ignore)
    book = ruleset.character.__rulebook__
    names = [resolve_name(name, book.value_spellings, "value") for name in options.show]
    # Without --show, the numbers that anyone in the roster was given.
    columns = names or [
        name for name in book.stats if any(name in each.model_fields_set for each in characters)
    ]

    def picked(character: Any) -> dict[str, Any]:
        return {name: _plain(getattr(character, name)) for name in ["name", *columns]}

    report(
        options,
        page=lambda: [
            Table(
                ["name", *columns],
                [[shown(value) for value in picked(each).values()] for each in characters],
                range(1, len(columns) + 1),
            )
        ],
        data=lambda: list(map(_data, characters)),
        records=lambda: map(picked if names else _record, characters),
    )


def _plain(value: object) -> object:
    return value if isinstance(value, Real) else described(value)


def _data(character: Any) -> dict[str, Any]:
    return {
        "ruleset": character.ruleset.name,
        "fields": character.model_dump(mode="json"),
        "values": sheet_values(character),
        "creation_problems": character.creation_problems(),
    }


def _record(character: Any) -> dict[str, Any]:
    return {"name": character.name, **sheet_values(character)}
