"""Training within a class during creation, and buying tiers with experience afterwards."""

from collections.abc import Mapping
from random import Random
from typing import Self

from pydantic import Field

import rollwright as rw
from rollwright_echelon.belongings import CharacterClass, ToolSet
from rollwright_echelon.sheet import Sheet
from rollwright_echelon.tables import SKILLS, SKILLS_BY_STAT, STAT_OF_SKILL, STATS, top_tier


class Advancement(Sheet):
    character_class: CharacterClass | None = Field(
        default=None, description="Without one, as for an NPC, nothing is barred during creation."
    )
    level: int = rw.stat(1)
    experience: int = rw.pool(doc="Points that have not been spent.")
    in_creation: bool = True

    def _trained_tier(self, name: str) -> int:
        """The tier of a stat or skill, without modifiers."""
        return self.base(name) if name in STATS else self.skills.get(name, self.base(STAT_OF_SKILL[name]))

    def _may_train(self, name: str) -> bool:
        prescribed = self.character_class
        return prescribed is None or name in [*prescribed.stats, *prescribed.skills]

    @rw.creation_rule
    def training_follows_class(self) -> None:
        """Only the class's stats and skills are trained, and no skill is below its stat."""
        with rw.when(self.in_creation):
            for name in [*STATS, *self.skills]:
                tier = self._trained_tier(name)
                base = 1 if name in STATS else self.base(STAT_OF_SKILL[name])
                rw.require(tier >= base, f"{name} is at tier {tier}, below its base tier of {base}")
                if not self._may_train(name):
                    rw.require(tier <= base, f"{name} is trained to tier {tier}, but is not of the class")

    def train(self, name: str) -> Self:
        """A copy with a stat or skill one tier higher. After creation, that costs experience."""
        name = self.stat_or_skill(name)
        tier = self._trained_tier(name) + 1
        rw.require(tier <= top_tier(name), f"{name} is already at its top tier")
        if self.in_creation:
            rw.require(
                self._may_train(name), f"{name} is not of the class, so it must wait until after creation"
            )
            its_skills = [skill for skill in SKILLS_BY_STAT.get(name, ()) if skill in self.skills]
            lifted = {skill: min(self.skills[skill] + 1, top_tier(skill)) for skill in its_skills}
            return self._with_tiers({name: tier, **lifted})
        costs = self.settings.stat_costs if name in STATS else self.settings.skill_costs
        cost = rw.Table(costs, start=2)[tier]
        rw.require(
            cost <= self.experience,
            f"tier {tier} of {name} costs {cost} experience, and {self.experience} is left",
        )
        return self._with_every_skill()._with_tiers({name: tier}).replace(experience=self.experience - cost)

    def level_up(self, *trained: str) -> Self:
        """A copy one level higher, which has trained these stats and skills."""
        character = self.replace(level=self.base("level") + 1)
        for name in trained:
            character = character.train(name)
        return character

    def end_creation(self) -> Self:
        """A copy with all 18 skill tiers recorded, so that they no longer follow their stats."""
        rw.require(self.in_creation, "creation has already ended")
        problems = self.creation_problems()
        rw.require(not problems, "; ".join(problems))
        return self._with_every_skill().replace(in_creation=False)

    @rw.action
    def gain_experience(self, roll: rw.Roller, points: rw.Amount) -> None:
        self.experience += points

    def _with_every_skill(self) -> Self:
        return self._with_tiers({skill: self._trained_tier(skill) for skill in SKILLS})

    def _with_tiers(self, tiers: Mapping[str, int]) -> Self:
        stats = {name: tier for name, tier in tiers.items() if name in STATS}
        skills = {name: tier for name, tier in tiers.items() if name in SKILLS}
        return self.replace(**stats, skills={**self.skills, **skills})

    @classmethod
    def random_fields(cls, random: Random, fixed: Mapping[str, object]) -> Mapping[str, object]:
        """Trains the stats of the given class, or of one made up of three stats and any that are fixed."""
        drawn = random.sample(STATS, 3)
        stats = tuple(stat for stat in STATS if stat in drawn or stat in fixed)
        made_up = CharacterClass(stats=stats, skills=tuple(s for stat in stats for s in SKILLS_BY_STAT[stat]))
        novice = cls().replace(character_class=fixed.get("character_class", made_up))
        tiers = {stat: random.randint(2, top_tier(stat)) for stat in STATS if novice._may_train(stat)}
        return {"character_class": made_up, "tool_sets": [ToolSet(name="basic tools")], **tiers}
