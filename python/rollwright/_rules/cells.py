"""State that a rule can write. A cell turns each write into a new value, through guards and loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from rollwright._names import match_name
from rollwright._rules.trace import ALWAYS, Trace, rule_error
from rollwright._rules.values import Flag, Name, Number, code_of, is_whole, operand, truth, usable

if TYPE_CHECKING:
    from rollwright._core import Operand
    from rollwright._rules.arrays import Slot

Kind: TypeAlias = Literal["integer", "flag", "named"]
ANY_INTEGER = (-(2**63), 2**63 - 1)
NEVER_NEGATIVE = (0, ANY_INTEGER[1])


class Cell:
    slot: Slot | None = None
    """Where it is kept, while that is in an array."""
    is_trusted = False
    """Whether loops are to take it for a constant, though it is not one."""

    def __init__(
        self,
        trace: Trace,
        kind: Kind,
        initial: Operand,
        *,
        bounds: tuple[int, int] = ANY_INTEGER,
        names: Sequence[str] = (),
        local: bool = False,
    ) -> None:
        """A `local` cell begins here; any other has held `initial` since the rule began.

        A tuple of `names` is all that the cell may hold. A list grows as names are written.
        """
        self.trace, self.kind, self.names = trace, kind, names
        self.bounds = (0, 1) if kind == "flag" else bounds
        self.written = False
        self.path: tuple[Any, ...] = ()
        """What names the cell from one trace of a call to the next. A local cell has none."""
        self._term = initial
        self._needs = trace.conditions if local else ALWAYS
        self._depth = 0
        if local:
            self._depth = len(trace.loops)
            for loop in trace.loops:
                loop.after_end.append(self._leave_loop)

    def get(self) -> Any:
        term, needs = self._current(), self.trace.loop_conditions
        if self._needs:
            term, needs = usable(self.trace, term, self._needs), needs | self._needs
        if self.kind == "named":
            return Name(self.trace, term, needs, [self.names])
        if isinstance(term, int):
            return bool(term) if self.kind == "flag" else term
        return (Flag if self.kind == "flag" else Number)(self.trace, term, needs)

    def set(self, value: object) -> None:
        trace = self.trace
        trace.forbid_if_read_only("change anything")
        before, was_written = self._current(), self.written
        after = trace.builder.select(trace.guard, self._encoded(value), before)
        if after == before:
            return
        if self._depth < len(trace.loops) and not self.slot:
            trace.varying.add(self.path)
            return self.set(value)
        if trace.undo is not None:
            trace.undo.append(lambda: self._restore(before, was_written))
        self._restore(after, True)

    def vary(self) -> Operand:
        """Its term, to start a slot from. If a loop has taken it for a constant, the trace is void."""
        if isinstance(self._term, int):
            self.trace.varying.add(self.path)
        return self._current()

    def trust(self) -> None:
        self._current()
        self.is_trusted = True

    def release(self) -> None:
        """Ends its time in a slot or under trust, within the same guard as that began."""
        if self.slot:
            self._term = self.trace.builder.select(self.trace.guard, self.slot.read(), self._term)
        self.slot, self.is_trusted = None, False

    def _restore(self, term: Operand, written: bool) -> None:
        if self.slot:
            self.slot.write(term)
        else:
            self._term = term
        self.mark(written=written)
        self.trace.epoch += 1

    def mark(self, *, written: bool) -> None:
        for length in range(len(self.path)) if written != self.written else ():
            paths = self.trace.written.setdefault(self.path[:length], [])
            if written:
                paths.append(self.path)
            else:
                paths.remove(self.path)
        self.written = written

    def _encoded(self, value: object) -> Operand:
        if self.kind == "flag":
            if not isinstance(value, (Flag, bool)):
                raise rule_error("this holds True or False, so it cannot take a number")
            return operand(self.trace, truth(value))
        if self.kind == "integer":
            term = operand(self.trace, value)
            if not is_whole(term) and getattr(term, "denominator", 0) != 1:
                raise rule_error("this holds a whole number; round the value first, for example with `//`")
            return term
        for name in value.names if isinstance(value, Name) else [str(value)]:
            if isinstance(self.names, list):
                self.names += [name] * (name not in self.names)
            elif name not in self.names:
                raise rule_error(f"write {match_name(name, self.names, 'state')!r} instead of {name!r}")
        return code_of(self.trace, value)

    def _current(self) -> Operand:
        """Makes the cell a variable of each open loop, since a later line of the loop may write it.

        A constant, such as an effect that is off, is instead trusted to stay so. If it does not, the
        trace's `varying` grows, and the rule must be traced again.
        """
        if self.slot:
            return self.slot.read()
        is_constant = isinstance(self._term, int) or self.is_trusted
        if is_constant and self.path and self.path not in self.trace.varying:
            return self._term
        while self._depth < len(self.trace.loops):
            self._enter_loop()
        return self._term

    def _enter_loop(self) -> None:
        builder, loop = self.trace.builder, self.trace.loops[self._depth]
        self._depth += 1
        initial = self._term
        self._term = variable = builder.carry(self._depth, initial, *self.bounds)

        def after_end() -> None:
            self._leave_loop()
            unchanged = self._term == variable
            self._term = initial if unchanged else builder.select(self.trace.guard, self._term, initial)

        loop.before_end.append(lambda: builder.advance(variable, self._term))
        loop.after_end.append(after_end)

    def _leave_loop(self) -> None:
        self._depth -= 1
