"""One turn of a fight: who acts, on whom, and what their tactics make of it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from rollwright._characters.character import Character
from rollwright._characters.drafts import Arguments
from rollwright._characters.state import open_model
from rollwright._fights.chosen import Choice, UnlikeError
from rollwright._fights.targeting import Targeting, first_of, target_marks
from rollwright._rules.flow import Variable, note, repeat, when
from rollwright._rules.logic import any_of, not_
from rollwright._rules.roller import Deed, Roller, allowed

C = TypeVar("C", bound=Character, covariant=True)
_when = when


class Turn(Generic[C]):
    """What a tactic is given. Unless the tactic spends the turn, the actor then takes its usual one."""

    def __init__(
        self, roll: Roller, actor: C, target: C, allies: Sequence[C], enemies: Sequence[C], round: int
    ) -> None:
        self.actor, self.target, self.round = actor, target, round
        self.allies = allies
        """The actor's whole side, in the order listed, with the actor itself and the fallen."""
        self.enemies = enemies
        self._roll, self._spent = roll, Variable(False)

    @property
    def spent(self) -> bool:
        return self._spent.value

    def take(self, action: Deed[Any], *, when: object = True) -> None:
        """Spends the turn on a called action, if the turn is unspent, `when` holds and the action is allowed."""
        with _when(not_(self.spent)), _when(when), _when(allowed(action)):
            self._roll(action)
            self.end()

    def end(self) -> None:
        """Spends the turn on nothing more."""
        self._spent.value = True


Tactic: TypeAlias = Callable[[Roller, Turn[Any]], object]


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
        self.sides = [[fighter.draft for fighter in fighters if fighter.side == side] for side in (0, 1)]
        self._kinds: dict[Hashable, Hashable] = {}
        for place, fighter in enumerate(fighters):
            self._kinds["actor", place] = fighter.side, fighter.targeting, fighter.tactic
            self._kinds["target", place] = fighter.side

    def stands(self, side: int) -> bool:
        # From last to first, as targeting goes, so that the two share their steps.
        return any_of(draft.is_standing() for draft in reversed(self.sides[side]))

    def contested(self) -> bool:
        return self.stands(0) & self.stands(1)

    def sort_into_kinds(self) -> None:
        """Tells fighters apart only by what a turn reads: a target's weapon, say, is seldom of interest."""
        while True:
            try:
                return self._rehearse()
            except UnlikeError as unlike:
                for candidate, label in unlike.labels.items():
                    self._kinds[candidate] = self._kinds[candidate], label

    def _rehearse(self) -> None:
        """Traces a turn into a program that is thrown away."""
        scratch = Arguments(tuple(each.draft._holder.read.content for each in self.fighters), open_model)
        reads = scratch.reads
        with scratch.trace.running():
            understudies = [
                fighter._replace(draft=scratch.entry(reads.item(reads.root, place, (fighter.role,))))
                for place, fighter in enumerate(self.fighters)
            ]
            field = Field(Roller(scratch.trace), understudies)
            field._kinds = self._kinds
            with repeat(len(understudies) + 1) as loop:
                field.play([loop.round == place + 1 for place in range(len(understudies))], loop.round)

    def _chosen(self, part: str, among: Choice) -> Iterator[tuple[Fighter, Choice, Any]]:
        """For each kind among the places that may be meant: a fighter of it, the choice, and its draft."""
        kinds: dict[Hashable, list[tuple[Any, bool, bool]]] = {}
        for place, flag, mark in zip(*among, strict=True):
            if flag is not False:
                kinds.setdefault(self._kinds[part, place], []).append((place, flag, mark))
        for members in kinds.values():
            places, flags, marks = zip(*members, strict=True)
            choice = Choice([(part, place) for place in places], flags, marks)
            yield self.fighters[places[0]], choice, choice.merge([self.fighters[at].draft for at in places])

    def play(self, is_up: Sequence[bool], round: int, *, surely: bool = False) -> None:
        """The turn of the fighter whose flag holds, if it and any enemy stand, as they may `surely` do."""
        with self.reporting():
            for fighter, choice, actor in self._chosen("actor", Choice(range(len(is_up)), is_up, is_up)):
                with when(
                    surely or any_of(choice.flags) & actor.is_standing() & self.stands(1 - fighter.side)
                ):
                    self._act(fighter, actor, round)

    def _act(self, fighter: Fighter, actor: Any, round: int) -> None:
        roll, allies, enemies = self._roll, self.sides[fighter.side], self.sides[1 - fighter.side]
        places = [place for place, other in enumerate(self.fighters) if other.side != fighter.side]
        marks = target_marks(roll, fighter.targeting, actor, enemies)
        for _, choice, target in self._chosen("target", Choice(places, first_of(marks), marks)):
            with when(len(choice.flags) == len(enemies) or any_of(choice.flags)):
                turn = Turn(roll, actor, target, allies, enemies, round)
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
