"""Finds plugins by entry point. A ruleset's entry point has its name, so using one imports only that one."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from rollwright._errors import PluginError
from rollwright._names import match_name
from rollwright._plugins.assembly import new_manager
from rollwright._plugins.ruleset import Ruleset


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="rollwright")}


def _load(name: str) -> object:
    try:
        return _entry_points()[name].load()
    except Exception as error:
        raise PluginError(f"the plugin {name!r} failed to import: {error!r}") from error


@cache
def _provided(name: str) -> Ruleset[Any] | None:
    plugin = _load(name)
    found: list[Ruleset[Any]] = new_manager({name: plugin}).hook.rollwright_ruleset()
    return found[0].provided_by(name, plugin) if found else None


def ruleset(name: str, /, *, plugins: Iterable[str] = (), **settings: Any) -> Ruleset[Any]:
    """An installed ruleset. Keyword arguments are its settings; `plugins` names house rules to add."""
    name = match_name(name, _entry_points(), "ruleset")
    found = _provided(name)
    if found is None:
        raise PluginError(f"the plugin {name!r} provides no ruleset")
    if not plugins and not settings:
        return found
    names = [match_name(plugin, _entry_points(), "plugin") for plugin in plugins]
    return found.configured({plugin: _load(plugin) for plugin in names}, **settings)


def rulesets() -> list[str]:
    """The names of the installed rulesets."""
    return [name for name in sorted(_entry_points()) if _provided(name)]
