"""What a simulation found out about one output."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy

from rollwright._core import Moments
from rollwright._display.methods import ShowsChances
from rollwright._errors import UsageError
from rollwright._odds.distribution import spelt
from rollwright._plan import Output
from rollwright._trials.arrays import pandas_frame, polars_frame
from rollwright._trials.intervals import Estimate, chance_estimate
from rollwright._trials.tallying import Tally

if TYPE_CHECKING:
    import pandas
    import polars

_FEW_TRIALS = 20
_NO_REAL_BOUND = 2**53
_MOST_SHOWN = 6


class Summary(ShowsChances, Mapping[Any, Estimate]):
    """Each outcome that came up, in order, with its share of the trials. Each share has an `.interval`."""

    def __init__(
        self,
        name: str,
        output: Output,
        tally: Tally,
        ranges: Sequence[tuple[int, int]],
        trials: int,
        seed: int,
    ) -> None:
        """`ranges` bound every slot of the program."""
        self._output, self._tally, self._ranges = output, tally, ranges
        self.name, self.trials, self.seed = name, trials, seed
        self._mean: Estimate | None = None

    @property
    def kind(self) -> str:
        """`"integer"`, `"flag"`, `"named"` or `"fraction"`."""
        return self._output.kind

    @cached_property
    def counts(self) -> dict[Any, int]:
        """How many trials gave each outcome."""
        rows, counts = self._tally
        if self.kind == "integer":
            return dict(zip(rows[:, 0].tolist(), counts.tolist(), strict=True))
        counted: dict[Any, int] = {}
        for outcome, count in zip(map(self._output.decode, rows.tolist()), counts.tolist(), strict=True):
            counted[outcome] = counted.get(outcome, 0) + count
        return dict(sorted(counted.items())) if self.kind == "fraction" else counted

    def __getitem__(self, outcome: object) -> Estimate:
        """An outcome that never came up has the share 0, and an interval too."""
        # Names with numbers in them, such as "2d6", are not all known beforehand.
        if self.kind != "named" or len(self._output.slots) == 1:
            outcome = spelt(outcome, self._output, self.name)
        return chance_estimate(self.counts.get(outcome, 0), self.trials)

    def __contains__(self, outcome: object) -> bool:
        return outcome in self.counts

    def __iter__(self) -> Iterator[Any]:
        return iter(self.counts)

    def __len__(self) -> int:
        return len(self.counts)

    def get(self, outcome: object, default: Any = None) -> Any:
        return self[outcome] if outcome in self.counts else default

    @property
    def mean(self) -> Estimate:
        """A flag counts as 0 or 1."""
        if self._mean is None:
            seen = self._moments()
            self._mean = Estimate(seen.mean, seen.interval(*self._extremes(seen)))
        return self._mean

    @property
    def interval(self) -> tuple[float, float]:
        """Holds the true mean 95% of the time."""
        return self.mean.interval

    @property
    def std(self) -> float:
        """The standard deviation of the trials."""
        return math.sqrt(self._moments().variance)

    @property
    def margin(self) -> float:
        """What `precision=` bounds: the mean's margin, or the widest among the shares of named outcomes."""
        return max(share.margin for share in self.values()) if self.kind == "named" else self.mean.margin

    def at_least(self, number: float | Fraction) -> Estimate:
        counts = self._numbers("at_least", number)
        return chance_estimate(sum(counts[each] for each in counts if each >= number), self.trials)

    def at_most(self, number: float | Fraction) -> Estimate:
        counts = self._numbers("at_most", number)
        return chance_estimate(sum(counts[each] for each in counts if each <= number), self.trials)

    def quantile(self, share: float | Fraction) -> Any:
        """The lowest outcome that at least this share of the trials did not pass."""
        if not isinstance(share, Real) or not 0 <= share <= 1:
            raise UsageError(f"a quantile must be from 0 to 1, not {share!r}")
        counts = self._numbers("quantile")
        wanted = Fraction(share).limit_denominator(10**12) * self.trials
        passed = zip(counts, itertools.accumulate(counts.values()), strict=True)
        return next(outcome for outcome, count in passed if count >= wanted)

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. A fraction is text, such as `"7/2"`; named outcomes have no mean."""
        is_number, shares = self.kind != "named", list(self.values())
        return {
            "trials": self.trials,
            "seed": self.seed,
            "mean": float(self.mean) if is_number else None,
            "interval": list(self.interval) if is_number else None,
            "std": self.std if is_number else None,
            "outcomes": [str(outcome) if isinstance(outcome, Fraction) else outcome for outcome in self],
            "counts": list(self.counts.values()),
            "chances": [float(share) for share in shares],
            "intervals": [list(share.interval) for share in shares],
        }

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each outcome, with `count`, `chance`, `low` and `high`."""
        return pandas_frame(self._columns())

    def to_polars(self) -> polars.DataFrame:
        """A row for each outcome, with `count`, `chance`, `low` and `high`."""
        return polars_frame(self._columns())

    def __repr__(self) -> str:
        if self.kind == "named":
            shown = [f"{name!r}: {self[name]:.4g}" for name in itertools.islice(self, _MOST_SHOWN)]
            found = "{" + ", ".join(shown + ["..."] * (len(self) > _MOST_SHOWN)) + "}"
        else:
            found = f"mean={self.mean:.6g}, interval=({self.interval[0]:.6g}, {self.interval[1]:.6g})"
        return f"Summary({found}, trials={self.trials:_})"

    def _columns(self) -> dict[str, list[Any]]:
        shares = list(self.values())
        return {
            "outcome": [float(outcome) for outcome in self] if self.kind == "fraction" else list(self),
            "count": list(self.counts.values()),
            "chance": [float(share) for share in shares],
            "low": [share.interval[0] for share in shares],
            "high": [share.interval[1] for share in shares],
        }

    def _numbers(self, what: str, bound: object = 0) -> dict[Any, int]:
        if self.kind == "named":
            example = f"[{self._output.decode(self._tally[0][0].tolist())!r}]"
            raise UsageError(f"{self.name} has names, so no {what}; ask for one's share, as in {example}")
        if not isinstance(bound, Real):
            raise UsageError(f"{what} takes a number, not {bound!r}")
        return self.counts

    @property
    def _shows_spread(self) -> bool:
        return self.trials - max(self.counts.values()) >= _FEW_TRIALS

    def _moments(self) -> Moments:
        if len(self._output.slots) == 1 and self._output.kind != "named":
            return Moments(*self._tally)
        # The tally has a fraction in any terms, and so out of order and perhaps more than once.
        counts = self._numbers("mean")
        return Moments(
            numpy.array([each.as_integer_ratio() for each in counts]), numpy.array([*counts.values()])
        )

    def _extremes(self, seen: Moments) -> tuple[float, float]:
        """The outcomes that the mean's interval allows for."""
        if self.trials - seen.commonest >= _FEW_TRIALS:
            return seen.lowest, seen.highest
        low, high = self._bounds()
        if 2 * seen.commonest < self.trials:
            # A small but varied sample may have missed outcomes as far out again as those that it has.
            spread = seen.highest - seen.lowest
            return max(low, seen.lowest - spread), min(high, seen.highest + spread)
        # Most trials agree, so the mean may rest on a rare outcome: allow for any that the rule can give.
        guess = max(abs(seen.lowest), abs(seen.highest), 1)
        floor = low if low > -_NO_REAL_BOUND else seen.lowest - guess
        return floor, high if high < _NO_REAL_BOUND else seen.highest + guess

    def _bounds(self) -> tuple[float, float]:
        (low, high), *below = (self._ranges[slot] for slot in self._output.slots)
        if not below:
            return low, high
        ends = [top / max(bottom, 1) for top in (low, high) for bottom in below[0]]
        return min(ends), max(ends)
