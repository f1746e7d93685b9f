"""Lists every legal build: each combination of the choices that change a shape, then of the numbers."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

from rollwright._characters.fields import Choice
from rollwright._errors import CharacterError, LimitError, UsageError
from rollwright._rules.reads import Path, path_name
from rollwright._studies.candidates import Search
from rollwright._studies.columns import Coded, Column
from rollwright._studies.moulds import Mould
from rollwright._studies.patterns import is_input
from rollwright._studies.sweeping import listed

Vary: TypeAlias = Iterable[str] | Mapping[str, Iterable[Any] | None]

MOST_BUILDS = 50_000_000
_MOST_SHAPES = 10_000


def legal_builds(
    mould: Mould, vary: Vary, total: int | None, where: Callable[[Any], object] | None
) -> dict[str, Column]:
    """A column for each thing that varies."""
    given = (
        vary if isinstance(vary, Mapping) else dict.fromkeys([vary] if isinstance(vary, str) else vary or ())
    )
    if not given:
        raise UsageError('say what to vary, such as vary=["strength", "dexterity"]')
    axes = {
        path: _usual_values(mould, path) if given[name] is None else listed(name, given[name])
        for name, path in mould.paths(*given).items()
    }
    shapes = {
        path: values for path, values in axes.items() if values and not _are_inputs(mould, path, values)
    }
    numbers = {path: values for path, values in axes.items() if path not in shapes}
    if math.prod(map(len, shapes.values())) > _MOST_SHAPES:
        raise LimitError(
            f"the choices other than numbers are past the limit of {_MOST_SHAPES:,} combinations"
        )
    pieces: dict[Path, list[NDArray[Any]]] = {path: [] for path in axes}
    count, first_problem = 0, ""
    for places in itertools.product(*(range(len(values)) for values in shapes.values())):
        chosen = {path: shapes[path][place] for path, place in zip(shapes, places, strict=True)}
        try:
            search = Search(mould, chosen, numbers, total, where)
        except CharacterError as error:
            first_problem = first_problem or f"; one cannot exist, since {error}"
            continue
        for size, columns in search.found():
            if (count := count + size) > MOST_BUILDS:
                raise LimitError(
                    f"there are more than {MOST_BUILDS:,} legal builds; vary less, or add a constraint"
                )
            columns += [numpy.full(size, place, numpy.min_scalar_type(place)) for place in places]
            for path, column in zip([*numbers, *shapes], columns, strict=True):
                pieces[path].append(column)
    if not count:
        raise UsageError(f"no build is legal{first_problem or _first_problem(mould)}")
    whole = {path: numpy.concatenate(each) for path, each in pieces.items()}
    return {
        path_name(path): Coded(each, shapes[path]) if path in shapes else each for path, each in whole.items()
    }


def _usual_values(mould: Mould, path: Path) -> list[Any] | None:
    """`None` for a number, whose bounds come from the rules."""
    member, field = mould.book.members.get(path[0]), mould.book.fields[path[0]]
    if isinstance(member, Choice):
        return list(member.options)
    return [False, True] if field.annotation is bool else None


def _are_inputs(mould: Mould, path: Path, values: Sequence[Any]) -> bool:
    if not all(isinstance(value, int) for value in values):
        return False
    try:
        return is_input(mould, first := {path: values[0]}, mould.blank(first), path, values[-1])
    except CharacterError:
        return True


def _first_problem(mould: Mould) -> str:
    try:
        problems = mould.character({}).creation_problems()
    except CharacterError as error:
        problems = error.problems
    return (
        f"; in the one to start from, {problems[0]}"
        if problems
        else " under the creation rules and constraints"
    )
