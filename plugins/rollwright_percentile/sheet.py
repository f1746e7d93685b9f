"""Secondary characteristics and skill chances: everything that follows from the fields."""

import math
from itertools import chain

import rollwright as rw
from rollwright_percentile.fields import Fields
from rollwright_percentile.skills import (
    ATTACK_SKILLS,
    BUCKLER_PARRY,
    DEFENCE_SKILLS,
    LISTED,
    NATIVE_LANGUAGE,
    skill_name,
    skill_row,
)
from rollwright_percentile.spells import BLAZE_DAMAGE

DEX_STRIKE_RANK = rw.Table({(1, 9): 4, (10, 15): 3, (16, 19): 2, (20, None): 1})
SIZ_STRIKE_RANK = rw.Table({(1, 9): 3, (10, 15): 2, (16, 19): 1, (20, None): 0})
DAMAGE_MODIFIER = rw.Table(
    {
        (None, 12): "-1d4",
        (13, 24): "0",
        (25, 32): "+1d4",
        (33, 40): "+1d6",
        (41, 56): "+2d6",
    }
)
RANKED_BY_DEXTERITY = {"archery", "crossbow", "throw", "magic"}
HIGHEST_SKILL_MODIFIER = 15


def primary(stat: int) -> int:
    return stat - 10


def secondary(stat: int) -> int:
    return math.trunc((stat - 10) / 2)


def negative(stat: int) -> int:
    return 10 - stat


def influences(*each: int) -> int:
    return rw.min(sum(each), HIGHEST_SKILL_MODIFIER)


class Sheet(Fields):
    modifier_order = ("set", "multiply", "add", "floor", "cap")

    @rw.derived
    def max_hp(self) -> int:
        return (self.size + self.constitution + 1) // 2

    @rw.derived
    def max_magic_points(self) -> int:
        return self.power

    @rw.derived
    def dex_strike_rank(self) -> int:
        """The strike rank of missiles and magic."""
        return DEX_STRIKE_RANK[self.dexterity]

    @rw.derived
    def siz_strike_rank(self) -> int:
        return SIZ_STRIKE_RANK[self.size]

    @rw.derived
    def melee_strike_rank(self) -> int:
        return self.dex_strike_rank + self.siz_strike_rank

    @rw.derived
    def strike_rank(self) -> int:
        """With the weapon in hand. The lower rank strikes first."""
        if self.weapon.skill in RANKED_BY_DEXTERITY:
            return self.dex_strike_rank
        return self.melee_strike_rank + self.weapon.strike_rank

    @rw.derived
    def damage_modifier(self) -> str:
        """Dice added to a blow, by size and strength."""
        build = self.size + self.strength
        dice_past_the_table = 2 + (build - 56 + 15) // 16
        return rw.choose(build > 56, f"+{dice_past_the_table}d6", DAMAGE_MODIFIER[build])

    @rw.derived
    def agility_modifier(self) -> int:
        return influences(primary(self.dexterity), secondary(self.strength), negative(self.size))

    @rw.derived
    def communication_modifier(self) -> int:
        return influences(primary(self.intelligence), secondary(self.power), secondary(self.charisma))

    @rw.derived
    def knowledge_modifier(self) -> int:
        return influences(primary(self.intelligence))

    @rw.derived
    def manipulation_modifier(self) -> int:
        return influences(primary(self.intelligence), primary(self.dexterity), secondary(self.strength))

    @rw.derived
    def perception_modifier(self) -> int:
        return influences(primary(self.intelligence), secondary(self.power), secondary(self.constitution))

    @rw.derived
    def stealth_modifier(self) -> int:
        return influences(primary(self.dexterity), negative(self.size), negative(self.power))

    @rw.derived
    def combat_percent(self) -> int:
        """How much of each combat skill counts. Enrage raises it."""
        return 100

    @rw.derived
    def attack_percent(self) -> int:
        """How much of each attack skill counts. Demoralize lowers it."""
        return self.combat_percent

    @rw.derived
    def attack_chance(self) -> int:
        """The chance to hit with the weapon in hand, with the spells on it."""
        return self._before_weapon_spells(self.weapon.skill)

    @rw.derived
    def parry_chance(self) -> int:
        return self._before_weapon_spells(self.parry_skill)

    @rw.derived
    def parries(self) -> bool:
        """Whether the character tries to parry at all."""
        return True

    @rw.derived
    def weapon_damage(self) -> str:
        """The weapon's dice, or Blaze's."""
        return rw.choose(self.effect("blaze").active, BLAZE_DAMAGE, self.weapon.damage)

    @rw.derived
    def fist_damage_bonus(self) -> int:
        """Points added to a blow with the fists."""
        return 0

    @rw.derived
    def damage_bonus(self) -> int:
        """Points added to a blow with the weapon in hand."""
        return self.fist_damage_bonus if self.weapon.skill == "brawl" else 0

    def chance(self, skill: str) -> int:
        """The percent chance of any skill, with all that modifies it."""
        name = skill_name(
            skill, () if skill in LISTED else chain(self.added_skills, self.skills, self.granted)
        )
        return self.attack_chance if name == self.weapon.skill else self._before_weapon_spells(name)

    def _before_weapon_spells(self, name: str) -> int:
        return rw.max(self.number(name) if name in LISTED else self.unmodified_chance(name), 0)

    def unmodified_chance(self, name: str) -> int:
        """Base chance, category modifier and points bought; multiplied, but before any flat bonus."""
        bought = self.skills.get(name, 0)
        if name == NATIVE_LANGUAGE:
            return 5 * self.intelligence + bought
        skill = skill_row(name, self.added_skills)
        base = skill.base
        if name == "shield_parry":
            base = rw.choose(self.buckler, BUCKLER_PARRY, base)
        if name == self.weapon.skill and self.weapon.base_chance is not None:
            base = self.weapon.base_chance
        chance = rw.max((0 if base is None else base) + self.number(f"{skill.category}_modifier") + bought, 0)
        if base is None and name not in self.granted:
            chance = rw.choose(bought > 0, chance, 0)
        if name in ATTACK_SKILLS or name == self.weapon.skill:
            return chance * self.attack_percent // 100
        if name in DEFENCE_SKILLS or name == self.parry_skill:
            return chance * self.combat_percent // 100
        return chance


def skill_value(name: str) -> object:
    """The derived value that holds one listed skill's chance."""

    def chance(character: Sheet) -> int:
        """A skill's percent chance."""
        return character.unmodified_chance(name)

    chance.__name__ = name
    return rw.derived(chance)
