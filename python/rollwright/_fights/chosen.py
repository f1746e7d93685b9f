"""A draft that stands for whichever of several characters is picked when the rule runs.

A read selects among them and a write is guarded, so a rule is traced once for all of them, not once each.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from operator import methodcaller
from typing import Any, NamedTuple, TypeVar, cast

from rollwright._characters.drafts import Draft, Holder, MappingDraft, ModelHolder, SequenceDraft
from rollwright._characters.effects import DraftEffect
from rollwright._characters.state import CharacterState
from rollwright._errors import RuleError
from rollwright._rules.flow import when
from rollwright._rules.logic import choose
from rollwright._rules.values import Value

T = TypeVar("T")


class UnlikeError(RuleError):
    """The rule read something that no selection can stand for, such as dice text, and it differs."""

    def __init__(self, labels: Mapping[Hashable, Hashable]) -> None:
        super().__init__(
            "this rule reads different things from the same fighters each time that it is traced"
        )
        self.labels = labels
        """What was found, by candidate."""


class Choice(NamedTuple):
    """Which candidate is meant. Wherever it is used, exactly one flag holds."""

    candidates: Sequence[Hashable]
    flags: Sequence[bool]
    marks: Sequence[bool] = ()
    """Flags of which the first to hold is meant, or else the last. Selecting by them can share steps."""

    def same(self, found: Sequence[T]) -> T:
        if any(each != found[0] for each in found):
            raise UnlikeError(dict(zip(self.candidates, found, strict=True)))
        return found[0]

    def select(self, values: Sequence[T]) -> T:
        selected = values[-1]
        for flag, value in zip((self.marks or self.flags)[-2::-1], values[-2::-1], strict=True):
            selected = choose(flag, value, selected)
        return selected

    def merge(self, found: Sequence[Any]) -> Any:
        """One thing to stand for what each candidate has."""
        first = found[0]
        if len(found) == 1:
            return first
        if any(isinstance(each, Value) for each in found):
            self.same([each is None for each in found])
            return self.select(found)
        self.same([each.__class__ for each in found])
        if isinstance(first, Draft):
            holder = ChosenCharacter if isinstance(first._holder, CharacterState) else ChosenModel
            return holder(self, [each._holder for each in found]).draft
        if isinstance(first, SequenceDraft):
            self.same([len(each) for each in found])
            return SequenceDraft(ChosenHolder(self, [each._holder for each in found]))
        if isinstance(first, MappingDraft):
            return ChosenMapping(self, found)
        return self.same(found)

    def apply(self, members: Sequence[T], change: Callable[[T], object]) -> None:
        for flag, member in zip(self.flags, members, strict=True):
            with when(flag):
                change(member)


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
        self.model, self.draft = members[0].model, Draft(self)

    def get(self, key: str) -> Any:
        return super().get(key) if self._holds(key) else ModelHolder.get(self, key)

    def role(self) -> str:
        place = self.choice.select(range(len(self.members)))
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
        return [self.effect(name) for name in self.choice.same(names)]

    def trigger(self, event: str) -> None:
        self.choice.apply(self.members, methodcaller("trigger", event))

    def changing(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Each member looks after its own pools as it is written."""
        return nullcontext()


class ChosenEffect(DraftEffect):
    def __init__(self, choice: Choice, members: Sequence[DraftEffect]) -> None:
        self.name, self._choice, self._members = members[0].name, choice, members

    @property
    def modifiers(self) -> Any:
        self._choice.same([len(member.modifiers) for member in self._members])
        lists = [member.modifiers for member in self._members]
        return [self._choice.merge(each) for each in zip(*lists, strict=True)]

    def _number(self, field: str) -> int:
        return self._choice.select([member._number(field) for member in self._members])

    def start(self, *args: Any, **keywords: Any) -> None:
        self._choice.apply(self._members, methodcaller("start", *args, **keywords))

    def end(self) -> None:
        self._choice.apply(self._members, methodcaller("end"))

    def elapse(self, rounds: int, seconds: int) -> None:
        self._choice.apply(self._members, methodcaller("elapse", rounds, seconds))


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
        return iter(cast(tuple[Any, ...], self._choice.same([tuple(member) for member in self._members])))
