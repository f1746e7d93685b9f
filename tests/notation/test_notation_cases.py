"""The corpus of notation cases, through the public verbs."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import rollwright as rw

LINES = (Path(__file__).parents[1] / "cases" / "notation.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


def cases_with(key):
    chosen = [case for case in CASES if key in case]
    return pytest.mark.parametrize("case", chosen, ids=[case["dice"][:30] for case in chosen])


def options(case):
    return {key: case[key] for key in ("dialect", "variables") if key in case}


@cases_with("total")
def test_total(case):
    assert rw.roll(case["dice"], faces=case["faces"], **options(case)).total == case["total"]


@cases_with("mean")
def test_mean(case):
    assert rw.odds(case["dice"], **options(case)).mean == Fraction(case["mean"])


@cases_with("error")
def test_error(case):
    with pytest.raises(rw.LimitError if case.get("limit") else rw.RollwrightError):
        rw.roll(case["dice"], **options(case))
