"""The working behind a value, from the same graph that the sheet runs."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from rollwright import _core
from rollwright._characters.modifiers import Operation
from rollwright._characters.sheet import open_character
from rollwright._characters.stacking import Candidate
from rollwright._characters.state import CharacterState
from rollwright._plan import Outcome
from rollwright._rules.outputs import Layout
from rollwright._rules.values import Value

SIGNS = {"set": "set to ", "add": "+", "multiply": "×", "cap": "at most ", "floor": "at least "}


@dataclass(frozen=True)
class AppliedModifier:
    """One modifier in an `Explanation`, whether it applied or was suppressed."""

    source: str
    operation: Operation
    amount: Outcome
    result: Outcome
    """The value once this modifier has had its turn."""
    suppressed: str | None
    """Why it did not apply, if it did not."""

    def __str__(self) -> str:
        change = f"{SIGNS[self.operation]}{self.amount}".replace("+-", "-")
        outcome = f"(suppressed: {self.suppressed})" if self.suppressed else f"→ {self.result}"
        return f"{change} from {self.source or 'an item'} {outcome}"


@dataclass(frozen=True)
class Explanation:
    """The working behind one value. `str()` gives it as text, and `to_dict()` as JSON-ready data."""

    name: str
    value: object
    base: object
    """The value before its own modifiers."""
    formula: str | None = None
    parts: tuple[Explanation, ...] = ()
    modifiers: tuple[AppliedModifier, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self._lines(set()))

    __repr__ = __str__

    def _lines(self, shown: set[str]) -> Iterator[str]:
        formula = f"  [{self.formula}]" if self.formula and self.name not in shown else ""
        if self.name not in shown or not isinstance(self.value, list | dict):
            yield f"{self.name} = {self.value}{formula}"
        if self.name in shown:
            return
        shown.add(self.name)
        inner = [line for part in self.parts for line in part._lines(shown)]
        if self.modifiers:
            inner += [f"base {self.base}", *map(str, self.modifiers)]
        yield from (f"  {line}" for line in inner)

    def to_dict(self) -> dict[str, Any]:
        def plain(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            return {key: _json_ready(value) for key, value in pairs}

        return asdict(self, dict_factory=plain)


def _json_ready(value: object) -> object:
    return float(value) if isinstance(value, Fraction) else list(value) if isinstance(value, tuple) else value


def explain(character: Any, name: str) -> Explanation:
    state = open_character(character)
    explainer = _Explainer(character, state)
    with state.trace:
        finish = explainer.value(name)
    inputs = state.arguments.reads.remember(_core.Shapes(), None)
    explainer.trial = explainer.layout.finish().roll(inputs, faces=())[0]
    return finish()


class _Explainer:
    """Each method lays out the numbers that it needs, and returns how to read them after the run."""

    def __init__(self, character: Any, state: CharacterState) -> None:
        self._character, self._state = character, state
        self._known: dict[str, Callable[[], Explanation]] = {}
        self.layout = Layout(state.trace)
        self.trial: tuple[int, ...] = ()

    def _number(self, value: object) -> Callable[[], Any]:
        if not isinstance(value, Value | float):
            return lambda: value
        output = self.layout.add(value)
        return lambda: output.read(self.trial)

    def value(self, name: str) -> Callable[[], Explanation]:
        if name not in self._known:
            book = self._state.book
            self._known[name] = (
                self._worked(name) if name in book.modifiable_spellings else self._stored(name)
            )
        return self._known[name]

    def _stored(self, name: str) -> Callable[[], Explanation]:
        pool = self._state.book.pools.get(name)
        parts = [self.value(pool.maximum)] if pool and isinstance(pool.maximum, str) else []
        dump = partial(self._character.model_dump, mode="json", include={name})
        stored = (dump(exclude_defaults=True) or dump())[name]
        return lambda: Explanation(name, stored, stored, parts=tuple(part() for part in parts))

    def _worked(self, name: str) -> Callable[[], Explanation]:
        working, derived = self._state.working(name), self._state.book.derived.get(name)
        value, base = self._number(working.value), self._number(working.base)
        formula = formula_of(derived.function) if derived else None
        parts = [self.value(used) for used in working.uses]
        # A declared effect that is not running is no part of the working.
        present = [candidate for candidate in working.modifiers if candidate.active is not False]
        modifiers = [self._modifier(candidate) for candidate in present]
        return lambda: Explanation(
            name,
            value(),
            base(),
            formula,
            tuple(part() for part in parts),
            tuple(each() for each in modifiers),
        )

    def _modifier(self, candidate: Candidate) -> Callable[[], AppliedModifier]:
        source = candidate.source()
        numbers = candidate.amount, candidate.result, candidate.active, candidate.applied
        amount, result, active, applied = map(self._number, numbers)

        def finish() -> AppliedModifier:
            why_not = f"another {candidate.kind} modifier applies instead" if active() else "not in use"
            return AppliedModifier(
                source, candidate.operation, amount(), result(), None if applied() else why_not
            )

        return finish


def formula_of(function: Callable[..., object]) -> str | None:
    """A one-line derivation as it was written; otherwise the first line of its docstring."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, SyntaxError, TypeError, ValueError):
        definition = None
    match definition:
        case ast.FunctionDef(
            body=[ast.Return(ast.expr() as result)]
            | [ast.Expr(ast.Constant()), ast.Return(ast.expr() as result)]
        ):
            return ast.unparse(result).replace("self.", "").replace("rw.", "")
    return (inspect.getdoc(function) or "").partition("\n")[0] or None
