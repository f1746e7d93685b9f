"""Reads a table's columns, from whichever library holds them, as small integers or as codes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._errors import CharacterError, UsageError
from rollwright._trials.arrays import distinct_rows
from rollwright._trials.named import NamedArray

_INTEGER_TYPES = [numpy.dtype(f"i{size}") for size in (1, 2, 4, 4, 8, 8, 8, 8)]
"""By the bytes needed, from 1."""


class Coded(NamedTuple):
    """A column of anything but whole numbers: entry `i` is `values[codes[i]]`."""

    codes: NDArray[Any]
    values: Sequence[Any]


Column: TypeAlias = NDArray[Any] | Coded


def entry(column: Column, row: int) -> Any:
    return column.values[column.codes[row]] if isinstance(column, Coded) else column.item(row)


def taken(column: Column, rows: Any) -> Column:
    return Coded(column.codes[rows], column.values) if isinstance(column, Coded) else column[rows]


def length(column: Column) -> int:
    return len(column.codes if isinstance(column, Coded) else column)


def coded(numbers: NDArray[Any]) -> Coded:
    codes, firsts = distinct_rows([numbers])
    return Coded(codes, numbers[firsts].tolist())


def columns_in(table: Any) -> dict[str, Column]:
    """Each is a copy, so that a later change to the table cannot get past validation."""
    if isinstance(table, (dict, Mapping)):
        names = list(table)
    elif isinstance(table, numpy.ndarray):
        names = list(table.dtype.names or ())
    else:
        names = list(getattr(table, "column_names", None) or getattr(table, "columns", ()))
    if not names:
        raise UsageError(f"give columns by name, in a mapping or a dataframe, not {table!r:.60}")
    if len(set(names)) < len(names):
        raise UsageError(f"the column {next(name for name in names if names.count(name) > 1)} is given twice")
    columns = {str(name): column_of(table[name], str(name)) for name in names}
    if len(set(map(length, columns.values()))) > 1:
        lengths = (f"{name} has {length(column)}" for name, column in columns.items())
        raise UsageError("columns differ in length: " + ", ".join(lengths))
    return columns


def column_of(given: Any, name: str) -> Column:
    if type(given) is numpy.ndarray and given.dtype.kind == "i" and given.ndim == 1 and given.size:
        return _numbers_in(given)
    if isinstance(given, Coded):
        return given
    if isinstance(given, NamedArray):
        return Coded(given.codes.copy(), given.names)
    if isinstance(given, str | Mapping) or not hasattr(given, "__len__") or getattr(given, "ndim", 1) != 1:
        raise UsageError(f"the column {name} must have one entry for each row, not {given!r:.60}")
    if not len(given):
        raise UsageError(f"the column {name} has no rows")
    if numpy.ma.is_masked(given):
        given = given.tolist()
    column: Column | None = _texts_in(given)
    if column is None:
        is_plain = hasattr(given, "__array__") or all(
            issubclass(kind, int | float) for kind in {*map(type, given)}
        )
        array = numpy.asarray(given) if is_plain else None
        column = _objects_in(given) if array is None or array.dtype.kind not in "biuf" else _numbers_in(array)
    if isinstance(column, Coded):
        # Only NaN differs from itself.
        missing = [code for code, value in enumerate(column.values) if value is None or value != value]
        if (rows := numpy.flatnonzero(numpy.isin(column.codes, [-1, *missing]))).size:
            raise CharacterError(f"row {rows[0]}: {name}: the value is missing")
    return column


def narrowed(numbers: NDArray[Any]) -> NDArray[Any] | None:
    """A copy in the narrowest type that holds them, which the engines read fastest."""
    if numbers.dtype.kind == "i":
        low, high = _core.column_range(numbers)
    else:
        low, high = int(numbers.min()), int(numbers.max())
    size = max(high, ~low).bit_length() // 8
    return numbers.astype(_INTEGER_TYPES[size]) if size < 8 else None


def _numbers_in(array: NDArray[Any]) -> Column:
    if (kind := array.dtype.kind) == "b":
        return array.copy()
    is_whole = kind != "f" or (numpy.isfinite(array).all() and (array == numpy.floor(array)).all())
    return whole if is_whole and (whole := narrowed(array)) is not None else _sorted_codes(array)


def _sorted_codes(array: NDArray[Any]) -> Coded:
    values, codes = numpy.unique(array, return_inverse=True)
    return Coded(codes, values.tolist())


def _texts_in(given: Any) -> Coded | None:
    """Each library codes its own text, without making a Python string for every row."""
    library = type(given).__module__.partition(".")[0]
    if library == "numpy" and given.dtype.kind in "TU":
        return _sorted_codes(given)
    if library == "pandas" and given.dtype.name in ("str", "string", "category", "boolean"):
        codes, values = given.factorize()
        return Coded(codes, values.tolist())
    if library == "polars" and given.dtype.to_python() is str:
        import polars

        texts = given.cast(str)
        values = texts.drop_nulls().unique(maintain_order=True)
        codes = texts.cast(polars.Enum(values)).to_physical().cast(int).fill_null(-1)
        return Coded(codes.to_numpy(), values.to_list())
    if library == "pyarrow" and "string" in str(given.type):
        import pyarrow.compute

        texts = given.cast("large_string")
        values = texts.unique()
        return Coded(numpy.asarray(pyarrow.compute.index_in(texts, values)), values.to_pylist())
    return None


def _objects_in(given: Any) -> Column:
    entries = given.to_pylist() if hasattr(given, "to_pylist") else list(given)
    kinds = set(map(type, entries))
    are_integers = all(issubclass(kind, int | numpy.integer) for kind in kinds)
    if are_integers and (array := numpy.array(entries)).dtype.kind in "biu":
        return _numbers_in(array)
    # By `repr`, since dicts and lists cannot be hashed.
    keys = entries if kinds == {str} else list(map(repr, entries))
    values = dict(zip(keys, entries, strict=True))
    places = {key: place for place, key in enumerate(values)}
    return Coded(numpy.array([places[key] for key in keys]), list(values.values()))
