"""Every argument and option, declared once for all the commands that take it."""

from __future__ import annotations

import re
from argparse import ArgumentTypeError
from typing import Any

_MOST_DIGITS = 18
_THOUSANDS = re.compile(r",(?=\d{3}\b)")


def count(text: str) -> int:
    """A whole number from 1 up, however a large one is written: 1000000, 1_000_000, 1,000,000 or 1e6."""
    digits, _, zeros = _THOUSANDS.sub("", text.lower()).partition("e")
    if zeros and abs(int(zeros)) > _MOST_DIGITS:
        raise ArgumentTypeError(f"{text} is too large")
    number = float(f"{digits}e{zeros}") if zeros else int(digits)
    if not 1 <= number < 10**_MOST_DIGITS or number % 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text.strip()}")
    return int(number)


def faces(text: str) -> list[int]:
    return [int(face) for face in text.replace(",", " ").split()]


def _flag(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


def _value(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **more}


def _many(metavar: str, help: str) -> dict[str, Any]:
    return _value(metavar, f"{help} (repeatable)", action="append", default=[])


ARGUMENTS: dict[str, dict[str, Any]] = {
    "subject": _value("WORD", "dice notation, or FILE ACTION [NAME=VALUE ...]", dest="words", nargs="+"),
    "action": _value("WORD", "FILE ACTION [NAME=VALUE ...]", dest="words", nargs="+"),
    "fields": _value("WORD", "a .toml or .json file to write, then NAME=VALUE ...", dest="words", nargs="*"),
    "value": _value("VALUE", "a stat, pool or derived value", dest="words", nargs="+"),
    "file": _value("FILE", "a character file", dest="file"),
    "csv": _value("FILE", "a CSV file with one character to a row", dest="file"),
    "first": _value("FIRST", "a character file, or a party of several with commas between", dest="first"),
    "second": _value("SECOND", "the other side", dest="second"),
    "ruleset": _value("RULESET", "an installed ruleset, or a .py file", dest="name"),
    "shell": {"dest": "shell", "choices": ["bash", "zsh", "fish", "tcsh"], "help": "your shell"},
    "new plugin": _value("NAME", "the name of the ruleset and of its folder", dest="name"),
    "plugin": _value("RULESET", "an installed plugin, a .py file or a project's folder", dest="name"),
}

OPTIONS: dict[str, dict[str, Any]] = {
    # What is rolled
    "--target": _many("FILE", "short for target=FILE") | {"help": "short for target=FILE"},
    "--helper": _many("FILE", "add a character to helpers="),
    "--var": _many("NAME=VALUE", "the value of @NAME in notation"),
    "--character": _value("FILE", "take the @names in notation from this character"),
    "--dialect": _value("TOOL", "read notation as roll20, foundry or avrae does"),
    "--explode-depth": _value("N", "each die explodes at most N times", type=int),
    # Which rules
    "--ruleset": _value(
        "RULESET", "the ruleset, or its .py file, for files that name none that is installed"
    ),
    "--set": _many("NAME=VALUE", "change a setting of the ruleset"),
    "--plugin": _many("PLUGIN", "add house rules: an installed plugin, or a .py file"),
    # One roll
    "--seed": _value("N", "repeat an earlier run", type=int),
    "--faces": _value("N,N,...", "use these dice instead of random ones", type=faces),
    "--times": _value("N", "roll N times", type=count, default=1),
    "--save": _flag("write the changes back to the characters' files"),
    # Odds and trials
    "--versus": _many("RIVAL", "compare with other notation, or with another character's file"),
    "--output": _many("NAME", "show this output, or a value afterwards such as target.hp"),
    "--floats": _flag("work in floats, which is quicker for large pools"),
    "--budget": _value("TIMES", "allow this many times the usual work", type=float, default=1),
    "--trials": _value("N", "how many trials, such as 1e8", type=count),
    "--precision": _value(
        "MARGIN", "stop once each 95%% interval is within this of its estimate", type=float
    ),
    "--threads": _value("N", "how many threads (default: every core)", type=count),
    # Fights
    "--exact": _flag("work out exact odds instead of simulating"),
    "--narrate": _flag("tell one fight, blow by blow"),
    "--max-rounds": _value("N", "call a draw after N rounds", type=count),
    "--targeting": _value(
        "HOW", "whom a party attacks: first, weakest, strongest or random", default="first"
    ),
    # Studies
    "--against": _value("FILE", "a duel with this character, in place of an action"),
    "--over": _many("NAME=VALUES", "an axis: 8..18, 0..100:5 or a,b,c"),
    "--vary": _many("NAMES[=VALUES]", "fields to search, over these values or all that are legal"),
    "--measure": _value("OUTPUT[=OUTCOME]", "the output whose mean is wanted, or an outcome whose chance is"),
    "--method": {"choices": ["auto", "exact", "simulate"], "help": "auto is exact wherever that is cheap"},
    "--total": _value("N", "what the varied numbers must add up to", type=int),
    "--top": _value("N", "how many builds to list (default: 5)", type=count, default=5),
    "--minimize": _flag("lower is better"),
    "--write": _value("FILE", "save the best build as a character file"),
    "--kind": {"choices": ["lines", "heatmap"], "help": "the kind of plot"},
    # Characters
    "--random": _flag("roll the fields that are not given, by the ruleset's creation rules"),
    "--force": _flag("replace the file if it is already there"),
    "--ignore": _many("COLUMN", "leave out a column that is no field"),
    "--show": _many("VALUE", "a column to show, which may be a derived value"),
    # The answer's form
    "--all": _flag("show every row, however many"),
    "--plot": _value("FILE", "also draw a .png, .svg or .pdf file (needs matplotlib)"),
    "--at-least": _flag("plot the chance of each outcome or more"),
    "--json": _flag("write JSON"),
    "--csv": _flag("write CSV"),
    "--markdown": _flag("write Markdown"),
}

FORMATS = ("--json", "--csv", "--markdown")
"""A command takes at most one of these at a time."""

KEYWORDS = {
    **{f"{flag[2:].replace('-', '_')}=": flag for flag in OPTIONS},
    "exact=False": "--floats",
    "outcome=": "outcome (--measure OUTPUT=OUTCOME)",
    "output=": "output (--measure OUTPUT)",
    "outputs=": "--output",
    "plugins=": "--plugin",
    "variables=": "--var NAME=VALUE",
}
"""What stands here for each of the library's keywords."""
