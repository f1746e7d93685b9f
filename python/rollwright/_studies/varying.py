"""Binds an action or scenario again with some arguments, fields or settings changed, by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from rollwright._characters.actions import Bound
from rollwright._characters.character import Character
from rollwright._errors import UnknownNameError, UsageError
from rollwright._names import match_name
from rollwright._studies.moulds import mould_of

T = TypeVar("T")

_SETTINGS = "settings"
_MOST_KEPT = 4096


class Rebinder:
    """Names are like `"advantage"`, `"target.armor"`, `"first.0.skills.climb"` and `"settings.critical"`."""

    def __init__(self, bound: Bound[Any], axes: Mapping[str, Sequence[object]]) -> None:
        self._bound, self._given, self._values = bound, bound.arguments, list(axes.values())
        signature = bound.rule.signature
        roles = ["actor"] * signature.has_actor + list(signature.parameters)
        changed = _by_first_step({name: axis for axis, name in enumerate(axes)})
        self._settings = {} if _SETTINGS in roles else changed.pop(_SETTINGS, {})
        self._changes: dict[str, list[dict[str, int]]] = {role: [] for role in self._given}
        """For each role, the axes that change it, by what is left of their names."""
        for name, inside in changed.items():
            self._changes.setdefault(match_name(name, roles, f"argument of {bound.rule.name}"), []).append(
                inside
            )
        self._axes = {
            role: [axis for each in (self._settings, *changes) for axis in each.values()]
            for role, changes in self._changes.items()
        }
        # Cells that differ only along other roles' axes share a character.
        self._argument = lru_cache(_MOST_KEPT)(self._made)

    def at(self, cell: Sequence[int]) -> Any:
        """The rule, bound with the value at this place along each axis."""
        arguments = {
            role: self._argument(role, *map(cell.__getitem__, axes)) for role, axes in self._axes.items()
        }
        return _rebound(self._bound, arguments)

    def _made(self, role: str, *places: int) -> Any:
        values = {
            axis: self._values[axis][place] for axis, place in zip(self._axes[role], places, strict=True)
        }
        given = self._given.get(role)
        if self._settings:
            given = _under(given, {name: values[axis] for name, axis in self._settings.items()})
        for changes in self._changes[role]:
            given = _changed(given, {name: values[axis] for name, axis in changes.items()}, role)
        return given


def _rebound(bound: Bound[Any], arguments: dict[str, Any]) -> Any:
    signature = bound.rule.signature
    rule, positional = bound.rule, []
    if signature.has_actor:
        positional.append(arguments.pop("actor"))
        # Another ruleset's or other settings' character has an action of its own.
        if getattr(type(bound.args[0]), rule.name, None) is rule:
            rule = getattr(type(positional[0]), rule.name, rule)
    if any(
        each.kind in (each.VAR_POSITIONAL, each.POSITIONAL_ONLY) for each in signature.parameters.values()
    ):
        for name, each in signature.parameters.items():
            if each.kind is each.VAR_POSITIONAL:
                positional += arguments.pop(name, ())
            elif name in arguments and each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
                positional.append(arguments.pop(name))
    if (last := next(reversed(signature.parameters.values()), None)) and last.kind is last.VAR_KEYWORD:
        arguments |= arguments.pop(last.name, {})
    return rule.bind(*positional, **arguments)


def _by_first_step(changes: Mapping[str, T]) -> dict[str, dict[str, T]]:
    """What is left of a name is empty where the whole thing is replaced."""
    grouped: dict[str, dict[str, T]] = {}
    for name, value in changes.items():
        first, _, rest = name.partition(".")
        grouped.setdefault(first, {})[rest] = value
    return grouped


def _changed(given: Any, changes: dict[str, object], where: str) -> Any:
    given = changes.pop("", given)
    if not changes:
        return given
    if isinstance(given, Character):
        mould = mould_of(given)
        return mould.character({path: changes[name] for name, path in mould.paths(*changes).items()})
    if not isinstance(given, list | tuple):
        raise UnknownNameError(f"{where} is not a character, so it has no {next(iter(changes))!r}")
    members = list(given)
    for step, inside in _by_first_step(changes).items():
        place = int(match_name(step, map(str, range(len(members))), f"place in {where}"))
        members[place] = _changed(members[place], inside, f"{where}.{place}")
    return type(given)(members)


def _under(given: Any, settings: Mapping[str, object]) -> Any:
    if isinstance(given, Character):
        if given.ruleset is None:
            raise UsageError(f"{type(given).__name__} belongs to no ruleset, so it has no settings to vary")
        return given._remade(given.ruleset.configured(**settings).character, {})
    if type(given) in (list, tuple):
        return type(given)(_under(each, settings) for each in given)
    return given
