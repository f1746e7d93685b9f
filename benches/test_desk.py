"""Start-up, and reading and writing files. Those with no peer are timed so that a slow one shows."""

import compileall
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rollwright as rw
import rollwright_strife

CHARACTERS = Path(__file__).parents[1] / "examples" / "characters"
COMMAND = shutil.which("rollwright", path=Path(sys.executable).parent)

FIRST_ROLLS = {
    "rollwright": "import rollwright; print(rollwright.roll('1d1+5').total)",
    "d20": "import d20; print(d20.roll('1d1+5').total)",
    "ceiling (bare Python)": "print(6)",
}


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    """Installing a package compiles its Python, as the peers' was. A checkout may never have been."""
    for package in (rollwright_strife, rw):
        compileall.compile_dir(Path(package.__file__).parent, quiet=1)


def output_of(*command):
    return subprocess.check_output(command, cwd=CHARACTERS)


@pytest.mark.parametrize("side", FIRST_ROLLS)
def test_import_and_one_roll(timed, side):
    command = [sys.executable, "-c", FIRST_ROLLS[side]]
    assert int(output_of(*command)) == 6
    timed("start Python, import and roll", side, lambda: output_of(*command), target=1, rounds=10)


@pytest.mark.parametrize(
    "line", ["roll 1d20", "odds 4d6kh3", "roll minotaur.toml attack --target halfling.toml"]
)
def test_a_command(timed, line):
    assert timed(f"rollwright {line}", "rollwright", lambda: output_of(COMMAND, *line.split()), rounds=10)


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_loading(timed, suffix, tmp_path):
    minotaur, path = rw.load(CHARACTERS / "minotaur.toml"), tmp_path / f"minotaur{suffix}"
    rw.save(minotaur, path)
    assert timed(f"load a {suffix} character", "rollwright", lambda: rw.load(path)) == minotaur


def test_saving(timed, tmp_path):
    path = shutil.copy(CHARACTERS / "minotaur.toml", tmp_path)
    hurt = rw.load(path).replace(hp=5)
    timed("save over a typed character", "rollwright", lambda: rw.save(hurt, path), rounds=30)
    assert rw.load(path) == hurt


@pytest.mark.parametrize("rows", [10_000, 100_000])
def test_a_roster(timed, rows, tmp_path):
    scores, path = random.Random(1), tmp_path / "army.csv"
    lines = [
        ",".join([f"Soldier {row}", *map(str, scores.choices(range(3, 19), k=6))]) for row in range(rows)
    ]
    path.write_text("\n".join(["Name,STR,AGIL,STAM,INT,WIS,AVD", *lines]))
    army = timed(f"load a roster of {rows:,}", "rollwright", lambda: rw.load_roster(path, "strife"), rounds=2)
    assert [each.avoidance for each in army] == [int(line.rpartition(",")[2]) for line in lines]
