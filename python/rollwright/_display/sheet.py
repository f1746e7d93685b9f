"""Lays out a character sheet, for any ruleset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from rollwright._characters.explain import SIGNS
from rollwright._display.blocks import Bar, Block, Cell, Facts, Heading, Note, Table
from rollwright._display.text import shown

_LONGEST_FACT = 14


def sheet_values(character: Any) -> dict[str, Any]:
    """Every stat, pool and derived value, with its modifiers."""
    book = character.__rulebook__
    return {name: getattr(character, name) for name in [*book.stats, *book.pools, *book.derived]}


def sheet_blocks(character: Any) -> Iterator[Block]:
    book, ruleset = character.__rulebook__, character.ruleset
    yield Heading(character.name or type(character).__name__, level=1)
    if ruleset is not None:
        changed = [*ruleset.plugins, *filter(None, [ruleset.settings.model_dump(exclude_defaults=True)])]
        yield Note(", with ".join([ruleset.title, *map(shown, changed)]))
    pools = {name: _maximum(character, pool.maximum) for name, pool in book.pools.items()}
    # A pool that this character cannot have is left out, with the stat that would size it.
    unused = {f"max_{name}" for name, maximum in pools.items() if maximum == 0}
    values = {name: value for name, value in sheet_values(character).items() if value or name not in unused}
    sections = {
        "Stats": _facts({name: _stat(character, name) for name in book.stats if name in values}),
        "Pools": _table([_pool(character, name, top) for name, top in pools.items() if top != 0]),
        "Derived values": _facts({name: shown(values[name]) for name in book.derived if name in values}),
        "Details": _table(list(_details(character))),
        "Effects": _table([[name, _effect(character, name)] for name in character.effects]),
        "Creation problems": _table([[problem] for problem in character.creation_problems()]),
    }
    for title, blocks in sections.items():
        if blocks:
            yield Heading(title)
            yield from blocks


def _facts(values: Mapping[str, str]) -> list[Block]:
    short = [(name, text) for name, text in values.items() if len(text) <= _LONGEST_FACT]
    long: list[list[Cell]] = [[name, text] for name, text in values.items() if len(text) > _LONGEST_FACT]
    return [*([Facts(short)] if short else []), *_table(long)]


def _table(rows: list[list[Cell]]) -> list[Block]:
    return [Table((), rows)] if rows else []


def _stat(character: Any, name: str) -> str:
    value, base = getattr(character, name), character.base(name)
    return shown(value) if value == base else f"{shown(value)} (base {base})"


def _maximum(character: Any, maximum: str | int | None) -> Any:
    return getattr(character, maximum) if isinstance(maximum, str) else maximum


def _pool(character: Any, name: str, maximum: Any) -> list[Cell]:
    points = getattr(character, name)
    if maximum is None or maximum < 0:
        return [name, str(points), Bar(0)]
    return [name, f"{points} of {shown(maximum)}", Bar(float(points / maximum) / 2)]


def _details(character: Any) -> Iterator[list[Cell]]:
    """The other fields, with a row for each thing in a list."""
    book = character.__rulebook__
    for name, value in vars(character).items():
        if name in {"name", "effects", *book.stats, *book.pools} or not (
            value or book.fields[name].default is True
        ):
            continue
        is_list_of_things = isinstance(value, list | tuple) and hasattr(value[0], "model_dump")
        for place, thing in enumerate(value if is_list_of_things else [value]):
            yield ["" if place else name, described(thing)]


def described(thing: Any) -> str:
    if isinstance(thing, Mapping):
        return shown({key: described(each) for key, each in thing.items()})
    if not hasattr(thing, "model_dump"):
        return shown(list(map(described, thing)) if isinstance(thing, list | tuple) else thing)
    fields = thing.model_dump(mode="json", exclude={"modifiers"})
    parts = ["not equipped"] if fields.pop("equipped", True) is False else []
    name = fields.pop("name", "")
    parts += [key if value is True else shown({key: value}) for key, value in fields.items() if value]
    parts += map(modifier_text, getattr(thing, "modifiers", ()))
    return ": ".join(filter(None, [name, ", ".join(parts)]))


def modifier_text(modifier: Any) -> str:
    return f"{modifier.target} {SIGNS[modifier.operation]}{modifier.amount}".replace("+-", "-")


def _effect(character: Any, name: str) -> str:
    effect, declared = character.effects[name], character.__rulebook__.effects.get(name)
    sources = [each for each in (declared, effect) if each]
    counts = {"point": effect.points, "round": effect.rounds, "second": effect.seconds}
    parts = [f"{count} {unit}{'s' * (count != 1)}" for unit, count in counts.items() if count]
    parts += [f"until {event}" for each in sources for event in each.until if not effect.outlasts_events]
    return ", ".join([*parts, *(modifier_text(modifier) for each in sources for modifier in each.modifiers)])
