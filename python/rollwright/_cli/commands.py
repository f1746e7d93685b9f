"""What each command is called, what it takes, and the examples in its help."""

from __future__ import annotations

from typing import NamedTuple


class Command(NamedTuple):
    handler: str
    """`module:function`, within this package."""
    summary: str
    arguments: list[str]
    options: str
    examples: list[str]


_RULES = "--ruleset --set --plugin"
_SUBJECT = f"--target --helper --var --character --dialect --explode-depth {_RULES}"
_TRIALS = "--trials --precision --seed --threads"
_CHART = "--output --all --plot --at-least --json --csv"

GROUPS = {"plugin": "Start or check a plugin."}

COMMANDS = {
    "roll": Command(
        "rolling:roll",
        "Roll dice, or a character's action.",
        ["subject"],
        f"--seed --faces --times --save {_SUBJECT} --json",
        [
            "1d20 + 5",
            "4d6kh3 --times 6",
            "minotaur.toml stat_test stat=strength advantage=hard --helper halfling.toml",
            "minotaur.toml attack --target halfling.toml --save",
        ],
    ),
    "odds": Command(
        "chances:odds",
        "Work out the exact chance of every outcome.",
        ["subject"],
        f"--versus --floats --budget {_SUBJECT} {_CHART}",
        [
            "4d6kh3",
            "3d6 --versus 4d6kh3 --plot stats.png",
            "minotaur.toml attack --target halfling.toml --output target.hp",
        ],
    ),
    "simulate": Command(
        "chances:simulate",
        "Run many trials: a million, unless told otherwise.",
        ["subject"],
        f"{_TRIALS} --versus {_SUBJECT} {_CHART}",
        ["20d10kh10 --trials 1e6 --seed 1", "minotaur.toml attack --target halfling.toml --precision 0.01"],
    ),
    "duel": Command(
        "fighting:duel",
        "Find who wins a fight, between two characters or two parties.",
        ["first", "second"],
        f"{_TRIALS} --exact --floats --budget --narrate --faces --save --max-rounds --targeting {_RULES} {_CHART}",
        [
            "minotaur.toml halfling.toml --trials 1e5",
            "minotaur.toml halfling.toml --exact --output winner",
            "minotaur.toml halfling.toml,halfling.toml --narrate",
        ],
    ),
    "new": Command(
        "characters:new",
        "Make a character.",
        ["ruleset", "fields"],
        "--random --seed --force --set --plugin --json",
        ["strife ogre.toml name=Ogre STR=18 weapon.damage=2d6", "strife --random"],
    ),
    "sheet": Command(
        "characters:sheet",
        "Show a character's sheet.",
        ["file"],
        f"{_RULES} --json --csv",
        ["minotaur.toml"],
    ),
    "explain": Command(
        "characters:explain",
        "Show the working behind a value on a sheet.",
        ["file", "value"],
        f"{_RULES} --json",
        ["minotaur.toml ac"],
    ),
    "roster": Command(
        "characters:roster",
        "Check and list the characters in a CSV file.",
        ["ruleset", "csv"],
        "--show --ignore --set --plugin --json --csv",
        ["strife party.csv --show ac --show max_hp"],
    ),
    "rulesets": Command("rulesets:rulesets", "List the installed rulesets.", [], "--json --csv", [""]),
    "describe": Command(
        "rulesets:describe",
        "List a ruleset's fields, values, actions, settings and rulings.",
        ["ruleset"],
        "--set --plugin --json --csv --markdown",
        ["strife"],
    ),
    "schema": Command(
        "rulesets:schema",
        "Write the JSON Schema of a ruleset's character files.",
        ["ruleset"],
        "--set --plugin --json",
        ["strife"],
    ),
    "plugin new": Command(
        "authoring:new",
        "Write a small, complete plugin in a new folder.",
        ["new plugin"],
        "--json",
        ["joust"],
    ),
    "plugin check": Command(
        "authoring:check", "Look for mistakes in a plugin's rules.", ["plugin"], "--json", ["strife"]
    ),
    "completion": Command(
        "about:completion", "Write a script that completes commands in your shell.", ["shell"], "", ["bash"]
    ),
}
