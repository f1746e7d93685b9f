"""Lists and dicts that cannot change. They subclass the real ones, so pydantic takes them as declared."""

from __future__ import annotations

from typing import Any, NoReturn


def _refuse(*_: object, **__: object) -> NoReturn:
    raise TypeError("characters cannot be changed; use replace() to make a changed copy")


class FrozenList(list[Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (list(self),)


class FrozenDict(dict[Any, Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


CONTAINERS = {dict, list, set, tuple}


def freeze(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        nested = not CONTAINERS.isdisjoint(map(type, value.values()))
        return FrozenDict({key: freeze(item) for key, item in value.items()} if nested else value)
    if kind is list:
        return FrozenList(map(freeze, value))
    if kind is tuple:
        return tuple(map(freeze, value))
    return frozenset(value) if kind is set else value
