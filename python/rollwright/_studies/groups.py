"""Validates a population's rows, and sorts them into groups that share a shape and so a program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._errors import CharacterError, LimitError, RefusedError, UnknownNameError
from rollwright._plan import Output
from rollwright._rules.reads import Path
from rollwright._studies.columns import Coded, Column, coded, entry, length
from rollwright._studies.moulds import Mould
from rollwright._studies.patterns import Pattern, bounded_pattern, declared_bounds, is_input
from rollwright._trials.arrays import Rows, distinct_rows, drawn

_NAME = ("name",)


class Group(NamedTuple):
    rows: Rows
    blank: Any
    numbers: dict[Path, NDArray[Any]]
    """The columns that are inputs, by their paths in `blank`. Each covers all rows of the population."""
    sheet: _core.Batch
    outputs: Mapping[str, Output]
    """Those of the sheet."""


def with_columns(
    inputs: Sequence[int], paths: Sequence[Path], columns: Mapping[Path, NDArray[Any]], rows: Rows
) -> list[Any]:
    return [
        columns[path][rows] if path in columns else given for given, path in zip(inputs, paths, strict=True)
    ]


def rows_by_code(codes: Sequence[NDArray[Any]]) -> list[Rows]:
    """The rows that agree in all of these columns."""
    if not codes:
        return [slice(None)]
    numbers, firsts = distinct_rows(codes)
    if len(firsts) == 1:
        return [slice(None)]
    order = numpy.argsort(numbers.astype(numpy.min_scalar_type(len(firsts))), kind="stable")
    return sorted(numpy.split(order, numpy.cumsum(numpy.bincount(numbers))[:-1]), key=first_of)


def first_of(rows: Rows) -> int:
    return 0 if isinstance(rows, slice) else int(rows[0])


class _IsShape(Exception):
    """A column of numbers has turned out to decide more than one input."""


class Grouping:
    def __init__(self, mould: Mould, columns: Mapping[Path, Column]) -> None:
        self._mould, self._columns = mould, dict(columns)
        self._count = length(next(iter(columns.values())))

    def groups(self) -> list[Group]:
        self._check_names()
        while True:
            numbers: dict[Path, NDArray[Any]] = {}
            shapes: dict[Path, Coded] = {}
            for path, column in self._columns.items():
                if not isinstance(column, Coded):
                    numbers[path] = column
                elif path != _NAME:
                    shapes[path] = column
            try:
                codes = [each.codes for each in shapes.values()]
                return [self._group(rows, numbers, shapes) for rows in rows_by_code(codes)]
            except _IsShape as found:
                self._columns[found.args[0]] = coded(numbers[found.args[0]])

    def _check_names(self) -> None:
        """Names are no part of a shape, so they are not validated with the groups."""
        names = self._columns.get(_NAME)
        if isinstance(names, Coded) and set(map(type, names.values)) != {str}:
            is_text = numpy.array([isinstance(name, str) for name in names.values])
            self._check_row(int(numpy.argmin(is_text[names.codes])))

    def _group(self, rows: Rows, numbers: dict[Path, NDArray[Any]], shapes: Mapping[Path, Coded]) -> Group:
        if len(numbers) < len(self._columns):
            self._check_row(first_of(rows))
        own = numbers if isinstance(rows, slice) else {path: column[rows] for path, column in numbers.items()}
        pattern = self._within_bounds(rows, own, shapes) or self._validated(rows, own)
        inputs: list[Any] = pattern.inputs.copy()
        for place, path in pattern.places.items():
            inputs[place] = own[path]
        columns = {stored: numbers[path] for path, stored in pattern.stored.items()}
        size = self._count if isinstance(rows, slice) else len(rows)
        sheet = _core.Batch(pattern.program, inputs, size, loose=True)
        group = Group(rows, pattern.blank, columns, sheet, pattern.outputs)
        self._check_limits(group, pattern)
        return group

    def _within_bounds(
        self, rows: Rows, own: Mapping[Path, NDArray[Any]], shapes: Mapping[Path, Coded]
    ) -> Pattern | None:
        texts = [entry(column, first_of(rows)) for column in shapes.values()]
        if set(map(type, texts)) - {str}:
            return None
        if pattern := bounded_pattern(self._mould, tuple(own), tuple(shapes), *texts):
            for path, (least, most) in pattern.bounds.items():
                low, high = _core.column_range(own[path])
                if low < least or high > most or own[path].dtype.kind == "b":
                    return None
        return pattern

    def _validated(self, rows: Rows, own: Mapping[Path, NDArray[Any]]) -> Pattern:
        """Tries each value that could tell validation something new."""
        mould, values = self._mould, self._values(first_of(rows))
        self._check_row(first_of(rows))
        blank = mould.blank(values)
        for path, column in own.items():
            is_bounded = declared_bounds(mould, path)
            for place in sorted(
                [column.argmin(), column.argmax()] if is_bounded else distinct_rows([column])[1]
            ):
                try:
                    if is_input(mould, values, blank, path, column.item(place)):
                        continue
                except CharacterError:
                    self._check_row(_row(rows, place))
                raise _IsShape(path)
        validators = mould.kind.__pydantic_decorators__.model_validators.values()
        if own and any(validator.info.mode != "before" for validator in validators):
            # Python that judges several fields together has to see each combination.
            for place in sorted(distinct_rows(list(own.values()))[1]):
                self._check_row(_row(rows, place))
        return Pattern(blank, own, {})

    def _check_limits(self, group: Group, pattern: Pattern) -> None:
        ranges, pools = (
            group.sheet.ranges,
            [name for name in self._mould.book.pools if (name,) in group.numbers],
        )
        problems = [name for name, each in pattern.problems.items() if ranges[each.slots[0]][1]]
        try:
            found = drawn(group.sheet, 0, group.outputs, pools + problems, None)
        except (LimitError, RefusedError) as error:
            where = str(error).partition(":")[0].removeprefix("row ")
            self._refuse(_row(group.rows, int(where) if where.isdecimal() else 0), error)
        for name in pools:
            found[name] = found[name] != group.numbers[name,][group.rows]
        if broken := [int(flags.argmax()) for flags in found.values() if flags.any()]:
            self._refuse(_row(group.rows, min(broken)), "it breaks a limit")

    def _values(self, row: int) -> dict[Path, object]:
        return {path: entry(column, row) for path, column in self._columns.items()}

    def _check_row(self, row: int) -> None:
        try:
            self._mould.character(self._values(row))
        except (CharacterError, UnknownNameError) as error:
            raise CharacterError(*(f"row {row}: {problem}" for problem in error.args)) from None

    def _refuse(self, row: int, cause: object) -> NoReturn:
        """The row's own character words its problems best."""
        self._check_row(row)
        raise CharacterError(f"row {row}: {cause}")


def _row(rows: Rows, place: Any) -> int:
    return int(place if isinstance(rows, slice) else rows[place])
