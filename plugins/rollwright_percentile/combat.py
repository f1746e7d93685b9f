"""Skill checks, contests of power, and blows."""

from collections.abc import Mapping

import rollwright as rw
from rollwright_percentile.creation import Recruit
from rollwright_percentile.spells import COMBAT_ENDS, HOUR

NO_DAMAGE_MODIFIER = {"archery", "crossbow"}


class Fighter(Recruit):
    seconds_per_round = 12

    @rw.action
    def skill_check(self, roll: rw.Roller, skill: str, modifier: int = 0) -> rw.Outputs:
        """Rolls d100 at or under a skill's chance."""
        chance = rw.max(self.chance(skill) + modifier, 0)
        return {"success": roll("1d100", skill) <= chance, "chance": chance}

    @rw.action
    def power_contest(self, roll: rw.Roller, target: "Fighter") -> Mapping[str, bool]:
        """Power against power: 50%, and 5% for each point of difference."""
        chance = rw.clamp(50 + 5 * (self.power - target.power), 5, 95)
        return {"success": roll("1d100", "power") <= chance}

    @rw.action
    def attack(self, roll: rw.Roller, target: "Fighter") -> rw.Outputs:
        """A check of the weapon's skill, the target's parry, then damage less armor."""
        hit = roll("1d100", "attack") <= self.attack_chance
        parried, damage = rw.Variable(False), rw.Variable(0)
        with rw.when(hit & target.parries):
            parried.value = roll("1d100", "parry") <= target.parry_chance
        with rw.when(hit & rw.not_(parried.value)):
            blow = roll(self.weapon_damage, "weapon") + self.damage_bonus
            if self.weapon.skill not in NO_DAMAGE_MODIFIER:
                blow += roll(self.damage_modifier, "damage modifier")
            damage.value = rw.max(blow - target.armor, 0)
        target.hp -= damage.value
        with rw.when(target.hp == 0):
            roll(self.end_combat())
        return {"hit": hit, "parried": parried.value, "damage": damage.value}

    @rw.action
    def rest(self, roll: rw.Roller) -> None:
        """A night's sleep, which refills magic points. It takes eight hours."""
        roll(self.elapse(seconds=8 * HOUR))
        roll(self.trigger("rest"))

    @rw.action
    def end_combat(self, roll: rw.Roller) -> None:
        """The engagement with one opponent is over, and so are the spells that last one combat."""
        roll(self.trigger(COMBAT_ENDS))

    def turn_order(self, roll: rw.Roller) -> tuple[int, ...]:
        return -self.strike_rank, self.dexterity
