"""Tactics: users' rules for what a fighter makes of its turn."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

from rollwright._characters.character import Character
from rollwright._errors import UsageError
from rollwright._rules import flow
from rollwright._rules.flow import Variable, note
from rollwright._rules.logic import not_
from rollwright._rules.roller import Deed, Roller, allowed
from rollwright._rules.trace import rule_error

C = TypeVar("C", bound=Character, covariant=True)


@dataclass(eq=False)
class Turn(Generic[C]):
    """What a tactic is given. Unless the tactic spends the turn, the actor then takes its usual one."""

    actor: C
    target: C
    allies: Sequence[C]
    """The actor's whole side, in the order listed, with the actor itself and the fallen."""
    enemies: Sequence[C]
    round: int
    _roll: Roller
    _spent: Variable[bool] = field(default_factory=lambda: Variable(False))

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(self, name):
            raise rule_error(f"`turn.{name}` cannot be set; to act on somebody else, use `turn.take`")
        super().__setattr__(name, value)

    @property
    def spent(self) -> bool:
        return self._spent.value

    def take(self, action: Deed[Any], *, when: object = True) -> None:
        """Spends the turn on a called action, if it is unspent, `when` holds and the action is allowed."""
        if not isinstance(action, Deed):
            raise rule_error("`turn.take` needs a called action, such as `turn.actor.attack(turn.target)`")
        if callable(when):
            raise rule_error("`when` is a condition, such as `turn.actor.hp < 5`, not a function")
        with flow.when(not_(self.spent)), flow.when(when), flow.when(allowed(action)):
            note(f"  {self.actor} uses {action}")
            self._roll(action)
            self.end()

    def end(self) -> None:
        """Spends the turn on nothing more."""
        self._spent.value = True


Tactic: TypeAlias = Callable[[Roller, Turn[Any]], object]


def checked_function(given: Any, option: str, *parameters: str) -> Any:
    try:
        inspect.signature(given).bind(*parameters)
    except (TypeError, ValueError):
        shown = getattr(given, "__name__", repr(given))
        raise UsageError(f"{option} takes a function of ({', '.join(parameters)}), not {shown:.60}") from None
    return given
