"""A character's values inside a trace: stats, derivations, modifiers and effects, as one graph."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from rollwright._characters.drafts import Arguments, ModelHolder, value_in
from rollwright._characters.effects import DraftEffect
from rollwright._characters.members import Check, DeclaredEffect
from rollwright._characters.modifiers import Item, Modifier
from rollwright._characters.provenance import PROVENANCE, Origin
from rollwright._characters.rulebook import Rulebook
from rollwright._characters.stacking import Candidate, modified
from rollwright._errors import CharacterError
from rollwright._names import fold_name, resolve_name, unknown_name
from rollwright._rules import logic
from rollwright._rules.reads import Read
from rollwright._rules.roller import formula
from rollwright._rules.trace import ALWAYS, rule_error
from rollwright._rules.values import Flag, Number, Value, is_whole


@dataclass
class Working:
    """How one stat or derived value came about."""

    name: str
    uses: list[str] = field(default_factory=list)
    fields: set[str] = field(default_factory=set)
    """The stored fields that it rests on, however indirectly."""
    modifiers: list[Candidate] = field(default_factory=list)
    base: Any = None
    value: Any = None


class Source(NamedTuple):
    """A modifier, the item or effect that it comes from, and the field that holds that."""

    modifier: Modifier
    owner: Any
    field: str


class ValueGraph(ModelHolder):
    def __init__(self, arguments: Arguments, read: Read) -> None:
        super().__init__(arguments, read)
        self.book: Rulebook = self.model.__rulebook__
        self._workings: dict[str, Working] = {}
        self._epoch = self.trace.epoch
        self._under_way: list[Working] = []
        self._sources: dict[str, list[Source]] | None = None
        self._effects: dict[str, DraftEffect] = {}
        self._stored_effects: tuple[Read, tuple[str, ...]] | None = None
        self._origins: Mapping[str, Origin] = {}
        """Empty unless values may be borrowed from the character's sheet."""
        self._borrowed: dict[str, Value] = {}
        self._borrowed_in_loops: set[str] = set()

    def _open_sheet(self) -> None:
        self._sheet = self.arguments.reads.sheet(self.read)
        self._origins = self.arguments.reads.constant(self._sheet, PROVENANCE).origins
        self.arguments.at_end.append(self._check_borrowing)

    @abstractmethod
    def changing(self, field: str) -> AbstractContextManager[None]:
        """Goes around each write to a field."""

    def get(self, key: str) -> Any:
        book = self.book
        if self._under_way and key in book.value_spellings and key not in self._under_way[-1].uses:
            self._under_way[-1].uses.append(key)
        if key not in book.stats and key not in book.derived:
            if key not in book.fields:
                return super().get(key)
            return self.base(key)
        if self.can_borrow(key):
            return self._borrow(key)
        if (origin := self._origins.get(key)) and not origin.modified and key in book.stats:
            return self.base(key)
        working = self.working(key)
        self._rest_on(working.fields)
        return working.value

    def base(self, name: str) -> Any:
        self._rest_on({name})
        return value_in(self.entry(name))

    def without_effects(self, name: str) -> Any:
        """A value as it would be if no effect were running."""
        sources, origins = self._modifiers(), self._origins
        self._sources = {
            name: [each for each in sources[name] if each.field != "effects"] for name in sources
        }
        self._workings, self._origins = {}, {}
        try:
            return self.get(name)
        finally:
            self._sources, self._workings, self._origins = sources, {}, origins

    def _rest_on(self, fields: Set[str]) -> None:
        if self._under_way:
            self._under_way[-1].fields.update(fields)

    def origin(self, name: str) -> Origin:
        """What a value rests on, and whether an action may borrow it from the sheet."""
        working = self.working(name)
        computed = name in self.book.derived or bool(working.modifiers)
        borrowable = computed and bool(working.fields) and is_whole(working.value)
        return Origin(frozenset(working.fields), bool(working.modifiers), borrowable)

    def run_check(self, check: Check) -> Origin:
        """Adds a limit or creation rule to the trace, and gives the fields that it read."""
        self._under_way.append(working := Working(check.name))
        try:
            with self.trace.working_out(f"the check {check.name}"):
                check(self.draft)
        finally:
            self._under_way.pop()
        return Origin(frozenset(working.fields), modified=False, borrowable=False)

    def written_fields(self) -> Set[str]:
        return self.arguments.written_under(self.read.path)

    def can_borrow(self, name: str) -> bool:
        """Whether a value is still as the character's sheet has it."""
        origin = self._origins.get(name)
        if not origin or not origin.borrowable:
            return False
        if self.read.path in self.trace.written and origin.fields & self.written_fields():
            return False
        return not (self.trace.loops and (self.read.path, name) in self.trace.varying)

    def _borrow(self, name: str) -> Value:
        if name not in self._borrowed:
            path = (*self.read.path, "_sheet", name)
            read = self.arguments.reads.item(self._sheet, self.book.on_sheet[name], path)
            self._borrowed[name] = (Flag if read.found == "flag" else Number)(
                self.trace, read.terms[0], ALWAYS
            )
        if self.trace.loops and not self.trace.is_rehearsal:
            self._borrowed_in_loops.add(name)
        return self._borrowed[name]

    def _check_borrowing(self) -> None:
        """A loop may have gone on to write what a borrowed value rests on. Then the trace is void."""
        for name in self._borrowed_in_loops:
            if self._origins[name].fields & self.written_fields():
                self.trace.varying.add((self.read.path, name))

    def working(self, name: str) -> Working:
        if self._epoch != self.trace.epoch:
            self._epoch, self._workings = self.trace.epoch, {}
        if name not in self._workings:
            self._refuse_cycle(name)
            self._under_way.append(working := Working(name))
            try:
                with self.trace.working_out(f"the derived value {name}"):
                    self._work_out(working)
            finally:
                self._under_way.pop()
            self._workings[name] = working
        return self._workings[name]

    def _work_out(self, working: Working) -> None:
        name, derived = working.name, self.book.derived.get(working.name)
        working.value = working.base = derived(self.draft) if derived else self.base(name)
        if not isinstance(working.base, (Value, int, str, float, Fraction)):
            raise rule_error(f"{name} must be a number, a flag or a text, not {working.base!r}")
        for source in self.sources(name):
            working.fields.add(source.field)
            working.modifiers.append(candidate := _candidate(source))
            candidate.amount = self._amount(source)
        if working.modifiers:
            order, stacking = self.model.modifier_order, self.model.stacking
            if name in self.model.floors:
                least = Candidate(lambda: "the rules", "floor", None, self.model.floors[name], True)
                working.modifiers.append(least)
            whole = is_whole(working.base) and not (derived and derived.keeps_fractions)
            working.value = modified(working.base, working.modifiers, order, stacking, whole=whole)

    def _refuse_cycle(self, name: str) -> None:
        names = [working.name for working in self._under_way]
        if name in names:
            cycle = self._under_way[names.index(name) :]
            message = "values depend on themselves in a cycle: " + " → ".join([*names[-len(cycle) :], name])
            raise CharacterError(message) if any(step.modifiers for step in cycle) else rule_error(message)

    def sources(self, name: str) -> Sequence[Source]:
        is_plain = name in self._origins and not self._origins[name].modified
        return () if is_plain else self._modifiers().get(name, ())

    def _modifiers(self) -> dict[str, list[Source]]:
        """By target: those of items in the order of their fields, then those of effects."""
        if self._sources is None:
            items: list[tuple[Any, str]] = [
                (item, name)
                for name in self.book.item_fields
                for item in _items_in(value_in(self.entry(name)))
            ]
            with_modifiers = [name for name, declared in self.book.effects.items() if declared.modifiers]
            effects = [
                (self._effect(name), "effects")
                for name in dict.fromkeys([*with_modifiers, *self._stored()[1]])
            ]
            self._sources = {}
            for owner, holder in [*items, *effects]:
                for modifier in owner.modifiers:
                    target = resolve_name(modifier.target, self.book.modifiable_spellings, "value to modify")
                    self._sources.setdefault(target, []).append(Source(modifier, owner, holder))
        return self._sources

    def _amount(self, source: Source) -> Any:
        def value_of(name: str) -> object:
            if source.field == "effects" and name == "points":
                # An effect that is off must not make a formula such as "10 / @points" fail.
                return logic.max(source.owner.points, 1)
            return self.draft.value_of(name)

        amount = source.modifier.amount
        return formula(amount, value_of) if isinstance(amount, str) else amount

    def _stored(self) -> tuple[Read, tuple[str, ...]]:
        if self._stored_effects is None:
            read = self.item("effects")
            self._stored_effects = read, self.arguments.reads.keys(read)
        return self._stored_effects

    def effect(self, name: str) -> DraftEffect:
        self._rest_on({"effects"})
        return self._effect(name)

    def _effect(self, name: str) -> DraftEffect:
        effects, stored_names = self._stored()
        if name not in self._effects:
            known = {fold_name(each): each for each in [*self._effects, *stored_names, *self.book.effects]}
            if (spelt := known.get(fold_name(name), name)) != name and name not in stored_names:
                return self._effect(spelt)
            if fold_name(name) not in known and self.trace.loops:
                raise rule_error(
                    f"in a loop, effects must be declared: {unknown_name(name, known.values(), 'effect')}"
                )
            path = (*effects.path, name)
            stored = self.arguments.reads.item(effects, name, path) if name in stored_names else None
            declared = self.book.effects.get(name) or DeclaredEffect()
            self._effects[name] = DraftEffect(self, path, declared, stored)
        return self._effects[name]

    def possible_effects(self) -> list[DraftEffect]:
        """Those that may be running: stored, already named by the rule, or started later in a loop."""
        effects, stored = self._stored()
        later = (name for name in self.book.effects if (*effects.path, name, "points") in self.trace.varying)
        return [self.effect(name) for name in dict.fromkeys([*stored, *self._effects, *later])]

    def every_effect(self) -> list[DraftEffect]:
        self._rest_on({"effects"})
        return [
            self._effect(name)
            for name in dict.fromkeys([*self.book.effects, *self._stored()[1], *self._effects])
        ]


def _candidate(source: Source) -> Candidate:
    modifier, owner = source.modifier, source.owner
    return Candidate(lambda: owner.name, modifier.operation, modifier.kind, None, owner.active)


def _items_in(held: object) -> Iterator[Item]:
    if isinstance(held, Item):
        yield held
    elif isinstance(held, Mapping | Sequence) and not isinstance(held, str):
        for each in held.values() if isinstance(held, Mapping) else held:
            yield from _items_in(each)
