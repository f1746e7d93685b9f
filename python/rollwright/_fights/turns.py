"""One turn of a fight: who acts, on whom, and what their tactics make of it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from rollwright._fights.chosen import Choice
from rollwright._fights.tactics import Tactic, Turn, tests_identity
from rollwright._fights.targeting import Targeting, first_of, target_marks
from rollwright._rules.flow import note, repeat, when
from rollwright._rules.logic import any_of, not_
from rollwright._rules.roller import Roller
from rollwright._rules.trace import rule_error


class Fighter(NamedTuple):
    role: str
    draft: Any
    side: int
    targeting: Targeting
    tactic: Tactic | None


class Field:
    """Everyone in a fight. A turn is traced once for each kind of actor and each kind of target."""

    def __init__(self, roll: Roller, fighters: Sequence[Fighter]) -> None:
        self._roll, self.fighters = roll, fighters
        self.sides = [tuple(each.draft for each in fighters if each.side == side) for side in (0, 1)]
        self._is_sorted = False
        self._kinds: dict[Hashable, Hashable] = {}
        # Where `ally is turn.actor` must come out right, nobody can stand in for anybody else.
        apart = any(
            map(tests_identity, {rule for each in fighters for rule in (each.targeting, each.tactic)})
        )
        for place, fighter in enumerate(fighters):
            self._kinds["actor", place] = (
                place if apart else (fighter.side, fighter.targeting, fighter.tactic)
            )
            self._kinds["target", place] = place if apart else fighter.side

    def stands(self, side: int) -> bool:
        # From last to first, as targeting goes, so that the two share their steps.
        return any_of(draft.is_standing() for draft in reversed(self.sides[side]))

    def contested(self) -> bool:
        return self.stands(0) & self.stands(1)

    def sort_into_kinds(self) -> None:
        """Tells fighters apart only by what a turn reads: a target's weapon, say, is seldom of interest.

        It finds that out by rehearsing a turn in a loop that never runs, and which the engines drop.
        """
        count, rehearsed = len(self.fighters), None
        while rehearsed != self._kinds:
            rehearsed = dict(self._kinds)
            with when(False), repeat(count + 1) as loop:
                self.play([loop.round == place + 1 for place in range(count)], loop.round)
        self._is_sorted = True

    def _tell_apart(self, part: str, places: Sequence[int], found: Sequence[Hashable]) -> None:
        if self._is_sorted:
            raise rule_error("a turn must read the same things each time that it is traced")
        for place, label in zip(places, found, strict=True):
            self._kinds[part, place] = self._kinds[part, place], label

    def _chosen(
        self, part: str, places: Iterable[int], flags: Sequence[bool], marks: Sequence[bool]
    ) -> Iterator[tuple[Fighter, Choice, Any]]:
        """For each kind among the places that may be meant: a fighter of it, the choice, and its draft."""
        kinds: dict[Hashable, list[tuple[int, bool, bool]]] = {}
        for place, flag, mark in zip(places, flags, marks, strict=True):
            if flag is not False:
                kinds.setdefault(self._kinds[part, place], []).append((place, flag, mark))
        for members in kinds.values():
            alike, their_flags, their_marks = zip(*members, strict=True)
            choice = Choice(their_flags, their_marks, partial(self._tell_apart, part, alike), {})
            yield self.fighters[alike[0]], choice, choice.merge([self.fighters[at].draft for at in alike])

    def play(self, is_up: Sequence[bool], round: int, *, surely: bool = False) -> None:
        """The turn of the fighter whose flag holds, if it and any enemy stand, as they may `surely` do."""
        with self.reporting():
            for fighter, choice, actor in self._chosen("actor", range(len(is_up)), is_up, is_up):
                with when(
                    surely or any_of(choice.flags) & actor.is_standing() & self.stands(1 - fighter.side)
                ):
                    self._act(fighter, actor, round)

    def _act(self, fighter: Fighter, actor: Any, round: int) -> None:
        roll, allies, enemies = self._roll, self.sides[fighter.side], self.sides[1 - fighter.side]
        places = [place for place, other in enumerate(self.fighters) if other.side != fighter.side]
        marks = target_marks(roll, fighter.targeting, actor, enemies)
        for _, choice, target in self._chosen("target", places, first_of(marks), marks):
            with when(len(choice.flags) == len(enemies) or any_of(choice.flags)):
                turn = Turn(actor, target, allies, enemies, round, roll)
                note(f"{actor} faces {target}")
                if fighter.tactic:
                    fighter.tactic(roll, turn)
                with when(not_(turn.spent)):
                    actor.take_turn(roll, target)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Narrates whose hit points the block changed, and who fell in it."""
        drafts = [fighter.draft for fighter in self.fighters]
        before = [(getattr(draft, "hp", 0), draft.is_standing()) for draft in drafts]
        yield
        for draft, (hp, stood) in zip(drafts, before, strict=True):
            stands = draft.is_standing()
            if (changed := getattr(draft, "hp", 0) != hp) is not False:
                with when(changed & stands):
                    note(f"  {draft} has {draft.hp} hp left")
            if (fell := stood > stands) is not False:
                with when(fell):
                    note(f"  {draft} falls")
