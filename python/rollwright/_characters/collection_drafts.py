"""Stand-ins for the lists and mappings that a rule is given. It may change their numbers."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator, MutableMapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, cast

from rollwright._rules.cells import Cell
from rollwright._rules.flow import require, when
from rollwright._rules.logic import all_of, choose, not_
from rollwright._rules.reads import path_name
from rollwright._rules.trace import rule_error
from rollwright._rules.values import Number

if TYPE_CHECKING:
    from rollwright._characters.drafts import Holder


class SequenceDraft(Sequence[Any]):
    def __init__(self, holder: Holder) -> None:
        self._holder = holder

    def __len__(self) -> int:
        return len(self._holder.read.content)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, Number):
            picked = self._picked_by(index)
            value = self[0]
            for place in range(1, len(self)):
                value = choose(picked[place], self[place], value)
            return value
        place = range(len(self))[index]
        return [self[each] for each in place] if isinstance(place, range) else self._holder.get(place)

    def __setitem__(self, index: int | Number, value: object) -> None:
        if not isinstance(index, Number):
            return self._holder.set(range(len(self))[index], value)
        for place, picked in enumerate(self._picked_by(index)):
            with when(picked):
                self._holder.set(place, value)

    def __eq__(self, other: object) -> Any:
        alike = isinstance(other, list | tuple | SequenceDraft) and len(other) == len(self)
        return alike and all_of(map(operator.eq, self, cast(Sequence[Any], other)))

    def __ne__(self, other: object) -> Any:
        return not_(self == other)

    def __iadd__(self, other: object) -> NoReturn:
        self.__getattr__("append")

    def _picked_by(self, index: Number) -> list[bool]:
        name, size = path_name(self._holder.read.path), len(self)
        require((index >= -size) & (index < size), f"{name} has no entry {index}")
        return [index % size == place for place in range(size)]

    def __getattr__(self, name: str) -> NoReturn:
        if hasattr(list, name) and not name.startswith("_"):
            raise rule_error("a rule can change the numbers in a list, but not its length or order")
        raise AttributeError(name)


class MappingDraft(MutableMapping[Any, Any]):
    """A missing key of numbers reads as 0, and writing to it creates it."""

    def __init__(self, holder: Holder) -> None:
        self._holder = holder
        self._present: dict[Hashable, Cell] = {}
        self._keys: tuple[Any, ...] | None = None
        self._listed_in_loop = False
        self._written = [mark[2] for mark in holder.trace.varying if mark[:2] == (holder.read.path, PRESENT)]
        self._written.sort(key=repr)

    def _open(self, key: Hashable) -> Cell | None:
        """Gives the cell that says whether the key is there, if it is one for a whole number."""
        holder = self._holder
        if key not in holder.entries:
            read = holder.item(key, optional=True)
            holder.entries[key] = holder.arguments.entry(read)
            if read.found == "integer":
                present = Cell(holder.trace, "flag", read.terms[0])
                self._present[key] = holder.arguments.cell((*read.path, PRESENT), present)
        return self._present.get(key)

    def __getitem__(self, key: Hashable) -> Any:
        self._open(key)
        return self._holder.get(key)

    def get(self, key: Hashable, default: Any = None) -> Any:
        if not isinstance(default, Number | int):
            return default if key not in self else self[key]  # noqa: SIM401
        present, value = self._open(key), self[key]
        if not present or (type(default) is int and default == 0):
            return value
        return choose(present.get(), value, default)

    def __setitem__(self, key: Hashable, value: object) -> None:
        present = self._open(key)
        self._holder.set(key, value)
        if present:
            present.set(True)
        self._list(key)

    def _list(self, key: Hashable) -> None:
        if key not in self._written:
            self._written.append(key)
            if self._listed_in_loop:
                self._holder.trace.varying.add((self._holder.read.path, PRESENT, key))

    def __delitem__(self, key: Hashable) -> NoReturn:
        raise rule_error("a rule can change the numbers in a mapping, but cannot remove a key")

    def __contains__(self, key: object) -> bool:
        self._listed_in_loop |= bool(self._holder.trace.loops)
        if (stored := self._holder.item(key).found != "missing") or key not in self._written:
            return stored
        self._open(key)
        return bool(self._present[key].get())

    def __iter__(self) -> Iterator[Any]:
        if self._keys is None:
            self._keys = self._holder.arguments.reads.keys(self._holder.read)
        self._listed_in_loop |= bool(self._holder.trace.loops)
        return iter(dict.fromkeys([*self._keys, *self._written]))

    def __len__(self) -> int:
        return sum(1 for _ in self)


PRESENT = object()
"""Ends the path of the cell that says whether a mapping has a key."""
