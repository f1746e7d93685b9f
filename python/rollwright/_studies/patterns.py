"""What the rows of one shape share, and whether validating them comes down to bounds on their numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from rollwright._characters.character import Character
from rollwright._characters.record import whole_bounds_in
from rollwright._characters.sheet import sheet_program
from rollwright._rules.reads import Path
from rollwright._studies.moulds import Mould, differences, stored_at

_BOUNDS = ("Ge", "Gt", "Le", "Lt", "Strict")
_UNSTATED_BOUND = 2**31


class Pattern:
    """A blank that stands for rows which differ only in the numbers at `paths`."""

    def __init__(self, blank: Any, paths: Iterable[Path], bounds: Mapping[Path, tuple[int, int]]) -> None:
        self.blank, self.bounds = blank, bounds
        """Numbers within the bounds are known to be valid."""
        self.stored = {path: stored_at(blank, path)[0] for path in paths}
        """Each path as validation has respelt it."""
        traced, self.inputs = sheet_program(blank)
        wanted = {("actor", *stored): path for path, stored in self.stored.items()}
        self.places = {place: wanted[path] for place, path in enumerate(traced.input_paths) if path in wanted}
        """The inputs of the sheet that columns give."""
        self.problems = {
            f"problem {place}": each._replace(kind="flag", slots=each.slots[:1])
            for place, each in enumerate(traced.problems)
        }
        self.program, self.outputs = traced.program, traced.values | self.problems


def is_input(mould: Mould, values: Mapping[Path, object], blank: Any, path: Path, number: int) -> bool:
    """Whether validation keeps this number as it is, and changes nothing else because of it."""
    changed = mould.blank({**values, path: number})
    stored = stored_at(changed, path)[1]
    return (
        isinstance(stored, int)
        and stored == number
        and differences(blank, changed) == (number != values[path])
    )


def declared_bounds(mould: Mould, path: Path) -> tuple[int, int] | None:
    """Those of a whole-number field that has no validator of its own, so that its extremes tell all."""
    field, decorators = mould.book.fields[path[0]], mould.kind.__pydantic_decorators__
    validated = {name for each in decorators.field_validators.values() for name in each.info.fields}
    if field.annotation is not int or validated & {path[0], "*"} or decorators.model_validators:
        return None
    if any(type(each).__name__ not in _BOUNDS for each in field.metadata):
        return None
    bounds = list(whole_bounds_in(field.metadata))
    lows = [low for low, _ in bounds if low is not None]
    highs = [high for _, high in bounds if high is not None]
    return max(lows, default=-_UNSTATED_BOUND), min(highs, default=_UNSTATED_BOUND)


@lru_cache(maxsize=256, typed=True)
def bounded_pattern(
    mould: Mould, varied: tuple[Path, ...], fixed: tuple[Path, ...], *texts: str
) -> Pattern | None:
    """The pattern of all rows that have these texts, if any numbers within the declared bounds are inputs."""
    bounds = {path: found for path in varied if (found := declared_bounds(mould, path))}
    if len(bounds) < len(varied) or mould.kind.__init__ is not Character.__init__:
        return None
    try:
        # Another field's validator may read these numbers, so each is tried against the others' extremes.
        for end in (1, 0):
            values = dict(zip(fixed, texts, strict=True)) | {path: bounds[path][end] for path in varied}
            blank = mould.blank(values)
            if not all(is_input(mould, values, blank, path, bounds[path][1 - end]) for path in varied):
                return None
        return Pattern(blank, varied, bounds)
    except Exception:
        # No row need have these extremes. The rows' own numbers will show any error that is real.
        return None
