"""One roll of an action or scenario."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, Protocol

from pydantic import BaseModel

from rollwright import _core
from rollwright._characters.after import changed
from rollwright._characters.collection_drafts import PRESENT
from rollwright._characters.compile import Compiled
from rollwright._plan import Outcome, Plan
from rollwright._rules.reads import Path, path_name
from rollwright._rules.roller import TOTAL_MARK

_ROLE = re.compile("⟨([^⟩]*)⟩")


class _Rolled(Protocol):
    compiled: Compiled
    inputs: list[int]

    @property
    def arguments(self) -> dict[str, Any]: ...
    def plan(self, including: Sequence[str] = ()) -> Plan: ...


class ActionRoll(Mapping[str, Any]):
    """Outputs by name, and on request the state afterwards (`roll["target.hp"]`). `str()` narrates it."""

    __slots__ = ("_adjust", "_after", "_bound", "_faces", "_trial", "seed")

    def __init__(
        self,
        bound: _Rolled,
        trial: tuple[tuple[int, ...], tuple[int, ...], int | None],
        adjust: Callable[[_core.Program], _core.Program] | None,
    ) -> None:
        self._bound, self._adjust = bound, adjust
        self._trial, self._faces, self.seed = trial
        self._after: dict[str, Any] | None = None

    def __getitem__(self, name: str) -> Any:
        if isinstance(name, str) and (output := self._bound.compiled.outputs.get(name)):
            return output.read(self._trial)
        plan = self._bound.plan([name])
        return plan.outputs[name].read(self._program(plan.program).roll(plan.inputs, faces=self._faces)[0])

    def __iter__(self) -> Iterator[str]:
        return iter(self._bound.compiled.declared)

    def __len__(self) -> int:
        return len(self._bound.compiled.declared)

    def _program(self, program: _core.Program) -> _core.Program:
        return self._adjust(program) if self._adjust else program

    @property
    def title(self) -> str:
        """The action and its arguments, as the narration heads it."""
        return str(self._bound)

    @property
    def faces(self) -> list[int]:
        """Every die thrown, in order. Given as `faces=`, they replay the roll."""
        return list(self._faces)

    @property
    def after(self) -> dict[str, Any]:
        """The characters as they are afterwards, by role: `"actor"`, and each argument that holds any."""
        if self._after is None:
            writes = {path: output.read(self._trial) for path, output in self._bound.compiled.writes.items()}
            roles = {role: held for role, held in self._bound.arguments.items() if _holds_models(held)}
            self._after = changed(roles, {path: value for path, value in writes.items() if path[0] in roles})
        return dict(self._after)

    @property
    def changes(self) -> dict[str, tuple[Outcome, Outcome]]:
        """Each stored value that the roll changed, before and after."""
        arguments = self._bound.arguments
        writes = [
            (path, output) for path, output in self._bound.compiled.writes.items() if path[-1] is not PRESENT
        ]
        both = {
            path_name(path): (_stored(arguments, path), output.read(self._trial)) for path, output in writes
        }
        return {name: pair for name, pair in both.items() if pair[0] != pair[1]}

    def _story(self) -> Iterator[str | tuple[str, str, list[_core.Throw], str]]:
        """Notes as they are, and each `roll(...)` as its label, its text, its throws and its total."""
        throws: list[_core.Throw] = []
        names = dict(_names_by_role(self._bound.arguments))
        named = partial(_ROLE.sub, lambda role: _name_in(role[1], names))
        program = self._program(self._bound.compiled.program)
        for event in _core.story(program, self._bound.inputs, self._faces):
            if not isinstance(event, str):
                throws.append(event)
            elif event.count(TOTAL_MARK) == 3:
                _, label, text, total = event.split(TOTAL_MARK)
                if any(throw.to_dict()["dice"] for throw in throws):
                    yield named(label), text, throws, total
                throws = []
            else:
                yield named(event)

    def _lines(self, escape: Callable[[str], str], *, markdown: bool) -> Iterator[str]:
        yield escape(self.title)
        for step in self._story():
            if isinstance(step, str):
                yield escape(step)
                continue
            label, text, throws, total = step
            dice = " ".join(throw.dice_text(markdown) for throw in throws)
            heading = escape(f"{label}: {text}" if label else text)
            yield f"{'- ' if markdown else '  '}{heading} {dice}{f' = {total}' if total else ''}"
        if self:
            yield escape(", ".join(f"{name}: {value}" for name, value in self.items()))
        for name, (before, after) in self.changes.items():
            role, is_effect, slot = name.partition(".effects.")
            if not is_effect:
                yield escape(f"{name}: {before} → {after}")
            elif slot.endswith(".points"):
                change = "ends" if not after else "starts" if not before else f"is now of {after} points"
                yield escape(f"{role}: {slot.removesuffix('.points')} {change}")

    def __str__(self) -> str:
        return "\n".join(self._lines(str, markdown=False))

    def markdown(self) -> str:
        """The narration for a chat message, with names and notes escaped."""
        return "  \n".join(self._lines(_escape_markdown, markdown=True))

    def _repr_html_(self) -> str:
        from rollwright._display.notebook import roll_html

        return roll_html(self)

    def __repr__(self) -> str:
        return f"<ActionRoll {self.title}: {dict(self)}>"

    def to_dict(self) -> dict[str, Any]:
        """JSON-ready. Its `faces` replay the roll."""
        steps = [
            {"note": step}
            if isinstance(step, str)
            else {"label": step[0], "notation": step[1], "throws": [throw.to_dict() for throw in step[2]]}
            for step in self._story()
        ]
        return {
            "action": self.title,
            "outputs": {
                name: float(value) if isinstance(value, Fraction) else value for name, value in self.items()
            },
            "changes": {
                name: {"before": before, "after": after} for name, (before, after) in self.changes.items()
            },
            "steps": steps,
            "faces": self.faces,
            "seed": self.seed,
        }


def _escape_markdown(text: str) -> str:
    """Unlike a table's cell, a player's text may start a line, and its backticks are not code."""
    return re.sub(r"[\\`*_~|<>\[\]#&]", r"\\\g<0>", text)


def _name_in(mention: str, names: Mapping[str, str]) -> str:
    role, *candidates = mention.split("|")
    role = candidates[int(role)] if candidates and role.isdecimal() else role
    name = names.get(role)
    return f"{name} ({role})" if name and list(names.values()).count(name) > 1 else name or role


def _names_by_role(held: object, path: Path = ()) -> Iterator[tuple[str, str]]:
    if isinstance(held, BaseModel):
        yield path_name(path), getattr(held, "name", "")
    elif isinstance(held, dict | list | tuple):
        for step, item in held.items() if isinstance(held, dict) else enumerate(held):
            yield from _names_by_role(item, (*path, step))


def _holds_models(held: object) -> bool:
    return isinstance(held, BaseModel) or (isinstance(held, list | tuple) and any(map(_holds_models, held)))


def _stored(found: Any, path: Path) -> Any:
    """What a path held before the roll. An absent key, effect or duration held 0."""
    for step in path:
        found = vars(found) if isinstance(found, BaseModel) else found
        found = found.get(step) if isinstance(found, dict) else found[step]
        if found is None:
            return 0
    return found
