"""Takes the characters out of several bound calls, so that one character plays one role in all of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias

from pydantic import BaseModel

from rollwright._characters.actions import Bound
from rollwright._rules.reads import Path

Parts: TypeAlias = tuple[tuple[Path, Path], ...]
"""Each place in the steps where a character stood, and the path of its role."""


class Casting:
    """`steps` holds each call as `(rule, args, keywords)`, with None in place of every character."""

    def __init__(self, calls: Sequence[Bound[Any]], reserved: Sequence[str]) -> None:
        self.roles: dict[str, Any] = {}
        self._reserved = reserved
        self._paths: dict[tuple[int, int], Path] = {}
        self.steps = [(call.rule, _emptied(call.args), _emptied(call.keywords)) for call in calls]
        self.parts: Parts = tuple(part for step, call in enumerate(calls) for part in self._cast(step, call))

    def _cast(self, step: int, call: Bound[Any]) -> Iterator[tuple[Path, Path]]:
        has_actor = call.rule.signature.has_actor
        names = ["actor"] * has_actor + list(call.rule.signature.parameters)
        positional = [((1, at), names[min(at, len(names) - 1)], held) for at, held in enumerate(call.args)]
        copies: Counter[int] = Counter()
        for place, name, held in [
            *positional,
            *(((2, name), name, held) for name, held in call.keywords.items()),
        ]:
            found = dict(_characters_in(held))
            identities = {}
            for inside, character in found.items():
                # Listed twice in one call, as in `[goblin] * 4`, it is two people; but an actor is itself.
                copies[id(character)] += 1
                is_actor = has_actor and character is call.args[0]
                identities[inside] = id(character), 1 if is_actor else copies[id(character)]
            newcomers = {inside: who for inside, who in identities.items() if who not in self._paths}
            if found and len(newcomers) == len(found) and not isinstance(held, dict):
                role = self._add_role(name, held)
                self._paths |= {who: (role, *inside) for inside, who in newcomers.items()}
            else:
                self._paths |= {who: (self._add_role(name, found[at]),) for at, who in newcomers.items()}
            yield from (((step, *place, *inside), self._paths[who]) for inside, who in identities.items())

    def _add_role(self, name: str, held: object) -> str:
        spellings = (name if number == 1 else f"{name}_{number}" for number in count(1))
        role = next(each for each in spellings if each not in self.roles and each not in self._reserved)
        self.roles[role] = held
        return role


def recast(steps: Any, parts: Parts, roles: Mapping[str, Any]) -> Any:
    """The steps' drafts, with each role's draft back where its character stood."""
    drafts = {}
    for place, path in parts:
        found: Any = roles
        for step in path:
            found = found[step]
        drafts[place] = found
    return _filled(steps, drafts)


def _filled(held: Any, drafts: Mapping[Path, object]) -> Any:
    if () in drafts or not drafts:
        return drafts.get((), held)
    filled = {
        key: _filled(item, {path[1:]: draft for path, draft in drafts.items() if path[0] == key})
        for key, item in _entries(held)
    }
    return filled if isinstance(held, Mapping) else list(filled.values())


def _entries(held: Any) -> Iterator[tuple[Any, Any]]:
    return iter(held.items()) if isinstance(held, Mapping) else enumerate(held)


def _characters_in(held: object, path: Path = ()) -> Iterator[tuple[Path, BaseModel]]:
    if isinstance(held, BaseModel):
        yield path, held
    elif isinstance(held, dict | list | tuple):
        for key, item in _entries(held):
            yield from _characters_in(item, (*path, key))


def _emptied(held: object) -> Any:
    return _filled(held, {path: None for path, _ in _characters_in(held)})
