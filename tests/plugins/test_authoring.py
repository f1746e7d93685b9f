"""The scaffold, and the faults that the check must find."""

import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest

import rollwright as rw
from rollwright._authoring import agreement, scaffold
from rollwright.testing import assert_plugin_ok, check_plugin

PLUGIN = """\
import rollwright as rw

class Hero(rw.Character):
    might: int = rw.stat(0, 10, default=3)

    @rw.derived
    def power(self):
        return {derived}

    @rw.action
    def swing(self, roll, skill: str):
        rw.require(self.might != 9, "deliberate")
        rw.match_name(skill, ["axe", "club"])
        return dict(total={action})

@rw.hookimpl
def rollwright_ruleset():
    example = rw.Example("a swing", lambda game: game.character().swing("axe"), dict(total=1), faces=[1])
    return rw.Ruleset("faulty", character=Hero, examples=[example] * {examples})
"""


def report_on(tmp_path, derived="self.might", action='roll("1d6")', examples=0):
    (path := tmp_path / "faulty.py").write_text(
        PLUGIN.format(derived=derived, action=action, examples=examples)
    )
    return check_plugin(path)


def test_a_sound_plugin_passes(tmp_path):
    report = report_on(tmp_path, examples=1)
    assert (report.problems, report.notes, report.examples) == ([], [], 1)
    assert report.calls > 20


@pytest.mark.parametrize(
    ("fault", "line", "complaint"),
    [
        ({"derived": "self.power + 1"}, 8, "cycle: power → power"),
        ({"derived": "self.migt"}, 8, "did you mean 'might'"),
        ({"derived": "rw.Table({1: 0, 3: 1})[self.might]"}, 8, "gap at 2"),
        ({"derived": "10 // (self.might - 7)"}, 8, "division by zero"),
        ({"action": 'roll("1d6 + @migt")'}, 14, "did you mean 'might'"),
        ({"action": 'roll("1d6") // self.might'}, 14, "division by zero"),
        ({"action": 'roll(f"{self.might - 1}d6")'}, 10, "cannot throw -1 dice"),
        ({"action": "dict(axe=1)[skill]"}, 14, "KeyError: 'club'"),
        ({"action": 'roll("1d6") + 1', "examples": 1}, 18, "total is 2, not 1"),
    ],
)
def test_faults_are_found_at_the_authors_line(tmp_path, fault, line, complaint):
    (problem,) = report_on(tmp_path, **fault).problems
    assert f"faulty.py:{line}: " in problem
    assert complaint in problem


def test_a_disagreement_between_engines_is_found(tmp_path, monkeypatch):
    loaded_dice = {
        "total": SimpleNamespace(counts=Counter({1: 3000, 2: 3000, 3: 3000, 4: 3000, 5: 3000, 6: 5000}))
    }
    monkeypatch.setattr(agreement, "simulate", lambda *_, **__: loaded_dice)
    assert "simulation and exact odds disagree on total" in report_on(tmp_path).problems[0]


@pytest.mark.parametrize("name", ["basic", "echelon", "percentile", "strife", "surge"])
def test_the_built_in_rulesets_pass(name):
    assert_plugin_ok(name)


def test_the_scaffold_passes_its_own_tests(tmp_path):
    scaffold("My-Game", tmp_path / "game")
    command = [sys.executable, "-m", "pytest", "--quiet", "--benchmark-disable"]
    ran = subprocess.run(command, cwd=tmp_path / "game", capture_output=True, text=True)
    assert "4 passed" in ran.stdout, ran.stdout


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("../up", "cannot name a ruleset"), ("Strife", "already installed"), ("full", "already has files")],
)
def test_the_scaffold_refuses_to_do_harm(tmp_path, monkeypatch, name, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "notes.txt").write_text("mine")
    with pytest.raises(rw.RollwrightError, match=complaint):
        scaffold(name)
    assert [path.name for path in tmp_path.rglob("*")] == ["full", "notes.txt"]
