"""What a rule sees of its arguments: stand-ins that log each read and record each write."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NoReturn, TypeAlias

from rollwright._characters.collection_drafts import MappingDraft, SequenceDraft
from rollwright._characters.record import entry_type, unwrapped, whole_bounds_in
from rollwright._errors import UnknownNameError
from rollwright._names import unknown_name
from rollwright._rules.cells import ANY_INTEGER, Cell
from rollwright._rules.flow import require
from rollwright._rules.logic import not_
from rollwright._rules.reads import Path, Read, Reads, path_name
from rollwright._rules.trace import Trace, rule_error
from rollwright._rules.values import Number, exact

Opener: TypeAlias = "Callable[[Arguments, Read], Holder]"

_REAL_ONLY = {"__dict__", "_sheet", "model_copy", "model_dump", "model_dump_json", "replace", "explain"}


class Arguments:
    """One trace's view of a call. `cells` holds all the state that the rule has touched, by path."""

    def __init__(self, call: tuple[object, ...], open_model: Opener, *, borrows: bool = False) -> None:
        self.borrows = borrows
        """Whether values may be taken from characters' sheets, which holds only for their own fields."""
        self.shown: dict[Path, Callable[[], object]] = {}
        """How to read each written stat as users see it, with its modifiers."""
        self.at_end: list[Callable[[], None]] = []
        self.trace = Trace()
        self.reads = Reads(self.trace, call)
        self.cells: dict[Path, Cell] = {}
        self._open_model = open_model

    def entry(self, read: Read, bounds: tuple[int, int] = ANY_INTEGER) -> Any:
        """A cell for a number or flag, a draft for a collection or model, and anything else as it is."""
        if read.found == "integer" or read.found == "flag":
            return self.cell(read.path, Cell(self.trace, read.found, read.terms[-1], bounds=bounds))
        if read.found == "fraction":
            with self.trace.working_out("a fraction"):
                return Number(self.trace, self.trace.builder.binary("truediv", *read.terms), frozenset())
        if read.found == "mapping":
            return MappingDraft(Holder(self, read))
        if read.found == "sequence":
            return SequenceDraft(Holder(self, read))
        if read.found == "model":
            return self._open_model(self, read).draft
        return exact(read.content) if isinstance(read.content, float) else read.content

    def written_under(self, root: Path, *, nested: bool = False) -> set[str]:
        """The fields of the model at `root` that have been written to, or only those written inside."""
        paths, depth = self.trace.written.get(root), len(root)
        return {path[depth] for path in paths if len(path) > depth + nested} if paths else set()

    def cell(self, path: Path, cell: Cell) -> Cell:
        self.cells[path], cell.path = cell, path
        return cell


class Holder:
    """The entries of one collection or model, each read on first use."""

    def __init__(self, arguments: Arguments, read: Read) -> None:
        self.arguments, self.read, self.trace = arguments, read, arguments.trace
        self.entries: dict[Hashable, Any] = {}
        self.draft: Any = None

    def item(self, key: Hashable, *, optional: bool = False, bounds: tuple[int, int] = ANY_INTEGER) -> Read:
        path = (*self.read.path, key)
        return self.arguments.reads.item(self.read, key, path, optional=optional, bounds=bounds)

    def entry(self, key: Hashable) -> Any:
        if key not in self.entries:
            self.entries[key] = self.arguments.entry(self.item(key))
        return self.entries[key]

    def get(self, key: Any) -> Any:
        return value_in(self.entry(key))

    def set(self, key: Any, value: object) -> None:
        cell = self.entry(key)
        if not isinstance(cell, Cell):
            raise rule_error(
                f"a rule can change only whole numbers, flags and `rw.status` fields, "
                f"and {path_name((*self.read.path, key))} is none of those"
            )
        if cell.kind == "integer":
            self._require_bounds(key, value)
        cell.set(value)

    def _require_bounds(self, key: Hashable, value: object) -> None:
        """Those of the field's annotation, so that no engine reaches a character that cannot exist."""
        name, _, notes = _declared(self.read, key)
        for low, high in whole_bounds_in(notes):
            require_within(name, value, low, high)


