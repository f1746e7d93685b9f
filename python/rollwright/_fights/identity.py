"""Finds `is` between two variables in users' code, since no draft can intercept it."""

from __future__ import annotations

import dis
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from rollwright._rules.trace import is_authors_module

_NEVER_A_DRAFT = ("LOAD_CONST", "LOAD_GLOBAL")
_WRAPPED = {property: "fget", partial: "func", MethodType: "__func__"}


def tests_identity(rules: Iterable[object], kinds: Iterable[type]) -> bool:
    """Whether these rules do, or any function that they name, be it a method of one of these classes."""
    pending: list[Any] = [*rules, *kinds]
    seen: dict[int, object] = {}
    names = {"__init__", "__call__"}
    scopes: list[Mapping[str, Any]] = []
    while pending:
        found = pending.pop()
        if id(found) in seen:
            continue
        seen[id(found)], kind = found, type(found)
        if kind is FunctionType and is_authors_module(found.__module__):
            compares, own = _read(found.__code__)
            if compares:
                return True
            pending += _named(own, [found.__globals__]) + _named(own - names, scopes)
            names |= own
        elif (kind is ModuleType and is_authors_module(found.__name__)) or (
            issubclass(kind, type) and is_authors_module(found.__module__)
        ):
            scopes.append(vars(found))
            pending += _named(names, scopes[-1:]) + ([] if kind is ModuleType else [*found.__mro__])
            continue
        pending += _held_by(found)
    return False


def _named(names: Iterable[str], scopes: Iterable[Mapping[str, Any]]) -> list[Any]:
    return [scope[name] for scope in scopes for name in names if name in scope]


def _held_by(found: Any) -> Iterator[object]:
    kind = type(found)
    if issubclass(kind, dict | list | tuple):
        yield from found.values() if issubclass(kind, dict) else found
    elif kind in _WRAPPED:
        yield getattr(found, _WRAPPED[kind])
    elif kind is FunctionType:
        for cell in found.__closure__ or ():
            with suppress(ValueError):
                yield cell.cell_contents
    elif is_authors_module(kind.__module__):
        yield kind
    if callable(found) and hasattr(found, "__wrapped__"):
        yield found.__wrapped__


@lru_cache(maxsize=4096)
def _read(code: CodeType) -> tuple[bool, frozenset[str]]:
    """Whether a function's own code has such an `is`, and the globals and attributes that it names."""
    inner = [_read(each) for each in code.co_consts if isinstance(each, CodeType)]
    instructions = dis.get_instructions(code) if dis.opmap["IS_OP"] in code.co_code[::2] else ()
    steps = pairwise(each.opname for each in instructions if each.opname != "LOAD_ATTR")
    compares = any(step == "IS_OP" and before not in _NEVER_A_DRAFT for before, step in steps)
    # What a dataclass writes for itself compares types by identity.
    names = frozenset(name for name in code.co_names if not name.startswith("__"))
    return compares or any(each[0] for each in inner), names.union(*(each[1] for each in inner))
