"""`plugin new` and `plugin check`."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

from rollwright._authoring import check_plugin, scaffold
from rollwright._cli.output import say, say_json


def new(options: Namespace) -> None:
    written = [os.path.relpath(path) for path in scaffold(options.name)]
    if options.json:
        return say_json({"written": written})
    for path in written:
        say(f"wrote {path}")


def check(options: Namespace) -> int:
    path = Path(options.name)
    is_path = path.suffix == ".py" or (path / "pyproject.toml").is_file() or os.sep in options.name
    found = check_plugin(path if is_path else options.name)
    if options.json:
        say_json(found.to_dict())
    else:
        say(found)
    return 1 if found.problems else 0
