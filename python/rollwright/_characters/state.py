"""Writes to a character inside a trace: stats keep their range, and pools stay within their maxima."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from rollwright._characters.drafts import Arguments, Holder, ModelHolder, require_within
from rollwright._characters.graph import ValueGraph, Working
from rollwright._rules import logic
from rollwright._rules.cells import ANY_INTEGER, NEVER_NEGATIVE, Cell
from rollwright._rules.reads import Read
from rollwright._rules.trace import located
from rollwright._rules.values import Adjusted, Number, operand

_NOTHING_TO_HOLD = nullcontext()


def open_model(arguments: Arguments, read: Read) -> Holder:
    """The holder behind a draft: a character's whole state, or a plain record's fields."""
    is_character = hasattr(type(read.content), "__rulebook__")
    return CharacterState(arguments, read) if is_character else ModelHolder(arguments, read)


class CharacterState(ValueGraph):
    """One character inside a trace."""

    _is_changing = False

    def __init__(self, arguments: Arguments, read: Read) -> None:
        super().__init__(arguments, read)
        arguments.at_end.insert(0, self._settle)
        if arguments.borrows:
            self._open_sheet()
        else:
            # The fields may not be a finished character's, so each pool is held to its maximum at the start.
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
            else:
                return super().entry(key)
        return self.entries[key]

    def _open_pool(self, name: str) -> Cell:
        maximum = ANY_INTEGER[1] if self.arguments.borrows else self._first_maximum(name)
        read = self.item(name, bounds=NEVER_NEGATIVE)
        initial = self.trace.builder.binary("min", read.terms[0], maximum) if read.terms else maximum
        return self.arguments.cell(read.path, Cell(self.trace, "integer", initial, bounds=NEVER_NEGATIVE))

    def _first_maximum(self, name: str) -> Any:
        self._refuse_cycle(name)
        self._under_way.append(Working(name))
        try:
            return operand(self.trace, self.maximum(name))
        finally:
            self._under_way.pop()

    def maximum(self, pool: str) -> Any:
        maximum = self.book.pools[pool].maximum
        if maximum is None:
            return ANY_INTEGER[1]
        return logic.max(self.get(maximum) // 1, 0) if isinstance(maximum, str) else maximum

    def set(self, key: str, value: Any) -> None:
        with self.changing(key):
            if key in self.book.pools:
                self._set_pool(key, value)
            elif key in self.book.stats:
                self._set_stat(key, value)
            else:
                super().set(key, value)

    def _set_stat(self, name: str, value: Any) -> None:
        """The rule read the stat with its modifiers, so an adjustment stores only the difference."""
        working = self.working(name)
        if working.modifiers and isinstance(value, Adjusted):
            value = working.base + (value - working.value)
        elif working.modifiers:
            self._refuse_unclear(name, value, working.base != working.value, "modifiers")
        self.store(name, value)

    def _set_pool(self, name: str, value: Any) -> None:
        before = self.entry(name).get()
        for shield, shielded in self.book.shields.items():
            if shielded != name:
                continue
            held = self.get(shield)
            if isinstance(value, Adjusted):
                absorbed = logic.clamp(before - value, 0, held)
                self._set_pool(shield, held - absorbed)
                value = value + absorbed
            else:
                self._refuse_unclear(name, value, (held > 0) & (value < before), shield)
        self.store(name, value)

    def _refuse_unclear(self, name: str, value: object, matters: bool, what: str) -> None:
        """A constant is plainly meant to be stored, and a sum to adjust. Anything else could be either."""
        if isinstance(value, Number):
            advice = f"write `{name} += …` or `-= …` to go through its {what}, or `set_base` to pass it by"
            self.trace.builder.refuse(operand(self.trace, matters), [located(advice)], [])

    def store(self, name: str, value: Any) -> None:
        """Writes a stat or pool directly, past modifiers and shields."""
        with self.changing(name):
            cell = self.entry(name)
            if name in self.book.pools:
                value = logic.clamp(value, 0, self.maximum(name))
            else:
                require_within(name, value, *cell.bounds)
                self.show(name)
            cell.set(value)

    def show(self, stat: str) -> None:
        self.arguments.shown[(*self.read.path, stat)] = lambda: self.get(stat)

    def pools_resting_on(self, fields: Iterable[str]) -> list[str]:
        """Those whose maximum a change to these fields may move."""
        maxima, origins = self.book.maxima, self._origins
        return [name for name in maxima if not origins or not origins[maxima[name]].fields.isdisjoint(fields)]

    def changing(self, field: str) -> AbstractContextManager[None]:
        """A pool whose maximum the writes change is held to the new one."""
        if self._is_changing:
            return _NOTHING_TO_HOLD
        self.trace.forbid_if_read_only("change anything")
        pools = self.pools_resting_on([field, *self.book.shields] if field in self.book.pools else [field])
        return self._holding(pools) if pools else _NOTHING_TO_HOLD

    @contextmanager
    def _holding(self, pools: Iterable[str]) -> Iterator[None]:
        before = {name: operand(self.trace, self.maximum(name)) for name in pools}
        self._is_changing = True
        try:
            yield
        finally:
            self._is_changing = False
        self._clamp(name for name, old in before.items() if operand(self.trace, self.maximum(name)) != old)

    def _clamp(self, pools: Iterable[str]) -> None:
        for name in pools:
            self.entry(name).set(logic.min(self.get(name), self.maximum(name)))

    def _settle(self) -> None:
        """Leaves a character that can exist, or else refuses."""
        if not (written := self.written_fields()):
            return
        # A write inside a list or item passes `changing` by.
        if nested := self.arguments.written_under(self.read.path, nested=True) - {"effects"}:
            self._clamp(self.pools_resting_on(nested))
            written = self.written_fields()
        for name, check in self.book.checks.items():
            if check.in_play and (not self._origins or self._origins[name].fields & written):
                self.run_check(check)

    def trigger(self, event: str) -> None:
        with self.changing("effects"):
            for effect in self.possible_effects():
                effect.hear(event)
        for name, pool in self.book.pools.items():
            if event in pool.refills or event in pool.empties:
                with self.changing(name):
                    self.entry(name).set(self.maximum(name) if event in pool.refills else 0)

    def elapse(self, rounds: int, seconds: int) -> None:
        running = [effect for effect in self.possible_effects() if effect.active is not False]
        if running:
            with self.changing("effects"):
                for effect in running:
                    effect.elapse(rounds, seconds)


def state_of(character: object) -> CharacterState | None:
    """The state behind a draft; None for a real character."""
    holder = getattr(character, "_holder", None) if type(character) is not character.__class__ else None
    return holder if isinstance(holder, CharacterState) else None
