"""Builds the parser from the tables of commands and options.

It uses argparse, since importing any other parser takes longer than the rest of a roll.
"""

from __future__ import annotations

import re
from argparse import Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NoReturn

from rollwright._cli.commands import COMMANDS, GROUPS, Command
from rollwright._cli.options import ARGUMENTS, FORMATS, OPTIONS
from rollwright._display.text import printable

_EPILOG = """\
examples:
  rollwright roll 1d20 + 5
  rollwright odds 4d6kh3
  rollwright COMMAND --help

exit codes:
  0 done   1 refused by the rules, or problems found   2 bad command or notation
  3 bad file or character   4 past a limit   5 broken plugin   130 interrupted"""

# Notation such as -1d4 or -d6, which argparse would take for an option.
_NEGATIVE = re.compile(r"-(?!h$)-*[\d.(@{]|-(?!h$)[^-]")


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        layout = partial(RawDescriptionHelpFormatter, max_help_position=28)
        super().__init__(allow_abbrev=False, formatter_class=layout, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {printable(message)}\nSee `{self.prog} --help`.\n")


def build_parser(
    commands: Iterable[str] = COMMANDS, annotate: Callable[[Action], None] = lambda _: None
) -> ArgumentParser:
    """`annotate` is shown each argument and option."""
    root = _Parser(
        prog="rollwright",
        description="Roll a tabletop rule, get its exact odds, or simulate it a billion times.",
        epilog=_EPILOG,
    )
    root.add_argument(
        "--version",
        action="store_const",
        dest="handler",
        const="about:version",
        help="show the version and exit",
    )
    root.set_defaults(parser=root)
    branches = {"": root.add_subparsers(title="commands", metavar="COMMAND")}
    for name in commands:
        command, (group, _, last) = COMMANDS[name], name.rpartition(" ")
        if group not in branches:
            branch = branches[""].add_parser(group, help=GROUPS[group], description=GROUPS[group])
            branch.set_defaults(parser=branch)
            branches[group] = branch.add_subparsers(title="commands", metavar="COMMAND")
        examples = "".join(f"\n  rollwright {name} {example}".rstrip() for example in command.examples)
        parser = branches[group].add_parser(
            last, help=command.summary, description=command.summary, epilog=f"examples:{examples}"
        )
        _declare(parser, command, annotate)
    return root


def _declare(parser: ArgumentParser, command: Command, annotate: Callable[[Action], None]) -> None:
    parser.set_defaults(handler=command.handler, parser=parser)
    for name in command.arguments:
        annotate(parser.add_argument(**ARGUMENTS[name]))
    shown = " ".join(_usage(ARGUMENTS[name]) for name in command.arguments)
    parser.usage = " ".join(filter(None, ["%(prog)s", shown, "[options]"]))
    flags = command.options.split()
    formats = parser.add_mutually_exclusive_group() if flags else parser
    for flag in flags:
        annotate((formats if flag in FORMATS else parser).add_argument(flag, **OPTIONS[flag]))


def _usage(argument: dict[str, Any]) -> str:
    name = argument.get("metavar", argument["dest"].upper())
    return {"+": f"{name} ...", "*": f"[{name} ...]"}.get(argument.get("nargs", ""), name)


def parse(arguments: Sequence[str]) -> Namespace:
    # Building every command's parser would slow a roll.
    parser = build_parser([word for word in arguments[:1] if word in COMMANDS] or COMMANDS)
    # To argparse, a word that begins with a space is never an option.
    options, rest = parser.parse_known_args(
        [f" {word}" if _NEGATIVE.match(word) else word for word in arguments]
    )
    unknown = [word for word in rest if word != "--" and (word.startswith("--") or "words" not in options)]
    if unknown:
        from difflib import get_close_matches

        known = [flag for flag in OPTIONS if flag[2:].replace("-", "_") in options]
        nearest = get_close_matches(unknown[0].partition("=")[0], known, n=1)
        hint = f"; did you mean {nearest[0]}?" if nearest else ""
        options.parser.error(f"unexpected {unknown[0].strip()!r}{hint}")
    if options.handler is None:
        options.parser.print_help()
        options.parser.exit(2)
    if "words" in options:
        # Those that came after an option are left over.
        options.words = [word.strip() for word in [*options.words, *rest] if word != "--"]
    return options
