"""From the text of a TOML or JSON file to plain data."""

from __future__ import annotations

import json
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from rollwright._errors import FileError
from rollwright._files.disk import MEGABYTE, read_text

SUFFIXES = (".toml", ".json")
LARGEST_FILE = MEGABYTE

_DEEPEST = 32
_CURLY_QUOTES = re.compile("[“”‘’]")


def is_toml(path: Path) -> bool:
    """True for TOML and False for JSON. Any other suffix is an error."""
    if path.suffix.lower() not in SUFFIXES:
        hint = "; a CSV file is a roster, read by load_roster" if path.suffix.lower() == ".csv" else ""
        raise FileError(f"{path}: the name of a character file ends in .toml or .json{hint}")
    return path.suffix.lower() == ".toml"


def read_character_text(path: Path) -> str:
    is_toml(path)
    return read_text(path, LARGEST_FILE)


def parse(path: Path, text: str) -> dict[str, Any]:
    if not text.strip():
        return {}
    syntax = "TOML" if is_toml(path) else "JSON"
    try:
        data = tomllib.loads(text) if syntax == "TOML" else parse_json(text)
        _check_depth(data, _DEEPEST)
    except RecursionError:
        raise FileError(f"{path}: values are nested more than {_DEEPEST} deep") from None
    except ValueError as error:
        raise FileError(f"{path} is not valid {syntax}: {error}{_line_at_fault(text, error)}") from None
    if not isinstance(data, dict):
        raise FileError(f"{path} should hold one character, as an object in braces")
    return data


def parse_json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{key!r} is given twice")
    return data


def _check_depth(data: object, levels: int) -> None:
    if isinstance(data, dict | list):
        if not levels:
            raise RecursionError
        for item in data.values() if isinstance(data, dict) else data:
            _check_depth(item, levels - 1)


def _line_at_fault(text: str, error: ValueError) -> str:
    number = re.search(r"line (\d+)", str(error))
    lines = text.split("\n")
    if not number or not 0 < int(number[1]) <= len(lines):
        return ""
    line = lines[int(number[1]) - 1].rstrip("\r")
    hint = ""
    if _CURLY_QUOTES.search(line):
        hint = '\nUse straight quotes ("), not curly ones.'
    elif "\xa0" in line:
        hint = "\nThe line has a no-break space; type an ordinary one."
    elif re.fullmatch(r"[^=]+=\s*[^\W\d][^\"']*", line):
        hint = '\nText goes in quotes, as in name = "Minotaur"; true and false are in lower case.'
    return f"\n    {line.strip():.100}{hint}"
