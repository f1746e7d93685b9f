"""The kinds of field that a ruleset declares: stats, pools, choices and statuses."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, cast

from pydantic import AfterValidator, BeforeValidator, Field

from rollwright._errors import CharacterError
from rollwright._names import fold_name, resolve_name
from rollwright._rules.roller import parse
from rollwright._rules.trace import rule_error

Amount: TypeAlias = Annotated[int, Field(ge=0)]
"""An argument or field that cannot be negative."""


def _readable_dice(text: object) -> object:
    text = str(text) if type(text) is int else text
    if isinstance(text, str):
        parse(text)
    return text


DiceText: TypeAlias = Annotated[str, BeforeValidator(_readable_dice)]
"""A field that holds notation, such as a weapon's damage. It is checked when the character is made."""


def dice_free(text: str) -> str:
    if parse(text).throws_dice:
        raise CharacterError(f"a formula cannot throw dice, as {text!r} does")
    return text


FormulaText: TypeAlias = Annotated[DiceText, AfterValidator(dice_free)]
"""A field or setting that holds dice-free notation, for `rw.formula`."""


class Member:
    """Anything that a plugin registers on a character."""

    name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name


class DeclaredField(Member, ABC):
    @abstractmethod
    def definition(self) -> tuple[Any, Any]:
        """The annotation and default of the pydantic field."""


@dataclass(eq=False)
class Stat(DeclaredField):
    low: int | None
    high: int | None
    default: int
    abbreviations: tuple[str, ...]
    doc: str | None

    @property
    def abbreviation(self) -> str | None:
        return next(iter(self.abbreviations), None)

    def definition(self) -> tuple[Any, Any]:
        return int, Field(self.default, ge=self.low, le=self.high, description=self.doc)


@dataclass(eq=False)
class Pool(DeclaredField):
    maximum: str | int | None
    starts: int | None
    refills: tuple[str, ...]
    empties: tuple[str, ...]
    shields: str | None
    doc: str | None

    def definition(self) -> tuple[Any, Any]:
        # None stands for "full" until the maximum has been worked out.
        return int, Field(self.starts, ge=0, description=self.doc, json_schema_extra=_without_null_default)


def _without_null_default(schema: dict[str, Any]) -> None:
    if schema.get("default", 0) is None:
        del schema["default"]


@dataclass(eq=False)
class Choice(DeclaredField):
    options: tuple[str, ...]
    default: str | None
    writable: bool
    doc: str | None

    def definition(self) -> tuple[Any, Any]:
        default: Any = ... if self.default is None else self.default
        field = Field(default, description=self.doc, json_schema_extra={"enum": list(self.options)})
        return Annotated[str, one_of(self.options, self.name)], field


def stat(
    low: int | None = None,
    high: int | None = None,
    *,
    default: int | None = None,
    abbreviation: str | Iterable[str] = (),
    doc: str | None = None,
) -> int:
    """A stored number that modifiers can change. `low` and `high` bound what is stored, always."""
    if default is None:
        default = 0 if low is None else low
    if (low is not None and default < low) or (high is not None and default > high):
        raise rule_error(f"the default {default} is outside the stat's range")
    return cast(int, Stat(low, high, default, as_names(abbreviation), doc))


def pool(
    maximum: str | int | None = None,
    *,
    starts: int | None = None,
    refills: str | Iterable[str] = (),
    empties: str | Iterable[str] = (),
    shields: str | None = None,
    doc: str | None = None,
) -> int:
    """Points that stay between 0 and `maximum`, which is a number or the name of a stat or derived value.

    It starts full, or empty if it has no maximum. `refills` and `empties` name events. A pool that
    `shields` another absorbs its losses first.
    """
    if maximum is None and refills:
        raise rule_error("a pool that refills needs a maximum")
    starts = 0 if starts is None and maximum is None else starts
    return cast(int, Pool(maximum, starts, as_names(refills), as_names(empties), shields, doc))


def choice(*options: str, default: str | None = None, doc: str | None = None) -> str:
    """One of these texts, in any letter case or spacing. Rules read it as plain text and cannot write it."""
    if default is not None and default not in options:
        raise rule_error(f"the default {default!r} is not one of the choices")
    return cast(str, Choice(options, default, False, doc))


def status(first: str, *others: str, doc: str | None = None) -> str:
    """One of these texts, starting as the first. Rules can write it, so inside them it is a rule value."""
    return cast(str, Choice((first, *others), first, True, doc))


def one_of(names: Iterable[str], what: str, *, aliases: Mapping[str, str] | None = None) -> BeforeValidator:
    """For `Annotated[str, ...]`: one of `names`, as people type it. `aliases` adds other spellings."""
    spellings = {name: name for name in names} | dict(aliases or {})
    return BeforeValidator(lambda text: resolve_name(text, spellings, what))


def keyed_by(names: Iterable[str] | None, what: str) -> BeforeValidator:
    """For `Annotated[Mapping[str, ...], ...]`: like `one_of` for its keys, none of which may come twice.

    With None for `names`, any key will do.
    """
    spellings = None if names is None else {name: name for name in names}

    def respelt(given: object) -> object:
        if not isinstance(given, Mapping):
            return given
        entries = {}
        for key, value in given.items():
            name = key if spellings is None else resolve_name(key, spellings, what)
            identity = fold_name(str(name)) if spellings is None else name
            if identity in entries:
                raise CharacterError(f"the {what} {name!r} is given twice")
            entries[identity] = name, value
        return dict(entries.values())

    return BeforeValidator(respelt)


def as_names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
