"""Combat: armor class, initiative, attack rolls and critical hits."""

from typing import ClassVar

import rollwright as rw

from .abilities import d20
from .health import Mortal
from .tables import ARMOR, FIGHTER_ATTACKS, WEAPONS, Damage


class Combatant(Mortal):
    seconds_per_round: ClassVar = 6
    rerolls_tied_order: ClassVar = True

    weapon: str = rw.choice(*WEAPONS, default="longsword")
    armor: str = rw.choice(*ARMOR, default="none")
    shield: bool = False

    @rw.derived
    def armor_class(self) -> int:
        armor, dexterity = ARMOR[self.armor], self.modifier("dexterity")
        agility = {"light": dexterity, "medium": rw.min(dexterity, 2), "heavy": 0}[armor.weight]
        return armor.base + agility + rw.choose(self.shield, 2, 0)

    @rw.derived
    def weapon_modifier(self) -> int:
        return rw.max(self.modifier(ability) for ability in WEAPONS[self.weapon].abilities)

    @rw.derived
    def attacks(self) -> int:
        return FIGHTER_ATTACKS[self.level] if self.character_class == "fighter" else 1

    def turn_order(self, roll: rw.Roller) -> tuple[int]:
        return (roll("1d20", "initiative") + self.modifier("dexterity"),)

    def attack_roll(
        self,
        roll: rw.Roller,
        target: "Combatant",
        modifier: int,
        damage: Damage,
        advantage: bool = False,
        disadvantage: bool = False,
    ) -> rw.Outputs:
        """A 1 always misses. A 20 always hits, and doubles the damage dice but not their bonus."""
        natural = d20(roll, advantage | (target.hp == 0), disadvantage)
        total = natural + modifier + self.proficiency_bonus
        critical = natural == 20
        hit = critical | ((natural > 1) & (total >= target.armor_class))
        with rw.when(hit):
            dice = damage.dice * rw.choose(critical, 2, 1)
            amount = rw.max(0, roll(f"{dice}d{damage.sides}", damage.type) + damage.bonus)
            dealt = roll(target.take_damage(amount, damage.type, critical))["damage"]
        return {"hit": hit, "critical": critical, "damage": rw.choose(hit, dealt, 0)}

    @rw.action
    def attack(
        self, roll: rw.Roller, target: "Combatant", advantage: bool = False, disadvantage: bool = False
    ) -> rw.Outputs:
        """One weapon attack. The same ability modifier goes on the attack roll and on the damage."""
        self.require_conscious()
        damage = WEAPONS[self.weapon].damage._replace(bonus=self.weapon_modifier)
        return self.attack_roll(roll, target, self.weapon_modifier, damage, advantage, disadvantage)
