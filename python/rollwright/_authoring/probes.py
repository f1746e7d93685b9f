"""The characters and calls that a plugin is tried on, made from nothing but its own declarations."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from random import Random
from typing import Any, Literal, get_args, get_origin

from rollwright._characters.actions import Action, Bound
from rollwright._characters.character import Character
from rollwright._characters.fields import Stat
from rollwright._characters.record import Record, types_in
from rollwright._errors import RefusedError, UnknownNameError, UsageError

_EVERY_VALUE_UP_TO = 32
_OPEN_ENDED_REACH = 30
_MIXED_CHARACTERS = 20
_MOST_CALLS = 64


def _values_of(stat: Stat) -> Sequence[int]:
    low = stat.default - _OPEN_ENDED_REACH if stat.low is None else stat.low
    high = stat.default + _OPEN_ENDED_REACH if stat.high is None else stat.high
    step = 1 + (high - low) // _EVERY_VALUE_UP_TO
    return sorted({*range(low, high, step), high, *([0] if low <= 0 <= high else [])})


def stat_lines(character: type[Character], random: Random) -> Iterator[dict[str, int]]:
    """Each stat through its range alone, then all at their least, their most, and mixed; then empty pools."""
    book = character.__rulebook__
    values = {name: _values_of(stat) for name, stat in book.stats.items()}
    yield from ({name: value} for name in values for value in values[name])
    yield from ({name: values[name][end] for name in values} for end in (0, -1))
    yield from ({name: random.choice(values[name]) for name in values} for _ in range(_MIXED_CHARACTERS))
    yield from ({name: 0} for name in book.pools)


def calls_of(action: Action[..., Any], actor: Character, other: Character) -> Iterator[dict[str, Any]]:
    """Sets of arguments that bind: for what is required, values of its type; and each flag turned over."""
    hints, options, flags = action.signature.hints(), {}, {}
    for name, parameter in action.signature.parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if parameter.default is inspect.Parameter.empty:
            options[name] = _examples_of(hints.get(name), name, other)
        elif isinstance(parameter.default, bool):
            flags[name] = not parameter.default
        elif parameter.default is None:
            options[name] = [None, *_examples_of(hints.get(name), name, other)[:1]]
    pending = [
        dict(zip(options, each, strict=True)) for each in islice(product(*options.values()), _MOST_CALLS)
    ]
    for arguments in islice(pending, 4 * _MOST_CALLS):
        try:
            action(actor, **arguments)
        except UnknownNameError as error:
            asking = next((name for name in arguments if error.given == _asking(name)), None)
            if asking is None:
                raise
            listed = isinstance(arguments[asking], list)
            pending += [
                arguments | {asking: [name] if listed else name} for name in error.choices[:_MOST_CALLS]
            ]
        except (RefusedError, UsageError):
            continue
        else:
            yield arguments
            yield from (arguments | {name: value} for name, value in flags.items())


def _asking(parameter: str) -> str:
    """Given as a text argument, it draws out the names that the rule would take."""
    return f"any {parameter}"


def _examples_of(hint: Any, name: str, other: Character) -> list[Any]:
    if hint is None:
        return [other] if name == "target" else [_asking(name)] if name in ("stat", "skill") else [1, 5]
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    for kind in types_in(hint):
        if not isinstance(kind, type):
            continue
        if isinstance(other, kind) and issubclass(kind, Character):
            return [other]
        if kind is str:
            return [_asking(name)]
        if kind in (bool, int, float):
            return [False, True] if kind is bool else [1, 5]
        if issubclass(kind, Sequence) and get_args(hint):
            return [[item] for item in _examples_of(get_args(hint)[0], name, other)]
        if issubclass(kind, Mapping):
            return [{}]
        if issubclass(kind, Record) and not any(field.is_required() for field in kind.model_fields.values()):
            return [kind()]
    return []


def bound_with(
    action: Action[..., Any], actor: Character, arguments: Mapping[str, Any], *, as_target: bool
) -> Bound[Any]:
    """The call with `actor` in its own place, or in the place of each other character."""
    others = [name for name, value in arguments.items() if isinstance(value, Character)]
    if as_target and others:
        return action(arguments[others[0]], **{**arguments, **dict.fromkeys(others, actor)})
    return action(actor, **arguments)
