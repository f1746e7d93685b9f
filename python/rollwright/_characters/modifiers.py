"""Modifiers, and the items and effects that carry them. All are plain data."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from rollwright._characters.fields import as_names, dice_free
from rollwright._characters.record import Record
from rollwright._errors import CharacterError
from rollwright._names import fold_name
from rollwright._rules.roller import parse
from rollwright._rules.values import exact

Operation: TypeAlias = Literal["set", "add", "multiply", "cap", "floor"]
GivenAmount: TypeAlias = int | float | Fraction | str


def _whole_or_formula(amount: object) -> object:
    if isinstance(amount, float):
        amount = exact(amount)
    if isinstance(amount, Fraction):
        return amount.numerator if amount.denominator == 1 else str(amount)
    return amount


class Modifier(Record):
    """A change to a stat or derived value, for as long as its item or effect is active."""

    target: str
    operation: Operation = "add"
    amount: Annotated[int | str, BeforeValidator(_whole_or_formula)]
    """A whole number, or dice-free notation such as `"3/2"` or `"@level // 2"`."""
    kind: str | None = None
    """Modifiers of one kind stack as the ruleset's `stacking` says."""

    @model_validator(mode="after")
    def _check_formula(self) -> Self:
        if isinstance(self.amount, str):
            notation = parse(dice_free(self.amount))
            if fold_name(self.target) in map(fold_name, notation.variables) and self.target != "points":
                raise CharacterError(f"values depend on themselves in a cycle: {self.target} → {self.target}")
        return self


def _modifier(target: str, operation: Operation, amount: GivenAmount, kind: str | None) -> Modifier:
    return Modifier.model_construct().replace(target=target, operation=operation, amount=amount, kind=kind)


def add(target: str, amount: GivenAmount, *, kind: str | None = None) -> Modifier:
    """Plus `amount`, which may be negative."""
    return _modifier(target, "add", amount, kind)


def multiply(target: str, amount: GivenAmount, *, kind: str | None = None) -> Modifier:
    """Times `amount`."""
    return _modifier(target, "multiply", amount, kind)


def set_to(target: str, amount: GivenAmount, *, kind: str | None = None) -> Modifier:
    """Replaces the value with `amount`."""
    return _modifier(target, "set", amount, kind)


def cap(target: str, amount: GivenAmount, *, kind: str | None = None) -> Modifier:
    """At most `amount`."""
    return _modifier(target, "cap", amount, kind)


def floor(target: str, amount: GivenAmount, *, kind: str | None = None) -> Modifier:
    """At least `amount`."""
    return _modifier(target, "floor", amount, kind)


class Item(Record):
    """Something carried. Any field of a character that holds items applies their modifiers."""

    name: str = ""
    equipped: bool = True
    modifiers: tuple[Modifier, ...] = ()

    @property
    def active(self) -> bool:
        """Whether its modifiers apply. A ruleset's own kind of item may ask for more."""
        return self.equipped


class Effect(Record):
    """A running spell or condition. It ends when any of its durations does, and with none it lasts."""

    points: int = Field(default=1, ge=1)
    """Its strength, which its modifiers read as `@points`."""
    rounds: int | None = Field(default=None, ge=1)
    seconds: int | None = Field(default=None, ge=1)
    until: Annotated[tuple[str, ...], BeforeValidator(as_names)] = ()
    """Events that end it, besides those of the ruleset's effect of the same name."""
    outlasts_events: bool = False
    modifiers: tuple[Modifier, ...] = ()
    """Added to those of the ruleset's effect of the same name."""
