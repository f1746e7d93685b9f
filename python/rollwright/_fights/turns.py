"""One turn of a fight: who acts, on whom, and what their tactics make of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from rollwright._fights.choices import Choice, ChoiceByFlags, Kinds
from rollwright._fights.chosen import merge
from rollwright._fights.identity import tests_identity
from rollwright._fights.tactics import Tactic, Turn
from rollwright._fights.targeting import Targeting, first_of, target_marks
from rollwright._rules.flow import note, repeat, when
from rollwright._rules.logic import any_of, not_
from rollwright._rules.roller import Roller
from rollwright._rules.trace import Trace, current_trace


class Fighter(NamedTuple):
    role: str
    draft: Any
    side: int
    targeting: Targeting
    tactic: Tactic | None


def _must_be_apart(fighters: Sequence[Fighter]) -> bool:
    """Where `ally is turn.actor` must come out right, nobody can stand in for anybody else."""
    rules = {rule for each in fighters for rule in (each.targeting, each.tactic) if callable(rule)}
    return bool(rules) and tests_identity(rules, {each.draft.__class__ for each in fighters})


class Field:
    """Everyone in a fight. A turn is traced once for each kind of actor and each kind of target."""

    def __init__(self, roll: Roller, fighters: Sequence[Fighter]) -> None:
        self.roll, self.fighters, self.kinds = roll, fighters, Kinds()
        self.drafts = [fighter.draft for fighter in fighters]
        self.places = [[at for at, each in enumerate(fighters) if each.side == side] for side in (0, 1)]
        self.sides = [tuple(self.drafts[place] for place in places) for places in self.places]
        self.is_apart = _must_be_apart(fighters)
        for place, (_, _, side, targeting, tactic) in enumerate(fighters):
            self.kinds.labels["actor", place] = place if self.is_apart else (side, targeting, tactic)
            self.kinds.labels["target", place] = place if self.is_apart else side

    def stands(self, side: int) -> bool:
        # From last to first, as targeting goes, so that the two share their steps.
        return any_of(draft.is_standing() for draft in reversed(self.sides[side]))

    def contested(self) -> bool:
        return self.stands(0) & self.stands(1)

    def whoever(self, is_up: Sequence[bool]) -> Choice:
        return ChoiceByFlags(self.kinds, range(len(is_up)), is_up, is_up)

    def listed_at(self, place: int) -> Choice:
        return self.whoever([place == each for each in range(len(self.fighters))])

    def mustered(self) -> AbstractContextManager[None]:
        """Goes around the rounds."""
        return nullcontext()

    def rehearse(self) -> None:
        """Tells fighters apart only by what a turn reads: a target's weapon, say, is seldom of interest.

        It finds that out, and what a round changes, in a loop that never runs and that the engines drop.
        """
        learnt, trace, count = None, current_trace("a fight"), len(self.fighters)
        while (known := self._learnt(trace)) != learnt:
            learnt = known
            with when(False), trace.rehearsing(), self.mustered(), repeat(count) as loop:
                self.play(self.listed_at(loop.round - 1), loop.round)
                self.end_round()
        self.kinds.is_final = True

    def _learnt(self, trace: Trace) -> object:
        return dict(self.kinds.labels), len(trace.varying), len(trace.written.get((), ()))

    def play(self, up: Choice, round: int, *, surely: bool = False) -> None:
        """The turn of the fighter who is up, if it and any enemy stand, as they may `surely` do."""
        with self._reporting():
            for fighter, actor, is_up in self._by_kind(up, "actor"):
                with when(surely or is_up & actor.is_standing() & self.stands(1 - fighter.side)):
                    self._act(fighter, actor, round)

    def end_round(self) -> None:
        with when(self.contested()), self._reporting():
            for draft in self.drafts:
                self.roll(draft.elapse(rounds=1))

    def _by_kind(self, choice: Choice, topic: str) -> Iterator[tuple[Fighter, Any, bool]]:
        """For each kind among the candidates: a fighter of it, its draft, and whether it is the one meant."""
        for part, _, is_meant in choice.parts(topic):
            yield self.fighters[part.places[0]], self._draft_of(part), is_meant

    def _draft_of(self, choice: Choice) -> Any:
        return merge(choice, [self.drafts[place] for place in choice.places])

    def _target(self, fighter: Fighter, actor: Any) -> Choice:
        marks = target_marks(self.roll, fighter.targeting, actor, self.sides[1 - fighter.side])
        return ChoiceByFlags(self.kinds, self.places[1 - fighter.side], first_of(marks), marks)

    def _act(self, fighter: Fighter, actor: Any, round: int) -> None:
        roll, allies, enemies = self.roll, self.sides[fighter.side], self.sides[1 - fighter.side]
        for _, target, is_target in self._by_kind(self._target(fighter, actor), "target"):
            with when(is_target):
                turn = Turn(actor, target, allies, enemies, round, roll)
                note(f"{actor} faces {target}")
                if fighter.tactic:
                    fighter.tactic(roll, turn)
                with when(not_(turn.spent)):
                    actor.take_turn(roll, target)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Narrates whose hit points the block changed, and who fell in it."""
        before = [(hp_of(draft), draft.is_standing()) for draft in self.drafts]
        yield
        for draft, (hp, stood) in zip(self.drafts, before, strict=True):
            report(draft, hp, stood)


def hp_of(draft: Any) -> int:
    """0 in a game that has none."""
    return getattr(draft, "hp", 0)


def report(draft: Any, hp_before: int, stood: bool) -> None:
    stands = draft.is_standing()
    if (changed := hp_of(draft) != hp_before) is not False:
        with when(changed & stands):
            note(f"  {draft} has {draft.hp} hp left")
    if (fell := stood > stands) is not False:
        with when(fell):
            note(f"  {draft} falls")
