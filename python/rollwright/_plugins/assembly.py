"""Builds a ruleset's character class from what its plugins register."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from types import FunctionType, new_class
from typing import Any, TypeVar, cast

import pluggy

from rollwright._characters.actions import Action, action
from rollwright._characters.character import Character, Settings
from rollwright._characters.fields import DeclaredField
from rollwright._characters.members import Check, DeclaredEffect, Derived
from rollwright._errors import PluginError
from rollwright._names import unknown_name
from rollwright._plugins import hooks
from rollwright._plugins.hooks import Members, hookimpl
from rollwright._rules.trace import described

C = TypeVar("C", bound=Character)
M = TypeVar("M")

_KINDS: dict[str, tuple[type, ...]] = {
    "rollwright_stats": (DeclaredField, DeclaredEffect),
    "rollwright_derivations": (Derived, Check),
    "rollwright_actions": (Action, FunctionType),
}


@dataclass(frozen=True)
class _Replacement:
    member: object


def replaces(member: M) -> M:
    """Marks a hook's member as taking the place of the ruleset's own of the same name."""
    return cast(M, _Replacement(member))


class _ClassPlugin:
    """Offers a character class's members through the hooks, like any other plugin."""

    def __init__(self, character: type[Character]) -> None:
        self._members = character.__rulebook__.members

    def _for(self, hook: str) -> Members:
        return {name: member for name, member in self._members.items() if isinstance(member, _KINDS[hook])}

    @hookimpl
    def rollwright_stats(self) -> Members:
        return self._for("rollwright_stats")

    @hookimpl
    def rollwright_derivations(self) -> Members:
        return self._for("rollwright_derivations")

    @hookimpl
    def rollwright_actions(self) -> Members:
        return self._for("rollwright_actions")


def call_hook(hook: str, name: str, plugin: object, **arguments: object) -> list[Any]:
    """One plugin's answers. Each is called alone, so that an error can name it."""
    manager = pluggy.PluginManager("rollwright")
    manager.add_hookspecs(hooks)
    try:
        manager.register(plugin, name)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        raise PluginError(f"the plugin {name!r} is not valid: {error}") from None
    try:
        return list(getattr(manager.hook, hook)(**arguments))
    except Exception as error:
        raise PluginError(f"the plugin {name!r} failed in {hook}: {described(error)}") from error


def assemble(ruleset: Any, base: type[C], settings: Settings, plugins: Mapping[str, object]) -> type[C]:
    own = f"{ruleset.name} ({base.__name__})"
    members: dict[str, Any] = {}
    methods = dict(inspect.getmembers_static(base, inspect.isfunction))
    owners: dict[str, str] = dict.fromkeys([*base.__pydantic_fields__, *dir(base)], own)
    for plugin, hooks_of in {own: _ClassPlugin(base), **plugins}.items():
        for name, member, replacing in _offered(plugin, hooks_of, ruleset):
            if replacing and name not in members | methods:
                raise PluginError(
                    f"the plugin {plugin!r} replaces an {unknown_name(name, members, 'member')}"
                )
            if plugin != own and name in owners and not (replacing and owners[name] == own):
                advice = "; mark it with rw.replaces(...) to replace it" if owners[name] == own else ""
                raise PluginError(f"the plugins {owners[name]!r} and {plugin!r} both define {name}{advice}")
            if replacing and _hook_for(member) != _hook_for((methods | members)[name]):
                raise PluginError(f"the plugin {plugin!r} replaces {name} with a different kind of thing")
            if isinstance(member, FunctionType) and name not in methods:
                member = action(member)
            # What the ruleset's own plugin registers is the ruleset's, for house rules to replace.
            members[name], owners[name] = member, plugin if plugin in ruleset.plugins else own
    for plugin in ruleset.plugins.keys() - owners.values():
        raise PluginError(
            f"the plugin {plugin!r} has nothing for the ruleset {ruleset.name!r}, or lacks @rw.hookimpl"
        )
    namespace = {
        "__module__": base.__module__,
        "__doc__": base.__doc__,
        "ruleset": ruleset,
        "settings": settings,
    }
    character: type[C] = new_class(
        base.__name__, (base,), exec_body=lambda body: body.update(namespace | members)
    )
    character.__rulebook__.check_names()
    return character


def changes(name: str, plugin: object, ruleset: object) -> bool:
    """Whether a plugin has anything for this ruleset."""
    return any(_offered(name, plugin, ruleset))


def _hook_for(member: object) -> str | None:
    return next((hook for hook, kinds in _KINDS.items() if isinstance(member, kinds)), None)


def _offered(name: str, plugin: object, ruleset: object) -> Iterator[tuple[str, object, bool]]:
    """Each member by name, and whether it replaces another."""
    for hook in _KINDS:
        for answer in call_hook(hook, name, plugin, ruleset=ruleset):
            listed = answer if isinstance(answer, Iterable) else [answer]
            for key, given in answer.items() if isinstance(answer, Mapping) else zip(repeat(None), listed):
                member: Any = given.member if isinstance(given, _Replacement) else given
                key = key or getattr(member, "name", getattr(member, "__name__", ""))
                if _hook_for(member) != hook or not key:
                    fault = f"the plugin {name!r} returned {member!r} from {hook}, which cannot take it"
                    raise PluginError(f"{fault}; {_advice(member, hook)}")
                yield key, member, isinstance(given, _Replacement)


def _advice(member: object, hook: str) -> str:
    if isinstance(member, FunctionType):
        return "mark it with @rw.derived, @rw.limit or @rw.creation_rule"
    if (proper := _hook_for(member)) == hook:
        return "return a mapping that names it"
    return (
        f"it belongs in {proper}" if proper else "declare it with rw.stat, rw.derived, rw.action or the like"
    )
