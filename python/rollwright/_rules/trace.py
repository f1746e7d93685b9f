"""The state of one run of a rule's Python: the program so far, and the guards and loops now open."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias

from rollwright import _core
from rollwright._errors import LimitError, RollwrightError, RuleError

if TYPE_CHECKING:
    from rollwright._core import Operand

Conditions: TypeAlias = "frozenset[Operand]"
ALWAYS: Conditions = frozenset()

_NOT_AUTHORS = {"rollwright", "pluggy", "pydantic", *sys.stdlib_module_names}
_LOCATION = re.compile(r"\S:\d+: ")
_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


class Problem(NamedTuple):
    """A refusal that was collected instead of built in: its flag, and its message with gaps."""

    applies: Operand
    parts: list[str]
    values: list[Operand]


@dataclass
class OpenLoop:
    before_end: list[Callable[[], None]] = field(default_factory=list)
    after_end: list[Callable[[], None]] = field(default_factory=list)


class ChanceReached(BaseException):
    """Ends a dry run at its first throw or loop. Not an `Exception`, so that no rule swallows it."""


class Trace:
    def __init__(self) -> None:
        self.builder = _core.Builder()
        self.guard: Operand = 1
        """The flag under which steps are built, within the innermost loop."""
        self.conditions = ALWAYS
        """Every flag known to hold here, those of enclosing loops included."""
        self.loop_conditions = ALWAYS
        """Those that hold wherever the innermost loop runs."""
        self.loops: list[OpenLoop] = []
        self.varying: set[Any] = set()
        """What has been found to change in a loop, and so cannot be taken for a constant there."""
        self.foreseen: set[Any] = set()
        """The part of that which was found before any loop had relied on it."""
        self.is_rehearsal = False
        self.written: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}
        """The paths of the cells that have been written, in order, under each path that leads to them."""
        self.epoch = 0
        """Rises whenever state may have changed, which outdates derived values."""
        self.quoted: list[tuple[Operand, Conditions]] = []
        """The values that f-strings have stood placeholders in for."""
        self.codes: dict[str, int] = {}
        self.calls = 0
        """How many rules are now running inside one another."""
        self.refusals: list[list[str]] = []
        """The messages of the refusals that the rule makes on purpose, around their gaps."""
        self.problems: list[Problem] | None = None
        self.undo: list[Callable[[], None]] | None = None
        """Set during a dry run, whose writes are taken back."""
        self.unrolled: dict[object, Callable[[], NoReturn]] = {}
        """Actions that the rule has called and not yet rolled, and blocks that it has not yet entered."""
        self.block_locals: dict[tuple[CodeType, str], int] = {}
        """Locals first assigned inside a guard or loop, and where that block is."""
        self.read_only: str | None = None
        """What is being worked out, when that may neither throw dice nor write."""

    def __enter__(self) -> None:
        """Makes this the current trace. On leaving, an action that was never rolled is an error."""
        self._outer = _current.set(self), _core.set_tracing(True)

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        token, was_tracing = self._outer
        _current.reset(token)
        _core.set_tracing(was_tracing)
        if isinstance(error, RecursionError):
            raise LimitError("this rule's calls or derived values go deeper than Python allows") from None
        if error is None:
            for complain in self.unrolled.values():
                complain()

    def working_out(self, what: str) -> Guarded:
        """Steps outside every guard, for something that follows from the state alone."""
        return Guarded(self, 1, self.loop_conditions, what)

    @contextmanager
    def rehearsing(self) -> Iterator[None]:
        """Around steps that never run, so that what they find to vary is known in time for those that do."""
        known, was_rehearsal, self.is_rehearsal = set(self.varying), self.is_rehearsal, True
        yield
        self.is_rehearsal = was_rehearsal
        if not self.loops:
            self.foreseen |= self.varying - known

    @contextmanager
    def collecting(self) -> Iterator[list[Problem]]:
        """Refusals inside are listed instead of built into the program."""
        outer = self.problems
        problems: list[Problem] = []
        self.problems = problems
        try:
            yield problems
        finally:
            self.problems = outer

    def forbid_if_read_only(self, doing: str) -> None:
        if self.read_only:
            raise rule_error(f"{self.read_only} cannot {doing}; only actions and scenarios can")

    def code(self, name: str) -> int:
        """The number that stands for a text in the program."""
        return self.codes.setdefault(name, len(self.codes))


class Guarded:
    """Around steps that are built under another guard."""

    __slots__ = ("_swapped", "_trace")

    def __init__(self, trace: Trace, guard: Operand, conditions: Conditions, read_only: str | None) -> None:
        self._trace, self._swapped = trace, (guard, conditions, read_only)

    def __enter__(self, *_: object) -> None:
        trace = self._trace
        entering, self._swapped = self._swapped, (trace.guard, trace.conditions, trace.read_only)
        trace.guard, trace.conditions, trace.read_only = entering
        trace.builder.set_guard(trace.guard)

    __exit__ = __enter__


running_trace = _current.get


def current_trace(feature: str) -> Trace:
    trace = _current.get()
    if trace is None:
        raise rule_error(f"{feature} works only inside a rule, such as an action or a derived value")
    return trace


def rule_error(message: str) -> RuleError:
    """An error that points at the line of the rule's author."""
    return RuleError(located(message))


def located(message: str) -> str:
    """The message, after the file and line of the author's code that is now running."""
    return _first_authors_line(traceback.walk_stack(sys._getframe())) + message


def described(error: BaseException, source: Callable[..., object] | None = None) -> str:
    """An error in a plugin's code, starting with the author's line that raised it, or else `source`'s."""
    message = str(error) if isinstance(error, RollwrightError) else f"{type(error).__name__}: {error}"
    if _LOCATION.search(message):
        return message
    frames = list(traceback.walk_tb((error.__cause__ or error).__traceback__))
    code = getattr(source, "__code__", None)
    definition = f"{code.co_filename}:{code.co_firstlineno}: " if code else ""
    return (_first_authors_line(reversed(frames)) or definition) + message


def is_authors(frame: FrameType) -> bool:
    """Whether the frame runs a rule's own code, and not ours or a library's that calls it."""
    return is_authors_module(frame.f_globals.get("__name__"))


def is_authors_module(name: str | None) -> bool:
    return (name or "").partition(".")[0] not in _NOT_AUTHORS


def _first_authors_line(frames: Iterable[tuple[FrameType, int]]) -> str:
    for frame, line in frames:
        if is_authors(frame):
            return f"{frame.f_code.co_filename}:{line}: "
    return ""
