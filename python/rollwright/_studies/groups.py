"""Validates a population's rows, and sorts them into groups that share a shape and so a program."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._characters.sheet import sheet_program
from rollwright._errors import CharacterError, LimitError, RefusedError, UnknownNameError
from rollwright._plan import Plan
from rollwright._rules.reads import Path
from rollwright._studies.columns import Coded, Column, coded, entry, length
from rollwright._studies.moulds import Mould, differences, stored_at
from rollwright._trials.arrays import Rows, distinct_rows, drawn

_NAME = ("name",)
_BOUNDS = ("Ge", "Gt", "Le", "Lt", "Strict")


class Group(NamedTuple):
    rows: Rows
    blank: Any
    numbers: dict[Path, NDArray[Any]]
    """The columns that are inputs, by their paths in `blank`. Each covers all rows of the population."""

    def sheet(self) -> Plan:
        traced, inputs = sheet_program(self.blank)
        columns = {("actor", *path): column for path, column in self.numbers.items()}
        inputs = with_columns(inputs, traced.input_paths, columns, self.rows)
        problems = {
            f"problem {place}": each._replace(kind="flag", slots=each.slots[:1])
            for place, each in enumerate(traced.problems)
        }
        return Plan(traced.program, inputs, traced.values | problems, tuple(traced.values), "sheet")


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


def is_input(mould: Mould, values: Mapping[Path, object], blank: Any, path: Path, number: int) -> bool:
    """Whether validation keeps this number as it is, and changes nothing else because of it."""
    changed = mould.blank({**values, path: number})
    stored = stored_at(changed, path)[1]
    return (
        isinstance(stored, int)
        and stored == number
        and differences(blank, changed) == (number != values[path])
    )


class _IsShape(Exception):
    """A column of numbers has turned out to decide more than one input."""


class Grouping:
    def __init__(self, mould: Mould, columns: Mapping[Path, Column]) -> None:
        self._mould, self._columns = mould, dict(columns)
        self._count = length(next(iter(columns.values())))

    def groups(self) -> list[Group]:
        self._check_names()
        while True:
            shapes = [
                each.codes
                for path, each in self._columns.items()
                if isinstance(each, Coded) and path != _NAME
            ]
            try:
                return [self._group(rows) for rows in rows_by_code(shapes)]
            except _IsShape as found:
                path, numbers = found.args
                self._columns[path] = coded(numbers)

    def _check_names(self) -> None:
        """Names are no part of a shape, so they are not validated with the groups."""
        names = self._columns.get(_NAME)
        if isinstance(names, Coded) and set(map(type, names.values)) != {str}:
            is_text = numpy.array([isinstance(name, str) for name in names.values])
            self._check_row(int(numpy.argmin(is_text[names.codes])))

    def _group(self, rows: Rows) -> Group:
        values = self._values(first_of(rows))
        self._check_row(first_of(rows))
        blank = self._mould.blank(values)
        numbers = {path: each for path, each in self._columns.items() if not isinstance(each, Coded)}
        for path, column in numbers.items():
            for row in self._telling_rows(path, column, rows):
                try:
                    if is_input(self._mould, values, blank, path, column.item(row)):
                        continue
                except CharacterError:
                    self._check_row(row)
                raise _IsShape(path, column)
        validators = self._mould.kind.__pydantic_decorators__.model_validators.values()
        if numbers and any(validator.info.mode != "before" for validator in validators):
            # Python that judges several fields together has to see each combination.
            for place in sorted(distinct_rows([column[rows] for column in numbers.values()])[1]):
                self._check_row(_row(rows, place))
        group = Group(rows, blank, {stored_at(blank, path)[0]: column for path, column in numbers.items()})
        self._check_limits(group)
        return group

    def _telling_rows(self, path: Path, column: NDArray[Any], rows: Rows) -> Iterator[int]:
        """A row for each value that has to be validated. Where only bounds apply, the extremes will do."""
        book, decorators, own = self._mould.book, self._mould.kind.__pydantic_decorators__, column[rows]
        validated = {name for each in decorators.field_validators.values() for name in each.info.fields}
        field = book.fields[path[0]]
        is_plain = field.annotation is int and all(type(each).__name__ in _BOUNDS for each in field.metadata)
        is_bounded = is_plain or path[0] in book.stats or path[0] in book.pools
        if is_bounded and not validated & {path[0], "*"} and not decorators.model_validators:
            places = [own.argmin(), own.argmax()]
        else:
            places = list(distinct_rows([own])[1])
        return (_row(rows, place) for place in sorted(places))

    def _check_limits(self, group: Group) -> None:
        plan = group.sheet()
        size = self._count if isinstance(group.rows, slice) else len(group.rows)
        batch = _core.Batch(plan.program, plan.inputs, size)
        ranges, pools = batch.ranges, [name for name in self._mould.book.pools if (name,) in group.numbers]
        problems = [each for name, each in plan.outputs.items() if name not in plan.declared]
        wanted = [plan.outputs[name] for name in pools] + [
            each for each in problems if ranges[each.slots[0]][1]
        ]
        try:
            found: list[Any] = drawn(batch, 0, wanted, None)
        except (LimitError, RefusedError) as error:
            where = str(error).partition(":")[0].removeprefix("row ")
            self._refuse(_row(group.rows, int(where) if where.isdecimal() else 0), error)
        for place, name in enumerate(pools):
            found[place] = found[place] != group.numbers[name,][group.rows]
        if broken := [int(flags.argmax()) for flags in found if flags.any()]:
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
