"""Checks a call against its rule's signature. This runs once per shape, since types are part of the shape."""

from __future__ import annotations

import inspect
import operator
import re
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from rollwright._characters.record import problems_in, types_in
from rollwright._errors import UsageError
from rollwright._names import unknown_name
from rollwright._rules.flow import require
from rollwright._rules.trace import rule_error

_BOUNDS = {
    "ge": (operator.ge, "at least"),
    "gt": (operator.gt, "more than"),
    "le": (operator.le, "at most"),
    "lt": (operator.lt, "less than"),
}
_STRICT = ConfigDict(strict=True, arbitrary_types_allowed=True)


class Signature:
    """A rule's parameters as its callers see them: without `roll`, and with `self` named "actor"."""

    def __init__(self, function: Callable[..., object], *, has_actor: bool) -> None:
        self._function, self.has_actor = function, has_actor
        self._from_roll_on = list(inspect.signature(function).parameters.values())[has_actor:]
        names = [parameter.name for parameter in self._from_roll_on]
        if not names or names[0].strip("_") not in ("roll", ""):
            raise rule_error(
                f"the {'second' if has_actor else 'first'} parameter of {function.__name__} must be `roll`"
            )
        self._checkers: dict[str, TypeAdapter[Any]] = {}
        self.scope: dict[str, Any] = {}
        """Names for annotations to find, such as the class that was being defined."""

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        """Those after `roll`."""
        return {parameter.name: parameter for parameter in self._from_roll_on[1:]}

    @cached_property
    def _inspected(self) -> inspect.Signature:
        return inspect.Signature(list(self.parameters.values()))

    def hints(self, *, include_extras: bool = False) -> dict[str, Any]:
        try:
            return get_type_hints(self._function, localns=self.scope, include_extras=include_extras)
        except NameError:
            # Names imported only for type checkers leave the arguments unchecked.
            return {}

    def bind(self, args: tuple[Any, ...], keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The given arguments by name. A `*rest` parameter gives a tuple."""
        title = self._function.__name__
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in self.parameters.values())
        for name in () if takes_any else keywords.keys() - self.parameters.keys():
            raise unknown_name(name, self.parameters, f"argument of {title}")
        try:
            return dict(self._inspected.bind(*args, **keywords).arguments)
        except TypeError as error:
            raise UsageError(f"{title}: {error}") from None

    def check_types(self, arguments: Mapping[str, Any]) -> None:
        for name, value in arguments.items():
            if (
                name in self._plain_hints
                and self.parameters[name].kind is not inspect.Parameter.VAR_POSITIONAL
            ):
                hint = self._plain_hints[name]
                if name not in self._checkers:
                    self._checkers[name] = TypeAdapter(tuple[hint], config=_STRICT)  # type: ignore[valid-type]
                try:
                    if isinstance(value, dict) and isinstance(hint, type) and issubclass(hint, BaseModel):
                        raise UsageError(
                            f"{self._function.__name__}: {name} must be a {hint.__name__}, not a dict"
                        )
                    self._checkers[name].validate_python((_plain(value),))
                except ValidationError:
                    wanted = re.sub(r"\w[\w.]*\.(?=\w)", "", inspect.formatannotation(hint))
                    raise UsageError(
                        f"{self._function.__name__}: {name} must be {wanted}, not {value!r:.60}"
                    ) from None

    @cached_property
    def _plain_hints(self) -> dict[str, Any]:
        return self.hints()

    @cached_property
    def _bounds(self) -> list[tuple[str, str, int]]:
        return [
            (name, bound, getattr(constraint, bound))
            for name, hint in self.hints(include_extras=True).items()
            if get_origin(hint) is Annotated
            for note in get_args(hint)[1:]
            for constraint in getattr(note, "metadata", [note])
            for bound in _BOUNDS
            if getattr(constraint, bound, None) is not None
        ]

    @cached_property
    def literals(self) -> set[str]:
        """Parameters limited to a few values. They are shape, so a rule gets them as plain values."""
        return {name for name, hint in self._plain_hints.items() if get_origin(hint) is Literal}

    @cached_property
    def _text_validators(self) -> dict[str, TypeAdapter[Any]]:
        """For the parameters whose annotations say more about a text than its type, as `rw.one_of` does."""
        hints = self.hints(include_extras=True).items()
        return {
            name: TypeAdapter(hint)
            for name, hint in hints
            if name in self.parameters
            and {Annotated, str} <= {part for part in types_in(hint) if part is Annotated or part is str}
        }

    def validated(
        self, args: tuple[Any, ...], keywords: Mapping[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A call inside a trace, with its texts as their validators give them and its bounds required."""
        call = inspect.BoundArguments(self._inspected, OrderedDict(self.bind(args, keywords)))
        self._require_bounds(call.arguments)
        for name, validator in self._text_validators.items():
            given = call.arguments.get(name)
            if isinstance(given, Sequence) and all(isinstance(each, str) for each in given):
                try:
                    call.arguments[name] = validator.validate_python(
                        given if isinstance(given, str) else [*given]
                    )
                except ValidationError as error:
                    cause = error.errors()[0].get("ctx", {}).get("error")
                    problem = f"{self._function.__name__}: {name}: {problems_in(error)[0]}"
                    raise (cause if isinstance(cause, UsageError) else UsageError(problem)) from None
        return call.args[: len(args)], {name: call.arguments.get(name, keywords[name]) for name in keywords}

    def _require_bounds(self, arguments: Mapping[str, Any]) -> None:
        """Numbers are inputs, so bounds such as `rw.Amount`'s become refusals in the program."""
        for name, bound, limit in self._bounds:
            if name in arguments:
                holds, words = _BOUNDS[bound]
                require(
                    holds(arguments[name], limit), f"{name} must be {words} {limit}, not {arguments[name]}"
                )


def _plain(value: Any) -> Any:
    """NumPy's integers count as integers."""
    is_scalar = hasattr(value, "__index__") and not hasattr(value, "__len__")
    return operator.index(value) if is_scalar and not isinstance(value, int) else value