def _declared(holder: Read | None, key: Any) -> tuple[str, Any, list[object]]:
    """An entry's name from its model's field on, with its type and the notes on that."""
    if holder is None or not holder.path:
        return "", Any, []
    if holder.found == "model":
        field = type(holder.content).__pydantic_fields__[key]
        return key, *unwrapped(field.annotation, field.metadata)
    name, collection, _ = _declared(holder.parent, holder.path[-1])
    return f"{name}.{key}", *unwrapped(entry_type(collection, key))


def value_in(entry: Any) -> Any:
    return entry.get() if issubclass(type(entry), Cell) else entry


class ModelHolder(Holder):
    def __init__(self, arguments: Arguments, read: Read) -> None:
        super().__init__(arguments, read)
        self.model = type(read.content)
        self.draft = Draft(self)

    def role(self) -> str:
        """How narration finds the model: its path, or for one picked at run time, `place|path|path`."""
        return path_name(self.read.path)

    def get(self, key: str) -> Any:
        if key in self.model.__pydantic_fields__:
            return value_in(self.entry(key))
        if key in _REAL_ONLY:
            raise MissingAttributeError(
                *rule_error(f"{key} works on real characters only, not inside a rule").args
            )
        for kind in self.model.__mro__:
            if key in kind.__dict__:
                found = kind.__dict__[key]
                return found.__get__(self.draft, self.model) if hasattr(type(found), "__get__") else found
        if key.startswith("_"):
            raise AttributeError(key)
        known = [name for name in [*self.model.__pydantic_fields__, *dir(self.model)] if name[0] != "_"]
        raise MissingAttributeError(*rule_error(str(unknown_name(key, known, "attribute"))).args)

    def set(self, key: str, value: object) -> None:
        if key not in self.model.__pydantic_fields__:
            self.get(key)
            raise rule_error(f"{key} is not a stored field, so a rule cannot write it")
        super().set(key, value)

    def same_as(self, other: object) -> Any:
        """Whether a draft stands for this very model, which among several fighters is a rule value."""
        return isinstance(other, Draft) and other._holder is self


def require_within(name: str, value: Any, low: int | None, high: int | None) -> None:
    if low is not None:
        require(value >= low, f"{name} cannot go below {low}")
    if high is not None:
        require(value <= high, f"{name} cannot go above {high}")


class MissingAttributeError(UnknownNameError, AttributeError):
    """Also an `AttributeError`, so that `hasattr` works on a draft."""


class Draft:
    """Stands in for a character or record. Its methods and properties run on the draft."""

    __slots__ = ("_holder",)
    _holder: ModelHolder

    def __init__(self, holder: ModelHolder) -> None:
        object.__setattr__(self, "_holder", holder)

    # Lets `isinstance` and `super()` treat the draft as the model.
    @property  # type: ignore[misc]
    def __class__(self) -> type[Any]:
        return self._holder.model

    def __getattr__(self, name: str) -> Any:
        return self._holder.get(name)

    def __setattr__(self, name: str, value: object) -> None:
        self._holder.set(name, value)

    def __eq__(self, other: object) -> Any:
        return self._holder.same_as(other)

    def __ne__(self, other: object) -> Any:
        return not_(self == other)

    __hash__ = object.__hash__

    def __copy__(self, *_: object) -> NoReturn:
        raise rule_error("a draft cannot be copied; to remember how it was, keep the numbers that you read")

    __deepcopy__ = __copy__

    def _off_sheet(self, name: str, derived: Callable[[Draft], object] | None) -> Any:
        """What `super().value` gives: the inherited formula, or the stat."""
        return derived(self) if derived else self._holder.get(name)

    def __str__(self) -> str:
        """Its role, which narration replaces with its name. So a name is no part of a rule's shape."""
        return f"⟨{self._holder.role()}⟩"

    def __repr__(self) -> str:
        return f"<a draft of {path_name(self._holder.read.path)}>"
