"""Writes a roll's changes back into new characters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from rollwright._characters.collection_drafts import PRESENT
from rollwright._characters.modifiers import Effect
from rollwright._rules.reads import Path

_DURATIONS = ("rounds", "seconds")


def changed(original: Any, changes: Mapping[Path, object]) -> Any:
    """`original` with the value at each path replaced. What is untouched stays the same object."""
    if () in changes:
        return changes[()]
    inside = _by_first_step(changes)
    if not inside:
        return original
    if isinstance(original, BaseModel):
        stored, is_character = vars(original), hasattr(original, "__rulebook__")
        updates = {
            name: (_changed_effects if is_character and name == "effects" else changed)(stored[name], each)
            for name, each in inside.items()
        }
        # A new instance from the stored fields, since `replace` would top up a pool whose maximum rose.
        return original if stored | updates == stored else type(original)(**stored | updates)
    if isinstance(original, dict):
        kept = {key: each for key, each in inside.items() if each.pop((PRESENT,), True)}
        return original | {key: changed(original.get(key, 0), each) for key, each in kept.items()}
    return tuple(changed(item, inside.get(place, {})) for place, item in enumerate(original))


def _changed_effects(effects: Mapping[str, Effect], changes: Mapping[Path, object]) -> dict[str, Effect]:
    after = dict(effects)
    for name, each in _by_first_step(changes).items():
        fields = {field: value or None if field in _DURATIONS else value for (field,), value in each.items()}
        if fields.get("points", name in effects):
            after[name] = effects.get(name, Effect()).replace(**fields)
        else:
            after.pop(name, None)
    return after


def _by_first_step(changes: Mapping[Path, object]) -> dict[Any, dict[Path, object]]:
    groups: dict[Any, dict[Path, object]] = {}
    for (first, *rest), value in changes.items():
        groups.setdefault(first, {})[tuple(rest)] = value
    return groups
