"""What only a real process shows: imports, pipes, signals and shell completion."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "rollwright"]
posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")


def test_a_roll_imports_nothing_heavy():
    script = "import sys, rollwright._cli as cli; cli.main(['roll', '1d20']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = ("numpy", "pydantic", "rich", "pluggy", "tomlkit", "shtab", "matplotlib", "rollwright_")
    assert [name for name in loaded if name.startswith(heavy)] == []


@posix
@pytest.mark.parametrize(
    ("stop", "code", "said"),
    [
        (lambda process: process.stdout.close(), 141, b""),
        (lambda process: process.send_signal(signal.SIGINT) or process.stdout.read(), 130, b"interrupted\n"),
    ],
    ids=["closed pipe", "Ctrl-C"],
)
def test_stopping_leaves_no_traceback(stop, code, said):
    with subprocess.Popen(
        [*COMMAND, "roll", "1d6", "--times", "1e9"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        stop(process)
        assert (process.stderr.read(), process.wait(10)) == (said, code)


def test_charts_print_in_any_locale():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "█" in subprocess.check_output([*COMMAND, "odds", "1d2"], env=environment).decode()


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_options_and_rulesets():
    script = subprocess.check_output([*COMMAND, "completion", "bash"], text=True)
    for words in ("sim", "roll --fa", "describe stri"):
        script += f"""
COMP_WORDS=(rollwright {words}); COMP_CWORD={len(words.split())}; _shtab_rollwright; echo "${{COMPREPLY[@]}}"
"""
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == [
        "simulate",
        "--faces",
        "strife",
    ]
