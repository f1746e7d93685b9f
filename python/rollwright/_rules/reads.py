"""Logs what a trace reads from a call's arguments: numbers become inputs, and the rest is its shape.

`_core.Shapes` replays the log against later calls, so the two must sort objects into the same kinds.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from pydantic import BaseModel

from rollwright import _core
from rollwright._errors import LimitError, UsageError
from rollwright._rules.cells import ANY_INTEGER
from rollwright._rules.trace import Trace

if TYPE_CHECKING:
    from rollwright._core import Operand

T = TypeVar("T")
Path: TypeAlias = tuple[Any, ...]
Found: TypeAlias = Literal[
    "integer", "flag", "fraction", "missing", "mapping", "sequence", "model", "constant"
]

_MISSING = object()
_BY_TYPE: dict[type, Found] = {int: "integer", bool: "flag", Fraction: "fraction", dict: "mapping"}


@dataclass(slots=True)
class Read:
    place: int
    path: Path
    found: Found
    content: Any
    terms: tuple[Operand, ...] = ()
    """Its inputs: a number, a fraction's two parts, or an optional integer's presence and value."""
    parent: Read | None = None


class Reads:
    def __init__(self, trace: Trace, call: tuple[object, ...]) -> None:
        self.trace = trace
        self.root = Read(0, (), "sequence", call)
        self.log: list[tuple[int, object, str, str, object]] = []
        self.inputs: list[Path] = []
        """Where each input comes from. The extra one of a pair ends in `"present"` or `"denominator"`."""
        self._numbers: list[int] = []

    def item(
        self,
        parent: Read,
        key: Hashable,
        path: Path,
        *,
        optional: bool = False,
        constant: bool = False,
        bounds: tuple[int, int] = ANY_INTEGER,
    ) -> Read:
        """An `optional` integer has one shape whether it is there or not. A `constant` one is shape."""
        holder = vars(parent.content) if parent.found == "model" else parent.content
        content: Any = holder.get(key, _MISSING) if isinstance(holder, dict) else holder[key]
        found: Found
        found, detail = ("constant", content) if constant else _sort(content, path)
        terms: tuple[Operand, ...] = ()
        if optional and found in ("integer", "missing"):
            present = self._input((*path, "present"), found == "integer", 0, 1)
            found, terms = (
                "integer",
                (present, self._input(path, 0 if content is _MISSING else content, *bounds)),
            )
        elif found == "integer":
            terms = (self._input(path, content, *bounds),)
        elif found == "flag":
            terms = (self._input(path, content, 0, 1),)
        elif found == "fraction":
            numerator = self._input(path, content.numerator, *ANY_INTEGER)
            terms = numerator, self._input((*path, "denominator"), content.denominator, 1, ANY_INTEGER[1])
        self.log.append((parent.place, key, "optional" if optional else "item", found, detail))
        return Read(len(self.log), path, found, content, terms, parent)

    def sheet(self, character: Read) -> Read:
        """A character's worked-out values."""
        parent, key, _, _, _ = self.log[character.place - 1]
        self.log.append((parent, key, "item", "sheet", None))
        return Read(len(self.log), character.path, "sequence", character.content._sheet)

    def constant(self, parent: Read, key: Hashable) -> Any:
        """An entry of a plain tuple that is shape, whatever it is."""
        self.log.append((parent.place, key, "item", "constant", content := parent.content[key]))
        return content

    def keys(self, parent: Read) -> tuple[Any, ...]:
        keys = tuple(parent.content)
        self.log.append((parent.place, None, "keys", "constant", keys))
        return keys

    def remember(self, shapes: _core.Shapes[T], traced: T) -> list[int]:
        """Files the finished trace under the call's shape, and gives the call's inputs."""
        shapes.add(self.root.content, self.log, traced)
        return self._numbers

    def _input(self, path: Path, number: Any, low: int, high: int) -> Operand:
        if not ANY_INTEGER[0] <= number <= ANY_INTEGER[1]:
            raise LimitError(f"{path_name(path)} is past the limit of 64 bits")
        self.inputs.append(path)
        self._numbers.append(int(number))
        return self.trace.builder.input(low, high)


def _sort(content: object, path: Path) -> tuple[Found, object]:
    if content is _MISSING:
        return "missing", None
    kind = type(content)
    if kind in _BY_TYPE:
        return _BY_TYPE[kind], None
    if kind is str:
        return "constant", content
    if isinstance(content, dict):
        return "mapping", None
    if isinstance(content, (tuple, list)):
        return "sequence", len(content)
    if BaseModel in kind.__mro__:
        return "model", kind
    # An object that is hashed by identity could change without its shape changing.
    by_identity = kind.__hash__ is object.__hash__ and hasattr(content, "__dict__")
    is_code = callable(content) or hasattr(content, "__wrapped__")
    if kind.__hash__ is None or (by_identity and not is_code):
        raise UsageError(f"{path_name(path)} cannot be a {kind.__name__}; give a number, text, list or dict")
    return ("integer", None) if hasattr(content, "__index__") else ("constant", content)


def path_name(path: Path) -> str:
    return ".".join(map(str, path))
