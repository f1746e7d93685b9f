"""What a ruleset says about itself: as data, and laid out for `rollwright describe` and the manual."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from rollwright._characters.actions import Action
from rollwright._characters.explain import formula_of
from rollwright._characters.fields import Choice, Pool, Stat
from rollwright._characters.record import Record, types_in
from rollwright._display.blocks import Code, Heading, Table
from rollwright._display.markup import markdown
from rollwright._display.sheet import modifier_text

_LONGEST_FORMULA = 60
_KINDS: dict[object, str] = {bool: "true or false", int: "whole number", float: "number", str: "text"}

# For each section: its title, and the heading of each key. Those in `_CODE` are names and values.
_SECTIONS = {
    "fields": ("Fields", ["name", "abbreviation", "holds", "default", "about"]),
    "derived": ("Derived values", ["name", "about", "formula"]),
    "actions": ("Actions", ["call", "about"]),
    "effects": ("Effects", ["name", "changes", "lasts", "about"]),
    "checks": ("Limits", ["name", "applies", "about"]),
    "settings": ("Settings", ["name", "holds", "default", "about"]),
    "rulings": ("Rulings", ["topic", "decision", "setting"]),
    "house_rules": ("House rules", ["topic", "decision", "setting"]),
}
_CODE = {"name", "abbreviation", "default", "formula", "call", "setting"}


def reference(ruleset: Any) -> dict[str, Any]:
    """Ready for JSON."""
    book = ruleset.character.__rulebook__
    settings = type(ruleset.settings).model_fields
    return {
        "name": ruleset.name,
        "title": ruleset.title,
        "version": ruleset.version,
        "credit": ruleset.credit,
        "plugins": list(ruleset.plugins),
        "fields": [_field(name, field, book.members.get(name)) for name, field in book.fields.items()],
        "derived": [_derived(name, derived.function) for name, derived in book.derived.items()],
        "actions": [_action(name, action) for name, action in book.of_kind(Action).items()],
        "effects": [_effect(name, effect) for name, effect in book.effects.items()],
        "checks": [
            {"name": name, "applies": "always" if check.in_play else "at creation", "about": _about(check)}
            for name, check in book.checks.items()
        ],
        "settings": [_field(name, field, None) for name, field in settings.items()],
        "rulings": [asdict(ruling) for ruling in ruleset.rulings if not ruling.house_rule],
        "house_rules": [asdict(ruling) for ruling in ruleset.rulings if ruling.house_rule],
    }


def reference_blocks(ruleset: Any) -> Iterator[Heading | Table]:
    data = reference(ruleset)
    for section, (title, keys) in _SECTIONS.items():
        if data[section]:
            rows = [[_cell(key, entry) for key in keys] for entry in data[section]]
            yield Heading(title)
            yield Table([key.capitalize() for key in keys], rows).without_empty_columns()


def reference_markdown(ruleset: Any) -> str:
    """The tables, under headings of level 2."""
    return markdown(reference_blocks(ruleset))


def _cell(key: str, entry: Mapping[str, Any]) -> str:
    value = entry.get(key)
    if value in (None, "", [], {}):
        return ""
    text = json.dumps(value, ensure_ascii=False) if key == "default" else str(value)
    return Code(text) if key in _CODE else text


def _about(documented: Any) -> str:
    return " ".join(inspect.cleandoc(documented.__doc__ or "").partition("\n\n")[0].split())


def _field(name: str, field: FieldInfo, member: object) -> dict[str, Any]:
    default = None if field.is_required() else field.get_default(call_default_factory=True, validated_data={})
    if isinstance(default, Record):
        default = default.model_dump(mode="json", exclude_defaults=True)
    return {
        "name": name,
        "abbreviation": getattr(member, "abbreviation", None),
        "holds": _holds(field.annotation, member) + (", required" if field.is_required() else ""),
        "default": to_jsonable_python(default, fallback=str),
        "about": field.description or "",
    }


def _holds(annotation: object, member: object) -> str:
    if isinstance(member, Stat):
        if member.low is not None and member.high is not None:
            return f"stat, {member.low} to {member.high}"
        bounds = {"at least": member.low, "at most": member.high}
        return ", ".join(["stat", *(f"{words} {end}" for words, end in bounds.items() if end is not None)])
    if isinstance(member, Pool):
        top = f"`{member.maximum}`" if isinstance(member.maximum, str) else member.maximum
        return "pool" if top is None else f"pool, up to {top}"
    if isinstance(member, Choice):
        return "one of " + ", ".join(f"`{option}`" for option in member.options)
    outer, *inner = parts = list(types_in(annotation))
    records = [part for part in parts if isinstance(part, type) and issubclass(part, Record)]
    kinds = [_KINDS[part] for part in parts if isinstance(part, type) and part in _KINDS]
    names = [f"`{part}`" for part in inner if isinstance(part, str)]
    if records:
        contents = "table of " + ", ".join(f"`{name}`" for name in records[0].model_fields)
    else:
        contents = "one of " + ", ".join(names) if names else kinds[-1] if kinds else "value"
    if isinstance(outer, type) and issubclass(outer, Mapping):
        return f"by name: {contents}"
    return f"list, each: {contents}" if outer in (list, tuple, set, frozenset) else contents


def _derived(name: str, function: Any) -> dict[str, Any]:
    about, formula = _about(function), formula_of(function) or ""
    is_worth_showing = not about.startswith(formula) and (not about or len(formula) <= _LONGEST_FORMULA)
    return {"name": name, "about": about, "formula": formula if is_worth_showing else None}


def _action(name: str, action: Action[Any, Any]) -> dict[str, Any]:
    parameters = action.signature.parameters.values()
    listed = ", ".join(str(each.replace(annotation=each.empty)).replace("'", '"') for each in parameters)
    return {"name": name, "call": f"{name}({listed})", "about": _about(action.function)}


def _effect(name: str, effect: Any) -> dict[str, Any]:
    durations = {"rounds": effect.rounds, "seconds": effect.seconds}
    ends = [f"{count} {unit}" for unit, count in durations.items() if count]
    return {
        "name": name,
        "changes": ", ".join(map(modifier_text, effect.modifiers)),
        "lasts": " or ".join([*ends, *(f"until `{event}`" for event in effect.until)]),
        "about": effect.doc or "",
    }
