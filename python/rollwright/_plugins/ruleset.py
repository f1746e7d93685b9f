"""A game: its character class, its settings, and what it says about itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from types import ModuleType
from typing import Any, Generic, Self, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from pydantic import ValidationError

from rollwright import _core
from rollwright._characters.character import Character, Settings
from rollwright._characters.record import problems_in
from rollwright._errors import CharacterError, LimitError, UsageError
from rollwright._names import match_name
from rollwright._plugins.assembly import assemble
from rollwright._plugins.modules import Travelling

C = TypeVar("C", bound=Character)

_MOST_DRAWS = 10_000

# Equal rulesets share one class, so that their characters compare equal.
_classes: WeakValueDictionary[object, type[Any]] = WeakValueDictionary()


@dataclass(frozen=True)
class Ruling:
    """A place where the ruleset had to decide something: how to read its rulebook, or a house rule."""

    topic: str
    decision: str
    house_rule: bool = False
    """True where the rulebook is silent, and the rule is ours."""
    setting: str | None = None
    """The setting that changes it. Without one, a plugin can."""


@dataclass(frozen=True)
class Example:
    """A worked example, which `rollwright plugin check` replays."""

    title: str
    build: Callable[[Any], object]
    """Given the ruleset, returns a character or a bound action."""
    expect: Mapping[str, object]
    """The character's values, or the roll's outputs and state afterwards, by name."""
    faces: Sequence[int] = ()


Migration: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]


class Ruleset(Generic[C]):
    """A game: its character class, settings, rulings and worked examples."""

    def __init__(
        self,
        name: str,
        *,
        version: int = 1,
        character: type[C],
        title: str = "",
        credit: str = "",
        rulings: Iterable[Ruling] = (),
        examples: Iterable[Example] = (),
        migrations: Mapping[int, Migration] | None = None,
    ) -> None:
        self.name, self.version, self.title, self.credit = name, version, title or name, credit
        self.rulings, self.examples = tuple(rulings), tuple(examples)
        self.migrations = dict(migrations or {})
        """By old version, how to turn a saved character's fields into those of the next version."""
        self.settings: Settings = character.settings
        self.plugins: Mapping[str, object] = {}
        """The house-rule plugins in use, by name."""
        self._base = character
        self._provider: Mapping[str, object] = {}

    def configured(self, plugins: Mapping[str, object] | None = None, /, **settings: Any) -> Self:
        """The same game with these settings changed and these house-rule plugins added."""
        model = type(self.settings)
        changes = {
            match_name(name, model.model_fields, f"setting of {self.name}"): settings[name]
            for name in settings
        }
        other = self._copy(plugins=dict(sorted({**self.plugins, **(plugins or {})}.items())))
        try:
            other.settings = model(**vars(self.settings) | changes)
        except ValidationError as error:
            raise UsageError("; ".join(problems_in(error, model))) from None
        return other

    def provided_by(self, name: str, plugin: object) -> Self:
        """The same game, with the hooks of the plugin that provides it."""
        return self._copy(_provider={name: plugin})

    def _copy(self, **changes: object) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), **changes)
        vars(other).pop("character", None)
        return other

    @cached_property
    def character(self) -> type[C]:
        """The character class. Call it with fields to make a character."""
        if (found := _classes.get(self._identity)) is None:
            made = assemble(self, self._base, self.settings, {**self._provider, **self.plugins})
            found = _classes.setdefault(self._identity, made)
        return found

    def adopt(self, character: Character) -> C:
        """The same character under these settings and house rules, to compare before and after."""
        return character._remade(self.character, {})

    def generate(self, seed: Any = None, **fields: Any) -> C:
        """A random character that breaks no creation rule. `fields` are fixed instead of drawn."""
        random, problems = Random(_core.resolve_seed(seed)), []
        fixed = self.character._respelt(fields)
        for _ in range(_MOST_DRAWS):
            try:
                character = self.character(**{**self.character.random_fields(random, fixed), **fixed})
            except CharacterError as error:
                problems = error.problems
                if error.__cause__ or any(
                    problem.startswith((*(f"{name}:" for name in fixed), "unknown field"))
                    for problem in problems
                ):
                    raise
                continue
            if not (problems := character.creation_problems()):
                return character
        raise LimitError(
            f"found no legal character in {_MOST_DRAWS} draws; the last one's problem: {problems[0]}"
        )

    @property
    def _identity(self) -> object:
        plugins = tuple((name, id(plugin)) for name, plugin in {**self._provider, **self.plugins}.items())
        return self.name, self.version, self._base, self.settings, plugins

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ruleset) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __getstate__(self) -> dict[str, Any]:
        """A module travels as its name. Examples and migrations may be lambdas, so they stay behind."""
        # Modules go first, since the classes that follow may be found only in them.
        state: dict[str, Any] = {"_provider": {}, "plugins": {}, **vars(self)}
        state |= {"examples": (), "migrations": {}}
        state.pop("character", None)
        for group in ("plugins", "_provider"):
            state[group] = {
                name: Travelling(each) if isinstance(each, ModuleType) else each
                for name, each in state[group].items()
            }
        return state

    def __repr__(self) -> str:
        changed = self.settings.model_dump(exclude_defaults=True) | (
            {"plugins": list(self.plugins)} if self.plugins else {}
        )
        options = "".join(f", {name}={value!r}" for name, value in changed.items())
        return f"ruleset({self.name!r}{options})"
