"""A fight among many, in which a turn touches only those in it, and so takes no longer than among few."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from rollwright._fights.choices import Choice, ChoiceByPlace, anywhere, selected
from rollwright._fights.lodging import can_lodge, columns_of, lodged
from rollwright._fights.targeting import search_key, target_in, target_marks
from rollwright._fights.turns import Field, Fighter, must_be_apart, report
from rollwright._rules import logic
from rollwright._rules.arrays import Array, Visits, pick
from rollwright._rules.cells import ANY_INTEGER
from rollwright._rules.flow import repeat, when
from rollwright._rules.roller import Roller
from rollwright._rules.trace import Trace
from rollwright._rules.values import is_whole

STEPS_PER_LOOKUP = 4
"""A turn that names more than one in this many fighters is quicker with a step for every one."""


def rehearsed_field(roll: Roller, fighters: Sequence[Fighter]) -> Field:
    """A crowd, unless that cannot be, or its turns would look at many of the fighters anyway."""
    drafts = [fighter.draft for fighter in fighters]
    if (
        can_lodge(drafts)
        and not must_be_apart(fighters)
        and all(is_whole(getattr(each, "hp", 0)) for each in drafts)
    ):
        crowd = Crowd(roll, fighters)
        crowd.rehearse()
        if crowd.lookups_in_a_round * STEPS_PER_LOOKUP <= len(fighters) ** 2:
            return crowd
    field = Field(roll, fighters)
    field.rehearse()
    return field


class Crowd(Field):
    def __init__(self, roll: Roller, fighters: Sequence[Fighter]) -> None:
        super().__init__(roll, fighters)
        self._searches: list[dict[str, Array]] = []
        """For each side, its fighters' keys for each way that they are targeted."""
        self._visits = Visits()
        self.lookups_in_a_round = 0
        """Of fighters whom a tactic or a targeting rule names one by one."""
        self._keys_before: dict[Choice, list[int]] = {}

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
        self._told_hp = Array([getattr(draft, "hp", 0) for draft in self.drafts], ANY_INTEGER)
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

    def _draft_of(self, choice: Choice) -> Any:
        draft = super()._draft_of(choice)
        self._keys_before[choice] = list(map(anywhere, self._keys(choice.places[0], draft)))
        return draft

    def _keys(self, place: int, draft: Any) -> list[int]:
        return [search_key(way, draft) for way in self._searches[self.fighters[place].side]]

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
            self.lookups_in_a_round += len(actor.places) * sum(
                isinstance(each, int) for each in self._visits.read
            )

    def end_round(self) -> None:
        everyone = range(len(self.fighters))
        with when(self.contested()), repeat(len(everyone)) as loop:
            for _, draft, is_meant in self._by_kind(
                self.listed_at(pick(loop.round, [0, *everyone])), "ageing"
            ):
                with when(is_meant), self._reporting():
                    self.roll(draft.elapse(rounds=1))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        self._visits.read.clear()
        self._visits.written.clear()
        yield
        for writer in sorted(
            self._visits.written, key=lambda each: each if isinstance(each, int) else each.places[0]
        ):
            if isinstance(writer, ChoiceByPlace):
                draft = super()._draft_of(writer)
                self._catch_up(writer.places[0], writer.place, draft, self._keys_before[writer])
            elif isinstance(writer, int):
                self._catch_up(writer, writer, self.drafts[writer], None)

    def _catch_up(self, alike: int, place: int, draft: Any, keys_before: Sequence[int] | None) -> None:
        """Brings the searches and the story up to date with a fighter, on the side of the one at `alike`."""
        side = self.fighters[alike].side
        for at, (keys, key) in enumerate(
            zip(self._searches[side].values(), self._keys(alike, draft), strict=True)
        ):
            with when(keys_before is None or key != keys_before[at]):
                keys[place - self.places[side][0]] = key
        report(draft, self._told_hp[place], self._standing[place] > 0)
        self._told_hp[place] = getattr(draft, "hp", 0)
        with when(keys_before is None or draft.is_standing() != (keys_before[0] != 0)):
            self._standing[place] = draft.is_standing()


def _way(fighter: Fighter) -> str:
    """A rule that scores enemies needs only to know whether any stands."""
    return "first" if callable(fighter.targeting) else fighter.targeting
