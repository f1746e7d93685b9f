"""Writing to the terminal, with no heavy imports."""

from __future__ import annotations

import sys

from rollwright._display.text import printable


def say(text: object) -> None:
    print(printable(str(text)))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=2, default=float))
