"""The whole character, and how each class spends its turn in a duel or battle."""

import rollwright as rw

from .magic import Caster


class Creature(Caster):
    def take_turn(self, roll: rw.Roller, target: "Creature") -> None:
        if self.character_class == "wizard":
            slot = self.best_slot
            with rw.when(slot > 0):
                roll(self.magic_missile(target, slot))
            with rw.when(slot == 0):
                roll(self.fire_bolt(target))
            return

        # Shield of faith is a bonus action, so a cleric still attacks.
        if self.character_class == "cleric":
            with rw.when((self.best_slot > 0) & rw.not_(self.shielded_by_faith.active)):
                roll(self.shield_of_faith(self.best_slot))
        with rw.repeat(self.attacks) as loop:
            roll(self.attack(target))
            loop.until(target.hp == 0)
