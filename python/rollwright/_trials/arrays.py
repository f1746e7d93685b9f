"""Turns a batch's integer slots into one array for each output, and arrays into dataframes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._errors import UsageError
from rollwright._plan import Output
from rollwright._trials.checks import SURELY_FITS, memory_for
from rollwright._trials.named import NamedArray

if TYPE_CHECKING:
    import pandas
    import polars

Array: TypeAlias = NDArray[Any] | NamedArray
Rows: TypeAlias = NDArray[numpy.int64] | slice
Dtype: TypeAlias = Literal["bool", "uint8", "int32", "int64"]

_BYTES = {"bool": 1, "uint8": 1, "int32": 4, "int64": 8}
_DECODING_BYTES = 32


def integer_dtype(low: int, high: int) -> Dtype:
    return "int32" if low >= -(2**31) and high < 2**31 else "int64"


def drawn(
    batch: _core.Batch, seed: int, outputs: Mapping[str, Output], names: Sequence[str], threads: int | None
) -> dict[str, Any]:
    """An array for each of the named outputs."""
    ranges = batch.ranges
    slots: list[int] = []
    dtypes: list[Dtype] = []
    for name in names:
        kind, own, _ = outputs[name]
        slots += own
        for slot in own:
            low, high = ranges[slot]
            is_code = kind == "named" and len(own) == 1 and high < 256
            dtypes.append("bool" if kind == "flag" else "uint8" if is_code else integer_dtype(low, high))
    if batch.trials * len(slots) * _DECODING_BYTES < SURELY_FITS:
        return _decoded(outputs, names, batch.sample(seed, slots, dtypes, threads))
    each = sum(map(_BYTES.__getitem__, dtypes)) + _DECODING_BYTES * (len(slots) - len(names))
    with memory_for(batch.trials * each, f"{batch.trials:,} samples", "`simulate` keeps only tallies"):
        return _decoded(outputs, names, batch.sample(seed, slots, dtypes, threads))


def _decoded(
    outputs: Mapping[str, Output], names: Sequence[str], columns: list[NDArray[Any]]
) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    place = 0
    for name in names:
        kind, slots, texts = output = outputs[name]
        if kind == "fraction":
            arrays[name] = columns[place] / columns[place + 1]
        elif kind != "named":
            arrays[name] = columns[place]
        elif len(slots) == 1:
            arrays[name] = NamedArray(columns[place], texts)
        else:
            arrays[name] = _with_gaps_filled(output, columns[place : place + len(slots)])
        place += len(slots)
    return arrays


def _with_gaps_filled(output: Output, columns: Sequence[NDArray[Any]]) -> NamedArray:
    groups, firsts = distinct_rows(columns)
    rows = zip(*(column[firsts].tolist() for column in columns), strict=True)
    return named(groups, [str(output.decode(row)) for row in rows])


def named(codes: NDArray[Any], names: Sequence[str]) -> NamedArray:
    """Like the constructor, where several codes may have one name."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    recoded = numpy.array([places[name] for name in names], "uint8" if len(places) <= 256 else "int32")
    return NamedArray(recoded[codes], list(places))


def distinct_rows(columns: Sequence[NDArray[Any]]) -> tuple[NDArray[numpy.int64], NDArray[numpy.int64]]:
    """Numbers the distinct rows in rising order. Gives each row's number, and the first row with each."""
    groups = numpy.zeros(len(columns[0]), numpy.int64)
    for column in columns:
        firsts = _core.split_groups(groups, numpy.ascontiguousarray(column, numpy.int64))
    order = numpy.lexsort([column[firsts] for column in reversed(columns)])
    return numpy.argsort(order)[groups], firsts[order]


def stitched(pieces: Sequence[tuple[Rows, Any]], count: int) -> Any:
    """One array of `count` rows, from arrays that each hold some of them."""
    arrays = [array for _, array in pieces]
    if len(arrays) == 1:
        return arrays[0]
    if any(isinstance(array, NamedArray) for array in arrays):
        if not all(isinstance(array, NamedArray) for array in arrays):
            raise UsageError("a value is text in some rows and a number in others")
        starts = numpy.cumsum([0, *(len(array.names) for array in arrays[:-1])])
        codes = [
            (rows, array.codes.astype(int) + start)
            for (rows, array), start in zip(pieces, starts, strict=True)
        ]
        return named(stitched(codes, count), [name for array in arrays for name in array.names])
    whole = numpy.empty((count, *arrays[0].shape[1:]), numpy.result_type(*{array.dtype for array in arrays}))
    for rows, array in pieces:
        whole[rows] = array
    return whole


def pandas_frame(columns: Mapping[str, Any]) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(
        {name: each.to_pandas() if isinstance(each, NamedArray) else each for name, each in columns.items()}
    )


def polars_frame(columns: Mapping[str, Any]) -> polars.DataFrame:
    import polars

    return polars.DataFrame(
        {name: each.to_polars() if isinstance(each, NamedArray) else each for name, each in columns.items()},
        strict=False,
    )
