"""From a file's data to a character. A file can name installed plugins, and never code of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, overload

from rollwright._characters.character import Character
from rollwright._errors import CharacterError, FileError, PluginError, UsageError
from rollwright._files.disk import PathLike, as_path
from rollwright._files.header import Header, split
from rollwright._files.paths import built
from rollwright._files.syntax import parse, read_character_text
from rollwright._names import fold_name
from rollwright._plugins import discovery
from rollwright._plugins.ruleset import Ruleset

C = TypeVar("C", bound=Character)
Adjustment: TypeAlias = Callable[[Ruleset[Any]], Ruleset[Any]]


class CharacterFileError(CharacterError, FileError):
    """A file that can be read, but describes a character that cannot exist."""


@overload
def load(path: PathLike, *, ruleset: Ruleset[C]) -> C: ...
@overload
def load(path: PathLike, *, ruleset: str | None = None) -> Any: ...
def load(path: PathLike, *, ruleset: Ruleset[Any] | str | None = None) -> Any:
    """The character in a TOML or JSON file.

    `ruleset` is for a file that names none, or one that is not installed. The file's own settings and
    plugins are added to it.
    """
    return load_adjusted(as_path(path), None if ruleset is None else as_ruleset(ruleset))


def load_adjusted(path: Path, ruleset: Ruleset[Any] | None, adjust: Adjustment | None = None) -> Any:
    """`adjust` has the last word on the file's settings and plugins."""
    data = parse(path, read_character_text(path))
    with blaming(path):
        return character_from(data, ruleset, adjust)


def as_ruleset(given: Ruleset[Any] | str) -> Ruleset[Any]:
    if not isinstance(given, Ruleset | str):
        raise UsageError(f"ruleset must be a ruleset or its name, not {given!r:.60}")
    return given if isinstance(given, Ruleset) else discovery.ruleset(given)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Puts the file's name on what goes wrong with its contents."""
    try:
        yield
    except CharacterError as error:
        raise CharacterFileError(*(f"{path}: {problem}" for problem in error.problems)) from None
    except (FileError, UsageError) as error:
        raise FileError(f"{path}: {error}") from None


def character_from(
    data: Mapping[str, Any], given: Ruleset[Any] | None, adjust: Adjustment | None = None
) -> Any:
    """Finds the ruleset that the header names, configures it, and migrates the fields to its version."""
    header, fields = split(data)
    ruleset = _named_ruleset(header, given, is_empty=not data)
    header.check_ruleset_version(ruleset)
    ruleset = _configured(ruleset, header)
    for version in range(header.ruleset_version or ruleset.version, ruleset.version):
        fields = _migrated(ruleset, version, fields)
    return built((adjust(ruleset) if adjust else ruleset).character, fields)


def _named_ruleset(header: Header, given: Ruleset[Any] | None, *, is_empty: bool) -> Ruleset[Any]:
    if is_empty:
        raise FileError("the file is empty")
    if given is None:
        if not header.ruleset:
            raise FileError('it names no ruleset; begin it with a line such as: ruleset = "NAME"')
        return discovery.ruleset(_never_a_script(header.ruleset, "ruleset"))
    if header.ruleset and fold_name(header.ruleset) != fold_name(given.name):
        raise FileError(f"its ruleset is {header.ruleset!r}, not {given.name!r}")
    return given


def _configured(ruleset: Ruleset[Any], header: Header) -> Ruleset[Any]:
    if names := [name for name in header.plugins if name not in ruleset.plugins]:
        ruleset = discovery.ruleset(ruleset, plugins=[_never_a_script(name, "plugin") for name in names])
    # Not as keywords of `discovery.ruleset`, where a setting named "plugins" would be taken for its own.
    return ruleset.configured(None, **header.settings) if header.settings else ruleset


def _never_a_script(name: str, what: str) -> str:
    if name.endswith(".py"):
        raise FileError(f"a file cannot run the {what} {name!r}; install it, or give it when you load")
    return name


def _migrated(ruleset: Ruleset[Any], version: int, fields: dict[str, Any]) -> dict[str, Any]:
    """A version that registers no migration left the fields as they were."""
    if version not in ruleset.migrations:
        return fields
    blame = f"{ruleset.name}'s migration from version {version}"
    try:
        migrated = ruleset.migrations[version](deepcopy(fields))
    except Exception as error:
        raise FileError(f"{blame} failed: {error!r}") from error
    if not isinstance(migrated, dict):
        raise PluginError(f"{blame} should return the fields, not {migrated!r:.60}")
    return migrated
