"""Branches, the loop, refusals and narration inside a rule."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Generic, TypeVar, cast

from rollwright._errors import RefusedError
from rollwright._rules.cells import Cell, Kind
from rollwright._rules.logic import choose, not_
from rollwright._rules.rebinding import watching_locals
from rollwright._rules.trace import (
    ChanceReached,
    OpenLoop,
    Problem,
    Trace,
    current_trace,
    rule_error,
    running_trace,
)
from rollwright._rules.values import (
    Flag,
    Name,
    code_of,
    implied,
    is_whole,
    number,
    operand,
    split_message,
    truth,
)

T = TypeVar("T", bool, int, str)

MOST_ROUNDS = 100_000


def _author() -> FrameType:
    """The frame whose `with` statement is entering the context manager that calls this."""
    return sys._getframe(3)


@contextmanager
def when(condition: object) -> Iterator[None]:
    """Guards the throws, writes and refusals inside the block: they happen only where `condition` holds."""
    trace, holds = current_trace("`rw.when`"), truth(condition)
    guard = trace.builder.binary("min", trace.guard, operand(trace, holds))
    with (
        trace.guarded(guard, trace.conditions | implied(holds)),
        watching_locals(trace, _author(), loop=False),
    ):
        yield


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


class Variable(Generic[T]):
    """A value that a guarded block can set, or a loop can carry from round to round."""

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


@contextmanager
def repeat(limit: int | None = None, *, give_up_after: int | None = None) -> Iterator[Loop]:
    """Runs the block round after round, until `loop.until(...)` holds or `limit` rounds have run.

    A limit of 0 runs none. With no limit, exact odds follow the loop to its end, and a loop that does
    not end is refused. `give_up_after` lets it not end: dice stop after that many rounds, exact odds once
    no end is possible, and `loop.finished` is then false.
    """
    trace = current_trace("`rw.repeat`")
    if trace.undo is not None:
        raise ChanceReached
    rounds = next(rounds for rounds in (limit, give_up_after, MOST_ROUNDS) if rounds is not None)
    require(rounds <= MOST_ROUNDS, f"a loop of {rounds} rounds is past the limit of {MOST_ROUNDS} rounds")
    with when(rounds > 0):
        first = trace.builder.begin_loop(operand(trace, rounds), limit is None)
        trace.loops.append(OpenLoop(trace.conditions))
        trace.epoch += 1
        with trace.guarded(1, trace.conditions):
            loop = Loop(trace, number(trace, first))
            with watching_locals(trace, _author(), loop=True):
                yield loop
            for step in trace.loops[-1].before_end:
                step()
            trace.builder.end_loop(operand(trace, not_(loop.finished)))
        trace.epoch += 1
        for step in trace.loops.pop().after_end:
            step()
    loop.round, loop.finished = choose(rounds > 0, (loop.round, loop.finished), (0, False))
    if limit is None and give_up_after is None:
        require(loop.finished, f"a loop did not end within {MOST_ROUNDS} rounds")
