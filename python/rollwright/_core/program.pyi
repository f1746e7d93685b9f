import random
from collections.abc import Sequence
from fractions import Fraction
from typing import Generic, SupportsIndex, TypeAlias, TypeVar, final

import numpy

_Traced = TypeVar("_Traced")

Operand: TypeAlias = Term | int | Fraction
Seed: TypeAlias = SupportsIndex | Generator | random.Random | numpy.random.Generator | None

@final
class Generator:
    """A source of seeds that advances each time it is used, so that a series of rolls can be repeated."""

    def __new__(cls, seed: Seed = None) -> Generator: ...

def resolve_seed(seed: Seed) -> int:
    """The integer that a run draws from: the seed itself, a generator's next, or a fresh one."""

@final
class Limits:
    """The sizes past which a roll is refused. Each can be lowered, never raised."""

    def __new__(
        cls,
        *,
        text: int | None = None,
        depth: int | None = None,
        dice: int | None = None,
        sides: int | None = None,
    ) -> Limits: ...
    @property
    def text(self) -> int: ...
    @property
    def depth(self) -> int: ...
    @property
    def dice(self) -> int: ...
    @property
    def sides(self) -> int: ...

@final
class Program:
    """A compiled rule. It pickles as bytes, and its repr lists its steps."""

    def __new__(cls, bytes: bytes) -> Program: ...
    def __len__(self) -> int: ...
    def roll(
        self, inputs: Sequence[int], seed: Seed = None, faces: Sequence[int] | None = None
    ) -> tuple[tuple[int, ...], tuple[int, ...], int | None]:
        """One trial's outputs, its faces, and its seed unless the faces were given."""
    def with_explode_depth(self, depth: int) -> Program: ...
    def with_limits(self, limits: Limits) -> Program: ...
    def output_ranges(self, inputs: Sequence[int]) -> list[tuple[int, int]]: ...

@final
class Term:
    """A number that is not known until the program runs."""

    @property
    def whole(self) -> bool: ...

@final
class Thrown:
    """A throw whose dice can still be read."""

@final
class Array:
    """Whole numbers at places from 0, which can be written. An entry of 0 counts as absent in a search."""

    def __new__(cls, builder: Builder, entries: Sequence[Operand], low: int, high: int) -> Array: ...
    def look(self, builder: Builder, name: str, parameter: Operand) -> Operand: ...
    def put(self, builder: Builder, place: Operand, value: Operand) -> None: ...

def pick(builder: Builder, place: Operand, choices: Sequence[Operand]) -> Operand: ...
def sort_rows(builder: Builder, rows: Sequence[Sequence[Operand]]) -> list[list[Operand]]:
    """The rows in falling order, compared as tuples are."""

@final
class Builder:
    """Makes one program. Whatever folds to a constant comes back as an `int` or a `Fraction`."""

    def input(self, low: int = ..., high: int = ...) -> Operand: ...
    def binary(self, name: str, left: Operand, right: Operand) -> Operand: ...
    def unary(self, name: str, operand: Operand) -> Operand: ...
    def select(self, flag: Operand, yes: Operand, no: Operand) -> Operand: ...
    def read(self, thrown: Thrown, name: str, parameter: Operand) -> Operand: ...
    def set_guard(self, flag: Operand) -> None: ...
    def refuse(self, flag: Operand, parts: Sequence[str], values: Sequence[Operand]) -> None: ...
    def note(self, parts: Sequence[str], values: Sequence[Operand]) -> None: ...
    def begin_loop(self, limit: Operand, endless: bool) -> Operand: ...
    def carry(self, depth: int, initial: Operand, low: int = ..., high: int = ...) -> Operand: ...
    def advance(self, variable: Operand, next: Operand) -> None: ...
    def end_loop(self, again: Operand) -> None: ...
    def finish(self, outputs: Sequence[Operand]) -> Program: ...

@final
class Shapes(Generic[_Traced]):
    """The traces of one rule, found by the shape of a call."""

    def find(self, call: tuple[object, ...]) -> tuple[_Traced, list[int]] | None:
        """The trace that fits the call and its inputs, if there is one."""
    def add(
        self, call: tuple[object, ...], reads: Sequence[tuple[int, object, str, str, object]], traced: _Traced
    ) -> None: ...

def work_out_sheet(shapes: Shapes[_Traced], character: object) -> tuple[_Traced, list[int]] | None:
    """The trace that fits, and the outputs of its `program`."""

@final
class SheetValue:
    """The attribute for one stat or derived value, which reads the character's `_sheet`.

    That is a tuple, whose first entry maps each name to its place in the tuple.
    """

    def __new__(cls, name: str, derived: object | None) -> SheetValue: ...

def set_tracing(tracing: bool) -> bool:
    """Says whether this thread is tracing a rule, in which case it may draw no fresh seed."""
