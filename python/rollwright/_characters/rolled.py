"""One roll of an action or scenario."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol

from pydantic import BaseModel

from rollwright import _core
from rollwright._characters.after import changed
from rollwright._characters.collection_drafts import PRESENT
from rollwright._characters.compile import Compiled
from rollwright._plan import Outcome, Plan, adjusted
from rollwright._rules.reads import Path, path_name
from rollwright._rules.roller import TOTAL_MARK

_MARKUP = re.compile(r"[\\`*_~|<>\[\]#&]")


class _Bound(Protocol):
    compiled: Compiled
    inputs: list[int]
    _script: _core.Script

    @property
    def arguments(self) -> dict[str, Any]: ...
    def plan(self, including: Iterable[str] = ()) -> Plan: ...


class ActionRoll(_core.Trial, Mapping[str, Any]):
    """Outputs by name, and on request the state afterwards (`roll["target.hp"]`). `str()` narrates it."""

    __slots__ = ("_after",)
    _after: dict[str, Any]
    _bound: _Bound

    def _afterwards(self, name: str) -> Any:
        plan = self._bound.plan([name])
        program = adjusted(plan.program, explode_depth=self._explode_depth, limits=self._limits)
        return plan.outputs[name].read(program.roll(plan.inputs, faces=self.faces)[0])

    def __iter__(self) -> Iterator[str]:
        return iter(self._bound.compiled.declared)

    def __len__(self) -> int:
        return len(self._bound.compiled.declared)

    def __reduce__(self) -> tuple[Any, ...]:
        replay = self._bound, None, self.faces, self._explode_depth, self._limits
        return ActionRoll, replay, (None, {"seed": self.seed})

    @property
    def title(self) -> str:
        """The action and its arguments, as the narration heads it."""
        return self._script().title

    @property
    def after(self) -> dict[str, Any]:
        """The characters as they are afterwards, by role: `"actor"`, and each argument that holds any."""
        if not hasattr(self, "_after"):
            roles = {role: held for role, held in self._bound.arguments.items() if _holds_models(held)}
            writes = self._bound.compiled.writes.items()
            self._after = changed(roles, {path: self._read(new) for path, new in writes if path[0] in roles})
        return dict(self._after)

    @property
    def changes(self) -> dict[str, tuple[Outcome, Outcome]]:
        """Each stored value that the roll changed, before and after."""
        return {name: (before, after) for name, before, after in self._script().changes(self)}

    def markdown(self) -> str:
        """The narration for a chat message, with names and notes escaped."""
        return self._script().narrate(self, _escape_markdown)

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
            else {"label": step[0], "notation": step[1], "throws": step[2]}
            for step in self._script().steps(self)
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


class Rolling:
    """What `roll` and its result ask of a bound action."""

    __slots__ = ("_script",)
    _script: _core.Script
    _roll = ActionRoll

    @staticmethod
    def _adjusted(program: _core.Program, depth: int | None, limits: _core.Limits | None) -> _core.Program:
        return adjusted(program, explode_depth=depth, limits=limits)

    def _write_script(self: _Bound) -> _core.Script:
        compiled, arguments = self.compiled, self.arguments
        outputs = [(name, compiled.outputs[name]) for name in compiled.declared]
        writes = [
            (path_name(path), _stored(arguments, path), output)
            for path, output in compiled.writes.items()
            if path[-1] is not PRESENT
        ]
        self._script = _core.Script(
            _whole(str(self)), outputs, writes, TOTAL_MARK, _Names(arguments), _change_line
        )
        return self._script


class _Names(dict[str, str]):
    """The name for each mention of a role, found when it is first wanted."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self._arguments = arguments

    @cached_property
    def _by_role(self) -> dict[str, str]:
        """A name that several characters have is followed by the role."""
        names = dict(_names_by_role(self._arguments))
        uses = Counter(names.values())
        return {role: f"{name} ({role})" if uses[name] > 1 else name for role, name in names.items() if name}

    def __missing__(self, mention: str) -> str:
        role, *candidates = mention.split("|")
        if candidates:
            role = {str(place): each for place, each in enumerate(candidates)}.get(role, f"⟨{mention}⟩")
        return self.setdefault(mention, _whole(self._by_role.get(role, role)))


def _whole(text: str) -> str:
    """With half a character spelt out, as a name that was cut short in JSON may have one."""
    return text.encode(errors="backslashreplace").decode()


def _change_line(name: str, before: Outcome, after: Outcome) -> str | None:
    role, is_effect, slot = name.partition(".effects.")
    if not is_effect:
        return f"{name}: {before} → {after}"
    if not slot.endswith(".points"):
        return None
    change = "ends" if not after else "starts" if not before else f"is now of {after} points"
    return f"{role}: {slot.removesuffix('.points')} {change}"


def _escape_markdown(text: str) -> str:
    """Unlike a table's cell, a player's text may start a line, and its backticks are not code."""
    return _MARKUP.sub(lambda markup: "\\" + markup[0], text)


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
