"""A character inside a trace: its derived values, modifiers, pools and effects, as one graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rollwright._characters.drafts import Arguments, Holder, ModelHolder
from rollwright._characters.effects import DraftEffect
from rollwright._characters.members import DeclaredEffect
from rollwright._characters.modifiers import Item, Modifier
from rollwright._characters.rulebook import Rulebook
from rollwright._characters.stacking import Candidate, modified
from rollwright._errors import CharacterError
from rollwright._names import fold_name, resolve_name, unknown_name
from rollwright._rules import logic
from rollwright._rules.cells import ANY_INTEGER, Cell
from rollwright._rules.flow import require
from rollwright._rules.reads import Read
from rollwright._rules.roller import formula
from rollwright._rules.trace import rule_error
from rollwright._rules.values import Name, Number, operand


@dataclass
class Working:
    """How one stat or derived value came about."""

    name: str
    uses: list[str] = field(default_factory=list)
    modifiers: list[Candidate] = field(default_factory=list)
    base: Any = None
    value: Any = None


@dataclass
class _Source:
    """A modifier, and the item or effect that it comes from."""

    modifier: Modifier
    owner: Any
    effect: DraftEffect | None


def open_model(arguments: Arguments, read: Read) -> Holder:
    is_character = hasattr(type(read.content), "__rulebook__")
    return CharacterState(arguments, read) if is_character else ModelHolder(arguments, read)


class CharacterState(ModelHolder):
    def __init__(self, arguments: Arguments, read: Read) -> None:
        super().__init__(arguments, read)
        self.book: Rulebook = self.model.__rulebook__
        self._workings: dict[str, Working] = {}
        self._epoch = self.trace.epoch
        self._under_way: list[Working] = []
        self._sources: dict[str, list[_Source]] | None = None
        self._effects: dict[str, DraftEffect] = {}
        self._stored_effects: tuple[Read, tuple[str, ...]] | None = None
        self._is_changing = False
        # A pool begins no higher than its maximum, which must be taken before anything changes.
        with self.trace.working_out("a pool's maximum"):
            for name in self.book.pools:
                self.entry(name)

    def entry(self, key: Any) -> Any:
        if key not in self.entries:
            if key in self.book.pools:
                self.entries[key] = self._open_pool(key)
            elif stat := self.book.stats.get(key):
                low, high = ANY_INTEGER
                bounds = (low if stat.low is None else stat.low, high if stat.high is None else stat.high)
                self.entries[key] = self.arguments.entry(self.item(key, bounds=bounds), bounds)
            elif names := self.book.statuses.get(key):
                read = self.item(key)
                cell = Cell(self.trace, "named", self.trace.code(read.content), names=names)
                self.entries[key] = self.arguments.cell(read.path, cell)
        return super().entry(key)

    def get(self, key: str) -> Any:
        if self._under_way and key in self.book.value_spellings and key not in self._under_way[-1].uses:
            self._under_way[-1].uses.append(key)
        if key in self.book.stats or key in self.book.derived:
            return self.working(key).value
        return super().get(key)

    def base(self, name: str) -> Any:
        return self.entry(name).get() if name in self.book.stats else self.working(name).base

    def without_effects(self, name: str) -> Any:
        sources = self._modifiers()
        self._sources = {target: [each for each in sources[target] if not each.effect] for target in sources}
        self._workings = {}
        try:
            return self.get(name)
        finally:
            self._sources, self._workings = sources, {}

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
        working.value = working.base = derived(self.draft) if derived else self.entry(name).get()
        if not isinstance(working.base, Name | str):
            try:
                operand(self.trace, working.base)
            except Exception as error:
                if isinstance(working.base, Number):
                    raise
                raise rule_error(
                    f"{name} must be a number, a flag or a text, not {working.base!r}"
                ) from error
        for source in self._modifiers().get(name, ()):
            working.modifiers.append(candidate := self._candidate(source))
            candidate.amount = self._amount(source)
        if working.modifiers:
            working.value = modified(
                working.base, working.modifiers, self.model.modifier_order, self.model.stacking
            )

    def _refuse_cycle(self, name: str) -> None:
        names = [working.name for working in self._under_way]
        if name in names:
            cycle = self._under_way[names.index(name) :]
            message = "values depend on themselves in a cycle: " + " → ".join([*names[-len(cycle) :], name])
            raise CharacterError(message) if any(step.modifiers for step in cycle) else rule_error(message)

    def _modifiers(self) -> dict[str, list[_Source]]:
        """By target: those of items in the order of their fields, then those of effects."""
        if self._sources is None:
            items = [item for name in self.book.item_fields for item in _items_in(self.entry(name))]
            sources = [_Source(modifier, item, None) for item in items for modifier in item.modifiers]
            with_modifiers = [name for name, declared in self.book.effects.items() if declared.modifiers]
            for effect in map(self.effect, dict.fromkeys([*with_modifiers, *self._stored()[1]])):
                sources += [_Source(modifier, effect, effect) for modifier in effect.modifiers]
            self._sources = {}
            for source in sources:
                target = resolve_name(
                    source.modifier.target, self.book.modifiable_spellings, "value to modify"
                )
                self._sources.setdefault(target, []).append(source)
        return self._sources

    def _candidate(self, source: _Source) -> Candidate:
        modifier, owner = source.modifier, source.owner
        return Candidate(lambda: owner.name, modifier.operation, modifier.kind, None, owner.active)

    def _amount(self, source: _Source) -> Any:
        def value_of(name: str) -> object:
            if source.effect and name == "points":
                # An effect that is off must not make a formula such as "10 / @points" fail.
                return logic.max(source.effect.points, 1)
            return self.draft.value_of(name)

        amount = source.modifier.amount
        return formula(amount, value_of) if isinstance(amount, str) else amount

    def set(self, key: str, value: Any) -> None:
        with self.changing():
            if key in self.book.pools:
                self._set_pool(key, value)
            elif key in self.book.stats:
                self._set_stat(key, value)
            else:
                super().set(key, value)

    def _set_stat(self, name: str, value: Any) -> None:
        """The rule read the stat with its modifiers, so only the difference is stored."""
        cell, working = self.entry(name), self.working(name)
        stored = working.base + (value - working.value) if working.modifiers else value
        low, high = cell.bounds
        require(stored >= low, f"{name} cannot go below {low}")
        require(stored <= high, f"{name} cannot go above {high}")
        cell.set(stored)

    def maximum(self, pool: str) -> Any:
        maximum = self.book.pools[pool].maximum
        if maximum is None:
            return ANY_INTEGER[1]
        return logic.max(self.get(maximum) // 1, 0) if isinstance(maximum, str) else maximum

    def _open_pool(self, name: str) -> Cell:
        self._refuse_cycle(name)
        self._under_way.append(Working(name))
        maximum = operand(self.trace, self.maximum(name))
        self._under_way.pop()
        read = self.item(name, bounds=(0, ANY_INTEGER[1]))
        initial = self.trace.builder.binary("min", read.terms[0], maximum) if read.terms else maximum
        return self.arguments.cell(
            read.path, Cell(self.trace, "integer", initial, bounds=(0, ANY_INTEGER[1]))
        )

    def _set_pool(self, name: str, value: Any) -> None:
        cell = self.entry(name)
        for shield in self.book.pools.values():
            if shield.shields == name:
                held = self.get(shield.name)
                absorbed = logic.clamp(cell.get() - value, 0, held)
                self._set_pool(shield.name, held - absorbed)
                value = value + absorbed
        cell.set(logic.clamp(value, 0, self.maximum(name)))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Around writes: a pool whose maximum they change is held to the new one."""
        if self._is_changing:
            yield
            return
        self.trace.forbid_if_read_only("change anything")
        before = {name: operand(self.trace, self.maximum(name)) for name in self.book.pools}
        self._is_changing = True
        try:
            yield
        finally:
            self._is_changing = False
        for name, old in before.items():
            if operand(self.trace, maximum := self.maximum(name)) != old:
                self.entry(name).set(logic.min(self.get(name), maximum))

    def _stored(self) -> tuple[Read, tuple[str, ...]]:
        if self._stored_effects is None:
            read = self.item("effects")
            self._stored_effects = read, self.arguments.reads.keys(read)
        return self._stored_effects

    def effect(self, name: str) -> DraftEffect:
        effects, stored_names = self._stored()
        if name not in self._effects:
            known = {fold_name(each): each for each in [*self._effects, *stored_names, *self.book.effects]}
            if (spelt := known.get(fold_name(name), name)) != name and name not in stored_names:
                return self.effect(spelt)
            if fold_name(name) not in known and self.trace.loops:
                raise rule_error(
                    f"{unknown_name(name, known.values(), 'effect')} A loop uses only declared effects"
                )
            path = (*effects.path, name)
            stored = self.arguments.reads.item(effects, name, path) if name in stored_names else None
            declared = self.book.effects.get(name) or DeclaredEffect()
            self._effects[name] = DraftEffect(self.arguments, path, declared, stored, self.changing)
        return self._effects[name]

    def every_effect(self) -> list[DraftEffect]:
        return [
            self.effect(name)
            for name in dict.fromkeys([*self.book.effects, *self._stored()[1], *self._effects])
        ]

    def trigger(self, event: str) -> None:
        with self.changing():
            for effect in self.every_effect():
                effect.hear(event)
        for name, pool in self.book.pools.items():
            if event in pool.refills or event in pool.empties:
                with self.changing():
                    self.entry(name).set(self.maximum(name) if event in pool.refills else 0)


def state_of(character: object) -> CharacterState | None:
    """The state behind a draft; None for a real character."""
    holder = getattr(character, "_holder", None) if type(character) is not character.__class__ else None
    return holder if isinstance(holder, CharacterState) else None


def _items_in(held: object) -> Iterator[Item]:
    if isinstance(held, Item):
        yield held
    elif isinstance(held, Mapping | Sequence) and not isinstance(held, str):
        for each in held.values() if isinstance(held, Mapping) else held:
            yield from _items_in(each)
