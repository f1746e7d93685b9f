"""What is written on a character sheet, with every name brought to its one spelling."""

from collections.abc import Callable, Mapping
from typing import Annotated, TypeVar

from pydantic import Field, ValidationInfo, field_validator

import rollwright as rw
from rollwright_percentile.gear import Possession, Weapon
from rollwright_percentile.skills import LISTED, Skill, skill_name, snake_case
from rollwright_percentile.spells import COMMON_SPELLS, DIVINE_SPELLS

T = TypeVar("T")

STATS = ("strength", "constitution", "size", "intelligence", "power", "dexterity", "charisma")

CommonSpells = Annotated[dict[str, rw.Amount], rw.keyed_by(tuple(COMMON_SPELLS), "common spell")]
DivineSpells = Annotated[dict[str, rw.Amount], rw.keyed_by(tuple(DIVINE_SPELLS), "divine spell")]


class Fields(rw.Character):
    strength: int = rw.stat(1, default=10, abbreviation="STR")
    constitution: int = rw.stat(1, default=10, abbreviation="CON")
    size: int = rw.stat(1, default=10, abbreviation="SIZ")
    intelligence: int = rw.stat(1, default=10, abbreviation="INT")
    power: int = rw.stat(1, default=10, abbreviation="POW")
    dexterity: int = rw.stat(1, default=10, abbreviation="DEX")
    charisma: int = rw.stat(1, default=10, abbreviation=("CHA", "APP"))

    hp: int = rw.pool(maximum="max_hp")
    magic_points: int = rw.pool(maximum="max_magic_points", refills="rest")

    added_skills: Mapping[str, Skill] = Field(
        default_factory=dict, description="Skills that the GM has added to the list."
    )
    skills: Mapping[str, rw.Amount] = Field(default_factory=dict, description="Points bought, at 1% each.")
    granted: tuple[str, ...] = Field(
        default=(), description="Taught and cult skills that the GM has granted."
    )
    cult_skills: Mapping[str, rw.Amount] = Field(
        default_factory=dict,
        description="Skills the GM marks as a cult's, each with an outsider's premium (0: not for sale).",
    )
    native_language: str = "Imperial Colonial"

    armor: int = rw.stat(0)
    weapon: Weapon = Weapon()
    parry_skill: str = "dodge"
    buckler: bool = Field(default=False, description="Whether the shield is a buckler.")
    possessions: tuple[Possession, ...] = ()

    cult_rank: str = rw.status("none", "initiate", "lord", "priest")
    common_spells: CommonSpells = Field(default_factory=dict, description="The level known.")
    divine_spells: DivineSpells = Field(
        default_factory=dict, description="Points of power sacrificed and not yet used up."
    )
    bonus_common_points: rw.Amount = Field(
        default=0, description="Starting points of common spells from the GM."
    )
    bonus_divine_points: rw.Amount = Field(
        default=0, description="Starting points of divine spells from the GM."
    )

    absorbed_power: rw.Amount = Field(default=0, description="What the latest Absorption has taken in.")
    mask_flatters: bool = Field(default=False, description="Whether the latest Mask raises charisma.")
    summoned_power: rw.Amount = Field(default=0, description="The power of the latest spirit to be summoned.")
    vision_feet: rw.Amount = Field(default=0, description="How far off the latest Vision is looking from.")
    spell_places: dict[str, rw.Amount] = Field(
        default_factory=dict, description="Which possession, counted from 1, each spell on an object is on."
    )

    @field_validator("added_skills")
    @classmethod
    def _name_added_skills(cls, added: Mapping[str, Skill]) -> Mapping[str, Skill]:
        added = respelt(added, snake_case)
        if listed := [name for name in added if skill_name(name, added) in LISTED]:
            raise ValueError(f"{listed[0]} is already on the skill list")
        return added

    @field_validator("skills", "cult_skills")
    @classmethod
    def _name_skills(cls, points: Mapping[str, int], info: ValidationInfo) -> Mapping[str, int]:
        if points.keys() <= LISTED.keys():
            return points
        return respelt(points, lambda name: own_skill(name, info))

    @field_validator("granted")
    @classmethod
    def _name_granted(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        return tuple(own_skill(name, info) for name in names)

    @field_validator("parry_skill")
    @classmethod
    def _name_parry_skill(cls, name: str, info: ValidationInfo) -> str:
        return own_skill(name, info)

    @field_validator("weapon")
    @classmethod
    def _name_weapon_skill(cls, weapon: Weapon, info: ValidationInfo) -> Weapon:
        name = own_skill(weapon.skill, info)
        return weapon if name == weapon.skill else weapon.replace(skill=name)

    @field_validator("common_spells")
    @classmethod
    def _check_common_spells(cls, levels: Mapping[str, int]) -> Mapping[str, int]:
        for name, level in levels.items():
            outside, message = COMMON_SPELLS[name].fault(name, level)
            if level and outside:
                raise ValueError(message)
        return levels

    @field_validator("divine_spells")
    @classmethod
    def _check_divine_spells(cls, held: Mapping[str, int]) -> Mapping[str, int]:
        for name, points in held.items():
            if points % (cost := DIVINE_SPELLS[name].least):
                raise ValueError(f"{name} takes {cost} points a use, so {points} cannot be held")
        return held


def own_skill(name: str, info: ValidationInfo) -> str:
    if name in LISTED:
        return name
    return skill_name(name, [*info.data.get("added_skills", ()), *info.data.get("skills", ())])


def respelt(given: Mapping[str, T], spell: Callable[[str], str]) -> dict[str, T]:
    named: dict[str, T] = {}
    for spelling, value in given.items():
        if (name := spell(spelling)) in named:
            raise ValueError(f"{name} is given twice, once as {spelling!r}")
        named[name] = value
    return named
