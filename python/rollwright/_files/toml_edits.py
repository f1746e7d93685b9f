"""Brings a TOML document in line with new data, keeping its comments and layout."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, InlineTable

from rollwright._errors import FileError
from rollwright._names import fold_name

_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"|'{3}.*?'{3,5}|'[^']*'|(#[^\n]*)''', re.DOTALL
)


def rewritten(old_text: str, data: Mapping[str, Any]) -> str:
    plain = old_text.replace("\r\n", "\n")
    try:
        document = tomlkit.parse(plain if plain.endswith("\n") or not plain else plain + "\n")
        _update_table(document, _without_nulls(data), inline=False)
        text = tomlkit.dumps(document)
    except TOMLKitError as error:
        raise FileError(f"cannot write this as TOML: {error}") from None
    # A comment whose value is gone moves to the end.
    text += "".join(f"{comment}\n" for comment in (_comments(plain) - _comments(text)).elements())
    return text.replace("\n", "\r\n") if "\r\n" in old_text else text


def _comments(text: str) -> Counter[str]:
    return Counter(comment.rstrip() for comment in _STRING_OR_COMMENT.findall(text) if comment)


def _without_nulls(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    return [_without_nulls(item) for item in data] if isinstance(data, list) else data


def _update_table(table: Any, data: Mapping[str, Any], *, inline: bool) -> None:
    respelt = {fold_name(key): key for key in table if key not in data}
    wanted = {key if key in table else respelt.pop(fold_name(key), key): value for key, value in data.items()}
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if key in table:
            _update(table, key, value, inline=inline)
        else:
            table[key] = _inline(value) if inline else value


def _update(holder: Any, place: str | int, value: Any, *, inline: bool) -> None:
    old = holder[place]
    if (old.unwrap() if hasattr(old, "unwrap") else old) == value:
        return
    if isinstance(old, dict) and isinstance(value, dict) and value:
        _update_table(old, value, inline=inline or isinstance(old, InlineTable))
    elif isinstance(old, list) and isinstance(value, list) and len(old) == len(value):
        for index, item in enumerate(value):
            _update(old, index, item, inline=not isinstance(old, AoT))
    else:
        holder[place] = _inline(value) if inline or isinstance(old, Array | InlineTable) else value


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value
