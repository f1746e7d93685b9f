"""Names such as `weapon.damage`, which reach inside a character's fields."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from rollwright._characters.character import Character
from rollwright._characters.record import Record, types_in
from rollwright._names import match_name, resolve_name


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
