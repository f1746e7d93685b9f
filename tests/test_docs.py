"""Runs every example in the manual and in examples/, and checks that generated tables are current."""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(python|pycon|console|toml|csv)(?: +(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A copy of examples/, which is also reachable from inside itself as examples/."""
    for place in (tmp_path, tmp_path / "examples"):
        shutil.copytree(ROOT / "examples", place, dirs_exist_ok=True, ignore=shutil.ignore_patterns("srd5"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_on_a_page_run(page, scratch):
    """A block that names a file, as in "python joust.py", is saved under that name instead."""
    names = {"__name__": "example"}
    for kind, file_name, text in BLOCK.findall(page.read_text("utf-8")):
        if file_name:
            Path(file_name).write_text(text, "utf-8")
        elif kind == "python":
            # In a real file, so that explanations can quote their formulas.
            (block := Path(f"block_{len(list(Path().glob('block_*')))}.py").resolve()).write_text(
                text, "utf-8"
            )
            exec(compile(text, block, "exec"), names)
        elif kind == "pycon":
            transcript = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(transcript, clear_globs=False).failed == 0
            names = transcript.globs
        elif kind == "console":
            for command in re.findall(r"^\$ (rollwright .*)", text.replace("\\\n", ""), re.MULTILINE):
                ran = subprocess.run(command, shell=True, capture_output=True, text=True)
                assert ran.returncode == 0, f"{shlex.quote(command)}: {ran.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda script: script.name)
def test_an_example_script_runs(script, scratch, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script.name])
    runpy.run_path(script.name, run_name="__main__")
    assert capsys.readouterr().out


def test_generated_tables_are_current():
    generator = runpy.run_path(str(ROOT / "docs" / "generate.py"))
    stale = [page.name for page, text in generator["pages"]() if page.read_text("utf-8") != text]
    assert stale == [], "run `make docs`"
