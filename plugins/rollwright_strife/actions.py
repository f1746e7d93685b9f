"""The active uses of stats: tests and roll-offs, and the house rules for a fight."""

from collections.abc import Sequence
from typing import ClassVar, TypedDict

import rollwright as rw
from rollwright_strife.sheet import Sheet
from rollwright_strife.tables import ADVANTAGE_BY_DIFFICULTY, CLASS_POOLS, RESISTANCES, STATS


class StatTest(TypedDict):
    success: bool
    target_number: int


def as_number(advantage: int | str) -> int:
    """Advantage is a number, or the name of a difficulty."""
    if isinstance(advantage, str):
        return ADVANTAGE_BY_DIFFICULTY[rw.match_name(advantage, ADVANTAGE_BY_DIFFICULTY, "difficulty")]
    return advantage


class Adventurer(Sheet):
    """A character in Realm of Strife."""

    rerolls_tied_order: ClassVar[bool] = True

    def tested_value(self, stat: str | Sequence[str]) -> int:
        """What a test or roll-off uses for a stat, or for the average of several."""
        if not isinstance(stat, str):
            rw.require(len(stat) > 0, "name at least one stat")
            return sum(map(self.tested_value, stat)) // max(len(stat), 1)
        name = self.name_among(stat, [*STATS, "dodge"])
        return self.armored_agility if name == "agility" else self.number(name)

    @rw.action
    def stat_test(
        self,
        roll: rw.Roller,
        stat: str | Sequence[str],
        advantage: int | str = 0,
        helpers: Sequence["Adventurer"] = (),
        dc: int | None = None,
    ) -> StatTest:
        """Roll a d20 at or under a stat, or the average of several. A 20 always fails."""
        assistance = sum(helper.tested_value(stat) // 2 for helper in helpers)
        target_number = (
            self.tested_value(stat) + as_number(advantage) + assistance + (0 if dc is None else 10 - dc)
        )
        return {"success": roll("1d20") <= rw.min(target_number, 19), "target_number": target_number}

    @rw.action
    def stat_series(self, roll: rw.Roller, stats: Sequence[str], advantage: int | str = 0) -> rw.Outputs:
        """Test these stats in order, until one fails."""
        rw.require(len(stats) > 0, "name at least one stat")
        success = rw.Variable(True)
        for stat in stats:
            with rw.when(success.value):
                success.value = roll(self.stat_test(stat, advantage))["success"]
        return {"success": success.value}

    @rw.action
    def roll_off(
        self,
        roll: rw.Roller,
        stat: str,
        target: "Adventurer",
        target_stat: str | None = None,
        advantage: int | str = 0,
        target_advantage: int | str = 0,
        until_decided: bool = False,
    ) -> rw.Outputs:
        """Each side adds a d12 to its stat, and the higher wins. A tie is a stalemate, or is rolled again."""
        own = self.tested_value(stat) + as_number(advantage)
        theirs = target.tested_value(stat if target_stat is None else target_stat) + as_number(
            target_advantage
        )
        with rw.repeat() as contest:
            margin = (roll("1d12", f"{self}") + own) - (roll("1d12", f"{target}") + theirs)
            contest.until((margin != 0) | rw.not_(until_decided))
        result = rw.choose(margin > 0, "win", rw.choose(margin == 0, "stalemate", "loss"))
        return {"result": result, "margin": margin}

    @rw.action
    def sneak(self, roll: rw.Roller, target: "Adventurer") -> rw.Outputs:
        """Avoidance against the target's perception, in a roll-off. Noisy armour helps the target."""
        return roll(self.roll_off("avoidance", target, "perception", target_advantage=self.noisy))

    @rw.action
    def resist(self, roll: rw.Roller, kind: str, projectile: bool = False) -> rw.Outputs:
        """Roll a d100 at or under a resistance, plus dodge against a projectile."""
        resistance = self.number(rw.match_name(kind, RESISTANCES, "resistance") + "_resistance")
        return {"success": roll("1d100") <= resistance + rw.choose(projectile, self.dodge, 0)}

    @rw.action
    def attack(self, roll: rw.Roller, target: "Adventurer") -> rw.Outputs:
        """A d100 plus the hit rating must reach the target's ac. A critical hit doubles the damage."""
        hit_rating, crit_rating, modifier = {
            "melee": (self.melee_hit, self.melee_crit, self.damage_modifier),
            "thrown": (self.ranged_hit, self.ranged_crit, self.damage_modifier),
            "ranged": (self.ranged_hit, self.ranged_crit, 0),
        }[self.weapon.kind]
        hit = roll("1d100", "to hit") + hit_rating >= target.ac
        with rw.when(hit):
            critical = roll("1d100", "critical") <= crit_rating
            damage = rw.max(roll(self.weapon.damage, "damage") + modifier, 0) * rw.choose(critical, 2, 1)
            target.hp -= damage
        return {"hit": hit, "critical": hit & critical, "damage": rw.choose(hit, damage, 0)}

    @rw.action
    def spend(self, roll: rw.Roller, pool: str, points: rw.Amount) -> None:
        """Pay for a power from a class pool."""
        pool = rw.match_name(pool, CLASS_POOLS, "class pool")
        held: int = self.value_of(pool)
        rw.require(points <= held, f"that takes {points} {pool}, and {held} is left")
        setattr(self, pool, held - points)

    @rw.action
    def regain(self, roll: rw.Roller, pool: str, points: rw.Amount) -> None:
        """Add to hp or a class pool, up to its maximum."""
        pool = rw.match_name(pool, ["hp", *CLASS_POOLS], "pool")
        setattr(self, pool, self.value_of(pool) + points)

    def turn_order(self, roll: rw.Roller) -> tuple[int, ...]:
        """An initiative roll-off."""
        return (roll("1d12", f"{self}'s initiative") + self.initiative,)
