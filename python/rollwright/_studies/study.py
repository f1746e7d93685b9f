"""What a sweep and a search share: rows that are merged into cases, and errors that point back to a row."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy
from numpy.typing import NDArray

from rollwright._errors import RefusedError
from rollwright._studies.scoring import Cases, Effort
from rollwright._trials.measures import Measure
from rollwright._trials.rows import Part


class Study:
    """The rows of a study, with those that its measure cannot tell apart merged into one case."""

    def __init__(
        self,
        parts: Sequence[Part],
        rows: int,
        output: str | None,
        outcome: object,
        effort: Effort,
        settings_of: Callable[[int], Mapping[str, object]],
    ) -> None:
        self.parts, self._effort, self._settings_of = parts, effort, settings_of
        self.cases: list[Cases] = []
        """For each part."""
        self.numbers: list[NDArray[numpy.int64]] = []
        """For each part, the case of each of its rows."""
        self._firsts = []
        for part in parts:
            unmerged = Cases(part.plan, Measure.of(part.plan, output, outcome), part.size(rows))
            cases, numbers, firsts = unmerged.merged(effort.threads)
            self.cases.append(cases)
            self.numbers.append(numbers)
            self._firsts.append(firsts if isinstance(part.rows, slice) else part.rows[firsts])
        self.distinct = sum(cases.size for cases in self.cases)
        self.measure = str(self.cases[0].measure)

    @contextmanager
    def naming_refusals(self, place: int) -> Iterator[None]:
        """Around work on one part. A refusal says where in the study it came from."""
        try:
            yield
        except RefusedError as error:
            cases = self.cases[place]
            suspects = numpy.arange(cases.size)
            while len(suspects) > 1:
                early, late = numpy.array_split(suspects, 2)
                suspects = early if cases.take(early).refusal(self._effort) else late
            if refusal := cases.take(suspects).refusal(self._effort):
                refusal.add_note(where(self._settings_of(int(self._firsts[place][suspects[0]]))))
            raise refusal or error from None


def where(settings: Mapping[str, object]) -> str:
    return "where " + ", ".join(f"{name}={value!r}" for name, value in settings.items())
