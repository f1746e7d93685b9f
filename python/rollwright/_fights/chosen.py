"""A draft that stands for whichever of several characters is picked when the rule runs.

Only its cells know that. Everything above them, from a derived value to a whole turn, is traced once for all.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from numbers import Real
from typing import Any, cast

from rollwright._characters.collection_drafts import MappingDraft, SequenceDraft
from rollwright._characters.drafts import Draft, Holder, ModelHolder, value_in
from rollwright._characters.effects import DraftEffect
from rollwright._characters.graph import Source, ValueGraph, Working
from rollwright._characters.state import CharacterState
from rollwright._fights.choices import Choice, ChoiceByPlace, Part, selected
from rollwright._rules.cells import Cell
from rollwright._rules.flow import when
from rollwright._rules.reads import path_name
from rollwright._rules.values import Name, Number, Value


def merge(choice: Choice, found: Sequence[Any]) -> Any:
    """One thing to stand for what each candidate has."""
    first, any_unknown = found[0], any(isinstance(each, Value) for each in found)
    if len(found) == 1 or not choice.agree([_form(each, any_unknown) for each in found]):
        return first
    if isinstance(first, Draft | SequenceDraft | MappingDraft):
        members = tuple(map(id, found))
        if members not in choice.drafts:
            choice.drafts[members] = _draft_of(choice, found)
        return choice.drafts[members]
    if isinstance(first, Cell):
        return ChosenCell(choice, found)
    if isinstance(first, DraftEffect):
        return ChosenEffect(choice, found)
    return choice.pick(found) if any_unknown else first


def _form(found: Any, any_unknown: bool) -> Hashable:
    """What must be alike. A rule may branch on a plain number, so that is picked only among rule values."""
    if isinstance(found, Draft | MappingDraft):
        return cast(Hashable, found.__class__)
    if isinstance(found, SequenceDraft):
        return SequenceDraft, len(found)
    if isinstance(found, Cell):
        return Cell, found.kind
    if isinstance(found, DraftEffect):
        return DraftEffect, found.name
    if any_unknown and isinstance(found, Value | str | Real):
        return Name if isinstance(found, Name | str) else Number
    return cast(Hashable, found)


def _draft_of(choice: Choice, found: Sequence[Any]) -> Any:
    first, holders = found[0], [each._holder for each in found]
    if isinstance(first, Draft):
        holder = ChosenCharacter if isinstance(first._holder, CharacterState) else ChosenModel
        return holder(choice, holders).draft
    if isinstance(first, SequenceDraft):
        return SequenceDraft(ChosenHolder(choice, holders))
    return ChosenMapping(choice, found)


def _joined(choice: Choice, parts: Sequence[Part], found: Sequence[Any]) -> Any:
    """One number or text to stand for what was worked out for each part."""
    any_unknown = any(isinstance(each, Value) for each in found)
    forms = {
        index: _form(each, any_unknown)
        for part, each in zip(parts, found, strict=True)
        for index in part.members
    }
    if choice.agree([forms[index] for index in sorted(forms)]) and any_unknown:
        return selected([part.is_meant for part in parts], found)
    return found[0]


class ChosenCell(Cell):
    def __init__(self, choice: Choice, members: Sequence[Cell]) -> None:
        first = members[0]
        super().__init__(first.trace, first.kind, 0, bounds=first.bounds, names=first.names)
        self._choice, self._members = choice, members
        if isinstance(choice, ChoiceByPlace) and (slot := first.slot):
            places = zip(members, choice.places, strict=True)
            if all(cell.slot and cell.slot[:2] == (slot.array, place) for cell, place in places):
                self.slot = slot._replace(place=choice.place, owner=choice)

    def get(self) -> Any:
        return super().get() if self.slot else self._choice.pick([cell.get() for cell in self._members])

    def set(self, value: object) -> None:
        if self.slot:
            return super().set(value)
        for flag, cell in zip(self._choice.flags, self._members, strict=True):
            with when(flag):
                cell.set(value)

    def mark(self, *, written: bool) -> None:
        for cell in self._members if written else ():
            cell.mark(written=True)


class ChosenDraft(Draft):
    """A subclass, so that Python asks it first on either side of `==`."""

    __slots__ = ()


class ChosenHolder(Holder):
    def __init__(self, choice: Choice, members: Sequence[Any]) -> None:
        Holder.__init__(self, members[0].arguments, members[0].read)
        self.choice, self.members = choice, members

    def entry(self, key: Any) -> Any:
        entries = [member.entry(key) for member in self.members]
        if any(isinstance(entry, Value) for entry in entries):
            entries = list(map(value_in, entries))
        return merge(self.choice, entries)


class ChosenModel(ChosenHolder, ModelHolder):
    def __init__(self, choice: Choice, members: Sequence[Any]) -> None:
        super().__init__(choice, members)
        self.model, self.draft = members[0].model, ChosenDraft(self)

    def same_as(self, other: object) -> bool:
        ours, theirs = self.choice, getattr(other, "_holder", None)
        if not isinstance(theirs, ChosenModel):
            return ours.pick([member is theirs for member in self.members])
        numbers = {member: number for number, member in enumerate(self.members)}
        one, another = ([numbers.get(member, -1) for member in each.members] for each in (self, theirs))
        return ours.pick(one) == theirs.choice.pick(another)

    def role(self) -> str:
        paths = [member.read.path for member in self.members]
        first = paths[0]
        for at, step in enumerate(first):
            if isinstance(step, int) and all(
                path == (*first[:at], *path[at : at + 1], *first[at + 1 :]) for path in paths
            ):
                # They are from one list, so a mention need not name them all.
                return path_name(
                    (*first[:at], self.choice.pick([path[at] for path in paths]), *first[at + 1 :])
                )
        place = self.choice.pick(range(len(self.members)))
        return "|".join([f"{place}", *(member.role() for member in self.members)])


class ChosenCharacter(ChosenModel, CharacterState):
    def __init__(self, choice: Choice, members: Sequence[Any]) -> None:
        ValueGraph.__init__(self, members[0].arguments, members[0].read)
        super().__init__(choice, members)

    def get(self, key: str) -> Any:
        if all(member.can_borrow(key) for member in self.members):
            return merge(self.choice, [member.get(key) for member in self.members])
        return super().get(key)

    def working(self, name: str) -> Working:
        """Those who differ in what this one value reads can still share the rest of a turn."""
        parts, workings = self.choice.parts(("value", name)), []
        for part in parts:
            holder = merge(part.choice, [self.members[index].draft for index in part.members])._holder
            workings.append(ValueGraph.working(holder, name))
        return Working(
            name,
            modifiers=[modifier for each in workings for modifier in each.modifiers],
            base=_joined(self.choice, parts, [each.base for each in workings]),
            value=_joined(self.choice, parts, [each.value for each in workings]),
        )

    def sources(self, name: str) -> Sequence[Source]:
        lists = [member.sources(name) for member in self.members]
        if not self.choice.agree([tuple(source.field for source in each) for each in lists]):
            return cast(Sequence[Source], lists[0])
        return [
            Source(merge(self.choice, modifiers), merge(self.choice, owners), fields[0])
            for modifiers, owners, fields in (zip(*each, strict=True) for each in zip(*lists, strict=True))
        ]

    def without_effects(self, name: str) -> Any:
        return merge(self.choice, [member.without_effects(name) for member in self.members])

    def effect(self, name: str) -> DraftEffect:
        return cast(DraftEffect, merge(self.choice, [member.effect(name) for member in self.members]))

    def possible_effects(self) -> list[DraftEffect]:
        lists = [[effect.name for effect in member.possible_effects()] for member in self.members]
        # An effect that was never declared can be named only on those who have it.
        if not self.choice.agree([frozenset(names).difference(self.book.effects) for names in lists]):
            return cast(list[DraftEffect], self.members[0].possible_effects())
        return list(map(self.effect, dict.fromkeys(chain.from_iterable(lists))))

    def every_effect(self) -> list[DraftEffect]:
        lists = [member.every_effect() for member in self.members]
        if not self.choice.agree([tuple(effect.name for effect in each) for each in lists]):
            return cast(list[DraftEffect], lists[0])
        return [ChosenEffect(self.choice, effects) for effects in zip(*lists, strict=True)]

    def pools_resting_on(self, fields: Iterable[str]) -> list[str]:
        pools = {pool for member in self.members for pool in member.pools_resting_on(fields)}
        return [pool for pool in self.book.pools if pool in pools]

    def show(self, stat: str) -> None:
        for member in self.members:
            member.show(stat)


class ChosenEffect(DraftEffect):
    def __init__(self, choice: Choice, members: Sequence[DraftEffect]) -> None:
        first, self._choice, self._members = members[0], choice, members
        self.name, self._declared = first.name, first._declared
        self._bearer = merge(choice, [member._bearer.draft for member in members])._holder
        self._cells = {
            field: ChosenCell(choice, [member._cells[field] for member in members]) for field in first._cells
        }

    @property
    def modifiers(self) -> Any:
        lists = [member.modifiers for member in self._members]
        if not self._choice.agree([len(each) for each in lists]):
            return lists[0]
        return [merge(self._choice, each) for each in zip(*lists, strict=True)]

    def lasts_until(self, event: str) -> bool:
        return self._choice.pick([member.lasts_until(event) for member in self._members])


class ChosenMapping(MappingDraft):
    def __init__(self, choice: Choice, members: Sequence[MappingDraft]) -> None:
        self._choice, self._members = choice, members
        self._holder = ChosenHolder(choice, [member._holder for member in members])

    def _open(self, key: Hashable) -> Cell | None:
        presences = [member._open(key) for member in self._members]
        return merge(self._choice, presences) if all(presences) else None

    def _list(self, key: Hashable) -> None:
        for member in self._members:
            member._list(key)

    def __contains__(self, key: object) -> bool:
        return self._choice.same([key in member for member in self._members])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._choice.same([tuple(member) for member in self._members]))
