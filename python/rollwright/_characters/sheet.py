"""Dice-free programs over one character: its sheet of values, and its creation rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rollwright import _core
from rollwright._characters.drafts import Arguments
from rollwright._characters.provenance import Provenance, provenance_of
from rollwright._characters.state import CharacterState, open_model
from rollwright._plan import Output
from rollwright._rules.outputs import Layout
from rollwright._rules.reads import Path
from rollwright._rules.values import Flag, is_whole


class SheetProgram(NamedTuple):
    program: _core.Program
    input_paths: Sequence[Path]
    """Where each input comes from, as in `("actor", "strength")`."""
    values: dict[str, Output]
    problems: list[Output]
    """Each is a broken rule's message, or empty. Its first slot is the flag."""
    others: list[tuple[int, Output]]
    """The program's first outputs are `values`, in order, but for these that are not plain integers."""
    provenance: Provenance

    def problems_in(self, trial: Sequence[int]) -> list[str]:
        return [str(problem.read(trial)) for problem in self.problems if trial[problem.slots[0]]]


def open_character(character: Any) -> CharacterState:
    """Begins a trace whose only argument is this character."""
    character.__rulebook__.check_names()
    arguments = Arguments((character,), open_model)
    with arguments.trace:
        return CharacterState(arguments, arguments.reads.item(arguments.reads.root, 0, ("actor",)))


def sheet_program(character: Any) -> tuple[SheetProgram, list[int]]:
    """Works out every stat, derived value and pool, and checks the limits in play."""
    shapes: _core.Shapes[SheetProgram] = character.__rulebook__.sheets
    return shapes.find((character,)) or _trace(shapes, character, _sheet_values, in_play=True)


def work_out_sheet(character: Any) -> tuple[tuple[Any, ...], list[str]]:
    """The character's sheet, laid out as its rulebook's `on_sheet` says, and every limit that it breaks."""
    book = character.__rulebook__
    while not (found := _core.work_out_sheet(book.sheets, character)):
        sheet_program(character)
    traced, trial = found
    values = trial[: len(traced.values)]
    for place, output in traced.others:
        values[place] = output.read(trial)
    return (book.on_sheet, traced.provenance, *values), traced.problems_in(trial)


def creation_program(character: Any) -> tuple[SheetProgram, list[int]]:
    """Checks the creation rules, and works out no values of its own."""
    shapes: _core.Shapes[SheetProgram] = character.__rulebook__.creation_checks
    return shapes.find((character,)) or _trace(shapes, character, lambda _: {}, in_play=False)


def _sheet_values(state: CharacterState) -> dict[str, object]:
    return {name: state.get(name) for name in state.book.on_sheet}


def _trace(
    shapes: _core.Shapes[SheetProgram],
    character: object,
    values_of: Callable[[CharacterState], dict[str, object]],
    *,
    in_play: bool,
) -> tuple[SheetProgram, list[int]]:
    state = open_character(character)
    trace, reads, layout = state.trace, state.arguments.reads, Layout(state.trace)
    with trace:
        worked = values_of(state)
        are_integers = [is_whole(value) and not isinstance(value, Flag | bool) for value in worked.values()]
        first = [
            layout.add(value if plain else 0)
            for value, plain in zip(worked.values(), are_integers, strict=True)
        ]
        values = {
            name: first[place] if are_integers[place] else layout.add(worked[name])
            for place, name in enumerate(worked)
        }
        origins = {name: state.origin(name) for name in worked if name not in state.book.pools}
        with trace.collecting() as found:
            checks = state.book.checks.items()
            origins |= {name: state.run_check(check) for name, check in checks if check.in_play == in_play}
        problems = [layout.add_problem(problem) for problem in found]
    others = [(place, output) for place, output in enumerate(values.values()) if not are_integers[place]]
    traced = SheetProgram(layout.finish(), reads.inputs, values, problems, others, provenance_of(origins))
    return traced, reads.remember(shapes, traced)
