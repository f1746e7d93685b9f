"""`rw.optimize`: the best legal builds for an objective."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy
from numpy.typing import NDArray

from rollwright import _core
from rollwright._errors import UsageError
from rollwright._studies.builds import Vary, legal_builds
from rollwright._studies.columns import entry
from rollwright._studies.moulds import Mould, Source
from rollwright._studies.populations import Population
from rollwright._studies.scoring import Cases, Effort, Floats, Method, Scores
from rollwright._studies.study import Study
from rollwright._studies.tables import Findings, check_axis, label_column, label_of
from rollwright._trials.checks import count_of
from rollwright._trials.intervals import Estimate
from rollwright._trials.measures import state_named
from rollwright._trials.rows import ByRow

if TYPE_CHECKING:
    from rollwright._core import Seed

_MOST_RANKED = 10_000
_FIRST_HEAT = 256
_LEAST_HALVED = 64
_USUAL_RACE = 4096
"""The trials that a race takes for each build, on average."""
_SURE = 3.5
"""Standard errors by which a build must trail to drop out of the race early."""


class Build(NamedTuple):
    """One ranked result of `optimize`."""

    character: Any
    value: Estimate
    equivalents: Population
    """Every legal build that the objective cannot tell from this one, itself included."""


class Optimum(Findings):
    """The best builds, best first, with a row for each. No two of them are equivalent."""

    def __init__(
        self, axes: dict[str, Any], scores: Scores, study: Study, alike: Sequence[Population], seed: int
    ) -> None:
        super().__init__(axes, scores, study.measure, seed)
        self.builds = [Build(each[0], self._estimate(row), each) for row, each in enumerate(alike)]
        self.legal = sum(map(len, study.numbers))
        """How many builds were legal."""
        self.distinct = study.distinct
        """How many were left once equivalent ones were merged."""

    @property
    def best(self) -> Any:
        """The winning character."""
        return self.builds[0].character

    @property
    def value(self) -> Estimate:
        """Its score, with an `.interval`."""
        return self.builds[0].value

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"legal": self.legal, "distinct": self.distinct}


def optimize(
    source: Source,
    objective: Callable[[Any], object],
    vary: Vary,
    *,
    output: str | None = None,
    outcome: object = None,
    minimize: bool = False,
    total: int | None = None,
    where: Callable[[Any], object] | None = None,
    top: int = 5,
    method: Method = "auto",
    trials: float = 100_000,
    seed: Seed = None,
    threads: int | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
) -> Optimum:
    """Searches every legal build for the highest mean of `output`, or chance that it is `outcome`.

    Builds are `source` with the fields in `vary` changed: names, or values by name. They obey the ruleset's
    creation rules, the rule `where`, and `total`, which is the sum of the numbers that vary. `objective` is
    called once, with all the builds as a population, and returns an action or scenario on it.
    """
    effort, top = Effort.of(method, trials, threads, seed), count_of(top, "top", _MOST_RANKED)
    if not callable(objective) or not (where is None or callable(where)):
        raise UsageError(
            "the objective and where= are functions of a build, such as lambda build: rw.duel(build, foe)"
        )
    if not isinstance(total, int | numpy.integer | None):
        raise UsageError(f"total must be a whole number, not {total!r:.60}")
    columns = legal_builds(Mould(source), vary, None if total is None else int(total), where)
    builds = Population(source, columns)
    subject = objective(builds)
    if not isinstance(subject, ByRow) or subject.rows != len(builds):
        raise UsageError(f"the objective must return an action or scenario on the build, not {subject!r:.60}")
    parts = subject.parts(state_named(output), explode_depth, limits)

    def settings_of(row: int) -> dict[str, object]:
        return {check_axis(name): label_of(entry(column, row)) for name, column in columns.items()}

    study = Study(parts, len(builds), output, outcome, effort, settings_of)
    scores, alike = zip(*_leaders(study, -1 if minimize else 1, top, effort), strict=True)
    settings = [settings_of(rows[0]) for rows in alike]
    return Optimum(
        {name: label_column([each[name] for each in settings]) for name in columns},
        Scores(*map(numpy.concatenate, zip(*scores, strict=True))),
        study,
        [builds[rows] for rows in alike],
        effort.seed,
    )


def _leaders(
    study: Study, sign: int, top: int, effort: Effort
) -> Iterator[tuple[Scores, NDArray[numpy.int64]]]:
    """The best cases in order, each with its score and its rows."""
    leaders: list[tuple[float, bool, int, int]] = []
    for place, cases in enumerate(study.cases):
        with study.naming_refusals(place):
            solved = cases.solved(effort, study.distinct, _USUAL_RACE)
            standings = _raced(cases, sign, top, effort) if solved is None else sign * solved
        leaders += [(standings[case], solved is not None, place, case) for case in _best(standings, top)]
    for standing, is_exact, place, case in sorted(leaders, key=lambda leader: -leader[0])[:top]:
        # The best of many noisy scores is too high, so a simulated leader is measured again on fresh trials.
        alone = study.cases[place].take(numpy.array([case]))
        score = Scores.exact(numpy.array([sign * standing])) if is_exact else alone.simulated(effort)
        found, rows = numpy.flatnonzero(study.numbers[place] == case), study.parts[place].rows
        yield score, found if isinstance(rows, slice) else rows[found]


def _best(standings: Floats, count: int) -> NDArray[numpy.int64]:
    return numpy.argsort(-standings, kind="stable")[:count]


def _raced(cases: Cases, sign: int, top: int, effort: Effort) -> Floats:
    """Scores for ranking. Heats double the trials, and halve the field or drop all who clearly trail."""
    field, sums, done = numpy.arange(cases.size), numpy.zeros((2, cases.size)), 0
    while True:
        heat = min(max(done, _FIRST_HEAT), effort.trials - done)
        sums[:, field] += cases.take(field).sums(heat, effort)
        done += heat
        means, squares = sums[:, field] / done
        if done == effort.trials:
            standings = numpy.full(cases.size, -numpy.inf)
            standings[field] = sign * means
            return standings
        # A case whose few trials happened to agree is given the field's usual spread.
        variances = numpy.maximum(squares - means**2, 0)
        doubts = _SURE * numpy.sqrt(numpy.maximum(variances, variances.mean()) / done)
        bar = numpy.sort(sign * means - doubts)[-min(top, len(field))]
        ahead = _best(sign * means, max(len(field) // 2, top, _LEAST_HALVED))
        # Until a rare event has come up often, most cases tie, and halving would drop some blindly.
        contending = (sign * means >= sign * means[ahead[-1]]) & (sign * means + doubts >= bar)
        field = field[contending]
