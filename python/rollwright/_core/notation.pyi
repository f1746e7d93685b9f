from collections.abc import Mapping, Sequence
from typing import Protocol, SupportsFloat, TypeAlias, TypedDict, TypeVar, final, overload

from .program import Builder, Limits, Operand, Program, Seed, Thrown

_Result_co = TypeVar("_Result_co", covariant=True)
_Result = TypeVar("_Result")

class _HasValues(Protocol):
    def value_of(self, name: str, /) -> SupportsFloat: ...

class _Rolls(Protocol[_Result_co]):
    def _roll(
        self, seed: Seed, faces: Sequence[int] | None, explode_depth: int | None, limits: Limits | None, /
    ) -> _Result_co: ...

Variables: TypeAlias = Mapping[str, SupportsFloat] | _HasValues

class DieData(TypedDict):
    face: int
    value: int
    kept: bool
    rerolled: bool
    exploded: bool
    compounded_into: int | None

class ThrowData(TypedDict):
    notation: str
    dice: list[DieData]

class RollData(TypedDict):
    notation: str
    total: int
    exact: str
    faces: list[int]
    seed: int | None
    comment: str | None
    text: str
    throws: list[ThrowData]

@final
class Roll:
    """One roll of dice notation. `str()` narrates it."""

    def __new__(
        cls,
        text: str,
        faces: Sequence[int],
        seed: int | None,
        dialect: str | None,
        variables: Variables | None,
        explode_depth: int | None,
    ) -> Roll:
        """Restores a pickled roll."""

    @property
    def total(self) -> int: ...
    @property
    def faces(self) -> list[int]:
        """Every face, in the order thrown."""
    @property
    def seed(self) -> int | None:
        """`None` if the faces were given."""
    @property
    def notation(self) -> str:
        """The canonical spelling, which needs no dialect or variables."""
    @property
    def comment(self) -> str | None: ...
    def markdown(self) -> str: ...
    def to_dict(self) -> RollData: ...
    def _repr_html_(self) -> str: ...
    def __int__(self) -> int: ...

@overload
def roll(
    subject: str,
    *,
    seed: Seed = None,
    faces: Sequence[int] | None = None,
    dialect: str | None = None,
    variables: Variables | None = None,
    explode_depth: int | None = None,
    limits: Limits | None = None,
) -> Roll:
    """Rolls dice notation, a bound action or a scenario once."""

@overload
def roll(
    subject: _Rolls[_Result],
    *,
    seed: Seed = None,
    faces: Sequence[int] | None = None,
    explode_depth: int | None = None,
    limits: Limits | None = None,
) -> _Result: ...
def check_subject(subject: object, rollable: bool, dialect: object, variables: object) -> None:
    """Refuses what is not text and cannot be rolled with these options."""

def compile_notation(
    text: str,
    dialect: str | None,
    variables: Variables | None,
    explode_depth: int | None,
    limits: Limits | None,
) -> tuple[Program, str]:
    """The program whose one output is the total, and the canonical spelling."""

@final
class Notation:
    """Text that has been read, to be built into a rule. `str()` is its canonical spelling."""

    def __new__(cls, text: str, *, dialect: str | None = None, limits: Limits | None = None) -> Notation: ...
    @property
    def variables(self) -> list[str]:
        """The names used, without their `@`, in the order of first use."""
    @property
    def throws_dice(self) -> bool: ...
    def build(self, builder: Builder, values: Sequence[Operand]) -> Operand:
        """The exact total, not rounded."""
    def build_pool(self, builder: Builder, values: Sequence[Operand]) -> Thrown:
        """The throw of text that is one dice term, or a group with one member."""

@final
class Throw:
    """One throw in a rule's roll."""

    def narrate(self, markdown: bool = False) -> str:
        """The pool and its dice."""
    def dice_text(self, markdown: bool = False) -> str:
        """The dice alone, in brackets."""
    def to_dict(self) -> ThrowData: ...

def story(program: Program, inputs: Sequence[int], faces: Sequence[int]) -> list[str | Throw]:
    """The notes and throws of a rule's roll, in order."""
