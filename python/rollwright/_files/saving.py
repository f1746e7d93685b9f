"""Writes a character, changing as little as it can of a file that is already there."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rollwright._characters.character import Character
from rollwright._errors import FileError, LimitError, RollwrightError, UsageError
from rollwright._files.disk import PathLike, as_path, failures_of, write_atomically
from rollwright._files.header import header_key, header_of, split
from rollwright._files.loading import blaming, character_from
from rollwright._files.syntax import LARGEST_FILE, is_toml, parse, read_character_text
from rollwright._names import fold_name

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def save(character: Character, path: PathLike) -> None:
    """Writes a TOML or JSON file, whole or not at all. A person's comments and spellings in it are kept."""
    save_all({as_path(path): character})


def save_all(characters: Mapping[Path, Character]) -> None:
    write_atomically({path: _text_over_file(character, path) for path, character in characters.items()})


def _text_over_file(character: Character, path: Path) -> str:
    with failures_of(path, "write"):
        exists = path.is_file()
    return text_of(character, path, read_character_text(path) if exists else "")


def text_of(character: Character, path: Path, old_text: str = "") -> str:
    """The shortest of the candidate texts that reads back as this very character."""
    if not isinstance(character, Character):
        raise UsageError(f"expected a character and then a path, not {character!r:.60}")
    if character.ruleset is None:
        kind = type(character).__name__
        raise UsageError(
            f'a file names a ruleset, so make this character from rw.Ruleset("NAME", character={kind})'
        )
    try:
        old_data = parse(path, old_text)
        with blaming(path):
            before = _character_in(old_data, character)
    except FileError as error:
        raise FileError(f"nothing was saved over {error}") from None
    for data in _candidates(character, old_data, before):
        if is_toml(path):
            # Most commands save nothing, and tomlkit is slow to import.
            from rollwright._files.toml_edits import rewritten

            text = rewritten(old_text, data)
        else:
            text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
        if _HALF_A_CHARACTER.search(text):
            raise FileError(f"{path} was not saved: some of the character's text is not valid Unicode")
        if len(text.encode()) > LARGEST_FILE:
            raise LimitError(f"{path} was not saved: it would be too large to load again")
        with suppress(RollwrightError):
            if _same(character_from(parse(path, text), _unconfigured(character)), character):
                return text
    hint = "; TOML has no null, so try JSON" if is_toml(path) else ""
    raise FileError(f"{path} was not saved: it would not load as the same character{hint}")


def _unconfigured(character: Character) -> Any:
    """The character's ruleset with its default settings, so that the file must supply the rest."""
    ruleset = character.ruleset
    defaults = type(ruleset.settings)()
    return ruleset if ruleset.settings == defaults else ruleset.configured(None, **vars(defaults))


def _same(loaded: Character, character: Character) -> bool:
    return vars(loaded) == vars(character) and loaded.settings == character.settings


def _character_in(data: Mapping[str, Any], character: Character) -> Character | None:
    """Who the file holds now, if its fields can stay. Refuses a file that is not ours to replace."""
    if not data:
        return None
    header, _ = split(data)
    if fold_name(header.ruleset) == fold_name(character.ruleset.name):
        header.check_ruleset_version(character.ruleset)
    try:
        before: Character = character_from(data, _unconfigured(character))
    except RollwrightError:
        if not header.ruleset:
            raise FileError("it is not a character file") from None
        return None
    return before if header.ruleset_version in (None, character.ruleset.version) else None


def _candidates(
    character: Character, old_data: Mapping[str, Any], before: Character | None
) -> Iterator[dict[str, Any]]:
    """The file's data: first without what goes unsaid, then with more and more spelt out."""
    book = character.__rulebook__
    whole = character.model_dump(mode="json", by_alias=True)
    brief = character.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    names = {fold_name(spelling): name for spelling, name in book.field_spellings.items()}
    spellings = {header_key(key) or names.get(fold_name(key), key): key for key in old_data}
    unchanged = {name for name in whole if before and vars(before).get(name) == vars(character).get(name)}

    wanted = {name: brief.get(name, whole[name]) for name in whole}
    said = {name for name in brief if not _is_as_it_starts(character, name)} | spellings.keys()
    if before is None:
        said |= book.stats.keys()
    else:
        said -= unchanged - book.pools.keys() - spellings.keys()
        wanted |= {name: old_data[spellings[name]] for name in unchanged & spellings.keys()}

    header = header_of(character.ruleset)
    if "$schema" in spellings:
        header["$schema"] = old_data[spellings["$schema"]]
    if before and before.settings == character.settings and "settings" in spellings:
        header["settings"] = old_data[spellings["settings"]]
    for fields in ({name: wanted[name] for name in wanted if name in said}, whole | brief, whole):
        data = header | fields
        order = [name for name in {**header, **spellings, **fields} if name in data]
        yield {spellings.get(name, name): data[name] for name in order}


def _is_as_it_starts(character: Character, name: str) -> bool:
    """A full pool goes unsaid, so that it follows its maximum when a person edits the stats."""
    pool = character.__rulebook__.pools.get(name)
    if pool is None or pool.starts is not None:
        return False
    maximum = character.value_of(pool.maximum) if isinstance(pool.maximum, str) else pool.maximum
    return bool(vars(character)[name] == maximum)
