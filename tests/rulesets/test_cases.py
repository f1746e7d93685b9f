"""Expected results for the five rulesets, worked out from the rulebooks apart from this code."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import rollwright as rw

CASE_FILES = [
    path for path in sorted(Path(__file__).parents[1].glob("cases/*.jsonl")) if path.stem != "notation"
]


def cases_with(key):
    return pytest.mark.parametrize(
        "case",
        [
            pytest.param(case, id=f"{path.stem}:{line}")
            for path in CASE_FILES
            for line, case in enumerate(map(json.loads, path.read_text("utf-8").splitlines()), 1)
            if key in case
        ],
    )


def build(case, fields=None):
    game = rw.ruleset(case["ruleset"], **case.get("settings", {}))
    return game.character(**(case["character"] if fields is None else fields))


def bound_action(case):
    people = {
        "target": lambda fields: build(case, fields),
        "helpers": lambda listed: [build(case, fields) for fields in listed],
    }
    arguments = {
        name: people[name](given) if name in people else given for name, given in case["args"].items()
    }
    return getattr(build(case), case["action"])(**arguments)


@cases_with("invalid")
def test_invalid_characters(case):
    with pytest.raises(rw.CharacterError):
        build(case)


@cases_with("derived")
def test_derived_values(case):
    character = build(case)
    assert {name: getattr(character, name) for name in case["derived"]} == case["derived"]


@cases_with("legal")
def test_creation_rules(case):
    assert (build(case).creation_problems() == []) == case["legal"]


@cases_with("faces")
def test_rolls(case):
    rolled = rw.roll(bound_action(case), faces=case["faces"])
    assert {name: rolled[name] for name in case["outputs"]} == case["outputs"]
    for role, fields in case["after"].items():
        assert {name: getattr(rolled.after[role], name) for name in fields} == fields


@cases_with("odds")
def test_odds(case):
    odds = rw.odds(bound_action(case))
    for name, rows in case["odds"].items():
        assert dict(odds[name]) == {outcome: Fraction(chance) for outcome, chance in rows}


@cases_with("duel")
def test_duels(case):
    winner = rw.odds(rw.duel(build(case), build(case, case["duel"])), exact=False)["winner"]
    assert winner["first"] == pytest.approx(case["first_wins"], abs=1e-9)
