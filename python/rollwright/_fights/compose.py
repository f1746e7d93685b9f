"""Makes a scenario out of actions that are already bound, with no rule to write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from inspect import Parameter, Signature
from typing import Any, TypeAlias

from rollwright._characters.actions import Bound, Outputs, Rule
from rollwright._characters.compile import state_named
from rollwright._errors import UsageError
from rollwright._fights.casting import Casting, Parts, recast
from rollwright._fights.rounds import rounds_up_to
from rollwright._fights.tactics import checked_function
from rollwright._rules import logic
from rollwright._rules.flow import note, require
from rollwright._rules.logic import not_
from rollwright._rules.roller import Roller
from rollwright._rules.trace import rule_error, running_trace
from rollwright._rules.values import Flag

Until: TypeAlias = str | Callable[[Mapping[str, Any]], object]
_Step: TypeAlias = tuple[Rule, Sequence[Any], Mapping[str, Any]]
_Play: TypeAlias = Callable[..., Outputs]


def sequence(*steps: Bound[Any]) -> Bound[Outputs]:
    """The steps, one after another. A character in several of them carries its state from each to the next.

    A character's role is the one that it first has (`"target"`, or `"target_2"` if that is taken).
    An output that several steps share starts with its step's place, as in `"0.hit"`.
    """
    if not steps:
        raise UsageError("sequence needs at least one step")
    return _Composed(sequence, _in_sequence, steps, {})


def repeat_until(step: Bound[Any], until: Until, *, max_rounds: int | None = None) -> Bound[Outputs]:
    """The step, again and again. Gives its last outputs, `rounds`, and whether it `hit_limit`.

    `until` is tested after each round. It is the name of an output, or a rule over the outputs and
    the state, such as `lambda result: result["target.hp"] == 0`.
    """
    if not isinstance(until, str):
        checked_function(until, "until", "result")
    if max_rounds is not None and (isinstance(max_rounds, bool) or not hasattr(max_rounds, "__index__")):
        raise UsageError(f"max_rounds must be a whole number, not {max_rounds!r}")
    return _Composed(repeat_until, _repeated, [step], {"until": until, "max_rounds": max_rounds})


class _Composed(Bound[Outputs]):
    __slots__ = ("_made_by",)

    def __init__(
        self, maker: Callable[..., object], play: _Play, steps: Sequence[Bound[Any]], options: dict[str, Any]
    ) -> None:
        name = maker.__name__
        if running_trace():
            raise rule_error(f"inside a rule, write `roll(...)` and `rw.repeat` instead of `rw.{name}`")
        for step in steps:
            if not isinstance(step, Bound):
                raise UsageError(f"{name} takes called actions, such as hero.attack(foe), not {step!r:.60}")
        casting = Casting(steps, ["roll", "steps", *options])
        rule = _rule(name, play, casting.parts, tuple(casting.roles), tuple(options))
        args, keywords = (casting.steps,), casting.roles | options
        super().__init__(rule, args, keywords, *rule.compiled((args, keywords, "")))
        self._made_by = partial(maker, *steps, **options)

    def __str__(self) -> str:
        return f"{self.rule.name}({'; '.join(map(str, self._made_by.args))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._made_by, ()


@lru_cache(maxsize=256)
def _rule(name: str, play: _Play, parts: Parts, roles: tuple[str, ...], options: tuple[str, ...]) -> Rule:
    """A scenario with a parameter for each role, so that results and `after` are named by role."""

    def composed(roll, steps, **named):  # type: ignore[no-untyped-def]
        cast = {role: named.pop(role) for role in roles}
        return play(roll, recast(steps, parts, cast), cast, **named)

    parameters = [
        Parameter(each, Parameter.POSITIONAL_OR_KEYWORD) for each in ("roll", "steps", *roles, *options)
    ]
    composed.__name__, vars(composed)["__signature__"] = name, Signature(parameters)
    return Rule(composed, has_actor=False)


def _run(roll: Roller, rule: Rule, args: Sequence[Any], keywords: Mapping[str, Any]) -> Outputs:
    if rule.signature.has_actor:
        note(f"{args[0]}: {rule.name}")
    outputs: Outputs | None = roll(rule.bind(*args, **keywords))
    return outputs or {}


def _in_sequence(roll: Roller, steps: Sequence[_Step], roles: Mapping[str, Any]) -> Outputs:
    results = [_run(roll, *step) for step in steps]
    givers = Counter(name for result in results for name in result)
    # A dotted name, such as a duel's "first.hp", would be mistaken for the state at the very end.
    return {
        name if givers[name] == 1 and "." not in name else f"{step}.{name}": value
        for step, result in enumerate(results)
        for name, value in result.items()
    }


def _repeated(
    roll: Roller,
    steps: Sequence[_Step],
    roles: Mapping[str, Any],
    until: Until,
    max_rounds: int | None,
) -> Outputs:
    if max_rounds is not None:
        require(max_rounds >= 1, f"max_rounds must be at least 1, not {max_rounds}")
        max_rounds = logic.max(max_rounds, 1)
    with rounds_up_to(max_rounds) as loop:
        note(f"Round {loop.round}")
        outputs = _run(roll, *steps[0])
        loop.until(_Result(outputs, roles).meets(until))
    own = {"rounds": loop.round, "hit_limit": not_(loop.finished)}
    return {f"last.{name}" if name in own else name: value for name, value in outputs.items()} | own


class _Result(Mapping[str, Any]):
    """What `until` sees: a round's outputs, and the state by such names as `"target.hp"`."""

    def __init__(self, outputs: Outputs, roles: Mapping[str, Any]) -> None:
        self._outputs, self._roles = outputs, roles

    def __getitem__(self, name: str) -> Any:
        if name in self._outputs:
            return self._outputs[name]
        return state_named(name, self._roles, list(self._outputs))

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    @property
    def after(self) -> Mapping[str, Any]:
        """The characters by role, as on a roll."""
        return self._roles

    def meets(self, until: Until) -> object:
        found = until(self) if callable(until) else self[until]
        if isinstance(found, Flag | bool):
            return found
        if callable(until):
            raise UsageError('until must give a yes or no, as `result["target.hp"] == 0` does')
        raise UsageError(
            f'{until} is not a yes or no; test it, as in `lambda result: result["{until}"] == 0`'
        )
