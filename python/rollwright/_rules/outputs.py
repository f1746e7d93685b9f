"""Lays a trace's named results out as a program's integer outputs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rollwright import _core
from rollwright._plan import Output
from rollwright._rules.messages import PLACEHOLDER, quoted
from rollwright._rules.trace import Problem, Trace
from rollwright._rules.values import Flag, Name, code_of, is_whole, operand

if TYPE_CHECKING:
    from rollwright._core import Operand


class Layout:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._terms: list[Operand] = []

    def add(self, value: object) -> Output:
        trace = self._trace
        if isinstance(value, (str, Name)):
            return self._named(value)
        term = operand(trace, value)
        if is_whole(term):
            self._terms.append(term)
            return Output("flag" if isinstance(value, (Flag, bool)) else "integer", (len(self._terms) - 1,))
        parts = (trace.builder.unary(part, term) for part in ("numerator", "denominator"))
        return Output("fraction", self._slots(*parts))

    def add_problem(self, problem: Problem) -> Output:
        """A named outcome that is the problem's message, or empty where it does not apply."""
        gaps = [f"{{{place}}}" for place in range(len(problem.values))]
        parts = [_escaped(part) for part in problem.parts] if gaps else problem.parts
        message = "".join(part + gap for part, gap in zip(parts, [*gaps, ""], strict=True))
        return Output("named", self._slots(problem.applies, *problem.values), ("", message))

    def finish(self) -> _core.Program:
        return self._trace.builder.finish(self._terms)

    def _slots(self, *terms: Operand) -> tuple[int, ...]:
        self._terms += terms
        return tuple(range(len(self._terms) - len(terms), len(self._terms)))

    def _named(self, value: str | Name) -> Output:
        trace, builder = self._trace, self._trace.builder
        names: Sequence[str] = value.names if isinstance(value, Name) else [value]
        code = code_of(trace, value)
        place: Operand = 0
        for index, name in enumerate(names[1:], 1):
            place = builder.select(builder.binary("eq", code, trace.code(name)), index, place)
        numbers: list[Operand] = []

        def gap(placeholder: re.Match[str]) -> str:
            numbers.append(quoted(trace, placeholder[1]))
            return f"{{{len(numbers) - 1}}}"

        if any(PLACEHOLDER.search(name) for name in names):
            names = [PLACEHOLDER.sub(gap, _escaped(name)) for name in names]
        return Output("named", self._slots(place, *numbers), tuple(names))


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
