"""The immutable pydantic model under characters, their belongings and settings."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from rollwright._characters.fields import DeclaredField, Member
from rollwright._characters.frozen import CONTAINERS, freeze
from rollwright._errors import CharacterError
from rollwright._names import unknown_name


class Record(BaseModel):
    """Immutable, its collections too. An unknown field is an error, and copies are validated."""

    model_config = ConfigDict(frozen=True, extra="forbid", ignored_types=(Member,))

    __members_declared__: ClassVar[dict[str, Member]] = {}
    __collections__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        """Swaps each declaration for the field that it stands for, before pydantic collects them."""
        super().__init_subclass__(**options)
        cls.__members_declared__ = {
            name: found for name, found in vars(cls).items() if isinstance(found, Member)
        }
        written = inspect.get_annotations(cls)
        annotations = {name: written[name] for name in written if name not in vars(cls)}
        for name, found in list(vars(cls).items()):
            if isinstance(found, DeclaredField):
                annotations[name], default = found.definition()
                setattr(cls, name, default)
            elif name in written:
                annotations[name] = written[name]
        cls.__annotations__ = annotations

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        fields = cls.__pydantic_fields__
        cls.__collections__ = tuple(
            name for name, field in fields.items() if _can_be_mutable(field.annotation)
        )

    def model_post_init(self, context: Any, /) -> None:
        stored = self.__dict__
        for name in self.__collections__:
            if type(stored[name]) in CONTAINERS:
                stored[name] = freeze(stored[name])

    def replace(self, **changes: Any) -> Self:
        """A copy with these fields changed."""
        try:
            return type(self)(**{**self.__dict__, **changes})
        except ValidationError as error:
            raise CharacterError(*problems_in(error, type(self))) from None

    __replace__ = replace

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        return self.replace(**update or {})


def types_in(annotation: object) -> Iterator[object]:
    """An annotation's own type and all those inside it."""
    yield get_origin(annotation) or annotation
    for argument in get_args(annotation):
        yield from types_in(argument)


def bounds_in(notes: Iterable[object]) -> Iterator[tuple[str, Any]]:
    """Each of "ge", "gt", "le" and "lt" that the notes of an `Annotated` or a field set, with its limit."""
    for note in notes:
        for constraint in getattr(note, "metadata", [note]):
            for bound in ("ge", "gt", "le", "lt"):
                if (limit := getattr(constraint, bound, None)) is not None:
                    yield bound, limit


def whole_bounds_in(notes: Iterable[object]) -> Iterator[tuple[int | None, int | None]]:
    """Each of those bounds as the least and the greatest whole number that it allows, with one end open."""
    for bound, limit in bounds_in(notes):
        if bound in ("ge", "gt"):
            yield math.ceil(limit) if bound == "ge" else math.floor(limit) + 1, None
        else:
            yield None, math.floor(limit) if bound == "le" else math.ceil(limit) - 1


def unwrapped(annotation: object, notes: Iterable[object] = ()) -> tuple[Any, list[object]]:
    """The type inside any `Annotated` and `| None`, and the notes on it."""
    origin, inside = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return unwrapped(inside[0], [*notes, *inside[1:]])
    if origin in (Union, UnionType) and len(kinds := [each for each in inside if each is not NoneType]) == 1:
        return unwrapped(kinds[0], notes)
    return annotation, list(notes)


def entry_type(collection: object, key: object) -> object:
    """What a list, tuple or mapping of this type holds at `key`, or `Any`."""
    origin, inside = get_origin(collection), get_args(collection)
    if origin is tuple and inside[-1:] != (...,):
        return inside[key] if isinstance(key, int) and key < len(inside) else Any
    if not inside or not isinstance(origin, type) or not issubclass(origin, (Mapping, Sequence)):
        return Any
    return inside[-1] if issubclass(origin, Mapping) else inside[0]


def _can_be_mutable(annotation: object) -> bool:
    return any(
        part is Any or (isinstance(part, type) and any(issubclass(kind, part) for kind in (dict, list, set)))
        for part in types_in(annotation)
    )


def problems_in(error: ValidationError, model: type[BaseModel] | None = None) -> list[str]:
    """Pydantic's findings, a plain line each, naming the field."""
    problems = []
    for finding in error.errors(include_url=False):
        path = [str(step) for step in finding["loc"] if step != "[key]" and "function-" not in str(step)]
        where, cause = ".".join(path), finding.get("ctx", {}).get("error")
        if finding["type"] == "extra_forbidden":
            known = model.__pydantic_fields__ if model and len(path) == 1 else ()
            problems.append(str(unknown_name(where, known, "field")) if known else f"unknown field {where!r}")
        elif cause is not None:
            causes = cause.problems if isinstance(cause, CharacterError) else [str(cause)]
            problems += [f"{where}: {cause}" if where else cause for cause in causes]
        else:
            message = finding["msg"].removeprefix("Input ")
            given = "" if finding["type"] == "missing" else f", not {finding['input']!r:.60}"
            problems.append(f"{where}: {message[:1].lower()}{message[1:]}{given}".removeprefix(": "))
    return problems
