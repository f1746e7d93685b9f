"""`sweep` and `optimize`."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from rollwright import _studies
from rollwright._characters.actions import Bound
from rollwright._cli.cast import Cast, action_named, check_can_save, comma_list
from rollwright._cli.output import warn
from rollwright._cli.reports import check_can_plot, report, save_plot
from rollwright._cli.words import assignments, literal, names_a_file
from rollwright._display.blocks import Block, Heading, Note
from rollwright._display.findings import findings_blocks
from rollwright._display.sweeps import plot_sweep
from rollwright._errors import UsageError
from rollwright._fights import duel
from rollwright._files.saving import save
from rollwright._names import fold_name

_RANGE = re.compile(r"([-+]?\d{1,18})\s*\.\.\s*([-+]?\d{1,18})(?::(\d{1,18}))?")


def sweep(options: Namespace) -> None:
    check_can_plot(options)
    cast, words = Cast(options), options.words
    grid = {name: _values(text, cast) for name, text in assignments(options.over).items()}
    if not grid:
        raise UsageError("say what to sweep, as in --over strength=8..18")
    subject: str | Bound[Any]
    if names_a_file(words[0]):
        actor = cast.character(words[0])
        subject = _objective(actor, cast, options, {name: values[0] for name, values in grid.items()})(actor)
        grid = {_axis_name(name, subject): values for name, values in grid.items()}
    elif options.against or options.target or options.helper or options.set or options.plugin:
        raise UsageError("--against, --target, --helper, --set and --plugin need a character file")
    else:
        subject, grid = " ".join(words), {name.lstrip("@"): values for name, values in grid.items()}
    table = _studies.sweep(subject, grid, dialect=options.dialect, **_effort(options))
    _report(table, [Heading(str(subject), level=1)], options)
    save_plot(options, lambda: plot_sweep(table, kind=options.kind, title=str(subject)).figure)


def optimize(options: Namespace) -> None:
    cast = Cast(options)
    source = cast.character(options.words[0])
    path = check_can_save(options.write, options) if options.write else None
    vary: dict[str, Iterable[Any] | None] = {}
    for word in options.vary:
        names, equals, text = word.partition("=")
        vary |= dict.fromkeys(comma_list(names), _values(text, cast) if equals else None)
    if not vary:
        raise UsageError("say what to vary, as in --vary strength,agility=8..16")
    objective = _objective(source, cast, options, {})
    found = _studies.optimize(
        source,
        objective,
        vary,
        minimize=options.minimize,
        total=options.total,
        top=options.top,
        **_effort(options),
    )
    counts = Note(f"{found.legal:,} legal builds, {found.distinct:,} of them different here")
    _report(found, [Heading(str(objective(source)), level=1), counts], options)
    if path:
        save(found.best, path)
        warn(f"saved {path}")


def _values(text: str, cast: Cast) -> Sequence[Any]:
    """`8..18`, `0..100:5`, or values with commas between."""
    if found := _RANGE.fullmatch(text.strip()):
        first, last, step = map(int, found.groups("1"))
        if last < first or not step:
            raise UsageError(f"a range goes up, as in 8..18 or 0..100:5, which {text} does not")
        return range(first, last + 1, step)
    if isinstance(listed := literal(text), list) and listed:
        return listed
    return [cast.character(each) if names_a_file(each) else literal(each) for each in comma_list(text)]


def _objective(actor: Any, cast: Cast, options: Namespace, swept: dict[str, Any]) -> Callable[[Any], Any]:
    """What a character does. An argument that is only in `swept` starts with its value there."""
    words = options.words[1:]
    if options.against:
        if words or options.target or options.helper:
            raise UsageError("--against is a duel, so it takes no action, --target or --helper")
        return partial(duel, second=cast.character(options.against))
    action = action_named(type(actor), words[:1])
    parameters = {fold_name(name): name for name in action.signature.parameters}
    starts = {parameters[fold_name(name)]: swept[name] for name in swept if fold_name(name) in parameters}
    return partial(action, **starts | cast.arguments(action, words[1:]))


def _axis_name(name: str, bound: Bound[Any]) -> str:
    """A field with no role before it is the file's own character's."""
    role, character = next(iter(bound.arguments.items()))
    first = fold_name(name.partition(".")[0])
    is_field = first in map(fold_name, character.__rulebook__.field_spellings)
    return (
        f"{role}.{name}"
        if is_field and first not in map(fold_name, bound.rule.signature.parameters)
        else name
    )


def _effort(options: Namespace) -> dict[str, Any]:
    output, equals, outcome = (options.measure or ("winner=first" if options.against else "")).partition("=")
    given = {
        "output": output.strip() or None,
        "outcome": literal(outcome.strip()) if equals else None,
        "method": options.method,
        "trials": options.trials,
        "seed": options.seed,
        "threads": options.threads,
        "explode_depth": options.explode_depth,
    }
    return {name: value for name, value in given.items() if value is not None}


def _report(findings: Any, heading: list[Block], options: Namespace) -> None:
    report(
        options,
        page=lambda: [*heading, *findings_blocks(findings, every_row=vars(options).get("all", True))],
        data=findings.to_dict,
        records=lambda: findings.rows,
        seed=None if findings.exact else findings.seed,
    )
