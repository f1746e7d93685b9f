"""`odds` and `simulate`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from rollwright import _core
from rollwright._cli.reports import check_can_plot, report, save_plot
from rollwright._cli.subject import subject_of
from rollwright._cli.words import names_a_file
from rollwright._display.blocks import Block, Heading, Note
from rollwright._display.chances import (
    chance_blocks,
    chance_records,
    is_simulated,
    output_blocks,
    trials_line,
)
from rollwright._display.plots import plot_outputs
from rollwright._errors import UsageError
from rollwright._names import match_name
from rollwright._subjects import plan_of

DEFAULT_TRIALS = 1_000_000

Subject = tuple[Any, dict[str, Any]]
"""What to run, and the options that go with it."""


class _Answer(NamedTuple):
    title: str
    outputs: Mapping[str, Any]
    is_notation: bool


def odds(options: Namespace) -> None:
    show_odds(_subjects(options), options)


def simulate(options: Namespace) -> None:
    show_trials(_subjects(options), options)


def _subjects(options: Namespace) -> list[Subject]:
    """The subject, then each rival: other notation, or another character taking the same action."""
    first, *rest = options.words
    if any(names_a_file(rival) != names_a_file(first) for rival in options.versus):
        raise UsageError("--versus compares notation with notation, or a character file with another")
    rivals = [[rival, *rest] if names_a_file(first) else [rival] for rival in options.versus]
    return [subject_of(words, options) for words in [options.words, *rivals]]


def show_odds(subjects: Sequence[Subject], options: Namespace) -> None:
    from rollwright._odds import odds

    _show(subjects, options, partial(odds, exact=not options.floats, budget=options.budget), None)


def show_trials(subjects: Sequence[Subject], options: Namespace) -> None:
    from rollwright._trials import simulate

    seed = _core.resolve_seed(options.seed)
    trials = options.trials or (None if options.precision else DEFAULT_TRIALS)
    run = partial(simulate, trials=trials, seed=seed, threads=options.threads, precision=options.precision)
    _show(subjects, options, run, seed)


def _show(
    subjects: Sequence[Subject], options: Namespace, verb: Callable[..., Any], seed: int | None
) -> None:
    check_can_plot(options)
    answers = [_answer(verb, subject, keywords, options.output) for subject, keywords in subjects]
    # Exact odds can have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    report(
        options,
        page=lambda: (block for answer in answers for block in _page(answer, options.all)),
        data=lambda: list(map(_data, answers)) if len(answers) > 1 else _data(answers[0]),
        records=lambda: _records(answers),
        seed=seed,
    )
    save_plot(options, lambda: _figure(answers, options.at_least))


def _answer(
    verb: Callable[..., Any], subject: Any, keywords: dict[str, Any], wanted: Sequence[str]
) -> _Answer:
    if isinstance(subject, str):
        if wanted:
            raise UsageError("--output is for actions; notation has only its total")
        return _Answer(plan_of(subject, **keywords).title, {"total": verb(subject, **keywords)}, True)
    plan = subject.plan()
    names = [name if "." in name else match_name(name, plan.outputs, "output") for name in wanted]
    # An action that returns nothing is shown by what it changes.
    names = names or list(plan.declared or plan.outputs)
    results = verb(subject, outputs=names, **keywords)
    return _Answer(plan.title, {name: results[name] for name in names}, False)


def _simulated(answer: _Answer) -> Any:
    return next(filter(is_simulated, answer.outputs.values()), None)


def _page(answer: _Answer, every_row: bool) -> Iterator[Block]:
    yield Heading(answer.title, level=1)
    if (summary := _simulated(answer)) is not None:
        yield Note(trials_line(summary))
    if not answer.outputs:
        yield Note("It has no outputs, and changes nothing.")
    elif answer.is_notation:
        yield from chance_blocks(answer.outputs["total"], every_row=every_row)
    else:
        yield from output_blocks(answer.outputs, every_row=every_row)


def _data(answer: _Answer) -> dict[str, Any]:
    summary = _simulated(answer)
    return {
        "title": answer.title,
        **({} if summary is None else {"trials": summary.trials, "seed": summary.seed}),
        "outputs": {name: result.to_dict() for name, result in answer.outputs.items()},
    }


def _records(answers: Sequence[_Answer]) -> Iterator[dict[str, object]]:
    for answer in answers:
        for name, result in answer.outputs.items():
            whose = {"subject": answer.title} if len(answers) > 1 else {}
            which = {} if answer.is_notation else {"output": name}
            yield from ({**whose, **which, **record} for record in chance_records(result))


def _figure(answers: Sequence[_Answer], at_least: bool) -> Any:
    first = answers[0]
    if len(answers) == 1:
        return plot_outputs(first.outputs, first.title, at_least=at_least)
    titles = [answer.title for answer in answers]
    if len(set(titles)) < len(titles):
        titles = [f"{place}. {title}" for place, title in enumerate(titles, 1)]
    panels = {
        name: {
            title: each.outputs[name]
            for title, each in zip(titles, answers, strict=True)
            if name in each.outputs
        }
        for name in first.outputs
    }
    return plot_outputs(panels, "", at_least=at_least)
