"""Everything that one character class declares, sorted by kind and checked against itself."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from rollwright import _core
from rollwright._characters.fields import Choice, Member, Pool, Stat
from rollwright._characters.members import Check, DeclaredEffect, Derived
from rollwright._characters.modifiers import Item
from rollwright._characters.provenance import PROVENANCE
from rollwright._characters.record import Record, types_in
from rollwright._errors import UnknownNameError
from rollwright._names import fold_name, match_name, resolve_name
from rollwright._rules.trace import rule_error

M = TypeVar("M", bound=Member)


class Rulebook:
    def __init__(self, character: type[Record], events: tuple[str, ...]) -> None:
        self.members: dict[str, Member] = {}
        for ancestor in reversed(character.__mro__):
            declared = vars(ancestor).get("__members_declared__", {})
            for name in self.members.keys() & {*vars(ancestor), *vars(ancestor).get("__annotations__", ())}:
                if name not in declared:
                    raise rule_error(
                        f"{ancestor.__name__}.{name} hides a declared member; declare it in the same way"
                    )
            self.members.update(declared)
        self.fields = character.__pydantic_fields__
        self.stats = self.of_kind(Stat)
        self.pools = self.of_kind(Pool)
        pools = self.pools.items()
        self.maxima = {name: pool.maximum for name, pool in pools if isinstance(pool.maximum, str)}
        """By pool, the value that is its maximum."""
        self.shields = {name: pool.shields for name, pool in pools if pool.shields}
        self.derived: dict[str, Derived[Any]] = self.of_kind(Derived)
        values = enumerate([*self.stats, *self.derived, *self.pools], PROVENANCE + 1)
        self.on_sheet = {name: place for place, name in values}
        """Each value's place in a character's sheet, which is a tuple so that characters are small."""
        self.effects = self.of_kind(DeclaredEffect)
        self.checks = self.of_kind(Check)
        self.statuses = {
            name: choice.options for name, choice in self.of_kind(Choice).items() if choice.writable
        }
        self.item_fields = [name for name, field in self.fields.items() if _holds_items(field.annotation)]

        abbreviations = {short: name for name, stat in self.stats.items() for short in stat.abbreviations}
        self.field_spellings = {name: name for name in self.fields} | abbreviations
        self.folded_fields = {fold_name(spelling): name for spelling, name in self.field_spellings.items()}
        self.modifiable_spellings = {name: name for name in [*self.stats, *self.derived]} | abbreviations
        whole_fields = {name: name for name, field in self.fields.items() if field.annotation is int}
        self.number_spellings = self.modifiable_spellings | whole_fields
        self.value_spellings = self.field_spellings | self.modifiable_spellings

        pool_events = [event for pool in self.pools.values() for event in pool.refills + pool.empties]
        effect_events = [event for effect in self.effects.values() for event in effect.until]
        self.events = tuple(dict.fromkeys([*events, *pool_events, *effect_events]))

        self.sheets: _core.Shapes[Any] = _core.Shapes()
        self.creation_checks: _core.Shapes[Any] = _core.Shapes()

    def of_kind(self, kind: type[M]) -> dict[str, M]:
        return {name: member for name, member in self.members.items() if isinstance(member, kind)}

    def check_names(self) -> None:
        """Refuses a pool or effect that names something the character does not have."""
        try:
            for pool in self.pools.values():
                if isinstance(pool.maximum, str):
                    _spelt_exactly(pool.maximum, {**self.stats, **self.derived}, f"maximum of {pool.name}")
                if pool.shields:
                    _spelt_exactly(pool.shields, self.pools, f"pool for {pool.name} to shield")
            for effect in self.effects.values():
                for modifier in effect.modifiers:
                    resolve_name(
                        modifier.target, self.modifiable_spellings, f"value for {effect.name} to modify"
                    )
        except UnknownNameError as error:
            raise rule_error(str(error)) from None


def _spelt_exactly(name: str, names: Mapping[str, object], what: str) -> None:
    if name not in names:
        raise UnknownNameError(f"write {match_name(name, names, what)!r} as the {what}")


def _holds_items(annotation: object) -> bool:
    return any(isinstance(part, type) and issubclass(part, Item) for part in types_in(annotation))
