"""Actions and scenarios: rules that are called now and rolled, solved or simulated later."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial, update_wrapper
from types import MethodType
from typing import Any, Concatenate, Generic, NoReturn, ParamSpec, Self, TypeAlias, TypeVar, cast, overload

from pydantic import BaseModel, ValidationError

from rollwright import _core
from rollwright._characters.compile import Call, Compiled, compile_call, roles_in
from rollwright._characters.drafts import Draft
from rollwright._characters.fields import Member
from rollwright._characters.frozen import freeze
from rollwright._characters.rolled import Rolling
from rollwright._characters.signature import Signature
from rollwright._errors import RuleError
from rollwright._names import unknown_name
from rollwright._plan import Columnar, Plan, Rollable
from rollwright._rules.roller import Deed, Roller
from rollwright._rules.trace import Trace, described, located, rule_error, running_trace

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
Result = TypeVar("Result")
C = TypeVar("C")

Outputs: TypeAlias = Mapping[str, float | str]
"""What a rule returns: numbers, flags and texts by name."""

_DEEPEST_CALL = 40


class Rule:
    """A function whose first argument, after any `self`, is `roll`."""

    def __init__(self, function: Callable[..., Any], *, has_actor: bool) -> None:
        self._borrows = True
        update_wrapper(cast(Any, self), function)
        self.function, self.name = function, function.__name__
        self.signature = Signature(function, has_actor=has_actor)
        self._shapes: _core.Shapes[Compiled] = _core.Shapes()

    def bind(self, /, *args: Any, **keywords: Any) -> Any:
        """A `Bound`; or, inside another rule or on a population, what stands for one there."""
        if trace := running_trace():
            return _Pending(trace, self, args, keywords)
        call = args, keywords, ""
        if found := self._shapes.find(call):
            return Bound(self, args, keywords, *found)
        for given in (*args, *keywords.values()):
            for each in given if isinstance(given, (list, tuple)) else (given,):
                if isinstance(each, Columnar):
                    return each.bind_rows(self._for_columns, args, keywords)
        return Bound(self, args, keywords, *self._traced(call))

    @cached_property
    def _for_columns(self) -> Rule:
        """The same rule with every value worked out from fields, which columns can stand in for."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _borrows=False, _shapes=_core.Shapes(), _original=self)
        return twin

    def compiled(self, call: Call) -> tuple[Compiled, list[int]]:
        """The program for this call's shape, traced if the shape is new, and the call's inputs."""
        return self._shapes.find(call) or self._traced(call)

    def _traced(self, call: Call) -> tuple[Compiled, list[int]]:
        return compile_call(self._shapes, self.signature, self.run, call, borrows=self._borrows)

    def run(self, trace: Trace, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        """Adds the rule's steps to a trace."""
        actor, rest = list(args[: self.signature.has_actor]), tuple(args[self.signature.has_actor :])
        if actor and not isinstance(actor[0], Draft):
            raise rule_error(
                f"{self.name} was called on a character from outside the rule; pass it as an argument"
            )
        # The outermost call has been checked against the signature already.
        if trace.calls or self.signature.annotations.say_more:
            rest, keywords = self.signature.validated(rest, keywords)
        roll = Roller(trace, (lambda name: actor[0].value_of(name)) if actor else None)
        trace.calls += 1
        try:
            if trace.calls > _DEEPEST_CALL:
                raise rule_error(
                    f"rules call one another more than {_DEEPEST_CALL} deep; to repeat, use `rw.repeat`"
                )
            return self.function(*actor, roll, *rest, **keywords)
        except ValidationError as error:
            if error.errors()[0]["type"] != "frozen_instance":
                raise
            advice = "a rule can change only the characters that it is given; pass this one as an argument"
            raise RuleError(described(RuleError(advice).with_traceback(error.__traceback__))) from None
        finally:
            trace.calls -= 1

    def __reduce__(self) -> str | tuple[Any, ...]:
        if original := vars(self).get("_original"):
            return getattr, (original, "_for_columns")
        return self.function.__qualname__

    def __repr__(self) -> str:
        return f"<{type(self).__name__.lower()} {self.name}({', '.join(self.signature.parameters)})>"


class Bound(Rolling, Rollable, Deed[R]):
    """An action or scenario with its arguments, ready for `roll`, `odds`, `sample` or `simulate`."""

    __slots__ = ("args", "compiled", "inputs", "keywords", "rule")

    def __init__(
        self,
        rule: Rule,
        args: tuple[Any, ...],
        keywords: dict[str, Any],
        compiled: Compiled,
        inputs: list[int],
    ) -> None:
        if compiled.takes_collections:
            args, keywords = freeze(args), {name: freeze(keywords[name]) for name in keywords}
        self.rule, self.args, self.keywords = rule, args, keywords
        self.compiled, self.inputs = compiled, inputs

    @property
    def arguments(self) -> dict[str, Any]:
        """By name; an action's own character is `"actor"`."""
        return roles_in(self.rule.signature, self.args, self.keywords)

    def plan(self, including: Iterable[str] = ()) -> Plan:
        """What an engine runs. `including` names more outputs, which may need another program."""
        compiled, inputs = self.compiled, self.inputs
        declared = compiled.declared
        if not isinstance(including, tuple) or including:
            is_several = isinstance(including, Iterable) and not isinstance(including, str)
            asked: list[Any] = list(including) if is_several else [including]
            for name in asked:
                if not isinstance(name, str) or name.splitlines() != [name]:
                    raise unknown_name(name, declared, "output")
            if missing := [name for name in asked if name not in compiled.outputs]:
                compiled, inputs = self.rule.compiled((self.args, self.keywords, "\n".join(missing)))
            declared = tuple(dict.fromkeys([*compiled.declared, *asked]))
        return Plan(compiled.program, inputs, compiled.outputs, declared, self)

    def run_in(self, trace: Trace) -> R:
        raise rule_error(f"{self} was called outside this rule; call it inside, on the rule's own characters")

    def __str__(self) -> str:
        arguments = self.arguments
        actor = f"{_shown(arguments.pop('actor'))}: " if self.rule.signature.has_actor else ""
        listed = ", ".join(f"{name}={_shown(value)}" for name, value in arguments.items())
        return f"{actor}{self.rule.name}({listed})"

    def __repr__(self) -> str:
        return f"<{self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.rule.signature.has_actor and getattr(type(self.args[0]), self.rule.name, None) is self.rule:
            return _bound_again, (self.rule.name, self.args, self.keywords)
        return _bound_again, (self.rule, self.args, self.keywords)


def _bound_again(rule: Rule | str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    found: Rule = getattr(type(args[0]), rule) if isinstance(rule, str) else rule
    return found.bind(*args, **keywords)


def _shown(value: object) -> str:
    if isinstance(value, BaseModel):
        return getattr(value, "name", "") or type(value).__name__
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_shown, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_shown(entry)}" for key, entry in value.items()) + "}"
    return str(getattr(value, "__name__", value))


