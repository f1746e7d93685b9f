"""Many characters of one ruleset, held as columns, and the rules that are called on them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._characters.actions import Action, Rule
from rollwright._characters.compile import roles_in
from rollwright._errors import UnknownNameError, UsageError
from rollwright._names import resolve_name, unknown_name
from rollwright._plan import Columnar
from rollwright._rules.reads import Path, path_name
from rollwright._studies.columns import Coded, Column, coded, column_of, columns_in, entry, length, taken
from rollwright._studies.groups import Grouping, first_of, rows_by_code, with_columns
from rollwright._studies.moulds import Source, mould_of
from rollwright._subjects import plan_of
from rollwright._trials.arrays import Rows, drawn, integer_dtype, named, pandas_frame, polars_frame, stitched
from rollwright._trials.rows import ByRow, Part

if TYPE_CHECKING:
    import pandas
    import polars


class Population(Columnar):
    """Characters as rows. It stands wherever one character would, and a rule is then resolved for each row.

    `people.max_hp` or `people["max_hp"]` is an array, `people[3]` a character, `people[mask]` a population.
    """

    def __init__(self, source: Source, columns: Any) -> None:
        self._mould = mould_of(source)
        given = columns_in(columns)
        self._columns = {path: given[name] for name, path in self._mould.paths(*given).items()}
        self._groups = Grouping(self._mould, self._columns).groups()

    def __len__(self) -> int:
        return length(next(iter(self._columns.values())))

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, str):
            return next(iter(self.values(which).values()))
        if isinstance(which, int | numpy.integer):
            if not -len(self) <= (row := int(which)) < len(self):
                raise IndexError(f"there is no row {row} among {len(self):,}")
            return self._mould.character({path: entry(each, row) for path, each in self._columns.items()})
        return Population(self._mould.source, self._by_name(which))

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if isinstance(action := self._mould.book.members.get(name), Action):
            return partial(action.bind, self)
        try:
            return self[name]
        except UnknownNameError:
            known = [*map(path_name, self._columns), *self._mould.book.members]
            raise AttributeError(str(unknown_name(name, known, "value or action"))) from None

    def values(self, *names: str) -> dict[str, Any]:
        """Arrays by name, worked out in one pass. With no names: the columns and the whole sheet."""
        book = self._mould.book
        if names and all(isinstance(name, str) and name in book.on_sheet for name in names):
            return self._worked_out(names)
        given = {path_name(path): column for path, column in self._columns.items()}
        spellings = {name: name for name in [*given, *book.on_sheet]} | book.modifiable_spellings
        wanted = [resolve_name(name, spellings, "value") for name in names] or [*(given | book.on_sheet)]
        found = self._worked_out([name for name in wanted if name in book.on_sheet])
        return {name: found[name] if name in found else _array_of(given[name]) for name in wanted}

    def _worked_out(self, names: Sequence[str]) -> dict[str, Any]:
        if len(self._groups) == 1:
            return drawn(self._groups[0].sheet, 0, self._groups[0].outputs, names, None)
        pieces = [(group.rows, drawn(group.sheet, 0, group.outputs, names, None)) for group in self._groups]
        return {name: stitched([(rows, each[name]) for rows, each in pieces], len(self)) for name in names}

    def to_pandas(self, *names: str) -> pandas.DataFrame:
        """`values(*names)` as a dataframe."""
        return pandas_frame(self.values(*names))

    def to_polars(self, *names: str) -> polars.DataFrame:
        """`values(*names)` as a dataframe."""
        return polars_frame(self.values(*names))

    def bind_rows(self, rule: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> BoundRows:
        return BoundRows(rule, args, keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return Population, (self._mould.source, self._by_name(slice(None)))

    def __repr__(self) -> str:
        return f"<{self}, with columns {', '.join(map(path_name, self._columns))}>"

    def __str__(self) -> str:
        return f"{len(self):,} × {self._mould.kind.__name__}"

    def _by_name(self, rows: Any) -> dict[str, Column]:
        return {path_name(path): taken(column, rows) for path, column in self._columns.items()}

    @cached_property
    def _group_numbers(self) -> NDArray[numpy.int64]:
        numbers = numpy.zeros(len(self), numpy.int64)
        for number, group in enumerate(self._groups[1:], 1):
            numbers[group.rows] = number
        return numbers


def population(source: Source, columns: Any) -> Population:
    """Characters from columns of their fields, in a mapping or a NumPy, pandas, Polars or Arrow table.

    Fields without a column are those of `source`: a character, or a ruleset's defaults. A name with dots,
    such as `"skills.climb"`, reaches inside a field. The first bad row is an error.
    """
    return Population(source, columns)


def _array_of(column: Column) -> Any:
    if not isinstance(column, Coded):
        return column.astype(bool if column.dtype == bool else integer_dtype(column.min(), column.max()))
    if all(isinstance(value, str) for value in column.values):
        return named(column.codes, column.values)
    return numpy.fromiter(column.values, object)[column.codes]


class BoundRows(ByRow):
    """A rule whose arguments include populations, and perhaps arrays, all with the same number of rows."""

    def __init__(self, rule: Rule, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self._rule, self._args, self._keywords = rule, args, keywords
        self._varying = dict(_varying_in(roles_in(rule.signature, args, keywords), ()))
        lengths = {path_name(path): len(each) for path, each in self._varying.items()}
        if len(set(lengths.values())) > 1:
            listed = ", ".join(f"{name} has {count:,}" for name, count in lengths.items())
            raise UsageError(f"{rule.name}: the rows are paired off, but {listed}")
        self.rows = max(lengths.values())
        populations = [each for each in self._varying.values() if isinstance(each, Population)]
        codes = [each._group_numbers for each in populations if len(each._groups) > 1]
        self._arrays = {
            role: column_of(each, path_name(role))
            for role, each in self._varying.items()
            if not isinstance(each, Population)
        }
        for role, column in self._arrays.items():
            if role[0] in rule.signature.annotations.literals and not isinstance(column, Coded):
                self._arrays[role] = column = coded(column)
            if isinstance(column, Coded):
                codes.append(column.codes)
        self._calls = [self._call_for(rows) for rows in rows_by_code(codes)]

    def parts(
        self, including: Iterable[str] | None, explode_depth: int | None, limits: _core.Limits | None
    ) -> list[Part]:
        including, parts = [including] if isinstance(including, str) else list(including or ()), []
        for rows, bound, columns in self._calls:
            plan = plan_of(bound, outputs=including, explode_depth=explode_depth, limits=limits)
            added = "\n".join(name for name in including if name not in bound.compiled.outputs)
            paths = bound.rule.compiled((bound.args, bound.keywords, added))[0].input_paths
            inputs = with_columns(plan.inputs, paths, columns, rows)
            parts.append(Part(rows, plan._replace(inputs=inputs, subject=str(self))))
        return parts

    def __reduce__(self) -> tuple[Any, ...]:
        return BoundRows, (self._rule, self._args, self._keywords)

    def __str__(self) -> str:
        return f"{self._rule.name} on {self.rows:,} rows"

    def __repr__(self) -> str:
        return f"<{self}>"

    def _call_for(self, rows: Rows) -> tuple[Rows, Any, dict[Path, NDArray[Any]]]:
        """The call that stands for these rows, and the columns that take the place of its inputs."""
        stand_ins: dict[int, object] = {}
        columns: dict[Path, NDArray[Any]] = {}
        for role, given in self._varying.items():
            if isinstance(given, Population):
                group = given._groups[given._group_numbers[first_of(rows)] if len(given._groups) > 1 else 0]
                stand_ins[id(given)] = group.blank
                columns |= {(*role, *path): column for path, column in group.numbers.items()}
            else:
                stand_ins[id(given)] = entry(column := self._arrays[role], first_of(rows))
                if not isinstance(column, Coded):
                    columns[role] = column
        swap = partial(_swapped, stand_ins=stand_ins)
        keywords = {name: swap(given) for name, given in self._keywords.items()}
        return rows, self._rule.bind(*map(swap, self._args), **keywords), columns


def _varying_in(given: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(given, Population | numpy.ndarray):
        yield path, given
    elif isinstance(given, Mapping | list | tuple):
        for key, each in given.items() if isinstance(given, Mapping) else enumerate(given):
            yield from _varying_in(each, (*path, key))


def _swapped(given: Any, stand_ins: Mapping[int, object]) -> Any:
    if id(given) in stand_ins or not any(_varying_in(given, ())):
        return stand_ins.get(id(given), given)
    if isinstance(given, Mapping):
        return {key: _swapped(each, stand_ins) for key, each in given.items()}
    return type(given)(_swapped(each, stand_ins) for each in given)
