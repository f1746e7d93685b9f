"""The character that rows start from, and how a column's name leads to a place inside it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from rollwright._characters.character import Character
from rollwright._characters.record import problems_in
from rollwright._errors import CharacterError, UnknownNameError, UsageError
from rollwright._names import fold_name, match_name, resolve_name
from rollwright._plugins.ruleset import Ruleset
from rollwright._rules.cells import ANY_INTEGER
from rollwright._rules.reads import Path, path_name

Source = Ruleset[Any] | Character | type[Character]

FULL = ANY_INTEGER[1]
"""A program holds a pool to its maximum, so this fills it whatever the other inputs are."""

_MOST_MOULDS = 32
_moulds: dict[int, Mould] = {}
"""Each holds its source, which cannot change, and whose `id` is therefore not used again."""


class Mould:
    """A ruleset's default character, or a given one, with some values still to be filled in."""

    def __init__(self, source: Source) -> None:
        self.source = source
        kind = source.character if isinstance(source, Ruleset) else source
        self.kind: type[Character] = type(kind) if isinstance(kind, Character) else kind
        if not isinstance(self.kind, type) or not issubclass(self.kind, Character):
            raise UsageError(f"give a ruleset or a character to start from, not {source!r:.60}")
        self.book = self.kind.__rulebook__
        self._fields = source._fields_to_copy() if isinstance(source, Character) else {}
        self.paths = lru_cache(maxsize=16)(self._paths)

    def _paths(self, *names: str) -> Mapping[str, Path]:
        """Where each name leads, as `"skills.climb"` does, in any spelling."""
        found: dict[Path, str] = {}
        for name in names:
            path = self._path(name)
            folded = tuple(fold_name(str(step)) for step in path)
            if folded in found:
                raise UsageError(f"{path_name(path)} is given twice, as {found[folded]!r} and {name!r}")
            found[folded] = name
        return {name: self._path(name) for name in found.values()}

    def character(self, values: Mapping[Path, object]) -> Any:
        if isinstance(self.source, Character):
            return self.source.replace(**self._changes(values))
        return self.kind(**self._changes(values))

    def blank(self, values: Mapping[Path, object]) -> Any:
        """Stands for all rows of its shape in a trace. Its pools are not clamped, nor its limits checked."""
        blank = self.kind.__new__(self.kind)
        try:
            fields = self._fields | self._changes(values)
            if isinstance(self.source, Character) and self.kind.replace is not Character.replace:
                # A ruleset's own `replace` may change other fields too.
                with suppress(CharacterError):
                    made = vars(self.character(values))
                    fields |= {name: made[name] for name in made if name not in self.book.pools}
            self.kind.__pydantic_validator__.validate_python(fields, self_instance=blank)
        except ValidationError as error:
            raise CharacterError(*problems_in(error, self.kind)) from None
        blank._respell_effects()
        vars(blank).update({name: FULL for name in self.book.pools if vars(blank)[name] is None})
        return blank

    def _held(self, name: str) -> Any:
        if name in self._fields:
            return self._fields[name]
        field = self.book.fields[name]
        return (
            None if field.is_required() else field.get_default(call_default_factory=True, validated_data={})
        )

    def _path(self, name: str) -> Path:
        first, *steps = str(name).split(".")
        path: list[Any] = [resolve_name(first, self.book.value_spellings, "field")]
        if path[0] in self.book.derived:
            raise CharacterError(f"{path[0]} is worked out from other values, so it cannot be given")
        held = self._held(path[0])
        for step in steps:
            if isinstance(held, BaseModel):
                path.append(match_name(step, vars(held), f"field of {path_name(tuple(path))}"))
            elif isinstance(held, tuple | list) and step.isdecimal() and int(step) < len(held):
                path.append(int(step))
            elif isinstance(held, Mapping | None):
                path.append(_key_in(held or {}, step))
            else:
                raise UnknownNameError(f"unknown field {name!r}: {path_name(tuple(path))} has no {step!r}")
            held = _inside(held).get(path[-1])
        return tuple(path)

    def _changes(self, values: Mapping[Path, object]) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        for (name, *steps), value in sorted(values.items(), key=lambda item: len(item[0])):
            held = changes[name] if name in changes else self._held(name) if steps else None
            changes[name] = with_value(held, steps, value)
        return changes


def mould_of(source: Source) -> Mould:
    """The same mould for a source that was used lately, so that what has been learnt about it is kept."""
    if (mould := _moulds.get(id(source))) is None:
        if len(_moulds) >= _MOST_MOULDS:
            _moulds.clear()
        mould = _moulds[id(source)] = Mould(source)
    return mould


def with_value(held: Any, steps: list[Any], value: object) -> Any:
    """`held` with one value changed. A model on the way becomes a dict, to be validated again."""
    if not steps:
        return value
    inside = _inside(held)
    inside[steps[0]] = with_value(inside.get(steps[0]), steps[1:], value)
    return list(inside.values()) if isinstance(held, tuple | list) else inside


def stored_at(blank: Character, path: Path) -> tuple[Path, Any]:
    """The path as validation has respelt it, and what is there."""
    held: Any = blank
    stored = []
    for step in path:
        inside = _inside(held)
        stored.append(_key_in(inside, step))
        held = inside.get(stored[-1])
    return tuple(stored), held


def differences(one: Any, other: Any) -> int:
    """How many single values differ between two characters, or parts of them."""
    if one is other:
        return 0
    mine, theirs = _inside(one), _inside(other)
    if not mine or mine.keys() != theirs.keys():
        return int(one != other)
    return sum(differences(mine[key], theirs[key]) for key in mine if mine[key] != theirs[key])


def _inside(held: Any) -> dict[Any, Any]:
    if isinstance(held, BaseModel):
        return dict(vars(held))
    if isinstance(held, tuple | list):
        return dict(enumerate(held))
    return dict(held) if isinstance(held, Mapping) else {}


def _key_in(held: Mapping[Any, Any], step: Any) -> Any:
    if step in held:
        return step
    return next((key for key in held if fold_name(str(key)) == fold_name(str(step))), step)
