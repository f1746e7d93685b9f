"""Finds plugins by entry point. A ruleset's entry point has its name, so using one imports only that one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

from rollwright._errors import PluginError, UsageError
from rollwright._names import match_name
from rollwright._plugins.assembly import call_hook
from rollwright._plugins.hooks import API_VERSION
from rollwright._plugins.modules import module_from_file
from rollwright._plugins.ruleset import Ruleset
from rollwright._rules.trace import described


class InstalledPlugin(NamedTuple):
    """A plugin that has an entry point, with its problem if it is broken."""

    name: str
    ruleset: Ruleset[Any] | None
    """None for a house-rule plugin, or a broken one."""
    problem: str | None


@cache
def _entry_points() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group="rollwright"), key=lambda entry: (entry.name, entry.value)):
        found.setdefault(entry.name, []).append(entry)
    return found


def imported(name: str, load: Callable[[], object]) -> object:
    """Runs a plugin's own code, turning whatever goes wrong into an error that names it."""
    try:
        plugin = load()
    except (Exception, SystemExit) as error:
        raise PluginError(f"the plugin {name!r} failed to import: {described(error)}") from error
    needed = getattr(plugin, "ROLLWRIGHT_API", API_VERSION)
    if needed != API_VERSION:
        raise PluginError(f"the plugin {name!r} needs plugin API version {needed}, and this is {API_VERSION}")
    return plugin


def _installed(name: str) -> object:
    first, *others = _entry_points()[name]
    if others:
        owners = " and ".join(entry.dist.name if entry.dist else entry.value for entry in [first, *others])
        raise PluginError(f"{owners} both install a plugin named {name!r}; uninstall one of them")
    return imported(name, first.load)


def ruleset_of(name: str, plugin: object) -> Ruleset[Any] | None:
    """The ruleset that a plugin provides, if any."""
    found = call_hook("rollwright_ruleset", name, plugin)
    if found and not isinstance(found[0], Ruleset):
        raise PluginError(
            f"the plugin {name!r} must return a Ruleset from rollwright_ruleset, not {found[0]!r}"
        )
    return found[0].provided_by(name, plugin) if found else None


@cache
def _installed_ruleset(name: str) -> Ruleset[Any] | None:
    found = ruleset_of(name, _installed(name))
    if found and found.name != name:
        raise PluginError(
            f"the plugin {name!r} provides the ruleset {found.name!r}; the two names must match"
        )
    return found


def _installed_name(name: str, what: str) -> str:
    if isinstance(name, str) and name.endswith(".py"):
        raise UsageError(f"{name!r} is not an installed {what}; to run a file, pass Path({name!r})")
    return match_name(name, _entry_points(), what)


def named_plugin(plugin: object) -> tuple[str, object]:
    """An installed plugin by name, a file by `Path`, or any module, class or object with hooks."""
    if isinstance(plugin, str):
        name = _installed_name(plugin, "plugin")
        return name, _installed(name)
    if isinstance(plugin, Path):
        return plugin.name, imported(str(plugin), lambda: module_from_file(plugin))
    name = getattr(plugin, "__name__", type(plugin).__name__)
    return name, imported(name, lambda: plugin)


def ruleset(
    name: str | Path | Ruleset[Any], /, *, plugins: Iterable[object] = (), **settings: Any
) -> Ruleset[Any]:
    """An installed ruleset by name, or the one in a single file by `Path`. Text never runs a file.

    Keyword arguments are its settings. `plugins` are house rules to add: installed ones by name, files by
    `Path`, or objects with hooks.
    """
    if isinstance(name, Path):
        found = ruleset_of(*named_plugin(name))
    else:
        found = name if isinstance(name, Ruleset) else _installed_ruleset(_installed_name(name, "ruleset"))
    if found is None:
        raise PluginError(
            f"the plugin {str(name)!r} provides no ruleset; if it holds house rules, use plugins="
        )
    house_rules: dict[str, object] = {}
    is_several = isinstance(plugins, Iterable) and not isinstance(plugins, str)
    for plugin_name, plugin in map(named_plugin, plugins if is_several else filter(None, [plugins])):
        if house_rules.setdefault(plugin_name, plugin) is not plugin:
            raise PluginError(f"two different plugins are both named {plugin_name!r}")
    if house_rules or settings:
        found = found.configured(house_rules, **settings)
    # Assembling now makes a clash an error here, not at the first character.
    _ = found.character
    return found


def installed_plugins() -> list[InstalledPlugin]:
    """Imports every installed plugin. A broken one is listed with its problem, and stops no other."""

    def status(name: str) -> InstalledPlugin:
        try:
            return InstalledPlugin(name, _installed_ruleset(name), None)
        except PluginError as error:
            return InstalledPlugin(name, None, str(error))

    return [status(name) for name in _entry_points()]


def rulesets() -> list[str]:
    """The names of the installed rulesets that work."""
    return [plugin.name for plugin in installed_plugins() if plugin.ruleset]
