"""The odds of one result, as a mapping from each outcome to its chance."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from rollwright import _core
from rollwright._display.methods import ShowsChances
from rollwright._errors import UnknownNameError, UsageError
from rollwright._names import match_name
from rollwright._odds.weighed import Key, Weighed, added
from rollwright._plan import Output

if TYPE_CHECKING:
    import numpy
    import pandas
    import polars
    from numpy.typing import NDArray

Chance: TypeAlias = Fraction | float

_MOST_SHOWN = 6


class Distribution(ShowsChances, Mapping[Key, Chance]):
    """Each outcome that can happen, in order, with its chance: a `Fraction`, or a float if not `exact`."""

    __slots__ = ("_joint", "_names", "_outputs", "_source")

    def __init__(
        self, source: _core.Weights | Weighed, names: Sequence[str], outputs: Sequence[Output], joint: bool
    ) -> None:
        """`outputs` is empty where the kind of outcome is not known. `joint` outcomes are tuples."""
        self._source = source
        self._names = names
        self._outputs = outputs
        self._joint = joint

    @property
    def _weighed(self) -> Weighed:
        source = self._source
        if not isinstance(source, Weighed):
            source = self._source = Weighed.decoded(source, self._outputs, self._joint)
        return source

    @property
    def exact(self) -> bool:
        return isinstance(self._weighed.total, int)

    @property
    def unresolved(self) -> Chance:
        """The chance that was cut off and belongs to no outcome. With the outcomes' chances it makes 1."""
        return self._chance(self._weighed.unresolved)

    def __getitem__(self, outcome: Key) -> Chance:
        weights = self._weighed.weights
        return self._chance(weights.get(outcome) or weights.get(self._spelt(outcome), 0))

    def __contains__(self, outcome: object) -> bool:
        return outcome in self._weighed.weights

    def __iter__(self) -> Iterator[Key]:
        return iter(self._weighed.weights)

    def __len__(self) -> int:
        return len(self._weighed.weights)

    def get(self, outcome: Key, default: Any = None) -> Any:
        weight = self._weighed.weights.get(outcome)
        return default if weight is None else self._chance(weight)

    @property
    def mean(self) -> Chance:
        """Over the resolved outcomes. A flag counts as 0 or 1."""
        return self._average(lambda outcome: outcome, "mean")

    @property
    def variance(self) -> Chance:
        mean = self.mean
        # Whole numbers are quicker than fractions, and floats keep their precision near the mean.
        centre = round(mean)
        return self._average(lambda outcome: (outcome - centre) ** 2, "variance") - (mean - centre) ** 2

    @property
    def std(self) -> float:
        return math.sqrt(max(self.variance, 0))

    def at_least(self, number: float | Fraction) -> Chance:
        return self._chance(added([w for value, w in self._numbers("at_least", number) if value >= number]))

    def at_most(self, number: float | Fraction) -> Chance:
        return self._chance(added([w for value, w in self._numbers("at_most", number) if value <= number]))

    def quantile(self, share: float | Fraction) -> Key:
        """The lowest outcome with at least this chance of not being passed. The median is `quantile(0.5)`."""
        if not isinstance(share, Real) or not 0 <= share <= 1:
            raise UsageError(f"a quantile must be from 0 to 1, not {share!r}")
        pairs = self._numbers("quantile")
        passed = list(itertools.accumulate(weight for _, weight in pairs))
        if share == 1 and not self._weighed.unresolved:
            return pairs[-1][0]
        # As typed, so that 0.1 is a tenth. Floats get room for their rounding.
        wanted = (Fraction(str(share)) if self.exact else share * (1 - 1e-14)) * self._weighed.total
        for (outcome, _), weight in zip(pairs, passed, strict=True):
            if weight >= wanted and share < 1:
                return outcome
        raise UsageError(f"quantile {share} lies in the unresolved chance of {float(self.unresolved):.3g}")

    def given(self, condition: Callable[[Key], object]) -> Distribution:
        """The odds among the outcomes for which `condition(outcome)` is true."""
        if not callable(condition):
            raise UsageError(f"given() takes a function of the outcome, not {condition!r}")
        return Distribution(self._weighed.where(condition), self._names, self._outputs, self._joint)

    def map(self, function: Callable[[Key], Key]) -> Distribution:
        """The odds of `function(outcome)`."""
        if not callable(function):
            raise UsageError(f"map() takes a function of the outcome, not {function!r}")
        return Distribution(self._weighed.mapped(function, sort=True), ("outcome",), (), False)

    def to_numpy(self) -> tuple[NDArray[Any], NDArray[numpy.float64]]:
        """The outcomes and their chances. Joint outcomes have a field for each output."""
        import numpy

        *columns, chances = (numpy.array(column) for column in self._columns().values())
        if not self._joint:
            return columns[0], chances
        fields = [(name, column.dtype) for name, column in zip(self._names, columns, strict=True)]
        return numpy.rec.fromarrays(columns, dtype=fields), chances

    def to_pandas(self) -> pandas.DataFrame:
        """A column for each output, and `chance` as floats."""
        import pandas

        return pandas.DataFrame(self._columns())

    def to_polars(self) -> polars.DataFrame:
        """A column for each output, and `chance` as floats."""
        import polars

        return polars.DataFrame(self._columns())

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. Exact numbers are text, such as `"7/432"`."""
        weights, unresolved, total = self._weighed
        return {
            "outcomes": [_for_json(outcome) for outcome in weights],
            "chances": [weight / total for weight in weights.values()],
            "fractions": [_for_json(chance) for chance in self.values()] if self.exact else None,
            "unresolved": unresolved / total,
        }

    def __repr__(self) -> str:
        weights, unresolved, total = self._weighed
        pairs, half = list(weights.items()), _MOST_SHOWN // 2
        hidden = len(pairs) - _MOST_SHOWN
        ends = pairs[:half] + pairs[-half:] if hidden > 0 else pairs
        shown = [f"{outcome!r}: {weight / total:.4g}" for outcome, weight in ends]
        if hidden > 0:
            shown.insert(half, f"... {hidden} more")
        cut = f", unresolved={unresolved / total:.2g}" if unresolved else ""
        return f"Distribution({{{', '.join(shown)}}}{cut})"

    def __reduce__(self) -> tuple[type[Distribution], tuple[object, ...]]:
        return Distribution, (self._weighed, self._names, self._outputs, self._joint)

    def _chance(self, weight: float) -> Chance:
        return _divided(weight, self._weighed.total)

    def _spelt(self, outcome: Key) -> Key:
        if not self._joint:
            return spelt(outcome, self._outputs[0], self._names[0]) if self._outputs else outcome
        if not isinstance(outcome, tuple) or len(outcome) != len(self._names):
            raise UnknownNameError(f"an outcome here is a tuple ({', '.join(self._names)}), not {outcome!r}")
        return tuple(map(spelt, outcome, self._outputs, self._names))

    def _numbers(self, what: str, bound: object = 0) -> list[tuple[Key, float]]:
        if not isinstance(bound, Real):
            raise UsageError(f"{what} takes a number, not {bound!r}")
        for outcome in self:
            if not isinstance(outcome, int | Real):
                raise UsageError(f"{what} needs outcomes that are numbers, not {outcome!r}")
        return list(self._weighed.weights.items())

    def _average(self, value: Callable[[Key], Key], what: str) -> Chance:
        pairs = self._numbers(what)
        if not pairs:
            raise UsageError(f"there is no {what}, since every outcome is unresolved")
        if self.exact and any(isinstance(outcome, float) for outcome, _ in pairs):
            # A huge integer weight times a float would overflow.
            pairs = [(outcome, weight / self._weighed.total) for outcome, weight in pairs]
        return _divided(added([value(each) * w for each, w in pairs]), added([w for _, w in pairs]))

    def _columns(self) -> dict[str, list[Key]]:
        weights, _, total = self._weighed
        columns: dict[str, list[Key]] = {}
        for place, name in enumerate(self._names):
            values = [outcome[place] if self._joint else outcome for outcome in weights]
            fractional = any(isinstance(value, Fraction) for value in values)
            columns[name] = [float(value) for value in values] if fractional else values
        # A rule may have an output of that name.
        heading = "probability" if "chance" in columns else "chance"
        return columns | {heading: [weight / total for weight in weights.values()]}


def spelt(outcome: Key, output: Output, name: str) -> Key:
    """The outcome as the output gives it. One of a kind that it never gives is an error."""
    if output.kind == "named":
        return match_name(outcome, output.names, f"outcome of {name}")
    if not isinstance(outcome, Real) and not hasattr(outcome, "__array__"):
        kind = "True or False" if output.kind == "flag" else "a number"
        raise UnknownNameError(f"an outcome of {name} is {kind}, not {outcome!r}")
    return outcome


def _divided(top: Key, bottom: Key) -> Chance:
    return Fraction(top, bottom) if isinstance(bottom, int) else float(top / bottom)


def _for_json(outcome: Key) -> object:
    if isinstance(outcome, Fraction):
        # `str` refuses an integer of thousands of digits.
        return f"{Decimal(outcome.numerator)}/{Decimal(outcome.denominator)}"
    return [_for_json(part) for part in outcome] if isinstance(outcome, tuple) else outcome
