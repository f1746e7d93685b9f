"""Spellcasting: slots up to 3rd level, concentration, and five spells."""

import rollwright as rw

from .combat import Combatant
from .tables import CANTRIP_DICE, SPELL_SLOTS, Damage


class Caster(Combatant):
    slots_1: int = rw.pool(maximum="max_slots_1", refills="long rest")
    slots_2: int = rw.pool(maximum="max_slots_2", refills="long rest")
    slots_3: int = rw.pool(maximum="max_slots_3", refills="long rest")

    shielded_by_faith = rw.effect(rw.add("armor_class", 2), seconds=10 * 60)

    def full_slots(self, slot: int) -> int:
        return SPELL_SLOTS[self.level][slot - 1] if self.training.spells else 0

    @rw.derived
    def max_slots_1(self) -> int:
        return self.full_slots(1)

    @rw.derived
    def max_slots_2(self) -> int:
        return self.full_slots(2)

    @rw.derived
    def max_slots_3(self) -> int:
        return self.full_slots(3)

    @rw.derived
    def best_slot(self) -> int:
        """The level of the highest slot left, or 0."""
        return rw.max(rw.choose(self.number(f"slots_{slot}") > 0, slot, 0) for slot in (1, 2, 3))

    @rw.derived
    def spell_modifier(self) -> int:
        ability = self.training.casts_with
        return self.modifier(ability) if ability else 0

    @rw.derived
    def spell_save_dc(self) -> int:
        return 8 + self.proficiency_bonus + self.spell_modifier

    def cast(self, spell: str, slot: int | None = None) -> None:
        """A spell must be on the class's list, and spends a slot unless it is a cantrip."""
        self.require_conscious()
        rw.require(spell in self.training.spells, f"a {self.character_class} cannot cast {spell}")
        if slot is not None:
            left = sum(rw.choose(slot == level, self.number(f"slots_{level}"), 0) for level in (1, 2, 3))
            rw.require(left > 0, f"no spell slot of level {slot} is left")
            self.slots_1 -= slot == 1
            self.slots_2 -= slot == 2
            self.slots_3 -= slot == 3

    def after_damage(self, roll: rw.Roller, amount: int) -> None:
        """Concentration ends at 0 hit points, or on a failed Constitution save against half the damage."""
        with rw.when(self.hp == 0):
            self.shielded_by_faith.end()
        with rw.when(self.shielded_by_faith.active):
            held = roll(self.save("constitution", dc=rw.max(10, amount // 2)))["success"]
            with rw.when(rw.not_(held)):
                self.shielded_by_faith.end()

    @rw.action
    def fire_bolt(
        self, roll: rw.Roller, target: Combatant, advantage: bool = False, disadvantage: bool = False
    ) -> rw.Outputs:
        """Cantrip. A spell attack for 1d10 fire, with another die at levels 5, 11 and 17."""
        self.cast("fire bolt")
        damage = Damage(CANTRIP_DICE[self.level], 10, "fire")
        return self.attack_roll(roll, target, self.spell_modifier, damage, advantage, disadvantage)

    @rw.action
    def magic_missile(self, roll: rw.Roller, target: Combatant, slot: int = 1) -> rw.Outputs:
        """Three darts of 1d4 + 1 force that never miss, and another for each higher slot level."""
        self.cast("magic missile", slot)
        darts = 2 + slot
        return roll(target.take_damage(roll(f"{darts}d4", "force") + darts, "force"))

    @rw.action
    def burning_hands(self, roll: rw.Roller, targets: list[Combatant], slot: int = 1) -> rw.Outputs:
        """3d6 fire, and another die for each higher slot level. A Dexterity save halves it."""
        self.cast("burning hands", slot)
        fire = roll(f"{2 + slot}d6", "fire")
        dealt = 0
        for target in targets:
            saved = roll(target.save("dexterity", dc=self.spell_save_dc))["success"]
            amount = rw.choose(saved & target.is_standing(), fire // 2, fire)
            dealt += roll(target.take_damage(amount, "fire"))["damage"]
        return {"damage": dealt}

    @rw.action
    def cure_wounds(self, roll: rw.Roller, target: Combatant | None = None, slot: int = 1) -> rw.Outputs:
        """Heal 1d8 for each slot level, plus the spellcasting modifier. With no target, heal oneself."""
        self.cast("cure wounds", slot)
        patient = self if target is None else target
        return roll(patient.heal(rw.max(0, roll(f"{slot}d8", "healing") + self.spell_modifier)))

    @rw.action
    def shield_of_faith(self, roll: rw.Roller, slot: int = 1) -> None:
        """+2 armor class for 10 minutes, while the caster concentrates."""
        self.cast("shield of faith", slot)
        self.shielded_by_faith.start()
