"""Buying a new character with points."""

from collections.abc import Mapping
from random import Random

import rollwright as rw
from rollwright_percentile.fields import STATS
from rollwright_percentile.gear import Weapon
from rollwright_percentile.sheet import Sheet
from rollwright_percentile.skills import NATIVE_LANGUAGE, SKILLS, skill_row
from rollwright_percentile.spells import COMMON_SPELLS, DIVINE_SPELLS, Spell

TOTAL_POINTS = 300
MOST_IN_STATS = 95
ADVISED_IN_STATS = 75
HIGHEST_STAT = 17
LOWEST_STATS = {"size": 8, "intelligence": 8}
COMMON_POINTS = 6
DIVINE_POINTS = 3

# The rulebook lists no weapons. These, each with a way to parry, arm generated characters.
SAMPLE_ARMS = [
    (Weapon(name="Broadsword", skill="1h_cutting_weapons", damage="1d8+1", strike_rank=2), "1h_weapon_parry"),
    (Weapon(name="Greatsword", skill="2h_cutting_weapons", damage="2d8", strike_rank=1), "2h_weapon_parry"),
    (Weapon(name="Mace", skill="1h_smashing_weapons", damage="1d8", strike_rank=2), "shield_parry"),
    (Weapon(name="Spear", skill="thrusting_weapons", damage="1d6+1", strike_rank=1), "shield_parry"),
    (Weapon(name="Bow", skill="archery", damage="1d8+1", strike_rank=0), "dodge"),
]
ARMS = {"weapon", "parry_skill", "added_skills"}


class Recruit(Sheet):
    @rw.derived
    def stat_points(self) -> int:
        """The points spent on the seven stats."""
        return sum(self.base(stat) for stat in STATS)

    @property
    def skill_points(self) -> int:
        """The points spent on skills, with the premiums paid for cult skills."""
        premiums = (
            rw.choose(self.skills.get(name, 0) > 0, premium, 0)
            for name, premium in self.cult_skills.items()
            if name not in self.granted
        )
        return sum(self.skills.values()) + sum(premiums)

    @rw.creation_rule
    def point_budget(self) -> None:
        """Stats and skills share 300 points, of which stats may take 95."""
        stats, total = self.stat_points, self.stat_points + self.skill_points
        rw.require(stats <= MOST_IN_STATS, f"stats cost {stats} points, and at most {MOST_IN_STATS} may")
        rw.require(total <= TOTAL_POINTS, f"stats and skills cost {total} of the {TOTAL_POINTS} points")

    @rw.creation_rule
    def stat_range(self) -> None:
        """Stats stop at 17. Size and intelligence need 8 or more."""
        for stat in STATS:
            score = self.base(stat)
            rw.require(score <= HIGHEST_STAT, f"{stat} is {score}, above the limit of {HIGHEST_STAT}")
        for stat, lowest in LOWEST_STATS.items():
            score = self.base(stat)
            rw.require(score >= lowest, f"{stat} is {score}, below the minimum of {lowest}")

    @rw.creation_rule
    def restricted_skills(self) -> None:
        """A taught skill needs the GM's grant; a cult skill needs that or its premium."""
        for name, bought in self.skills.items():
            if name in self.granted:
                continue
            if name != NATIVE_LANGUAGE and skill_row(name, self.added_skills).base is None:
                rw.require(bought == 0, f"{name} has to be taught, so it needs the GM's grant")
            if name in self.cult_skills:
                for_sale = self.cult_skills[name] > 0
                rw.require((bought == 0) | for_sale, f"{name} is a cult skill, so it needs the GM's grant")

    @rw.creation_rule
    def starting_spells(self) -> None:
        """6 points of common spells, and 3 of divine ones for a cult's members, plus the GM's bonuses."""
        common, allowed = sum(self.common_spells.values()), COMMON_POINTS + self.bonus_common_points
        rw.require(common <= allowed, f"common spells cost {common} of the {allowed} points")
        divine, allowed = sum(self.divine_spells.values()), DIVINE_POINTS + self.bonus_divine_points
        rw.require(divine <= allowed, f"divine spells cost {divine} of the {allowed} points")
        in_cult = self.cult_rank != "none"
        rw.require((divine == 0) | in_cult, "divine spells are for an initiate, lord or priest")

    def creation_advice(self) -> list[str]:
        """What is legal but unwise."""
        if self.stat_points >= ADVISED_IN_STATS:
            return []
        return [f"stats cost {self.stat_points} points, and at least {ADVISED_IN_STATS} are advised"]

    @classmethod
    def random_fields(cls, random: Random, fixed: Mapping[str, object]) -> Mapping[str, object]:
        given = {stat: score for stat in STATS if isinstance(score := fixed.get(stat), int)}
        stats = {stat: LOWEST_STATS.get(stat, 5) for stat in STATS} | given
        for _ in range(random.randint(ADVISED_IN_STATS, MOST_IN_STATS) - sum(stats.values())):
            if can_rise := [stat for stat in STATS if stat not in given and stats[stat] < HIGHEST_STAT]:
                stats[random.choice(can_rise)] += 1

        weapon, parry = random.choice(SAMPLE_ARMS)
        arms = cls(weapon=weapon, parry_skill=parry).replace(
            **{key: fixed[key] for key in ARMS & fixed.keys()}
        )
        interests = random.sample([name for name, skill in SKILLS.items() if skill.base is not None], 7)
        shares = [*[arms.weapon.skill] * 3, *[arms.parry_skill] * 2, *interests]
        bought = random.choices(shares, k=TOTAL_POINTS - sum(stats.values()))

        rank = random.choice(["none", "initiate", "lord", "priest"])
        return {
            **stats,
            "skills": {name: bought.count(name) for name in sorted(set(bought))},
            "weapon": weapon,
            "parry_skill": parry,
            "cult_rank": rank,
            "common_spells": random_spells(random, COMMON_SPELLS, COMMON_POINTS),
            "divine_spells": random_spells(random, DIVINE_SPELLS, 0 if rank == "none" else DIVINE_POINTS),
        }


def random_spells(random: Random, spells: Mapping[str, Spell], budget: int) -> dict[str, int]:
    chosen: dict[str, int] = {}
    for name in random.sample(list(spells), len(spells)):
        spell = spells[name]
        if spell.least <= budget:
            chosen[name] = random.randint(spell.least, min(spell.most or budget, budget))
            budget -= chosen[name]
    return chosen
