"""Branches, the loop, refusals and narration inside a rule."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Generic, NoReturn, TypeVar, cast

from rollwright._core import MOST_ROUNDS
from rollwright._errors import RefusedError
from rollwright._rules.cells import Cell, Kind
from rollwright._rules.logic import choose, not_
from rollwright._rules.messages import split_message
from rollwright._rules.pitfalls import watch_block
from rollwright._rules.trace import (
    ChanceReached,
    Guarded,
    OpenLoop,
    Problem,
    Trace,
    current_trace,
    rule_error,
    running_trace,
)
from rollwright._rules.values import Flag, Name, NotAValue, code_of, implied, is_whole, number, operand, truth

T = TypeVar("T", bool, int, str)
Entered = TypeVar("Entered")


class Block(Generic[Entered]):
    """A guard or loop, which does nothing unless a `with` statement enters it."""

    def __init__(self, name: str, manager: Callable[[Trace], AbstractContextManager[Entered]]) -> None:
        self._name, self._trace, self._manager = name, current_trace(f"`rw.{name}`"), manager
        self._trace.unrolled[self] = self._misused

    def __enter__(self) -> Entered:
        self._trace.unrolled.pop(self, None)
        self._watch = watch_block(self._trace, sys._getframe(1), loop=self._name == "repeat")
        self._entered = self._manager(self._trace)
        return self._entered.__enter__()

    def __exit__(self, *error: Any) -> None:
        self._entered.__exit__(*error)
        watch, self._watch = self._watch, None
        if watch and error[0] is None:
            watch()

    def _misused(self) -> NoReturn:
        raise rule_error(f"write `with rw.{self._name}(...):`, since it works in no other way")

    __bool__ = __iter__ = _misused


def when(condition: object) -> Block[None]:
    """Guards the throws, writes and refusals inside the block: they happen only where `condition` holds."""

    def guard(trace: Trace) -> AbstractContextManager[None]:
        holds = truth(condition)
        flag = trace.builder.binary("min", trace.guard, operand(trace, holds))
        return Guarded(trace, flag, trace.conditions | implied(holds), trace.read_only)

    return Block("when", guard)


def require(condition: object, message: str) -> None:
    """Refuses, changing nothing, wherever `condition` fails. `message` may be an f-string of rule values."""
    trace = running_trace()
    if trace is None:
        if not condition:
            raise RefusedError(message)
        return
    fails = operand(trace, not_(condition))
    if trace.problems is None:
        parts, values = split_message(trace, message)
        trace.refusals.append(parts)
        trace.builder.refuse(fails, parts, values)
    elif (applies := trace.builder.binary("min", trace.guard, fails)) != 0:
        trace.problems.append(Problem(applies, *split_message(trace, message)))


def note(text: str) -> None:
    """Adds a line to the narration of a single roll. `text` may be an f-string of rule values."""
    trace = current_trace("`rw.note`")
    if trace.undo is None:
        trace.builder.note(*split_message(trace, text))


class Variable(NotAValue, Generic[T]):
    """A value that a guarded block can set, or a loop can carry from round to round."""

    __slots__ = ("_cell",)
    instead = "a variable's `.value`"

    def __init__(self, initial: T) -> None:
        trace, given = current_trace("`rw.Variable`"), cast(object, initial)
        if isinstance(given, str | Name):
            names = list(given.names) if isinstance(given, Name) else [given]
            self._cell = Cell(trace, "named", code_of(trace, given), names=names, local=True)
        elif is_whole(operand(trace, given)):
            kind: Kind = "flag" if isinstance(given, Flag | bool) else "integer"
            self._cell = Cell(trace, kind, operand(trace, given), local=True)
        else:
            raise rule_error("a variable holds a whole number, a flag or a text")

    @property
    def value(self) -> T:
        return cast(T, self._cell.get())

    @value.setter
    def value(self, value: T) -> None:
        # A derived value may keep its own variables, though it can change nothing else.
        trace = self._cell.trace
        outer, trace.read_only = trace.read_only, None
        self._cell.set(value)
        trace.read_only = outer


class Loop:
    """What `with rw.repeat() as loop` gives. After the block, values from inside it are the last round's."""

    def __init__(self, trace: Trace, round: int) -> None:
        self._trace, self._open = trace, trace.loops[-1]
        self.round = round
        """The number of the round, from 1. After the loop, how many rounds ran."""
        self.finished = False
        """After the loop: whether `until` ended it, rather than its limit."""

    def until(self, condition: object) -> None:
        """Makes this round the last where `condition` holds. The rest of the round still runs."""
        trace = self._trace
        if not trace.loops or trace.loops[-1] is not self._open:
            raise rule_error("`loop.until` belongs directly inside its own `rw.repeat` block")
        ends = trace.builder.binary("min", trace.guard, operand(trace, truth(condition)))
        ended = trace.builder.binary("max", operand(trace, self.finished), ends)
        self.finished = cast(
            bool, bool(ended) if isinstance(ended, int) else Flag(trace, ended, trace.loop_conditions)
        )


def repeat(limit: int | None = None, *, give_up_after: int | None = None) -> Block[Loop]:
    """Runs the block round after round, until `loop.until(...)` holds or `limit` rounds have run.

    A limit of 0 runs none. With no limit, exact odds follow the loop to its end, and a loop that does
    not end is refused. `give_up_after` lets it not end: dice stop after that many rounds, exact odds once
    no end is possible, and `loop.finished` is then false.
    """
    return Block("repeat", lambda trace: _repeat(trace, limit, give_up_after))


@contextmanager
def _repeat(trace: Trace, limit: int | None, give_up_after: int | None) -> Iterator[Loop]:
    if trace.undo is not None:
        raise ChanceReached
    rounds = next(rounds for rounds in (limit, give_up_after, MOST_ROUNDS) if rounds is not None)
    require(rounds <= MOST_ROUNDS, f"a loop of {rounds} rounds is past the limit of {MOST_ROUNDS} rounds")
    with when(rounds > 0):
        first = trace.builder.begin_loop(operand(trace, rounds), limit is None)
        trace.loops.append(OpenLoop())
        outer, trace.loop_conditions = trace.loop_conditions, trace.conditions
        trace.epoch += 1
        with Guarded(trace, 1, trace.conditions, trace.read_only):
            loop = Loop(trace, number(trace, first))
            yield loop
            for step in trace.loops[-1].before_end:
                step()
            trace.builder.end_loop(operand(trace, not_(loop.finished)))
        trace.epoch += 1
        trace.loop_conditions = outer
        for step in trace.loops.pop().after_end:
            step()
    loop.round, loop.finished = choose(rounds > 0, (loop.round, loop.finished), (0, False))
    if limit is None and give_up_after is None:
        require(loop.finished, f"a loop did not end within {MOST_ROUNDS} rounds")
