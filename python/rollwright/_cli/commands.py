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
_STUDY = f"--measure --against --target --helper --method --trials --seed --threads --explode-depth {_RULES}"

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
        f"{_TRIALS} --exact --floats --budget --narrate --faces --save --max-rounds --targeting "
        f"{_RULES} {_CHART}",
        [
            "minotaur.toml halfling.toml --trials 1e5",
            "minotaur.toml halfling.toml --exact --output winner",
            "minotaur.toml halfling.toml,halfling.toml --narrate",
        ],
    ),
    "sweep": Command(
        "studies:sweep",
        "Measure a roll, an action or a duel over a grid of stats, arguments or settings.",
        ["subject"],
        f"--over {_STUDY} --dialect --all --plot --kind --json --csv",
        [
            "'1d20 + @bonus >= 15' --over bonus=0..10",
            "minotaur.toml stat_test stat=STR --over advantage=-5..5 --measure success",
            "minotaur.toml --against halfling.toml --over STR=12..18 --over second.AVD=10,15 --csv",
        ],
    ),
    "optimize": Command(
        "studies:optimize",
        "Find the best legal builds for an action or a duel.",
        ["action"],
        f"--vary --total --top --minimize --write --force {_STUDY} --json --csv",
        [
            "minotaur.toml attack --target halfling.toml --measure damage --vary STR,AGIL --total 28",
            "minotaur.toml --against halfling.toml --vary STR,STAM=10..18 --total 28 --write best.toml",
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
