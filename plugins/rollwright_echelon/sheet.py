"""The character sheet: six core stats, and what their tiers determine."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field, field_validator

import rollwright as rw
from rollwright_echelon import tables
from rollwright_echelon.belongings import Equipment, ToolSet
from rollwright_echelon.settings import EchelonSettings
from rollwright_echelon.tables import EQUIPMENT_KINDS, SKILLS, STAT_OF_SKILL, STATS, top_tier


class Sheet(rw.Character):
    settings: ClassVar[EchelonSettings] = EchelonSettings()

    strength: int = rw.stat(1, 5, abbreviation="STR")
    agility: int = rw.stat(1, 6, abbreviation="AGI")
    vitality: int = rw.stat(1, 5, abbreviation="VIT")
    intelligence: int = rw.stat(1, 5, abbreviation="INT")
    dexterity: int = rw.stat(1, 5, abbreviation="DEX")
    charisma: int = rw.stat(1, 5, abbreviation="CHA")
    skills: Annotated[Mapping[str, int], rw.keyed_by(SKILLS, "skill")] = Field(
        default_factory=dict, description="Tiers by skill. One that is not listed has its stat's tier."
    )

    hp: int = rw.pool("max_hp")
    stress_threshold: int = rw.pool("max_stress_threshold", doc="The page also calls it Resolve Threshold.")

    weapon: Equipment | None = None
    armor: Equipment | None = None
    tool_sets: tuple[ToolSet, ...] = ()
    equipment: tuple[rw.Item, ...] = Field(default=(), description="Anything else that gives modifiers.")

    @field_validator("skills")
    @classmethod
    def _within_the_tiers(cls, skills: Mapping[str, int]) -> Mapping[str, int]:
        problems = [
            f"{skill} should be at a tier from 1 to {top_tier(skill)}, not {tier}"
            for skill, tier in skills.items()
            if not 1 <= tier <= top_tier(skill)
        ]
        if problems:
            raise rw.CharacterError(*problems)
        return skills

    def stat_or_skill(self, spelling: str) -> str:
        return self.name_among(spelling, STATS + SKILLS, "stat or skill")

    def tier(self, name: str) -> int:
        """The tier of a stat or skill."""
        name = self.stat_or_skill(name)
        return self.number(name) if name in STATS else self.skills.get(name, self.number(STAT_OF_SKILL[name]))

    def die_size(self, name: str) -> int:
        """The sides of the die that a stat or skill rolls."""
        return rw.Table(self.settings.tier_dice)[self.tier(name)]

    # Strength

    @rw.derived
    def equipment_competence(self) -> str:
        """The heaviest kind of equipment that the character can use."""
        return tables.COMPETENCE_BY_STRENGTH[self.strength]

    @rw.derived
    def equipment_bonus(self) -> int:
        """Added to the rating of armour worn."""
        return tables.BONUS_BY_STRENGTH[self.strength]

    def is_competent_with(self, kind: str) -> bool:
        """Competence with one kind of equipment includes the lighter kinds."""
        place = EQUIPMENT_KINDS.index(rw.match_name(kind, EQUIPMENT_KINDS, "kind of equipment"))
        return rw.any_of(self.equipment_competence == enough for enough in EQUIPMENT_KINDS[place:])

    def _rating_of(self, piece: Equipment | None, bonus: int = 0) -> int:
        if piece is None:
            return 0
        return rw.choose(piece.equipped & self.is_competent_with(piece.kind), piece.rating + bonus, 0)

    @rw.derived
    def weapon_rating(self) -> int:
        """Added to attacks. It is 0 without competence."""
        return self._rating_of(self.weapon)

    @rw.derived
    def armor_rating(self) -> int:
        """Added to defence, with the equipment bonus. It is 0 without competence."""
        return self._rating_of(self.armor, self.equipment_bonus)

    # Agility

    @rw.derived
    def speed(self) -> int:
        """Feet per move action."""
        return tables.SPEED_BY_AGILITY[self.agility]

    @rw.derived
    def initiative(self) -> int:
        """The higher acts first in a fight."""
        return self.agility

    # Vitality and intelligence

    @rw.derived
    def max_hp(self) -> int:
        return tables.HP_BY_VITALITY[self.vitality]

    @rw.derived
    def max_stress_threshold(self) -> int:
        return tables.STRESS_BY_INTELLIGENCE[self.intelligence]

    @rw.derived
    def unconscious(self) -> bool:
        """Whether either pool is empty."""
        return (self.hp == 0) | (self.stress_threshold == 0)
