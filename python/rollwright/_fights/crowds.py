"""A fight among many, in which a turn touches only those in it, and so takes no longer than among few."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from rollwright._fights.choices import Choice, ChoiceByPlace, anywhere, selected
from rollwright._fights.lodging import can_lodge, columns_of, lodged
from rollwright._fights.targeting import search_key, target_in, target_marks
from rollwright._fights.turns import Field, Fighter, hp_of, report
from rollwright._rules import logic
from rollwright._rules.arrays import Array, Visits, pick
from rollwright._rules.cells import ANY_INTEGER
from rollwright._rules.flow import repeat, when
from rollwright._rules.roller import Roller
from rollwright._rules.trace import Trace, current_trace
from rollwright._rules.values import is_whole

STEPS_PER_LOOKUP = 4
"""A turn that names more than one in this many fighters is quicker with a step for every one."""


def rehearsed_field(field: Field) -> Field:
    """The field as a crowd, unless that cannot be, or its turns would look at many of the fighters anyway."""
    drafts = field.drafts
    if can_lodge(drafts) and not field.is_apart and all(is_whole(hp_of(each)) for each in drafts):
        crowd = Crowd(field.roll, field.fighters)
        crowd.rehearse()
        if crowd.lookups_in_a_round * STEPS_PER_LOOKUP <= len(drafts) ** 2:
            return crowd
    field.rehearse()
    return field


class _Entrant(NamedTuple):
    """An actor or a target, as it enters a turn."""

    draft: Any
    side: int
    place: int
    keys: Sequence[int] = ()
    """One for each search of its side, if they are known."""
    rests_on: Set[Array] = frozenset()
    """What its keys and its hit points are worked out from."""


class Crowd(Field):
    def __init__(self, roll: Roller, fighters: Sequence[Fighter]) -> None:
        super().__init__(roll, fighters)
        self.kinds.labels |= {("ageing", place): fighter.side for place, fighter in enumerate(fighters)}
        self._searches: list[dict[str, Array]] = []
        """For each side, its fighters' keys for each way that they are targeted."""
        self._visits = Visits()
        self.lookups_in_a_round = 0
        """Of fighters whom a tactic or a targeting rule names one by one."""
        self._entrants: dict[Choice, _Entrant] = {}

    def stands(self, side: int) -> bool:
        if not self._searches:
            return super().stands(side)
        targeting, keys = next(iter(self._searches[side].items()))
        return keys.look("count") > 0 if targeting == "random" else keys.look("least") < len(self.sides[side])

    def listed_at(self, place: int) -> Choice:
        return ChoiceByPlace(self.kinds, range(len(self.fighters)), place)

    @contextmanager
    def mustered(self) -> Iterator[None]:
        for side, drafts in enumerate(self.sides):
            ways = (_way(enemy) for enemy in self.fighters if enemy.side != side)
            keys = {way: [search_key(way, draft) for draft in drafts] for way in dict.fromkeys(ways)}
            self._searches.append({way: Array(keys[way], ANY_INTEGER) for way in keys})
        self._told_hp = Array([hp_of(draft) for draft in self.drafts], ANY_INTEGER)
        self._standing = Array([draft.is_standing() for draft in self.drafts], (0, 1))
        try:
            with lodged(self.drafts, self._visits):
                yield
        finally:
            self._searches = []

    def _learnt(self, trace: Trace) -> object:
        return super()._learnt(trace), sum(map(len, columns_of(self.drafts)))

    def _target(self, fighter: Fighter, actor: Any) -> Choice:
        side = 1 - fighter.side
        places, enemies = self.places[side], self.sides[side]
        if callable(fighter.targeting) or len(enemies) == 1:
            place = selected(target_marks(self.roll, fighter.targeting, actor, enemies), places)
        else:
            found = target_in(self.roll, fighter.targeting, self._searches[side][fighter.targeting])
            place = places[0] + logic.min(found, len(places) - 1)
        return ChoiceByPlace(self.kinds, places, place)

    def play(self, up: Choice, round: int, *, surely: bool = False) -> None:
        stands = self._standing[cast(ChoiceByPlace, up).place] > 0
        self.lookups_in_a_round = 0
        for actor, _, is_up in up.parts("actor"):
            fighter = self.fighters[actor.places[0]]
            # In a loop, even of one round, the batch engine works only on the trials that enter it.
            with when(is_up & stands & self.stands(1 - fighter.side)), repeat(1) as once:
                with self._reporting():
                    self._act(fighter, self._draft_of(actor), round)
                once.until(True)
            named = sum(isinstance(owner, int) for owner in self._visits.readers)
            self.lookups_in_a_round += named * len(actor.places)

    def end_round(self) -> None:
        everyone = range(len(self.fighters))
        with when(self.contested()), repeat(len(everyone)) as loop:
            anyone = self.listed_at(pick(loop.round, [0, *everyone]))
            for ageing, _, is_meant in anyone.parts("ageing"):
                with when(is_meant), self._reporting():
                    self.roll(self._draft_of(ageing).elapse(rounds=1))

    def _draft_of(self, choice: Choice) -> Any:
        draft, side = super()._draft_of(choice), self.fighters[choice.places[0]].side
        if len(choice.places) > 1:
            self._entrants[choice] = self._entrant(draft, side, cast(ChoiceByPlace, choice).place)
        return draft

    def _entrant(self, draft: Any, side: int, place: int) -> _Entrant:
        # Its hit points and keys are worked out afresh, to see which arrays they read.
        current_trace("a fight").epoch += 1
        self._visits.read.clear()
        hp_of(draft)
        keys = [anywhere(search_key(way, draft)) for way in self._searches[side]]
        return _Entrant(draft, side, place, keys, frozenset(self._visits.read))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Brings the searches and the story up to date with whomever the block changes."""
        self._visits.readers.clear()
        self._visits.written.clear()
        yield
        changed = []
        for owner, arrays in self._visits.written.items():
            if isinstance(owner, int):
                changed.append(_Entrant(self.drafts[owner], self.fighters[owner].side, owner))
            elif not arrays.isdisjoint(self._entrants[owner].rests_on):
                changed.append(self._entrants[owner])
        for entrant in sorted(changed, key=lambda each: each.side):
            self._catch_up(entrant)

    def _catch_up(self, entrant: _Entrant) -> None:
        draft, side, place, before, _ = entrant
        for at, (way, keys) in enumerate(self._searches[side].items()):
            key = search_key(way, draft)
            with when(not before or key != before[at]):
                keys[place - self.places[side][0]] = key
        report(draft, self._told_hp[place], self._standing[place] > 0)
        self._told_hp[place] = hp_of(draft)
        with when(not before or draft.is_standing() != (before[0] != 0)):
            self._standing[place] = draft.is_standing()


def _way(fighter: Fighter) -> str:
    """A rule that scores enemies needs only to know whether any stands."""
    return "first" if callable(fighter.targeting) else fighter.targeting
