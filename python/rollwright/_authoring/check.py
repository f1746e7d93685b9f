"""Tries a plugin the way its users will, and reports what breaks, at the author's own file and line."""

from __future__ import annotations

import re
import sys
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from rollwright import _core
from rollwright._authoring.agreement import disagreements
from rollwright._authoring.probes import bound_with, calls_of, stat_lines
from rollwright._characters.actions import Action, Bound
from rollwright._characters.character import Character
from rollwright._errors import CharacterError, LimitError, PluginError, RefusedError, UnknownNameError
from rollwright._odds import odds
from rollwright._plugins.assembly import changes
from rollwright._plugins.discovery import imported, installed_plugins, named_plugin, ruleset_of
from rollwright._plugins.ruleset import Example, Ruleset
from rollwright._rules.trace import described
from rollwright._trials import simulate

_CALLS_PER_STAT_LINE = 2
_TRIALS = 2_000


@dataclass
class Report:
    """What `check_plugin` found, and how many characters, calls and examples it tried."""

    name: str
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What could not be checked."""
    characters: int = 0
    calls: int = 0
    examples: int = 0

    def __str__(self) -> str:
        verdict = (
            f"{len(self.problems)} problem{'s' * (len(self.problems) > 1)}"
            if self.problems
            else "no problems"
        )
        tried = f"characters: {self.characters}, calls: {self.calls}, worked examples: {self.examples}"
        lines = [*(f"- {problem}" for problem in self.problems), *(f"note: {note}" for note in self.notes)]
        return "\n".join([f"{self.name}: {verdict} ({tried})", *lines])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_plugin(plugin: object) -> Report:
    """Checks an installed plugin by name, a file or project folder by `Path`, a module, or a `Ruleset`.

    A house-rule plugin is checked on each installed ruleset that it changes.
    """
    report = Report(str(getattr(plugin, "name", getattr(plugin, "__name__", plugin))))
    try:
        games = _games_of(plugin)
    except PluginError as error:
        report.problems.append(str(error))
        return report
    for game in games:
        _Checker(game, report).run()
    return report


def _games_of(given: object) -> list[Ruleset[Any]]:
    if isinstance(given, Ruleset):
        return [given]
    try:
        name, plugin = (
            _from_project(given) if isinstance(given, Path) and given.is_dir() else named_plugin(given)
        )
    except UnknownNameError:
        if not (Path(str(given)) / "pyproject.toml").is_file():
            raise
        name, plugin = _from_project(Path(str(given)))
    if own := ruleset_of(name, plugin):
        return [own]
    games = [each.ruleset for each in installed_plugins() if each.ruleset]
    changed = [game.configured({name: plugin}) for game in games if changes(name, plugin, game)]
    if not changed:
        raise PluginError(f"the plugin {name!r} provides no ruleset, and changes none that is installed")
    return changed


def _from_project(folder: Path) -> tuple[str, object]:
    """The plugin of a project that has not been installed."""
    try:
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        name, module = next(iter(project["entry-points"]["rollwright"].items()))
    except (OSError, ValueError, KeyError, StopIteration):
        raise PluginError(
            f"{folder / 'pyproject.toml'} has no entry point in the group 'rollwright'"
        ) from None
    sys.path += [str(folder.resolve()), str(folder.resolve() / "src")]
    return name, imported(name, lambda: import_module(module))


class _Checker:
    def __init__(self, game: Ruleset[Any], report: Report) -> None:
        self._game, self._report = game, report
        self._causes: set[str] = set()

    def run(self) -> None:
        pair: list[Character] = []
        with self._watching("making a character", None):
            pair = [self._game.generate(seed=seed) for seed in (1, 2)]
        if not pair:
            return
        for example in self._game.examples if not self._game.plugins else ():
            with self._watching(f"replaying {example.title!r}", example.build):
                self._replay(example)
        characters = list(self._characters(pair[0]))
        for action in self._game.character.__rulebook__.of_kind(Action).values():
            with self._watching(f"calling {action.name}", action.function):
                self._try_action(action, pair, characters)

    @contextmanager
    def _watching(self, doing: str, source: Callable[..., object] | None) -> Iterator[None]:
        """Files any error as a problem, once for each cause."""
        try:
            yield
        except Exception as error:
            cause = described(error, source)
            if (kind := re.sub(r"(?<!:)-?\b\d+", "", cause)) not in self._causes:
                self._causes.add(kind)
                self._report.problems.append(f"{cause} (while {doing})")

    def _replay(self, example: Example) -> None:
        self._report.examples += 1
        built: Any = example.build(self._game)
        read = (
            _core.roll(built, faces=example.faces).__getitem__ if isinstance(built, Bound) else built.value_of
        )
        if wrong := [
            f"{name} is {read(name)!r}, not {value!r}"
            for name, value in example.expect.items()
            if read(name) != value
        ]:
            raise PluginError("; ".join(wrong))

    def _characters(self, start: Character) -> Iterator[tuple[str, Character]]:
        for line in stat_lines(type(start), Random(1)):
            stats = ", ".join(f"{name}={value}" for name, value in line.items())
            with self._watching(f"making a character with {stats}", None):
                try:
                    character = start.replace(**line)
                except CharacterError as error:
                    # Without a cause, the ruleset refused it on purpose.
                    if error.__cause__:
                        raise
                    continue
                character.creation_problems()
                self._report.characters += 1
                yield stats, character

    def _try_action(
        self, action: Action[..., Any], pair: list[Character], characters: list[tuple[str, Character]]
    ) -> None:
        calls = list(calls_of(action, *pair))
        if not calls and action.name not in vars(Character):
            self._report.notes.append(
                f"found no arguments that {action.name} takes, so only worked examples can try it"
            )
        for arguments in calls:
            with self._watching(f"trying {action(pair[0], **arguments)}", action.function):
                self._try_call(action(pair[0], **arguments), compare=True)
        random = Random(1)
        for stats, character in characters if calls else ():
            for place, arguments in enumerate(random.choices(calls, k=_CALLS_PER_STAT_LINE)):
                with self._watching(f"trying {action.name} with {stats}", action.function):
                    self._try_call(
                        bound_with(action, character, arguments, as_target=place == 1), compare=False
                    )

    def _try_call(self, bound: Bound[Any], *, compare: bool) -> None:
        self._report.calls += 1
        try:
            try:
                odds(bound, exact=False)
                found = list(disagreements(bound)) if compare else []
            except LimitError:
                found = []
                simulate(bound, _TRIALS, seed=1)
            _ = _core.roll(bound, seed=1).after
        except RefusedError as error:
            if any(
                re.fullmatch(r"-?\d+".join(map(re.escape, parts)), str(error))
                for parts in bound.compiled.refusals
            ):
                return
            raise
        if found:
            raise PluginError(found[0])
