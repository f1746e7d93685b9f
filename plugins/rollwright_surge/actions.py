"""Challenges, hit points won and lost, recovery, and dying."""

import math
from collections.abc import Mapping
from random import Random
from typing import Annotated, TypedDict

from pydantic import Field

import rollwright as rw
from rollwright_surge.sheet import ATTRIBUTES, Sheet
from rollwright_surge.species import SPECIES

MENACE_BY_INTENT = {"stealth": -1, "persuade": -1, "intimidate": +1}


class Total(TypedDict):
    total: int


class Contest(TypedDict):
    success: bool
    margin: int


class Wanderer(Sheet):
    """A character in SURGE!"""

    # Rolls

    @rw.action
    def roll_attribute(self, roll: rw.Roller, attribute: str) -> Total:
        """The dice of an attribute or skill: d6s whose sixes explode."""
        attribute = self.name_among(attribute, ATTRIBUTES, "attribute")
        score = rw.max(self.number(attribute), 1)
        dice, plus = rw.choose(score <= 6, (1, score - 1), ((score - 3) // 2, 5 - score % 2))
        return {"total": roll(f"{dice}d6! + {plus}", f"{self}'s {attribute}")}

    def _attempt(self, roll: rw.Roller, attribute: str, intent: str | None, bonus: int) -> int:
        rw.require(self.state == "conscious", "a character who is unconscious or dead cannot act")
        total = roll(self.roll_attribute(attribute))["total"] + bonus
        if intent is not None:
            total += self.menace * MENACE_BY_INTENT[rw.match_name(intent, MENACE_BY_INTENT, "intent")]
        return total

    @rw.action
    def challenge(
        self, roll: rw.Roller, attribute: str, difficulty: int, intent: str | None = None, bonus: int = 0
    ) -> rw.Outputs:
        """The roll must meet the difficulty. The intent may be stealth, persuade or intimidate."""
        total = self._attempt(roll, attribute, intent, bonus)
        return {"total": total, "success": total >= difficulty}

    @rw.action
    def contest(
        self,
        roll: rw.Roller,
        attribute: str,
        target: "Wanderer",
        target_attribute: str | None = None,
        intent: str | None = None,
        bonus: int = 0,
    ) -> Contest:
        """The roll must beat the target's. Only the actor's menace counts."""
        own = self._attempt(roll, attribute, intent, bonus)
        theirs = roll(target.roll_attribute(attribute if target_attribute is None else target_attribute))
        margin = own - theirs["total"]
        return {"success": margin > 0, "margin": margin}

    # Hit points

    @rw.action
    def roll_starting_hp(self, roll: rw.Roller) -> rw.Outputs:
        """The species' base, plus level times one strength roll. It fills hp."""
        rw.require(self.state != "dead", "the dead stay dead")
        strength = roll(self.roll_attribute("strength"))["total"]
        self.starting_max_hp = self.species.base_hp + self.level * strength
        roll(self.heal(self.max_hp))
        return {"starting_max_hp": self.starting_max_hp}

    @rw.action
    def take_damage(self, roll: rw.Roller, amount: rw.Amount) -> None:
        """Lose hp. Any damage allows a combat recovery."""
        self.hp -= amount
        self.damaged_last_round |= amount > 0

    @rw.action
    def heal(self, roll: rw.Roller, amount: rw.Amount) -> rw.Outputs:
        """Any healing ends a run of death saves, but the dead stay dead."""
        healed = self._regain(rw.choose(self.state == "dead", 0, amount))
        with rw.when(healed > 0):
            self.death_save_step = self.death_save_failures = 0
        return {"healed": healed}

    def _regain(self, amount: int) -> int:
        before = self.hp
        self.hp += rw.max(amount, 0)
        return self.hp - before

    @rw.action
    def complete_encounter(self, roll: rw.Roller, points: rw.Amount = 1) -> None:
        """With hp left, the En-Counter and hp both rise."""
        with rw.when(self.hp > 0):
            self.en_counter += points
            self.hp += points

    # Recovery

    @rw.action
    def combat_recovery(self, roll: rw.Roller) -> rw.Outputs:
        """With hp left and damage taken last round, regain the recovery points."""
        recovers = (self.hp > 0) & self.damaged_last_round
        self.damaged_last_round &= self.dying
        return {"healed": self._regain(rw.choose(recovers, self.recovery_points, 0))}

    @rw.action
    def sleep(self, roll: rw.Roller, hours: Annotated[float, Field(ge=0)]) -> rw.Outputs:
        """With hp left, regain the recovery points for each whole hour."""
        return {"healed": self._regain(rw.choose(self.hp > 0, self.recovery_points * math.floor(hours), 0))}

    # Dying

    @rw.action
    def death_save(self, roll: rw.Roller, attribute: str) -> rw.Outputs:
        """At 0 hp, roll strength or survival. Success climbs the ladder, and failure restarts it."""
        attribute = self.name_among(attribute, ["strength", "survival"], "attribute for a death save")
        rw.require(self.dying, f"death saves are made at 0 hp, not {self.hp}")
        rw.require(self.state != "dead", "the dead make no death saves")
        success = roll(self.roll_attribute(attribute))["total"] >= self.death_save_difficulty
        top_step = len(self.settings.difficulty_ladder) - 1
        self.death_save_step = rw.choose(success, rw.min(self.death_save_step + 1, top_step), 0)
        self.death_save_failures += rw.not_(success)
        return {"success": success, "state": self.state}

    # Fighting

    @rw.action
    def attack(self, roll: rw.Roller, target: "Wanderer") -> rw.Outputs:
        """A strength contest, which deals as much damage as the attacker wins by."""
        damage = rw.max(roll(self.contest("strength", target))["margin"], 0)
        roll(target.take_damage(damage))
        return {"hit": damage > 0, "damage": damage}

    def turn_order(self, roll: rw.Roller) -> tuple[int, ...]:
        return (self.initiative,)

    def take_turn(self, roll: rw.Roller, target: "Wanderer") -> None:
        roll(self.combat_recovery())
        roll(self.attack(target))

    @classmethod
    def random_fields(cls, random: Random, fixed: Mapping[str, object]) -> Mapping[str, object]:
        """Any species and attributes, with starting hp rolled from them."""
        fields = {"species": random.choice(list(SPECIES)), **super().random_fields(random, fixed)}
        for_hp = {name: fixed.get(name, fields.get(name, 1)) for name in ("species", "strength", "level")}
        rolled = rw.roll(cls().replace(**for_hp).roll_starting_hp(), seed=random.getrandbits(63))
        return {**fields, "starting_max_hp": rolled["starting_max_hp"]}
