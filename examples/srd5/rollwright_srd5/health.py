"""Damage and healing: hit points, resistance, temporary hit points, and dropping to 0."""

from typing import Annotated

import rollwright as rw

from .abilities import Abilities, d20
from .tables import DAMAGE_TYPES

DamageType = Annotated[str, rw.one_of(DAMAGE_TYPES, "damage type")]


class Mortal(Abilities):
    hp: int = rw.pool(maximum="max_hp")
    temporary_hp: int = rw.pool(shields="hp", empties="long rest")
    death_successes: int = rw.pool(maximum=3, starts=0)
    death_failures: int = rw.pool(maximum=3, starts=0)
    stable: bool = False
    dead: bool = False
    resistances: tuple[DamageType, ...] = ()
    vulnerabilities: tuple[DamageType, ...] = ()
    immunities: tuple[DamageType, ...] = ()

    @rw.derived
    def max_hp(self) -> int:
        """The hit die's highest face at 1st level and its average after that, with Constitution each time."""
        die, constitution = self.training.hit_die, self.modifier("constitution")
        return die + constitution + (self.level - 1) * rw.max(1, die // 2 + 1 + constitution)

    @rw.derived
    def dying(self) -> bool:
        return (self.hp == 0) & rw.not_(self.stable | self.dead)

    def is_standing(self) -> bool:
        return (self.hp > 0) & rw.not_(self.dead)

    def require_conscious(self) -> None:
        rw.require(self.is_standing(), "an unconscious or dead creature cannot act")

    def reset_death_saves(self) -> None:
        self.death_successes = self.death_failures = 0

    def fail_death_saves(self, count: int) -> None:
        self.stable = False
        self.death_failures += count
        self.dead |= self.death_failures == 3

    @rw.action
    def take_damage(
        self, roll: rw.Roller, amount: rw.Amount, damage_type: DamageType, critical: bool = False
    ) -> dict[str, int]:
        """Immunity, resistance and vulnerability apply in that order, and temporary hit points go first."""
        if damage_type in self.immunities:
            amount = 0
        if damage_type in self.resistances:
            amount //= 2
        if damage_type in self.vulnerabilities:
            amount *= 2

        left_over = amount - self.temporary_hp - self.hp
        with rw.when((self.hp == 0) & (left_over > 0)):
            self.fail_death_saves(rw.choose(critical, 2, 1))
        self.dead |= left_over >= self.max_hp
        self.hp -= amount
        with rw.when(amount > 0):
            self.after_damage(roll, amount)
        return {"damage": amount}

    def after_damage(self, roll: rw.Roller, amount: int) -> None:
        """Later chapters add to what damage does."""

    @rw.action
    def heal(self, roll: rw.Roller, amount: rw.Amount) -> dict[str, int]:
        """Any healing wakes a creature at 0 hit points."""
        rw.require(rw.not_(self.dead), "the dead cannot be healed")
        healed = rw.min(amount, self.max_hp - self.hp)
        with rw.when(healed > 0):
            self.hp += healed
            self.stable = False
            self.reset_death_saves()
        return {"healed": healed}

    @rw.action
    def gain_temporary_hp(self, roll: rw.Roller, amount: rw.Amount) -> None:
        """Temporary hit points never add up: the creature keeps the larger lot."""
        self.temporary_hp = rw.max(self.temporary_hp, amount)

    @rw.action
    def death_save(self, roll: rw.Roller, advantage: bool = False) -> rw.Outputs:
        """10 or more succeeds. A 1 is two failures, and a 20 restores a hit point. Three of a kind decide."""
        rw.require(self.dying, "only a dying creature makes death saves")
        natural = d20(roll, advantage)
        with rw.when(natural < 10):
            self.fail_death_saves(rw.choose(natural == 1, 2, 1))
        with rw.when(natural >= 10):
            self.death_successes += 1
        with rw.when(natural == 20):
            roll(self.heal(1))
        with rw.when(self.death_successes == 3):
            self.stable = True
            self.reset_death_saves()
        return {"success": natural >= 10}

    @rw.action
    def death_saves(self, roll: rw.Roller, advantage: bool = False) -> rw.Outputs:
        """Make death saves with no help, until the creature wakes, is stable or dies."""
        with rw.repeat() as loop:
            roll(self.death_save(advantage))
            loop.until(rw.not_(self.dying))
        fate = rw.choose(self.dead, "dead", rw.choose(self.stable, "stable", "awake"))
        return {"survived": rw.not_(self.dead), "fate": fate, "saves": loop.round}

    @rw.action
    def long_rest(self, roll: rw.Roller) -> None:
        """Eight hours restore every hit point and spell slot to a creature that has at least 1 hit point."""
        self.require_conscious()
        roll(self.elapse(seconds=8 * 60 * 60))
        roll(self.trigger("long rest"))
        self.hp = self.max_hp
