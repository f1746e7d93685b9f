"""Dice-free programs over one character: its sheet of values, and its creation rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rollwright import _core
from rollwright._characters.drafts import Arguments
from rollwright._characters.state import CharacterState, open_model
from rollwright._plan import Output
from rollwright._rules.outputs import Layout
from rollwright._rules.reads import Path


class SheetProgram(NamedTuple):
    program: _core.Program
    input_paths: Sequence[Path]
    """Where each input comes from, as in `("actor", "strength")`."""
    values: dict[str, Output]
    problems: list[Output]
    """Each is a broken rule's message, or empty. Its first slot is the flag."""
    first_slots: tuple[str | None, ...]
    """By slot, the name of each value that is a plain integer."""
    decoded: list[tuple[str, Output]]
    """The values that are not."""

    def problems_in(self, trial: Sequence[int]) -> list[str]:
        return [str(problem.read(trial)) for problem in self.problems if trial[problem.slots[0]]]


def open_character(character: Any) -> CharacterState:
    """Begins a trace whose only argument is this character."""
    character.__rulebook__.check_names()
    arguments = Arguments((character,), open_model)
    with arguments.trace.running():
        return CharacterState(arguments, arguments.reads.item(arguments.reads.root, 0, ("actor",)))


def sheet_program(character: Any) -> tuple[SheetProgram, list[int]]:
    """Works out every stat, derived value and pool, and checks the limits in play."""
    shapes: _core.Shapes[SheetProgram] = character.__rulebook__.sheets
    return shapes.find((character,)) or _trace(shapes, character, _sheet_values, in_play=True)


def creation_program(character: Any) -> tuple[SheetProgram, list[int]]:
    shapes: _core.Shapes[SheetProgram] = character.__rulebook__.creation_checks
    return shapes.find((character,)) or _trace(shapes, character, lambda _: {}, in_play=False)


def _sheet_values(state: CharacterState) -> dict[str, object]:
    return {name: state.get(name) for name in [*state.book.stats, *state.book.derived, *state.book.pools]}


def _trace(
    shapes: _core.Shapes[SheetProgram],
    character: object,
    values_of: Callable[[CharacterState], dict[str, object]],
    *,
    in_play: bool,
) -> tuple[SheetProgram, list[int]]:
    state = open_character(character)
    trace, reads, layout = state.trace, state.arguments.reads, Layout(state.trace)
    with trace.running():
        values = {name: layout.add(value) for name, value in values_of(state).items()}
        with trace.collecting() as found:
            for check in state.book.checks.values():
                if check.in_play == in_play:
                    with trace.working_out(f"the check {check.name}"):
                        check.function(state.draft)
        problems = [layout.add_problem(problem) for problem in found]
    integers = {output.slots[0]: name for name, output in values.items() if output.kind == "integer"}
    first_slots = tuple(integers.get(slot) for slot in range(max(integers, default=-1) + 1))
    decoded = [(name, output) for name, output in values.items() if output.kind != "integer"]
    traced = SheetProgram(layout.finish(), reads.inputs, values, problems, first_slots, decoded)
    return traced, reads.remember(shapes, traced)
