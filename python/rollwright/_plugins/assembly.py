"""Builds a ruleset's character class from what its plugins register."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import new_class
from typing import Any, TypeVar, cast

import pluggy

from rollwright._characters.actions import Action
from rollwright._characters.character import Character, Settings
from rollwright._characters.fields import DeclaredField, Member
from rollwright._characters.members import Check, DeclaredEffect, Derived
from rollwright._errors import PluginError
from rollwright._names import unknown_name
from rollwright._plugins import hooks
from rollwright._plugins.hooks import Members, hookimpl
from rollwright._rules.trace import described

C = TypeVar("C", bound=Character)
M = TypeVar("M")

_KINDS: dict[str, tuple[type[Member], ...]] = {
    "rollwright_stats": (DeclaredField, DeclaredEffect),
    "rollwright_derivations": (Derived, Check),
    "rollwright_actions": (Action,),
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


def new_manager(plugins: Mapping[str, object]) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("rollwright")
    manager.add_hookspecs(hooks)
    for name, plugin in plugins.items():
        try:
            manager.register(plugin, name)
            manager.check_pending()
        except (pluggy.PluginValidationError, ValueError) as error:
            raise PluginError(f"the plugin {name!r} is not valid: {error}") from None
    return manager


def assemble(ruleset: Any, base: type[C], settings: Settings, plugins: Mapping[str, object]) -> type[C]:
    own = f"{ruleset.name} ({base.__name__})"
    manager = new_manager({own: _ClassPlugin(base), **plugins})
    members: dict[str, Member] = {}
    owners: dict[str, str] = dict.fromkeys([*base.__pydantic_fields__, *dir(base)], own)
    for plugin, name, member, replacing in sorted(
        _registered(manager, ruleset), key=lambda found: (found[0] != own, found[0])
    ):
        if replacing and name not in owners:
            raise PluginError(f"the plugin {plugin!r} replaces an {unknown_name(name, members, 'member')}")
        if plugin != own and name in owners and not (replacing and owners[name] == own):
            advice = "; mark it with rw.replaces(...) to replace it" if owners[name] == own else ""
            raise PluginError(f"the plugins {owners[name]!r} and {plugin!r} both define {name}{advice}")
        if replacing and _hook_for(member) != _hook_for(members.get(name)):
            raise PluginError(f"the plugin {plugin!r} replaces {name} with a different kind of thing")
        members[name], owners[name] = member, plugin
    for plugin in ruleset.plugins.keys() - owners.values():
        raise PluginError(f"the plugin {plugin!r} has nothing for the ruleset {ruleset.name!r}")
    namespace = {
        "__module__": base.__module__,
        "__doc__": base.__doc__,
        "ruleset": ruleset,
        "settings": settings,
    }
    character = cast(
        type[C], new_class(base.__name__, (base,), exec_body=lambda body: body.update(namespace | members))
    )
    character.__rulebook__.check_names()
    return character


def _hook_for(member: object) -> str | None:
    return next((hook for hook, kinds in _KINDS.items() if isinstance(member, kinds)), None)


def changes(name: str, plugin: object, ruleset: object) -> bool:
    """Whether a plugin has anything for this ruleset."""
    return any(_registered(new_manager({name: plugin}), ruleset))


def _registered(manager: pluggy.PluginManager, ruleset: object) -> Iterator[tuple[str, str, Member, bool]]:
    """Each plugin is called alone, so that an error can name it."""
    for hook, kinds in _KINDS.items():
        for name, plugin in manager.list_name_plugin():
            call = manager.subset_hook_caller(hook, manager.get_plugins() - {plugin})
            try:
                offered = call(ruleset=ruleset)
            except Exception as error:
                raise PluginError(f"the plugin {name!r} failed in {hook}: {described(error)}") from error
            for members in offered:
                for key, given in (
                    members.items() if isinstance(members, Mapping) else ((None, each) for each in members)
                ):
                    member = given.member if isinstance(given, _Replacement) else given
                    if not isinstance(member, kinds) or not (key or member.name):
                        raise PluginError(
                            f"the plugin {name!r} returned {member!r} from {hook}, which cannot take it"
                        )
                    yield name, key or member.name, member, isinstance(given, _Replacement)
