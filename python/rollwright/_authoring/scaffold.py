"""Writes a small, complete plugin to start from."""

from __future__ import annotations

import re
from importlib.metadata import entry_points
from pathlib import Path
from string import Template

from rollwright._errors import FileError, UsageError
from rollwright._names import fold_name
from rollwright._plugins.hooks import API_VERSION

_TEMPLATES = Path(__file__).parent / "template"


def scaffold(name: str, folder: Path | str | None = None) -> list[Path]:
    """Writes the plugin for a ruleset called `name` into `folder`, which is `name` by default."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise UsageError(
            f"{name!r} cannot name a ruleset: start with a letter, then use letters, digits, - or _"
        )
    if fold_name(name) in map(fold_name, entry_points(group="rollwright").names):
        raise UsageError(f"a plugin named {name!r} is already installed; choose another name")
    folder = Path(name if folder is None else folder)
    package = "rollwright_" + name.lower().replace("-", "_")
    words = {"name": name, "package": package, "distribution": package.replace("_", "-"), "api": API_VERSION}
    places = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "rules.py": f"{package}/__init__.py",
        "py.typed": f"{package}/py.typed",
        "test_rules.py": "tests/test_rules.py",
        "test_speed.py": "tests/test_speed.py",
    }
    try:
        if folder.exists() and any(folder.iterdir()):
            raise FileError(f"{folder} already has files in it; choose another name or move them")
        for template, place in places.items():
            text = Template((_TEMPLATES / f"{template}.in").read_text("utf-8")).substitute(words)
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            (folder / place).write_text(text, "utf-8")
    except OSError as error:
        raise FileError(f"cannot write {folder}: {error.strerror}") from None
    return [folder / place for place in places.values()]
