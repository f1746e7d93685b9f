"""A draft that stands for whichever of several characters is picked when the rule runs.

A read selects among them and a write is guarded, so a rule is traced once for all of them, not once each.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from numbers import Real
from operator import methodcaller
from typing import Any, NamedTuple, TypeVar, cast

from rollwright._characters.collection_drafts import MappingDraft, SequenceDraft
from rollwright._characters.drafts import Draft, Holder, ModelHolder
from rollwright._characters.effects import DraftEffect
from rollwright._characters.state import CharacterState
from rollwright._rules.flow import when
from rollwright._rules.logic import any_of, choose
from rollwright._rules.values import Name, Number, Value

T = TypeVar("T")


def selected(flags: Sequence[bool], values: Sequence[T]) -> T:
    """The first value whose flag holds, or else the last."""
    found = values[-1]
    for flag, value in zip(flags[-2::-1], values[-2::-1], strict=True):
        found = choose(flag, value, found)
    return found


class Choice(NamedTuple):
    """Which of some candidates is meant."""

    flags: Sequence[bool]
    """Wherever the choice is used, exactly one holds."""
    marks: Sequence[bool]
    """Flags for `selected`, which may take fewer steps than those above."""
    tell_apart: Callable[[Sequence[Hashable]], None]
    """Is given what each candidate has, where that differs and cannot be selected, as with dice text.

    The trace then goes on with the first candidate's, and must not be used.
    """
    drafts: dict[tuple[int, ...], Any]
    """Those made so far, by their members, since a rule may ask whether one belonging `is` another."""

    def agree(self, found: Sequence[Hashable]) -> bool:
        if differ := any(each != found[0] for each in found):
            self.tell_apart(found)
        return not differ

    def same(self, found: Sequence[T]) -> T:
        self.agree(found)
        return found[0]

    def merge(self, found: Sequence[Any]) -> Any:
        """One thing to stand for what each candidate has."""
        first, any_unknown = found[0], any(isinstance(each, Value) for each in found)
        if len(found) == 1 or not self.agree([_form(each, any_unknown) for each in found]):
            return first
        if isinstance(first, Draft | SequenceDraft | MappingDraft):
            return self.drafts.setdefault(tuple(map(id, found)), self._draft_of(found))
        return selected(self.marks, found) if any_unknown else first

    def _draft_of(self, found: Sequence[Any]) -> Any:
        first = found[0]
        if isinstance(first, Draft):
            holder = ChosenCharacter if isinstance(first._holder, CharacterState) else ChosenModel
            return holder(self, [each._holder for each in found]).draft
        if isinstance(first, SequenceDraft):
            return SequenceDraft(ChosenHolder(self, [each._holder for each in found]))
        return ChosenMapping(self, found)

    def apply(self, members: Sequence[T], change: Callable[[T], object]) -> None:
        for flag, member in zip(self.flags, members, strict=True):
            with when(flag):
                change(member)


def _form(found: Any, any_unknown: bool) -> Hashable:
    """What must be alike. A rule may branch on a plain number, so that is selected only among rule values."""
    if isinstance(found, Draft | MappingDraft):
        return cast(Hashable, found.__class__)
    if isinstance(found, SequenceDraft):
        return SequenceDraft, len(found)
    if any_unknown and isinstance(found, Value | str | Real):
        return Name if isinstance(found, Name | str) else Number
    return cast(Hashable, found)


class ChosenDraft(Draft):
    """A subclass, so that Python asks it first on either side of `==`."""

    __slots__ = ()


class ChosenHolder(Holder):
    def __init__(self, choice: Choice, members: Sequence[Any]) -> None:
        Holder.__init__(self, members[0].arguments, members[0].read)
        self.choice, self.members = choice, members

    def get(self, key: Any) -> Any:
        return self.choice.merge([member.get(key) for member in self.members])

    def set(self, key: Any, value: object) -> None:
        self.choice.apply(self.members, methodcaller("set", key, value))


class ChosenModel(ChosenHolder, ModelHolder):
    def __init__(self, choice: Choice, members: Sequence[Any]) -> None:
        super().__init__(choice, members)
        self.model, self.draft = members[0].model, ChosenDraft(self)

    def get(self, key: str) -> Any:
        return super().get(key) if self._holds(key) else ModelHolder.get(self, key)

    def same_as(self, other: object) -> bool:
        pairs = zip(self.choice.flags, self.members, strict=True)
        return any_of(flag & (member.draft == other) for flag, member in pairs)

    def role(self) -> str:
        place = selected(self.choice.marks, range(len(self.members)))
        return "|".join([f"{place}", *(member.role() for member in self.members)])

    def _holds(self, key: str) -> bool:
        """Whether each member gives this for itself. Methods and actions run once, on the chosen draft."""
        return key in self.model.__pydantic_fields__


class ChosenCharacter(ChosenModel, CharacterState):
    def _holds(self, key: str) -> bool:
        return super()._holds(key) or key in self.model.__rulebook__.derived

    def base(self, name: str) -> Any:
        return self.choice.merge([member.base(name) for member in self.members])

    def effect(self, name: str) -> DraftEffect:
        return ChosenEffect(self.choice, [member.effect(name) for member in self.members])

    def every_effect(self) -> list[DraftEffect]:
        names = [tuple(effect.name for effect in member.every_effect()) for member in self.members]
        return list(
            map(self.effect, names[0]) if self.choice.agree(names) else self.members[0].every_effect()
        )

    def store(self, name: str, value: Any) -> None:
        self.choice.apply(self.members, methodcaller("store", name, value))

    def trigger(self, event: str) -> None:
        self.choice.apply(self.members, methodcaller("trigger", event))

    def elapse(self, rounds: int, seconds: int) -> None:
        self.choice.apply(self.members, methodcaller("elapse", rounds, seconds))

    def without_effects(self, name: str) -> Any:
        return self.choice.merge([member.without_effects(name) for member in self.members])


class ChosenEffect(DraftEffect):
    def __init__(self, choice: Choice, members: Sequence[DraftEffect]) -> None:
        self.name, self._choice, self._members = members[0].name, choice, members

    @property
    def modifiers(self) -> Any:
        lists = [member.modifiers for member in self._members]
        if not self._choice.agree([len(each) for each in lists]):
            return lists[0]
        return [self._choice.merge(each) for each in zip(*lists, strict=True)]

    def _number(self, field: str) -> int:
        return selected(self._choice.marks, [member._number(field) for member in self._members])

    def start(self, *args: Any, **keywords: Any) -> None:
        self._choice.apply(self._members, methodcaller("start", *args, **keywords))

    def end(self) -> None:
        self._choice.apply(self._members, methodcaller("end"))

    def count_in_seconds(self, seconds_per_round: int) -> None:
        self._choice.apply(self._members, methodcaller("count_in_seconds", seconds_per_round))


class ChosenMapping(MappingDraft):
    def __init__(self, choice: Choice, members: Sequence[MappingDraft]) -> None:
        self._choice, self._members = choice, members

    def __getitem__(self, key: Hashable) -> Any:
        return self._choice.merge([member[key] for member in self._members])

    def get(self, key: Hashable, default: Any = None) -> Any:
        return self._choice.merge([member.get(key, default) for member in self._members])

    def __setitem__(self, key: Hashable, value: object) -> None:
        self._choice.apply(self._members, methodcaller("__setitem__", key, value))

    def __contains__(self, key: object) -> bool:
        return self._choice.same([key in member for member in self._members])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._choice.same([tuple(member) for member in self._members]))
