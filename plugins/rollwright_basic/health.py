"""Taking damage, and recovering from it."""

from collections.abc import Mapping

import rollwright as rw
from rollwright_basic.gear import points_against
from rollwright_basic.turns import Combatant


class Survivor(Combatant):
    @rw.action
    def take_damage(self, roll: rw.Roller, amount: rw.Amount, kind: str = "physical") -> Mapping[str, int]:
        """Takes a d6 off for each resistance and adds one for each vulnerability. Endurance goes first."""
        resistance = points_against(kind, self.resistance)
        vulnerability = points_against(kind, self.vulnerability)
        for source in (*self.abilities, *self.items):
            resistance += source.active * points_against(kind, source.resistance)
            vulnerability += source.active * points_against(kind, source.vulnerability)
        with rw.when(amount > 0):
            altered = (
                amount - roll(f"{resistance}d6", "resistance") + roll(f"{vulnerability}d6", "vulnerability")
            )
        damage = rw.max(rw.choose(amount > 0, altered, 0), 0)
        self.hp -= damage
        return {"damage": damage}

    @rw.action
    def gain_endurance(self, roll: rw.Roller, amount: rw.Amount) -> None:
        """Keeps the higher of the old endurance and the new."""
        self.endurance = rw.max(self.endurance, amount)

    @rw.action
    def end_scene(self, roll: rw.Roller) -> None:
        """Loses all endurance, and ends any combat."""
        roll(self.trigger("scene_ends"))
        roll(self.end_combat())

    @rw.action
    def receive_treatment(self, roll: rw.Roller, dice: rw.Amount = 1) -> rw.Outputs:
        """Medical treatment: spends resolve dice, and heals what they show."""
        rw.require(dice <= self.resolve, f"this takes {dice} resolve dice, of {self.resolve} left")
        before = self.hp
        self.resolve -= dice
        self.hp += roll(f"{dice}d{self.resolve_die}", "resolve")
        return {"healed": self.hp - before}

    @rw.action
    def short_rest(self, roll: rw.Roller, dice: rw.Amount = 0) -> rw.Outputs:
        """Spends resolve dice to heal, and refills focus."""
        roll(self.act("extended"))
        healing = roll(self.receive_treatment(dice))
        roll(self.trigger("short_rest"))
        return healing

    @rw.action
    def full_rest(self, roll: rw.Roller) -> None:
        """Refills hp, resolve, mana and focus."""
        roll(self.act("extended"))
        roll(self.trigger("full_rest"))
