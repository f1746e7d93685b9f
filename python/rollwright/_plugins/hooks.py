"""The hooks that a plugin implements. A character class's own members come in through them too."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import pluggy

API_VERSION = 1
"""A plugin may set `ROLLWRIGHT_API` to the version that it was written for."""

hookspec = pluggy.HookspecMarker("rollwright")
hookimpl = pluggy.HookimplMarker("rollwright")

Members: TypeAlias = Mapping[str, object] | Iterable[object] | None
"""What a hook adds: by name, or as a list of functions that carry their own names."""


@hookspec
def rollwright_ruleset() -> Any:
    """The `Ruleset` that this plugin provides."""


@hookspec
def rollwright_stats(ruleset: Any) -> Members:
    """Stats, pools, choices, statuses and effects for this ruleset."""


@hookspec
def rollwright_derivations(ruleset: Any) -> Members:
    """Derived values, limits and creation rules for this ruleset."""


@hookspec
def rollwright_actions(ruleset: Any) -> Members:
    """Actions for this ruleset."""
