"""The base class of every ruleset's characters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Self, TypeVar, cast

from pydantic import ConfigDict, Field, ValidationError

from rollwright import _core
from rollwright._characters.actions import action
from rollwright._characters.effects import DraftEffect
from rollwright._characters.explain import Explanation, explain
from rollwright._characters.fields import Amount, Stat, as_names
from rollwright._characters.frozen import FrozenDict
from rollwright._characters.members import DeclaredEffect, Derived, EffectSlot
from rollwright._characters.modifiers import Effect, Modifier, Operation
from rollwright._characters.record import Record, problems_in
from rollwright._characters.rulebook import Rulebook
from rollwright._characters.sheet import creation_program, work_out_sheet
from rollwright._characters.stacking import Stacking
from rollwright._characters.state import CharacterState, state_of
from rollwright._errors import CharacterError, LimitError, RefusedError, UnknownNameError, UsageError
from rollwright._names import fold_name, match_name, resolve_name
from rollwright._rules.flow import when
from rollwright._rules.roller import Roller

C = TypeVar("C", bound="Character")

_NO_EFFECTS = FrozenDict()


class Settings(Record):
    """The base of a ruleset's settings. Rules read them as plain values, from `self.settings`."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Character(Record):
    """An immutable character. A subclass declares the stats, derived values and actions of one game."""

    __slots__ = ("_sheet",)

    __rulebook__: ClassVar[Rulebook]
    ruleset: ClassVar[Any] = None
    """The `Ruleset` that made this class, if one did."""
    settings: ClassVar[Settings] = Settings()
    modifier_order: ClassVar[Sequence[Operation]] = ("set", "add", "multiply", "floor", "cap")
    stacking: ClassVar[Mapping[str, Stacking]] = {}
    """How modifiers of each kind stack. Kinds left out all apply."""
    floors: ClassVar[Mapping[str, int]] = {}
    """The least that modifiers can leave each of these values."""
    events: ClassVar[Sequence[str]] = ()
    """Events besides those that pools and effects name."""
    seconds_per_round: ClassVar[int] = 0
    """If set, rounds and seconds pass together."""
    rerolls_tied_order: ClassVar[bool] = False
    """Whether fighters whose `turn_order` ties take it again. Otherwise the one listed first goes first."""

    name: str = ""
    effects: Mapping[str, Effect] = Field(default_factory=lambda: _NO_EFFECTS)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        cls.__rulebook__ = Rulebook(cls, tuple(cls.events))
        for name, member in cls.__members_declared__.items():
            if isinstance(member, Stat | Derived):
                setattr(cls, name, _core.SheetValue(name, member if isinstance(member, Derived) else None))

    def __init__(self, /, **fields: Any) -> None:
        if not fields.keys() <= self.__pydantic_fields__.keys():
            fields = self._respelt(fields)
        self._build(fields, ())

    def _build(self, fields: dict[str, Any], may_fall: Iterable[str]) -> None:
        """Validates the fields and fills the pools. Those in `may_fall` are clamped to their maxima."""
        try:
            self.__pydantic_validator__.validate_python(fields, self_instance=self)
        except ValidationError as error:
            raise CharacterError(*problems_in(error, type(self))) from None
        stored = self.__dict__
        if bool in map(type, fields.values()):
            # Pydantic takes True for 1.
            mistaken = [name for name in fields if type(fields[name]) is bool and type(stored[name]) is int]
            if mistaken:
                raise CharacterError(
                    *(f"{name}: should be a number, not {fields[name]}" for name in mistaken)
                )
        if stored["effects"]:
            self._respell_effects()
        sheet, problems = self._work_out_sheet()
        places = self.__rulebook__.on_sheet
        for name in self.__rulebook__.pools:
            if stored[name] != (held := sheet[places[name]]):
                if name in fields and name not in may_fall:
                    problems.append(f"{name}: should be at most its maximum of {held}, not {stored[name]}")
                stored[name] = held
        if problems:
            raise CharacterError(*problems)

    def _work_out_sheet(self) -> tuple[tuple[Any, ...], list[str]]:
        try:
            sheet, problems = work_out_sheet(self)
        except (LimitError, RefusedError, UnknownNameError) as error:
            raise CharacterError(str(error)) from error
        object.__setattr__(self, "_sheet", sheet)
        return sheet, problems

    def _off_sheet(self, name: str, derived: object) -> object:
        """A value wanted before the sheet exists, as in a pydantic validator."""
        return self._work_out_sheet()[0][self.__rulebook__.on_sheet[name]]

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        """Like calling the class, for fields in a mapping. A bad character raises `CharacterError`."""
        try:
            return super().model_validate(obj, **options)
        except ValidationError as error:
            raise CharacterError(*problems_in(error, cls)) from None

    @classmethod
    def _respelt(cls, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Gives each field its own name. Unknown ones are left for validation to report with the rest."""
        if fields.keys() <= cls.__pydantic_fields__.keys():
            return dict(fields)
        names = cls.__rulebook__.folded_fields
        respelt: dict[str, Any] = {}
        for spelling, value in fields.items():
            name = names.get(fold_name(spelling), spelling)
            if name in respelt:
                raise CharacterError(f"{name} is given twice, once as {spelling!r}")
            if name in cls.__rulebook__.derived:
                raise CharacterError(f"{name} is worked out from other values, so it cannot be given")
            respelt[name] = value
        return respelt

    def _respell_effects(self) -> None:
        book, effects = self.__rulebook__, {}
        for spelling, effect in self.effects.items():
            try:
                until = tuple(match_name(event, book.events, "event") for event in effect.until)
            except UnknownNameError as error:
                raise CharacterError(f"effects.{spelling}: {error}") from None
            name = self._effect_name(spelling)
            if name in effects:
                raise CharacterError(f"the effect {name} is given twice, once as {spelling!r}")
            effects[name] = effect if until == effect.until else effect.replace(until=until)
        self.__dict__["effects"] = FrozenDict(effects)

    def _effect_name(self, spelling: str) -> str:
        known = [*self.__rulebook__.effects, *self.effects]
        return next((name for name in known if fold_name(name) == fold_name(spelling)), spelling)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with these fields changed. A full pool stays full; any other is clamped."""
        return self._remade(type(self), self._respelt(changes))

    def _remade(self, kind: type[C], changes: Mapping[str, Any]) -> C:
        copy = kind.__new__(kind)
        copy._build({**self._fields_to_copy(), **changes}, self.__rulebook__.pools.keys() - changes.keys())
        return copy

    def _fields_to_copy(self) -> dict[str, Any]:
        """The stored fields, less each pool that is full and so should fill to a copy's own maximum."""
        fields = dict(self.__dict__)
        for name, pool in self.__rulebook__.pools.items():
            follows_maximum = pool.starts is None and isinstance(pool.maximum, str)
            if follows_maximum and fields[name] + 1 > getattr(self, str(pool.maximum)):
                del fields[name]
        return fields

    __replace__ = replace

    @classmethod
    def name_among(cls, spelling: str, names: Iterable[str], what: str = "stat") -> str:
        """The one of `names` that `spelling` spells, in any letter case or spacing or as an abbreviation."""
        own = {name: name for name in names}
        abbreviations = {
            short: name for short, name in cls.__rulebook__.field_spellings.items() if name in own
        }
        return resolve_name(spelling, own | abbreviations, what)

    def value_of(self, name: str) -> Any:
        """A stat, derived value or other field, by any spelling or abbreviation."""
        return getattr(self, resolve_name(name, self.__rulebook__.value_spellings, "value"))

    def number(self, name: str) -> int:
        """`value_of` for a number, and typed as one: a stat, derived value, pool or whole-number field."""
        return cast(int, getattr(self, resolve_name(name, self.__rulebook__.number_spellings, "stat")))

    def base(self, name: str) -> int:
        """A stat as it is stored, without its modifiers."""
        name = self.name_among(name, self.__rulebook__.stats)
        state = state_of(self)
        return cast(int, state.base(name) if state else self.__dict__[name])

    def set_base(self, name: str, value: int) -> None:
        """Inside a rule, writes a stat or pool directly: past its modifiers, and any pool that shields it."""
        name = self.name_among(name, [*self.__rulebook__.stats, *self.__rulebook__.pools], "stat or pool")
        if not (state := state_of(self)):
            raise UsageError("characters cannot be changed outside a rule; use replace()")
        state.store(name, value)

    def lasting(self, name: str) -> int:
        """A stat or derived value with the modifiers of items, but not those of effects.

        A limit that rests on it cannot be broken by an effect starting or ending.
        """
        name = resolve_name(name, self.__rulebook__.modifiable_spellings, "stat")
        if state := state_of(self):
            return cast(int, state.without_effects(name))
        return (self.replace(effects={}) if self.effects else self).number(name)

    def explain(self, name: str) -> Explanation:
        """The working behind a value, with every modifier, including those that were suppressed."""
        return explain(self, resolve_name(name, self.__rulebook__.value_spellings, "value"))

    def creation_problems(self) -> list[str]:
        """Every creation rule that this character breaks."""
        traced, inputs = creation_program(self)
        return traced.problems_in(traced.program.roll(inputs, None, ())[0])

    @classmethod
    def random_fields(cls, random: Random, fixed: Mapping[str, object]) -> Mapping[str, object]:
        """Fields for `Ruleset.generate`, which asks again until they make a legal character.

        `fixed` are those that the caller gave, which win. By default, each stat with two bounds is drawn
        evenly between them.
        """
        stats = cls.__rulebook__.stats.items()
        return {
            name: random.randint(stat.low, stat.high)
            for name, stat in stats
            if stat.low is not None and stat.high is not None
        }

    def effect(self, name: str) -> EffectSlot:
        """An effect by name, running or not. Inside a rule it can be started and ended."""
        if state := state_of(self):
            return state.effect(name)
        name = self._effect_name(name)
        return EffectSlot(name, self.effects.get(name))

    def every_effect(self) -> Sequence[EffectSlot]:
        """Each effect that the ruleset declares or this character has, running or not."""
        if state := state_of(self):
            return state.every_effect()
        return [self.effect(name) for name in {**self.__rulebook__.effects, **self.effects}]

    def with_effect(
        self,
        name: str,
        *modifiers: Modifier,
        points: int = 1,
        rounds: int | None = None,
        seconds: int | None = None,
        until: str | Iterable[str] = (),
    ) -> Self:
        """A copy under this effect, in place of any of that name. The declared duration is the default."""
        name = self._effect_name(name)
        if rounds is None and seconds is None:
            declared = self.__rulebook__.effects.get(name) or DeclaredEffect()
            rounds, seconds = declared.rounds, declared.seconds
        effect = {
            "points": points,
            "rounds": rounds,
            "seconds": seconds,
            "until": as_names(until),
            "modifiers": modifiers,
        }
        return self.replace(effects={**self.effects, name: effect})

    def without_effect(self, name: str) -> Self:
        """A copy in which this running effect has ended."""
        ended = match_name(name, self.effects, "running effect")
        return self.replace(effects={each: effect for each, effect in self.effects.items() if each != ended})

    @action
    def elapse(self, roll: Roller, rounds: Amount = 0, seconds: Amount = 0) -> None:
        """Time passes, and effects run down."""
        if self.seconds_per_round:
            if not isinstance(seconds, int) or seconds:
                # Part of a round cannot be taken off a count of rounds, so it is counted in seconds too.
                with when(seconds % self.seconds_per_round != 0):
                    for effect in self.every_effect():
                        cast(DraftEffect, effect).count_in_seconds(self.seconds_per_round)
            rounds, seconds = (
                rounds + seconds // self.seconds_per_round,
                seconds + rounds * self.seconds_per_round,
            )
        cast(CharacterState, state_of(self)).elapse(rounds, seconds)

    @action
    def trigger(self, roll: Roller, event: str) -> None:
        """An event happens: effects that last until it end, and pools refill or empty."""
        cast(CharacterState, state_of(self)).trigger(match_name(event, self.__rulebook__.events, "event"))

    def is_standing(self) -> bool:
        """Whether the character is still in a fight."""
        return cast(bool, self.value_of("hp") > 0)

    def turn_order(self, roll: Roller) -> tuple[int, ...]:
        """Taken once as a fight begins. Higher goes first, and later numbers break ties."""
        return ()

    def take_turn(self, roll: Roller, target: Self) -> None:
        """One turn of a fight."""
        roll(cast(Any, self).attack(target=target))

    def _repr_html_(self) -> str:
        from rollwright._display.notebook import sheet_html

        return sheet_html(self)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        made_by_ruleset = self.ruleset is not None and self.ruleset.character is type(self)
        return _unpickled, (self.ruleset if made_by_ruleset else type(self), dict(self.__dict__))


def _unpickled(maker: Any, fields: dict[str, Any]) -> Any:
    return (maker if isinstance(maker, type) else maker.character)(**fields)


Character.__rulebook__ = Rulebook(Character, ())
