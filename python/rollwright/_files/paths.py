"""Names such as `weapon.damage`, which reach inside a character's fields, however they are spelt."""

from __future__ import annotations

from collections.abc import Mapping
from types import UnionType
from typing import Any, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel

from rollwright._characters.character import Character
from rollwright._characters.record import Record, entry_type, types_in, unwrapped
from rollwright._errors import CharacterError
from rollwright._names import fold_name, match_name, resolve_name

C = TypeVar("C", bound=Character)


class FieldPath(NamedTuple):
    steps: tuple[str, ...]
    is_text: bool
    """Whether what is there is text, even if it looks like a number or a list."""

    @classmethod
    def of(cls, character: type[Character], spelling: str) -> FieldPath:
        first, *inside = (step.strip() for step in spelling.split("."))
        book = character.__rulebook__
        steps = [resolve_name(first, book.field_spellings, "field")]
        annotation = book.fields[steps[0]].annotation
        for step in filter(None, inside):
            outer, *_ = parts = list(types_in(annotation))
            records = [part for part in parts if isinstance(part, type) and issubclass(part, Record)]
            if not records or (isinstance(outer, type) and issubclass(outer, Mapping)):
                steps.append(step)
                annotation = records[0] if records else None
            else:
                fields = {name: field for record in records for name, field in record.model_fields.items()}
                steps.append(match_name(step, fields, f"field of {steps[-1]}"))
                annotation = fields[steps[-1]].annotation
        return cls(tuple(steps), annotation is str)

    def put(self, fields: dict[str, Any], value: object) -> bool:
        """False if something is already there, or in the way."""
        last = self.steps[-1]
        for step in self.steps[:-1]:
            if not isinstance(inner := fields.setdefault(step, {}), dict):
                return False
            fields = inner
        if last in fields:
            return False
        fields[last] = value
        return True


def built(character: type[C], fields: Mapping[str, Any]) -> C:
    """A character whose records' fields may be spelt as freely as its own."""
    try:
        return character(**fields)
    except CharacterError:
        book, respelt = character.__rulebook__, dict(fields)
        for key, value in fields.items():
            if name := book.folded_fields.get(fold_name(key)):
                respelt[key] = _respelt(book.fields[name].annotation, value, name)
        if respelt == fields:
            raise
    return character(**respelt)


def _respelt(annotation: object, given: object, where: str) -> object:
    if not isinstance(given, dict | list):
        return given
    kind = unwrapped(annotation)[0]
    if isinstance(given, list):
        return [_respelt(entry_type(kind, at), item, f"{where}.{at}") for at, item in enumerate(given)]
    kinds = (
        [unwrapped(each)[0] for each in get_args(kind)] if get_origin(kind) in (Union, UnionType) else [kind]
    )
    models = [each for each in kinds if isinstance(each, type) and issubclass(each, BaseModel)]
    if not models:
        return {key: _respelt(entry_type(kind, key), item, f"{where}.{key}") for key, item in given.items()}
    fields = {field.alias or name: field for model in models for name, field in model.model_fields.items()}
    names, respelt = {fold_name(name): name for name in fields}, {}
    for key, item in given.items():
        name = key if key in fields else names.get(fold_name(key), key)
        if name in respelt:
            raise CharacterError(f"{where}.{name} is given twice, in two spellings")
        respelt[name] = _respelt(fields[name].annotation, item, f"{where}.{name}") if name in fields else item
    return respelt
