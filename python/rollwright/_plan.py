"""What the verbs run: a program, its inputs, and the meaning of its outputs."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from rollwright import _core

Outcome: TypeAlias = bool | int | Fraction | str


class Output(NamedTuple):
    """How one named result is read from a program's integer outputs."""

    kind: Literal["integer", "flag", "named", "fraction"]
    slots: tuple[int, ...]
    """Places among the program's outputs. Most have one. A fraction has two, not in lowest terms.

    A named outcome's first is its code; any more are numbers for the gaps in its names, as in `"{0}d6"`.
    """
    names: tuple[str, ...] = ()
    """A named outcome's names, by code."""

    def decode(self, numbers: Sequence[int]) -> Outcome:
        """The outcome that the numbers in its slots stand for."""
        if self.kind == "integer":
            return numbers[0]
        if self.kind == "flag":
            return numbers[0] != 0
        if self.kind == "named":
            name = self.names[numbers[0]]
            return name.format(*numbers[1:]) if len(numbers) > 1 else name
        whole, remainder = divmod(numbers[0], numbers[1])
        return Fraction(numbers[0], numbers[1]) if remainder else whole

    def read(self, trial: Sequence[int]) -> Outcome:
        """The outcome in one trial, given all of the program's outputs."""
        return self.decode([trial[slot] for slot in self.slots])


class Plan(NamedTuple):
    program: _core.Program
    inputs: Sequence[int]
    outputs: Mapping[str, Output]
    """The declared outputs, then the state afterwards (`"target.hp"`) for all that the rule may write."""
    declared: tuple[str, ...]
    """The outputs that the rule returns, and any asked for by name. Notation has one, `"total"`."""
    subject: object
    """What is being run, which prints as its title."""

    @property
    def title(self) -> str:
        return str(self.subject)

    def __reduce__(self) -> tuple[Any, ...]:
        """The subject may hold lambdas, so only its title travels."""
        return Plan, tuple(self._replace(subject=self.title))


def adjusted(
    program: _core.Program, *, explode_depth: int | None, limits: _core.Limits | None
) -> _core.Program:
    """The program under a caller's `explode_depth=` and `limits=`."""
    program = program if explode_depth is None else program.with_explode_depth(explode_depth)
    return program if limits is None else program.with_limits(limits)


class Rollable:
    """A bound action or scenario: anything but notation that the verbs take."""

    __slots__ = ()

    @abstractmethod
    def plan(self, including: Iterable[str] = ()) -> Plan:
        """`including` names more outputs: any value of a role afterwards, such as `"target.dying"`.

        An unknown name raises `UnknownNameError`. Names that `plan().outputs` already has leave the
        program as it is.
        """


class Columnar:
    """Many characters that stand where one would. A rule called on them is resolved row by row."""

    __slots__ = ()

    @abstractmethod
    def bind_rows(self, rule: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any: ...
