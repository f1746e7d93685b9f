"""Which of several fighters is meant, when that is known only as the rule runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Hashable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from rollwright._rules.arrays import pick
from rollwright._rules.logic import choose
from rollwright._rules.trace import ALWAYS, rule_error
from rollwright._rules.values import Value

T = TypeVar("T")


def selected(flags: Sequence[bool], values: Sequence[T]) -> T:
    """The first value whose flag holds, or else the last."""
    found = values[-1]
    for flag, value in zip(flags[-2::-1], values[-2::-1], strict=True):
        found = choose(flag, value, found)
    return found


def anywhere(value: T) -> T:
    """The value, to be read even outside the guards that it was made in."""
    if isinstance(value, Value):
        value = copy(value)
        cast(Value, value).needs = ALWAYS
    return value


class Kinds:
    """Who can stand in for whom: as actor, as target, or in working out one derived value."""

    def __init__(self) -> None:
        self.labels: dict[tuple[Hashable, int], Hashable] = {}
        """By topic and place. Fighters with equal labels are of one kind."""
        self.is_final = False

    def tell_apart(self, topic: Hashable, places: Sequence[int], found: Sequence[Hashable]) -> None:
        if self.is_final:
            raise rule_error("a turn must read the same things each time that it is traced")
        for place, label in zip(places, found, strict=True):
            self.labels[topic, place] = self.labels.get((topic, place)), label


class Part(NamedTuple):
    """The candidates of one kind."""

    choice: Choice
    members: Sequence[int]
    """Their indexes among all the candidates."""
    is_meant: bool


class Choice(ABC):
    """It always means a real candidate, even where its turn is not taken, so reading through it is safe."""

    def __init__(self, kinds: Kinds, places: Sequence[int], topic: Hashable = None) -> None:
        self.kinds, self.places, self.topic = kinds, places, topic
        self.drafts: dict[tuple[int, ...], Any] = {}
        """Those made so far, by their members, since a rule may ask whether one belonging `is` another."""
        self._parts: dict[Hashable, list[Part]] = {}

    @property
    @abstractmethod
    def flags(self) -> Sequence[bool]:
        """Wherever the choice is used, exactly one holds."""

    @abstractmethod
    def pick(self, values: Sequence[T]) -> T:
        """Of a value for each candidate, that of the one who is meant."""

    @abstractmethod
    def _among(self, members: Sequence[int], is_meant: bool, topic: Hashable) -> Choice:
        """The choice among some of the candidates, where `is_meant` says whether it falls on one of them."""

    def agree(self, found: Sequence[Hashable]) -> bool:
        """Whether the candidates are alike in something that cannot be picked, such as dice text.

        If not, they are told apart. The trace then goes on with the first one's, and must not be used.
        """
        if differ := any(each != found[0] for each in found):
            self.kinds.tell_apart(self.topic, self.places, found)
        return not differ

    def same(self, found: Sequence[T]) -> T:
        self.agree(found)
        return found[0]

    def parts(self, topic: Hashable) -> list[Part]:
        if topic not in self._parts:
            labels = [self.kinds.labels.get((topic, place)) for place in self.places]
            by_kind: dict[Hashable, list[int]] = {}
            for index, label in enumerate(labels):
                by_kind.setdefault(label, []).append(index)
            numbers = {label: number for number, label in enumerate(by_kind)}
            meant = self.pick([numbers[label] for label in labels])
            self._parts[topic] = parts = []
            for number, members in enumerate(by_kind.values()):
                is_meant = anywhere(meant == number)
                parts.append(Part(self._among(members, is_meant, topic), members, is_meant))
            if len(parts) == 1:
                # A value that many others read is then worked out once for them all.
                parts[0].choice._parts = self._parts
        return self._parts[topic]


class ChoiceByFlags(Choice):
    """Each use takes a step for every candidate, which for a few is quickest."""

    def __init__(
        self,
        kinds: Kinds,
        places: Sequence[int],
        flags: Sequence[bool],
        marks: Sequence[bool],
        topic: Hashable = None,
    ) -> None:
        """`marks` are flags for `selected`, which may take fewer steps than exact ones."""
        possible = [each for each in zip(places, flags, marks, strict=True) if each[1] is not False]
        super().__init__(kinds, [place for place, _, _ in possible], topic)
        self._flags = [anywhere(flag) for _, flag, _ in possible]
        self._marks = [anywhere(mark) for _, _, mark in possible]

    @property
    def flags(self) -> Sequence[bool]:
        return self._flags

    def pick(self, values: Sequence[T]) -> T:
        return selected(self._marks, values)

    def _among(self, members: Sequence[int], is_meant: bool, topic: Hashable) -> Choice:
        rows = [(self.places[index], self._flags[index], self._marks[index]) for index in members]
        places, flags, marks = zip(*rows, strict=True)
        return ChoiceByFlags(self.kinds, places, flags, marks, topic)


class ChoiceByPlace(Choice):
    """Each use is one lookup, however many candidates there are."""

    def __init__(self, kinds: Kinds, places: Sequence[int], place: int, topic: Hashable = None) -> None:
        super().__init__(kinds, places, topic)
        self.place = anywhere(place)

    @cached_property
    def flags(self) -> Sequence[bool]:
        return [anywhere(self.place == place) for place in self.places]

    @cached_property
    def _nearest(self) -> Sequence[int]:
        """For each place, a candidate's index. Repeating a neighbour's keeps a table simple."""
        return [max(bisect(self.places, place) - 1, 0) for place in range(self.places[-1] + 1)]

    def pick(self, values: Sequence[T]) -> T:
        return pick(self.place, [values[index] for index in self._nearest])

    def _among(self, members: Sequence[int], is_meant: bool, topic: Hashable) -> Choice:
        places = [self.places[index] for index in members]
        return ChoiceByPlace(self.kinds, places, choose(is_meant, self.place, places[0]), topic)
