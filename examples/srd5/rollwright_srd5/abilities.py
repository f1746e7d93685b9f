"""Using ability scores: modifiers, proficiency, point buy, checks and saving throws."""

from typing import Annotated, ClassVar

import rollwright as rw

from .tables import ABILITIES, CLASSES, POINT_COST, PROFICIENCY_BONUS, SKILLS, CharacterClass

Skill = Annotated[str, rw.one_of(SKILLS, "skill")]


class Settings(rw.Settings):
    points: int = 27
    """What a new character may spend on ability scores."""


def d20(roll: rw.Roller, advantage: bool = False, disadvantage: bool = False) -> int:
    """The higher of two dice with advantage, and the lower with disadvantage. The two cancel."""
    return roll(rw.choose(advantage == disadvantage, "1d20", rw.choose(advantage, "2d20kh1", "2d20kl1")))


class Abilities(rw.Character):
    settings: ClassVar[Settings] = Settings()

    character_class: str = rw.choice(*CLASSES, default="fighter")
    level: int = rw.stat(1, 20, default=1)
    strength: int = rw.stat(1, 30, default=10, abbreviation="STR")
    dexterity: int = rw.stat(1, 30, default=10, abbreviation="DEX")
    constitution: int = rw.stat(1, 30, default=10, abbreviation="CON")
    intelligence: int = rw.stat(1, 30, default=10, abbreviation="INT")
    wisdom: int = rw.stat(1, 30, default=10, abbreviation="WIS")
    charisma: int = rw.stat(1, 30, default=10, abbreviation="CHA")
    skills: tuple[Skill, ...] = ()
    gear: tuple[rw.Item, ...] = ()

    @property
    def training(self) -> CharacterClass:
        return CLASSES[self.character_class]

    def modifier(self, ability: str) -> int:
        return (self.number(ability) - 10) // 2

    @rw.derived
    def proficiency_bonus(self) -> int:
        return PROFICIENCY_BONUS[self.level]

    @rw.creation_rule
    def point_buy(self) -> None:
        scores = {ability: self.base(ability) for ability in ABILITIES}
        for ability, score in scores.items():
            rw.require((score >= 8) & (score <= 15), f"{ability} is bought from 8 to 15, not {score}")
        spent, budget = sum(POINT_COST[score] for score in scores.values()), self.settings.points
        rw.require(spent <= budget, f"the scores cost {spent} points, of {budget}")

    @rw.action
    def check(
        self, roll: rw.Roller, of: str, dc: int, advantage: bool = False, disadvantage: bool = False
    ) -> dict[str, int]:
        """A check of an ability or a skill. Proficiency in the skill adds its bonus."""
        tested = self.name_among(of, [*ABILITIES, *SKILLS], "ability or skill")
        bonus = self.modifier(SKILLS.get(tested, tested))
        if tested in self.skills:
            bonus += self.proficiency_bonus
        natural = d20(roll, advantage, disadvantage)
        return {"success": natural + bonus >= dc, "total": natural + bonus, "natural": natural}

    @rw.action
    def save(
        self, roll: rw.Roller, ability: str, dc: int, advantage: bool = False, disadvantage: bool = False
    ) -> dict[str, int]:
        """A saving throw. Each class is proficient in two."""
        ability = self.name_among(ability, ABILITIES, "ability")
        bonus = self.modifier(ability)
        if ability in self.training.saves:
            bonus += self.proficiency_bonus
        natural = d20(roll, advantage, disadvantage)
        return {"success": natural + bonus >= dc, "total": natural + bonus, "natural": natural}
