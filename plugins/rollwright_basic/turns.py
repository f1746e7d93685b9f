"""The action economy: a turn's actions, a round's reactions, and spending focus, mana and destiny."""

import rollwright as rw
from rollwright_basic.gear import HALF_ACTIONS, REACTIONS
from rollwright_basic.sheet import Sheet


class Combatant(Sheet):
    phase: str = rw.status(
        "out_of_combat", "waiting", "own_turn", doc="Actions are counted only while in combat."
    )
    half_actions_used: rw.Amount = 0
    reactions_used: rw.Amount = 0

    @property
    def actions_left(self) -> float:
        """What is left of the turn, in full actions."""
        halves = rw.max(2 * self.actions - self.half_actions_used, 0)
        return rw.choose(self.phase == "waiting", 0, halves) / 2

    @property
    def reactions_left(self) -> int:
        return rw.max(self.reactions - self.reactions_used, 0)

    @rw.action
    def start_combat(self, roll: rw.Roller) -> None:
        """Joins a combat, to wait for a turn."""
        self.phase, self.half_actions_used, self.reactions_used = "waiting", 0, 0

    @rw.action
    def start_turn(self, roll: rw.Roller) -> None:
        """Begins a turn of combat, with all its actions."""
        self.phase, self.half_actions_used = "own_turn", 0

    @rw.action
    def end_turn(self, roll: rw.Roller) -> None:
        """Gives up what is left of the turn."""
        rw.require(self.phase == "own_turn", "there is no turn to end")
        self.phase = "waiting"

    @rw.action
    def end_combat(self, roll: rw.Roller) -> None:
        """Leaves combat, so that actions are no longer counted."""
        self.phase, self.half_actions_used, self.reactions_used = "out_of_combat", 0, 0

    @rw.action
    def elapse(self, roll: rw.Roller, rounds: rw.Amount = 0, seconds: rw.Amount = 0) -> None:
        """Time passes, and conditions run down. A new round brings back reactions."""
        roll(super().elapse(rounds, seconds))
        with rw.when(rounds > 0):
            self.reactions_used = 0

    @rw.action
    def act(self, roll: rw.Roller, timing: str = "full", count: rw.Amount = 1) -> None:
        """Uses up full, half, free or extended actions, or reactions (interrupt or reflex)."""
        timing = rw.match_name(timing, [*HALF_ACTIONS, *REACTIONS], "timing")
        if timing in REACTIONS:
            rw.require(count <= self.reactions_left, f"{self.reactions_left} reactions are left this round")
            self.reactions_used += count
        elif timing == "extended":
            rw.require(self.phase == "out_of_combat", "an extended action cannot be taken in combat")
        elif timing != "free":
            with rw.when(self.phase != "out_of_combat"):
                halves, left = count * HALF_ACTIONS[timing], 2 * self.actions - self.half_actions_used
                rw.require(self.phase == "own_turn", f"a {timing} action has to wait for one's own turn")
                rw.require(halves <= left, f"this takes {halves} half actions, and the turn has {left} left")
                self.half_actions_used += halves

    @rw.action
    def spend(
        self, roll: rw.Roller, focus: rw.Amount = 0, mana: rw.Amount = 0, destiny: rw.Amount = 0
    ) -> None:
        """Pays focus, mana and destiny: all of it, or none."""
        rw.require(focus <= self.focus, f"this takes {focus} focus, of {self.focus} left")
        rw.require(mana <= self.mana, f"this takes {mana} mana, of {self.mana} left")
        rw.require(destiny <= self.destiny, f"this takes {destiny} destiny, of {self.destiny} left")
        self.focus -= focus
        self.mana -= mana
        self.destiny -= destiny
