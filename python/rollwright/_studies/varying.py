"""Binds an action or scenario again with some arguments, fields or settings changed, by name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rollwright._characters.actions import Bound
from rollwright._characters.character import Character
from rollwright._errors import UnknownNameError, UsageError
from rollwright._names import match_name
from rollwright._studies.moulds import mould_of

_SETTINGS = "settings"


def rebound(bound: Bound[Any], changes: Mapping[str, object]) -> Any:
    """Names are like `"advantage"`, `"target.armor"`, `"first.0.skills.climb"` and `"settings.critical"`."""
    signature, arguments = bound.rule.signature, bound.arguments
    roles = ["actor"] * signature.has_actor + list(signature.parameters)
    changed = _by_first_step(changes)
    settings = {} if _SETTINGS in roles else changed.pop(_SETTINGS, {})
    if settings:
        arguments = {role: _under(given, settings) for role, given in arguments.items()}
    for name, inside in changed.items():
        role = match_name(name, roles, f"argument of {bound.rule.name}")
        arguments[role] = _changed(arguments.get(role), inside, role)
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
    return rule.bind(*positional, **arguments)


def _by_first_step(changes: Mapping[str, object]) -> dict[str, dict[str, object]]:
    """What is left of a name is empty where the whole thing is replaced."""
    grouped: dict[str, dict[str, object]] = {}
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
