"""Checks a call against its rule's signature. This runs once per shape, since types are part of the shape."""

from __future__ import annotations

import inspect
import operator
import re
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from rollwright._characters.record import bounds_in, problems_in, types_in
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
_MOST_FORMS = 256
_STRICT = ConfigDict(strict=True, arbitrary_types_allowed=True)


class Annotations:
    """What a rule's annotations ask of its arguments."""

    def __init__(self, hints: Mapping[str, Any], parameters: Iterable[str]) -> None:
        self.hints = {name: hints[name] for name in parameters if name in hints}
        self.literals: set[str] = set()
        """Parameters limited to a few values. They are shape, so a rule gets them as plain values."""
        self.bounds: list[tuple[str, str, int]] = []
        self.text_validators: dict[str, TypeAdapter[Any]] = {}
        """For the parameters whose annotations say more about a text than its type, as `rw.one_of` does."""
        for name, hint in self.hints.items():
            if not isinstance(hint, type):
                self._read(name, hint)
        self.say_more = bool(self.bounds or self.text_validators)
        """Whether they ask for more than types."""

    def _read(self, name: str, hint: Any) -> None:
        bare, *notes = get_args(hint) if get_origin(hint) is Annotated else [hint]
        if get_origin(bare) is Literal:
            self.literals.add(name)
        self.bounds += [(name, *bound) for bound in bounds_in(notes)]
        if {Annotated, str} <= {part for part in types_in(hint) if part is Annotated or part is str}:
            self.text_validators[name] = TypeAdapter(hint)


class Signature:
    """A rule's parameters as its callers see them: without `roll`, and with `self` named "actor"."""

    def __init__(self, function: Callable[..., object], *, has_actor: bool) -> None:
        self._function, self.has_actor = function, has_actor
        self._inspected = inspect.signature(function)
        self.parameters = self._inspected.parameters.copy()
        """Those after `roll`."""
        self._leading = [*self.parameters][: has_actor + 1]
        if len(self._leading) <= has_actor or self._leading[-1].strip("_") not in ("roll", ""):
            raise rule_error(
                f"the {'second' if has_actor else 'first'} parameter of {function.__name__} must be `roll`"
            )
        for name in self._leading:
            del self.parameters[name]
        self._annotations: Annotations | None = None
        self._forms: dict[tuple[object, ...], dict[str, Any]] = {}
        self._checkers: dict[str, tuple[Any, TypeAdapter[Any]]] = {}
        self.scope: dict[str, Any] = {}
        """Names for annotations to find, such as the class that was being defined."""

    def hints(self, *, include_extras: bool = False) -> dict[str, Any]:
        try:
            return get_type_hints(self._function, localns=self.scope, include_extras=include_extras)
        except NameError:
            # Names imported only for type checkers leave the arguments unchecked.
            return {}

    @property
    def annotations(self) -> Annotations:
        """Read on first use, by when the classes that they name exist."""
        if self._annotations is None:
            self._annotations = Annotations(self.hints(include_extras=True), self.parameters)
        return self._annotations

    def bind(self, args: tuple[Any, ...], keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The given arguments by name. A `*rest` parameter gives a tuple."""
        form = len(args), *keywords
        if (places := self._forms.get(form)) is None:
            places = self._places(len(args), keywords)
            if len(self._forms) < _MOST_FORMS:
                self._forms[form] = places
        given = {}
        for name, place in places.items():
            if isinstance(place, dict):
                given[name] = {key: keywords[key] for key in place}
            else:
                given[name] = keywords[place] if isinstance(place, str) else args[place]
        return given

    def _places(self, count: int, keywords: Iterable[str]) -> dict[str, Any]:
        """Where each parameter finds its argument, in any call of this form."""
        title, parameters, named = self._function.__name__, self.parameters, {}
        for name in keywords:
            if name not in parameters and all(each.kind != each.VAR_KEYWORD for each in parameters.values()):
                raise unknown_name(name, parameters, f"argument of {title}")
            named[name] = name
        try:
            places = self._inspected.bind(*self._leading, *range(count), **named).arguments
        except TypeError as error:
            raise UsageError(f"{title}: {error}") from None
        return {
            name: slice(place[0], None) if isinstance(place, tuple) else place
            for name, place in places.items()
            if name in parameters
        }

    def check_types(self, arguments: Mapping[str, Any]) -> None:
        for name, hint in self.annotations.hints.items():
            if name in arguments and self.parameters[name].kind is not inspect.Parameter.VAR_POSITIONAL:
                kind = type(arguments[name])
                # Building a checker takes longer than tracing most rules. To Python, a bool is an int.
                if hint not in kind.__mro__ or kind is bool is not hint:
                    self._check_type(name, arguments[name])

    def _check_type(self, name: str, value: object) -> None:
        title = self._function.__name__
        if name not in self._checkers:
            hint = self.hints()[name]
            self._checkers[name] = hint, TypeAdapter(tuple[hint], config=_STRICT)  # type: ignore[valid-type]
        hint, checker = self._checkers[name]
        if isinstance(value, dict) and isinstance(hint, type) and issubclass(hint, BaseModel):
            raise UsageError(f"{title}: {name} must be a {hint.__name__}, not a dict")
        try:
            checker.validate_python((_plain(value),))
        except ValidationError:
            wanted = re.sub(r"\w[\w.]*\.(?=\w)", "", inspect.formatannotation(hint))
            raise UsageError(f"{title}: {name} must be {wanted}, not {value!r:.60}") from None

    def validated(
        self, args: tuple[Any, ...], keywords: Mapping[str, Any]
    ) -> tuple[tuple[Any, ...], Mapping[str, Any]]:
        """A call inside a trace, with its texts as their validators give them and its bounds required."""
        arguments, skipped = self.bind(args, keywords), len(self._leading)
        self._require_bounds(arguments)
        if not self.annotations.text_validators:
            return args, keywords
        call = inspect.BoundArguments(self._inspected, OrderedDict.fromkeys(self._leading) | arguments)
        for name, validator in self.annotations.text_validators.items():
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
        keywords = {name: call.arguments.get(name, keywords[name]) for name in keywords}
        return call.args[skipped : skipped + len(args)], keywords

    def _require_bounds(self, arguments: Mapping[str, Any]) -> None:
        """Numbers are inputs, so bounds such as `rw.Amount`'s become refusals in the program."""
        for name, bound, limit in self.annotations.bounds:
            if name in arguments:
                holds, words = _BOUNDS[bound]
                require(
                    holds(arguments[name], limit), f"{name} must be {words} {limit}, not {arguments[name]}"
                )


def _plain(value: Any) -> Any:
    """NumPy's integers count as integers."""
    is_scalar = hasattr(value, "__index__") and not hasattr(value, "__len__")
    return operator.index(value) if is_scalar and not isinstance(value, int) else value
