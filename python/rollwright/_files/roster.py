"""Rosters: one character to each row of a CSV file."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar, overload

from rollwright._characters.character import Character
from rollwright._characters.fields import as_names
from rollwright._errors import CharacterError, FileError, LimitError, UnknownNameError
from rollwright._files.disk import MEGABYTE, PathLike, as_path, read_text
from rollwright._files.grid import Row, column_letters, find_table
from rollwright._files.loading import as_ruleset, blaming
from rollwright._files.paths import FieldPath, built
from rollwright._files.syntax import parse_json
from rollwright._names import fold_name
from rollwright._plugins.ruleset import Ruleset

C = TypeVar("C", bound=Character)

_LARGEST_FILE = 64 * MEGABYTE
_MOST_ROWS = 1_000_000
_MOST_PROBLEMS = 20

_WHOLE_NUMBER = re.compile(r"([-+−–]?)(\d{1,20})(?:[.,](0+))?")
_SUMMARY_NAMES = {"total", "totals", "subtotal", "grandtotal", "sum", "average", "mean"}


class _Column(NamedTuple):
    place: int
    heading: str
    path: FieldPath

    def __str__(self) -> str:
        return f"column {column_letters(self.place)} ({self.heading})"


@overload
def load_roster(path: PathLike, ruleset: Ruleset[C], *, ignore: str | Iterable[str] = ()) -> list[C]: ...
@overload
def load_roster(path: PathLike, ruleset: str, *, ignore: str | Iterable[str] = ()) -> list[Any]: ...
def load_roster(
    path: PathLike, ruleset: Ruleset[Any] | str, *, ignore: str | Iterable[str] = ()
) -> list[Any]:
    """The characters in a CSV file. A column that is not a field is an error, unless `ignore` names it."""
    path, character = as_path(path), as_ruleset(ruleset).character
    text = read_text(path, _LARGEST_FILE)
    headings = _Headings(character, as_names(ignore))
    with blaming(path), _collector_paused():
        header, rows = find_table(text, headings.is_known)
        columns = headings.columns_of(header)
        ignored = {place for place, heading in enumerate(header.cells) if headings.is_ignored(heading)}
        return list(_characters(character, rows, columns, ignored))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows make no cycles, yet the collector would search all those so far for some, again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Headings:
    def __init__(self, character: type[Character], ignore: Iterable[str]) -> None:
        self._character, self._book = character, character.__rulebook__
        self._fields = set(map(fold_name, self._book.field_spellings))
        self._ignored = set(map(fold_name, ignore))

    def is_ignored(self, heading: str) -> bool:
        return fold_name(heading) in self._ignored

    def is_known(self, heading: str) -> bool:
        return fold_name(heading.partition(".")[0].rstrip(":")) in self._fields or self.is_ignored(heading)

    def columns_of(self, header: Row) -> dict[int, _Column]:
        columns: dict[int, _Column] = {}
        claimed: dict[tuple[str, ...], _Column] = {}
        problems = []
        for place, heading in enumerate(header.cells):
            if not heading or self.is_ignored(heading):
                continue
            try:
                column = _Column(place, heading, FieldPath.of(self._character, heading.rstrip(":")))
            except UnknownNameError as error:
                is_derived = fold_name(heading) in map(fold_name, self._book.derived)
                cause = f"{heading!r} is worked out from other values" if is_derived else error
                problems.append(f"row {header.number}, column {column_letters(place)}: {cause}")
                continue
            if (first := claimed.setdefault(tuple(map(fold_name, column.path.steps)), column)) is not column:
                problems.append(f"row {header.number}, {column} repeats {first}")
            columns[place] = column
        if problems:
            listed = "\n".join(problems[:_MOST_PROBLEMS])
            raise FileError(f"{listed}\nTo leave a column out, name it in ignore=.")
        return columns


def _characters(
    character: type[C], rows: Iterable[Row], columns: Mapping[int, _Column], ignored: set[int]
) -> Iterator[C]:
    problems: list[str] = []
    for count, row in enumerate(rows):
        if count == _MOST_ROWS:
            raise LimitError(f"a roster can have at most {_MOST_ROWS:,} rows")
        try:
            fields = _fields(row, columns, ignored)
            _check_is_character(fields, len(columns))
            yield built(character, fields)
        except CharacterError as error:
            problems += [
                f"row {row.number}{_placed(problem, columns.values())}" for problem in error.problems
            ]
            if len(problems) >= _MOST_PROBLEMS:
                raise CharacterError(*problems, f"the rows after row {row.number} were not checked") from None
    if problems:
        raise CharacterError(*problems)


def _fields(row: Row, columns: Mapping[int, _Column], ignored: set[int]) -> dict[str, Any]:
    """A blank cell leaves its field at the default."""
    fields: dict[str, Any] = {}
    for place, cell in enumerate(row.cells):
        if not cell or place in ignored:
            continue
        if (column := columns.get(place)) is None:
            raise CharacterError(f"column {column_letters(place)}: {cell!r:.60} is under no heading")
        path = column.path
        is_plain = path.is_text or (cell.isdigit() and cell.isascii())
        if not path.put(fields, cell if is_plain else _value(cell, column)):
            raise CharacterError(f"{column}: another column gives {path.steps[0]} too")
    return fields


def _value(cell: str, column: _Column) -> object:
    """Numbers stay text, since the field may want text; validation converts them."""
    if number := _WHOLE_NUMBER.fullmatch(cell):
        sign, digits, zeros = number.groups("")
        if len(zeros) == 3 and len(digits) <= 3 and int(digits):
            raise CharacterError(f"{column}: {cell} could be {digits} or {digits}000; write the one you mean")
        return str(int(digits) if sign in "+" else -int(digits))
    if cell[0] in "[{":
        try:
            return parse_json(cell)
        except (ValueError, RecursionError) as error:
            raise CharacterError(f"{column}: a list or table in a cell must be JSON: {error}") from None
    return cell


def _check_is_character(fields: Mapping[str, Any], columns: int) -> None:
    """A note or a line of totals under the table would otherwise pass for a character."""
    name = fields.get("name", "")
    if len(fields) == 1 and name and columns > 1:
        raise CharacterError(
            f"it has only the name {name!r:.60}; delete it if it is a note, or fill in another cell"
        )
    if isinstance(name, str) and fold_name(name).rstrip(":") in _SUMMARY_NAMES:
        raise CharacterError(f"{name!r} looks like a line of totals; delete it, or give it another name")


def _placed(problem: str, columns: Iterable[_Column]) -> str:
    """Adds the column, where the problem begins with the path of a field."""
    if problem.startswith("column "):
        return f", {problem}"
    path, _, cause = problem.partition(": ")
    steps = [fold_name(step) for step in path.split(".")]
    within = [column for column in columns if cause and fold_name(column.path.steps[0]) == steps[0]]
    for column in within:
        if len(within) == 1 or fold_name(column.path.steps[-1]) in steps[1:]:
            return f", {column}: {cause if len(steps) == len(column.path.steps) else problem}"
    return f": {problem}"