class _Pending(Deed[Any]):
    """A rule called inside another, until `roll(...)` or `rw.allowed(...)` takes it."""

    def __init__(self, trace: Trace, rule: Rule, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self._call = partial(rule.run, trace, args, keywords)
        self._name, self._where = rule.name, located("")
        trace.unrolled[self] = self._misused

    def run_in(self, trace: Trace) -> Any:
        trace.unrolled.pop(self, None)
        return self._call()

    def _misused(self, *_: object) -> NoReturn:
        advice = f"pass it to the rule's own `roll`, as in roll(….{self._name}(...))"
        raise RuleError(f"{self._where}{self._name}(...) does nothing until it is rolled; {advice}")

    __getitem__ = __bool__ = _roll = _misused

    def __str__(self) -> str:
        return self._name


class Action(Rule, Member, Generic[P, R]):
    """What `@action` makes of a method. Calling it on a character gives a `Bound`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.signature.scope.setdefault(owner.__name__, owner)

    @overload
    def __get__(self, character: None, owner: type) -> Self: ...
    @overload
    def __get__(self, character: object, owner: type) -> Callable[P, Bound[R]]: ...
    def __get__(self, character: object, owner: type) -> Any:
        return self if character is None else MethodType(self.bind, character)

    def __call__(self, actor: object, /, *args: P.args, **keywords: P.kwargs) -> Bound[R]:
        """How a replacement calls the action that it replaces."""
        return cast("Bound[R]", self.bind(actor, *args, **keywords))


class Scenario(Rule, Generic[P, R]):
    """What `@scenario` makes of a function. Calling it gives a `Bound`."""

    def __call__(self, /, *args: P.args, **keywords: P.kwargs) -> Bound[R]:
        return cast("Bound[R]", self.bind(*args, **keywords))


def action(function: Callable[Concatenate[C, Roller, P], Result]) -> Action[P, Result]:
    """A rule of one character: `def strike(self, roll, target)`. It returns any outputs by name."""
    return Action(function, has_actor=True)


def scenario(function: Callable[Concatenate[Roller, P], Result]) -> Scenario[P, Result]:
    """A rule over any characters: `def ambush(roll, hero, guards)`. Its arguments' names are its roles."""
    return Scenario(function, has_actor=False)
