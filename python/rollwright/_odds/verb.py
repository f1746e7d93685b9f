"""`odds`, and the odds of an action or scenario, which are solved an output at a time."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, overload

from rollwright import _core
from rollwright._display.methods import ShowsOutputs
from rollwright._errors import UnknownNameError, UsageError
from rollwright._odds.distribution import Distribution, spelt
from rollwright._odds.weighed import Key, Weighed
from rollwright._plan import Plan, Rollable
from rollwright._subjects import plan_of

if TYPE_CHECKING:
    from rollwright._core.notation import Variables

_TOLERANCE = 1e-12


class _Request(NamedTuple):
    subject: Rollable
    explode_depth: int | None
    limits: _core.Limits | None
    exact: bool
    tolerance: float
    budget: float


class Odds(ShowsOutputs, Mapping[str, Distribution]):
    """The distribution of each output by name, and on request of the state afterwards (`"target.hp"`)."""

    __slots__ = ("_conditions", "_plan", "_request", "_solved")

    def __init__(self, request: _Request, plan: Plan, conditions: Sequence[tuple[str, Key]] = ()) -> None:
        self._request = request
        self._plan = plan
        self._conditions = conditions
        self._solved: dict[tuple[tuple[str, ...], bool], Distribution] = {}

    def __getitem__(self, name: str) -> Distribution:
        return self._distribution((name,), joint=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self._plan.declared)

    def __len__(self) -> int:
        return len(self._plan.declared)

    def __contains__(self, name: object) -> bool:
        return name in self._plan.declared

    @property
    def title(self) -> str:
        return self._plan.title

    def joint(self, *names: str) -> Distribution:
        """The odds of these outputs together, or of all that are declared. Each outcome is a tuple."""
        if any(names.count(name) > 1 for name in names):
            raise UsageError(f"joint() takes each output once, not {names!r}")
        return self._distribution(names or self._plan.declared, joint=True)

    def given(self, conditions: Mapping[str, Key] | None = None, /, **named: Key) -> Odds:
        """The odds where each named output has a value, or passes a test such as `lambda hp: hp < 3`."""
        if not isinstance(conditions, Mapping | None):
            raise UsageError(f"given() takes outputs by name, such as given(hit=True), not {conditions!r}")
        added = [(str(name), test) for name, test in {**(conditions or {}), **named}.items()]
        outputs = self._plan_with([name for name, _ in added]).outputs
        added = [(name, test if callable(test) else spelt(test, outputs[name], name)) for name, test in added]
        return Odds(self._request, self._plan, [*self._conditions, *added])

    def to_dict(self) -> dict[str, object]:
        """Each declared output's distribution, ready for JSON."""
        return {name: distribution.to_dict() for name, distribution in self.items()}

    def __repr__(self) -> str:
        given = " given " + ", ".join(name for name, _ in self._conditions) if self._conditions else ""
        return f"<Odds of {self._plan.title}{given}: {', '.join(self)}>"

    def _plan_with(self, names: Sequence[str]) -> Plan:
        if all(name in self._plan.outputs for name in names):
            return self._plan
        subject, depth, limits, *_ = self._request
        return plan_of(subject, explode_depth=depth, limits=limits, outputs=names)

    def _distribution(self, names: tuple[str, ...], *, joint: bool) -> Distribution:
        for name in names:
            if not isinstance(name, str):
                raise UnknownNameError(f"name each output by itself, as text, not as {name!r}")
        if (names, joint) not in self._solved:
            self._solved[names, joint] = self._solve(names, joint)
        return self._solved[names, joint]

    def _solve(self, names: tuple[str, ...], joint: bool) -> Distribution:
        wanted = [*names, *(name for name, _ in self._conditions)]
        plan = self._plan_with(wanted)
        outputs = [plan.outputs[name] for name in wanted]
        slots = [slot for output in outputs for slot in output.slots]
        *_, exact, tolerance, budget = self._request
        solved = _core.solve(plan.program, plan.inputs, slots, exact, tolerance, budget)
        if not self._conditions:
            return Distribution(solved, names, outputs, joint)
        tests: list[Callable[[Key], object]] = [
            test if callable(test) else partial(operator.eq, test) for _, test in self._conditions
        ]
        count = len(names)
        met = Weighed.decoded(solved, outputs, joint=True).where(
            lambda row: all(map(operator.call, tests, row[count:]))
        )
        weighed = met.mapped(operator.itemgetter(slice(count) if joint else 0), sort=False)
        return Distribution(weighed, names, outputs[:count], joint)


@overload
def odds(
    subject: str,
    *,
    exact: bool = True,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
    tolerance: float = _TOLERANCE,
    budget: float = 1,
) -> Distribution: ...


@overload
def odds(
    subject: Rollable,
    *,
    exact: bool = True,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
    tolerance: float = _TOLERANCE,
    budget: float = 1,
    outputs: Iterable[str] | None = None,
) -> Odds: ...


def odds(
    subject: str | Rollable,
    *,
    exact: bool = True,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: _core.Limits | None = None,
    tolerance: float = _TOLERANCE,
    budget: float = 1,
    outputs: Iterable[str] | None = None,
) -> Distribution | Odds:
    """The chance of every outcome of dice notation, a bound action or a scenario.

    Chances are fractions, or floats with `exact=False`. Endless explosions and counts are cut off where
    less than `tolerance` is left, which `.unresolved` reports. `budget` multiplies the work allowed.
    """
    plan = plan_of(
        subject,
        dialect=dialect,
        variables=variables,
        explode_depth=explode_depth,
        limits=limits,
        outputs=outputs,
    )
    if isinstance(subject, str):
        total = plan.outputs["total"]
        solved = _core.solve(plan.program, plan.inputs, total.slots, bool(exact), tolerance, budget)
        return Distribution(solved, plan.declared, (total,), False)
    # With no outputs this finds only whether anything can fail, for which floats will do.
    _core.solve(plan.program, plan.inputs, (), False, tolerance, budget)
    return Odds(_Request(subject, explode_depth, limits, bool(exact), tolerance, budget), plan)
