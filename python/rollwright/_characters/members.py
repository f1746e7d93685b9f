"""What a ruleset declares besides fields and actions: derived values, checks and effects."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, Self, TypeVar, overload

from rollwright._characters.fields import Member, as_names
from rollwright._characters.modifiers import Effect, Modifier
from rollwright._errors import RuleError, UsageError
from rollwright._rules.trace import described
from rollwright._rules.values import NotAValue

T = TypeVar("T", covariant=True)
V = TypeVar("V")
C = TypeVar("C")


class Derived(Member, Generic[T]):
    """What `@derived` makes of a method."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self.function, self.name, self.__doc__ = function, function.__name__, function.__doc__

    @property
    def keeps_fractions(self) -> bool:
        """Whether it is annotated as a fraction, and so is not rounded even where it happens to be whole."""
        returns = str(self.function.__annotations__.get("return"))
        return "float" in returns or "Fraction" in returns

    if TYPE_CHECKING:
        # At run time, a `_core.SheetValue` takes its place on the class.
        @overload
        def __get__(self, character: None, owner: type) -> Self: ...
        @overload
        def __get__(self, character: object, owner: type) -> T: ...
        def __get__(self, character: object, owner: type) -> Any: ...

    def __call__(self, character: object) -> T:
        """The formula alone, with no modifiers: how a replacement builds on what it replaces."""
        return self.function(character)


def derived(function: Callable[[C], V]) -> Derived[V]:
    """A value that follows from the rest of the sheet. Modifiers can change it."""
    return Derived(function)


class Check(Member):
    """A limit if `in_play`, and otherwise a creation rule."""

    def __init__(self, function: Callable[[Any], object], *, in_play: bool) -> None:
        self.function, self.name, self.__doc__ = function, function.__name__, function.__doc__
        self.in_play = in_play

    def __call__(self, character: object) -> None:
        if self.function(character) is not None:
            advice = RuleError(f"{self.name} must return nothing; state each rule with `rw.require`")
            raise RuleError(described(advice, self.function))


def limit(function: Callable[[C], None]) -> Check:
    """Each `rw.require` inside must hold for the character to exist at all."""
    return Check(function, in_play=True)


def creation_rule(function: Callable[[C], None]) -> Check:
    """Each `rw.require` inside that fails is listed by `creation_problems()`."""
    return Check(function, in_play=False)


class EffectSlot(NotAValue):
    """One effect on one character. Numbers are 0 while it is off, and where it has no such duration."""

    instead = "an effect's `.active` or `.points`"

    def __init__(self, name: str, stored: Effect | None) -> None:
        self.name, self._stored = name, stored

    def _number(self, field: str) -> int:
        return getattr(self._stored, field, None) or 0

    @property
    def active(self) -> bool:
        return self.points > 0

    @property
    def points(self) -> int:
        return self._number("points")

    @property
    def rounds(self) -> int:
        return self._number("rounds")

    @property
    def seconds(self) -> int:
        return self._number("seconds")

    def start(
        self,
        points: int = 1,
        *,
        rounds: int | None = None,
        seconds: int | None = None,
        outlasts_events: bool = False,
    ) -> None:
        """Turns it on, inside a rule. A duration left out is the declared one, and 0 is none."""
        self._refuse()

    def end(self) -> None:
        """Turns it off, inside a rule."""
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise UsageError("characters cannot be changed outside a rule; use with_effect() or without_effect()")


@dataclass(eq=False)
class DeclaredEffect(Member):
    """What `effect(...)` declares. Read from a character, it is that character's `EffectSlot`."""

    modifiers: tuple[Modifier, ...] = ()
    rounds: int | None = None
    seconds: int | None = None
    until: tuple[str, ...] = ()
    again: Literal["replace", "strongest", "add"] = "replace"
    doc: str | None = None

    @overload
    def __get__(self, character: None, owner: type) -> Self: ...
    @overload
    def __get__(self, character: object, owner: type) -> EffectSlot: ...
    def __get__(self, character: Any, owner: type) -> Any:
        return self if character is None else character.effect(self.name)


def effect(
    *modifiers: Modifier,
    rounds: int | None = None,
    seconds: int | None = None,
    until: str | Iterable[str] = (),
    again: Literal["replace", "strongest", "add"] = "replace",
    doc: str | None = None,
) -> DeclaredEffect:
    """A spell or condition that rules can start, which ends with the first of its durations.

    Started while it runs, it is replaced, or the `strongest` stays, or the points `add` up.
    """
    return DeclaredEffect(modifiers, rounds, seconds, as_names(until), again, doc)
