"""Charts, sheets and references say what the results say, and users' text stays text."""

from fractions import Fraction

import pytest

import rollwright as rw
from rollwright._display.blocks import Code, Table
from rollwright._display.chances import chance_blocks
from rollwright._display.markup import markdown
from rollwright._display.reference import reference_markdown
from rollwright._display.sheet import sheet_blocks
from rollwright._display.spreadsheet import csv_text
from rollwright._display.terminal import terminal_text

strife = rw.ruleset("strife")


def test_a_chart_has_chances_fractions_and_bars():
    assert terminal_text(chance_blocks(rw.odds("2d2"))).split("\n") == [
        "  outcome  chance  at least  exactly",
        "        2  25.00%   100.00%      1/4  " + "█" * 20,
        "        3  50.00%    75.00%      1/2  " + "█" * 40,
        "        4  25.00%    25.00%      1/4  " + "█" * 20,
        "  mean 3, standard deviation 0.70711",
    ]


@pytest.mark.parametrize("notation", ["1d100", "100d6", "1d6!", "1d1000 - 1d1000", "1d50 * 1000000"])
def test_grouped_rows_cover_every_outcome_once(notation):
    odds = rw.odds(notation)
    table, *_ = chance_blocks(odds)
    assert len(table.rows) <= 44
    covered = []
    for label, chance, *_ in table.rows:
        ends = [int(end) for end in label.split(" to ")]
        inside = [outcome for outcome in odds if ends[0] <= outcome <= ends[-1]]
        assert float(chance.strip("<%")) == pytest.approx(100 * sum(map(odds.get, inside)), abs=0.0101)
        covered += inside
    assert covered == list(odds)


def test_a_rare_outcome_never_looks_impossible():
    text = terminal_text(chance_blocks(rw.odds("10d6 == 60")))
    assert ">99.99%" in text
    assert "<0.01%" in text


def test_a_cut_off_is_shown():
    assert "unresolved" in terminal_text(chance_blocks(rw.odds("1d6!")))


def test_a_sheet_shows_modifiers_pools_and_problems():
    hero = strife.character(strength=20, hp=4).with_effect("rage", rw.add("strength", 2), rounds=3)
    text = " ".join(terminal_text(sheet_blocks(hero)).split())
    for part in ("strength 22 (base 20)", "hp 4 of 10", "3 rounds, strength +2", *hero.creation_problems()):
        assert part in text
    assert "fury" not in text


def test_notebooks_escape_names():
    odd = strife.character(name="<b>x", weapon={"name": "<script>"})
    attack = odd.attack(target=odd)
    sweep = rw.sweep(attack, {"target": {"<b>x": odd}}, output="hit")
    for result in (odd, rw.roll(attack), rw.odds(attack), rw.simulate(attack, 100), sweep):
        html = result._repr_html_()
        assert "&lt;b&gt;x" in html
        assert "<b>x" not in html
        assert "<script>" not in html


def test_notebooks_chart_distributions_and_summaries():
    assert "7/432" in rw.odds("4d6kh3")._repr_html_()
    assert "1,000 trials, seed 7" in rw.simulate("3d6", 1000, seed=7)._repr_html_()


def test_a_spreadsheet_gets_no_formulas_or_dates():
    record = {"=a": "=1+1", "b": " @x", "c": "-1d4", "d": -3, "e": Fraction(7, 2)}
    assert csv_text([record]) == "'=a,b,c,d,e\n'=1+1,' @x,'-1d4,-3,3.5\n"


def test_markdown_cells_cannot_break_their_table():
    table = Table(["a", "b"], [[Code("x | y"), "*1* <b> max_hp | `a_b`\nmore"]])
    assert markdown([table]).split("\n")[2] == r"| `x \| y` | \*1\* \<b> max_hp \| `a_b` more |"


@pytest.mark.parametrize("name", ["basic", "echelon", "percentile", "strife", "surge"])
def test_a_reference_lists_every_field_and_ruling(name):
    ruleset = rw.ruleset(name)
    text = reference_markdown(ruleset)
    assert text.startswith("## Fields")
    assert all(f"| `{field}` |" in text for field in ruleset.character.model_fields)
    assert all(f"| {ruling.topic} |" in text for ruling in ruleset.rulings)


def test_a_narrow_terminal_wraps_the_widest_column_and_lines_up_wide_characters(monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "24")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    table = Table(["Name", "About", "hp"], [["山田", "a rather long remark", "7"]], numeric=[2])
    assert "\x1b[2mName\x1b[0m" in terminal_text([table])
    monkeypatch.setenv("NO_COLOR", "1")
    assert terminal_text([table]).split("\n") == [
        "  Name  About         hp",
        "  山田  a rather       7",
        "        long remark",
    ]
