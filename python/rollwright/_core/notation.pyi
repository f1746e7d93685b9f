from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, Self, SupportsFloat, TypeAlias, TypedDict, TypeVar, final, overload

from rollwright._plan import Outcome, Output

from .program import Builder, Limits, Operand, Program, Seed, Thrown

_Result_co = TypeVar("_Result_co", covariant=True)
_Result = TypeVar("_Result")

class _HasValues(Protocol):
    def value_of(self, name: str, /) -> SupportsFloat: ...

class _Rolls(Protocol[_Result_co]):
    @property
    def _roll(self) -> Callable[[Any, Seed, Sequence[int] | None, int | None, Limits | None], _Result_co]:
        """It is given the subject itself, then `seed`, `faces`, `explode_depth` and `limits`."""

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

class Trial:
    """One roll of a bound action. A name that is not among its outputs goes to a subclass's `_afterwards`."""

    seed: int | None
    _bound: Any
    _explode_depth: int | None
    _limits: Limits | None

    def __new__(
        cls,
        bound: object,
        seed: Seed,
        faces: Sequence[int] | None,
        explode_depth: int | None,
        limits: Limits | None,
        /,
    ) -> Self: ...
    @property
    def faces(self) -> list[int]:
        """Every die thrown, in order. Given as `faces=`, they replay the roll."""
    def __getitem__(self, name: str, /) -> Any: ...
    def _read(self, output: Output) -> Outcome: ...
    def _script(self) -> Script:
        """The bound action's `_script`, for which its `_write_script()` is called if there is none yet."""

@final
class Script:
    """How the rolls of one bound action are told.

    `mark` starts the note that follows a throw, and separates its label, text and total.
    `names` gives the name for a role that a note mentions between `⟨` and `⟩`.
    """

    def __new__(
        cls,
        title: str,
        outputs: Sequence[tuple[str, Output]],
        writes: Sequence[tuple[str, Outcome, Output]],
        mark: str,
        names: Mapping[str, str],
        tell_change: Callable[[str, Outcome, Outcome], str | None],
    ) -> Script: ...
    @property
    def title(self) -> str: ...
    def narrate(self, trial: Trial, escape: Callable[[str], str] | None) -> str:
        """It is Markdown if `escape` is given."""
    def changes(self, trial: Trial) -> list[tuple[str, Outcome, Outcome]]: ...
    def steps(self, trial: Trial) -> list[str | tuple[str, str, list[ThrowData]]]:
        """Notes as they are, and each `roll(...)` as its label, its text and its throws."""
