"""One roll of an action or scenario."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, Protocol

from pydantic import BaseModel

from rollwright import _core
from rollwright._characters.after import changed
from rollwright._characters.collection_drafts import PRESENT
from rollwright._characters.compile import Compiled
from rollwright._plan import Outcome, Plan, adjusted
from rollwright._rules.reads import Path, path_name
from rollwright._rules.roller import TOTAL_MARK

_ROLE = re.compile("⟨([^⟩\n]*)⟩")
_MARKUP = re.compile(r"[\\`*_~|<>\[\]#&]")


class _Bound(Protocol):
    compiled: Compiled
    inputs: list[int]
    _setting: _Setting

    @property
    def arguments(self) -> dict[str, Any]: ...
    def plan(self, including: Iterable[str] = ()) -> Plan: ...


class _Setting:
    """All that telling a roll needs and the dice do not change, worked out once for a bound action."""

    __slots__ = ("arguments", "title", "writes")

    def __init__(self, bound: _Bound) -> None:
        self.title, self.arguments = str(bound), bound.arguments
        self.writes = [
            (path_name(path), _stored(self.arguments, path), output)
            for path, output in bound.compiled.writes.items()
            if path[-1] is not PRESENT
        ]

    def named(self, text: str) -> str:
        """The text with characters' names in place of their roles."""
        if "⟨" not in text:
            return text
        names = dict(_names_by_role(self.arguments))
        return _ROLE.sub(lambda role: _name_in(role[1], names), text)


class Rolling:
    """What `roll` asks of a bound action."""

    __slots__ = ("_setting",)
    _setting: _Setting

    def _roll(
        self: _Bound, seed: Any, faces: Any, explode_depth: int | None, limits: _core.Limits | None
    ) -> ActionRoll:
        compiled = self.compiled
        program, adjust = compiled.program, None
        if explode_depth is not None or limits is not None:
            adjust = partial(adjusted, explode_depth=explode_depth, limits=limits)
            program = adjust(program)
        return ActionRoll(self, adjust, compiled.outputs, program, self.inputs, seed, faces)


def _setting_of(bound: _Bound) -> _Setting:
    try:
        return bound._setting
    except AttributeError:
        pass
    bound._setting = _Setting(bound)
    return bound._setting


class ActionRoll(_core.Trial, Mapping[str, Any]):
    """Outputs by name, and on request the state afterwards (`roll["target.hp"]`). `str()` narrates it."""

    __slots__ = ("_after",)
    _after: dict[str, Any]
    _bound: _Bound

    def _afterwards(self, name: str) -> Any:
        plan = self._bound.plan([name])
        program = self._adjust(plan.program) if self._adjust else plan.program
        return plan.outputs[name].read(program.roll(plan.inputs, faces=self.faces)[0])

    def __iter__(self) -> Iterator[str]:
        return iter(self._bound.compiled.declared)

    def __len__(self) -> int:
        return len(self._bound.compiled.declared)

    def __reduce__(self) -> tuple[Any, ...]:
        options = self._adjust.keywords if self._adjust else {}
        replay = partial(_core.roll, faces=self.faces, **options)
        return replay, (self._bound,), (None, {"seed": self.seed})

    @property
    def title(self) -> str:
        """The action and its arguments, as the narration heads it."""
        return _setting_of(self._bound).title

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
        return {
            name: (before, after)
            for name, before, output in _setting_of(self._bound).writes
            if (after := self._read(output)) != before
        }

    def _results(self, setting: _Setting) -> list[str]:
        """The lines that close the narration."""
        declared = self._bound.compiled.declared
        lines = [self._listed(declared)] if declared else []
        for name, before, output in setting.writes:
            if (after := self._read(output)) == before:
                continue
            role, is_effect, slot = name.partition(".effects.")
            if not is_effect:
                lines.append(f"{name}: {before} → {after}")
            elif slot.endswith(".points"):
                change = "ends" if not after else "starts" if not before else f"is now of {after} points"
                lines.append(f"{role}: {slot.removesuffix('.points')} {change}")
        return lines

    def __str__(self) -> str:
        setting = _setting_of(self._bound)
        return "\n".join(
            [setting.title + setting.named(self._lines(TOTAL_MARK, None)), *self._results(setting)]
        )

    def markdown(self) -> str:
        """The narration for a chat message, with names and notes escaped."""
        setting = _setting_of(self._bound)
        story = self._lines(TOTAL_MARK, lambda words: _escape_markdown(setting.named(words)))
        return "  \n".join(
            [_escape_markdown(setting.title) + story, *map(_escape_markdown, self._results(setting))]
        )

    def _repr_html_(self) -> str:
        from rollwright._display.notebook import roll_html

        return roll_html(self)

    def __repr__(self) -> str:
        return f"<ActionRoll {self.title}: {dict(self)}>"

    def to_dict(self) -> dict[str, Any]:
        """JSON-ready. Its `faces` replay the roll."""
        named = _setting_of(self._bound).named
        steps = [
            {"note": named(step)}
            if isinstance(step, str)
            else {"label": named(step[0]), "notation": step[1], "throws": step[2]}
            for step in self._steps(TOTAL_MARK)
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
    return _MARKUP.sub(lambda markup: "\\" + markup[0], text)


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
