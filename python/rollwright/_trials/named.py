"""Many named outcomes, kept as small codes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy
from numpy.typing import NDArray

from rollwright._errors import UsageError
from rollwright._names import match_name

if TYPE_CHECKING:
    import pandas
    import polars

_MOST_SHOWN = 6


class NamedArray:
    """An array of names: entry `i` is `names[codes[i]]`. `== "win"` gives an array of bools."""

    __slots__ = ("codes", "names")
    # So that NumPy leaves `array == named` to us.
    __array_priority__ = 1

    def __init__(self, codes: NDArray[Any], names: Sequence[str]) -> None:
        self.codes, self.names = codes, tuple(names)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    def __len__(self) -> int:
        return len(self.codes)

    @overload
    def __getitem__(self, where: int) -> str: ...
    @overload
    def __getitem__(self, where: slice | Sequence[int] | NDArray[Any] | tuple[Any, ...]) -> NamedArray: ...
    def __getitem__(self, where: Any) -> str | NamedArray:
        codes = self.codes[where]
        return NamedArray(codes, self.names) if codes.ndim else self.names[int(codes)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __eq__(self, other: object) -> NDArray[numpy.bool_]:  # type: ignore[override]
        equal: NDArray[numpy.bool_]
        if isinstance(other, str):
            equal = self.codes == self.names.index(match_name(other, self.names, "outcome"))
        elif isinstance(other, NamedArray) and other.names == self.names:
            equal = self.codes == other.codes
        elif (others := numpy.asarray(other)).dtype.kind in "OTU":
            equal = numpy.asarray(self) == others
        else:
            raise UsageError(f"these outcomes are names, such as {self.names[0]!r}, not {other!r:.60}")
        return numpy.asarray(equal, bool)

    def __ne__(self, other: object) -> NDArray[numpy.bool_]:  # type: ignore[override]
        return ~self.__eq__(other)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return numpy.array(self.names, dtype=dtype).take(self.codes)

    def reshape(self, *shape: int) -> NamedArray:
        return NamedArray(self.codes.reshape(*shape), self.names)

    def tolist(self) -> list[Any]:
        return list(self.__array__(object).tolist())

    def counts(self) -> dict[str, int]:
        """How often each name occurs."""
        counted = numpy.bincount(self.codes.ravel(), minlength=len(self.names))
        return dict(zip(self.names, counted.tolist(), strict=True))

    def to_pandas(self) -> pandas.Categorical:
        import pandas

        return pandas.Categorical.from_codes(self.codes, list(self.names))

    def to_polars(self) -> polars.Series:
        import polars

        return polars.Series(self.names, dtype=polars.Enum(self.names)).gather(self.codes)

    def __repr__(self) -> str:
        shown = [repr(self.names[code]) for code in self.codes.flat[:_MOST_SHOWN]]
        shown += ["..."] * (self.codes.size > _MOST_SHOWN)
        return f"NamedArray([{', '.join(shown)}], shape={self.shape})"
