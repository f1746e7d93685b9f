"""Challenges, fighting, resting, crafting and making friends."""

from typing import Annotated, TypedDict

from pydantic import Field

import rollwright as rw
from rollwright_echelon.advancement import Advancement
from rollwright_echelon.tables import SKILLS_BY_STAT, STANDING_BY_SCORE


class Challenge(TypedDict):
    success: bool
    margin: int


class Friendship(TypedDict):
    attempt: int
    score: int
    standing: str


class Hero(Advancement):
    """A character in Echelon."""

    relationships: Annotated[dict[str, int], rw.keyed_by(None, "NPC")] = Field(
        default_factory=dict, description="Scores by NPC or organisation."
    )
    friendship_attempts: int = rw.pool(1, refills="session", doc="Tries at making friends left this session.")

    def _tier_die(self, roll: rw.Roller, name: str) -> int:
        return roll(f"1d{self.die_size(name)}", f"{self}'s {self.stat_or_skill(name)}")

    def _require_conscious(self) -> None:
        rw.require(rw.not_(self.unconscious), "an unconscious character cannot act")

    @rw.action
    def challenge(
        self,
        roll: rw.Roller,
        skill: str,
        difficulty: int | None = None,
        target: "Hero | None" = None,
        target_skill: str | None = None,
        bonus: int = 0,
    ) -> Challenge:
        """The die of a stat or skill must beat a difficulty, or the target's die. A tie fails."""
        self._require_conscious()
        rw.require(
            (difficulty is None) != (target is None), "a challenge takes either a difficulty or a target"
        )
        rw.require(target_skill is None or target is not None, "target_skill needs a target")
        margin = self._tier_die(roll, skill) + bonus
        if difficulty is not None:
            margin -= difficulty
        if target is not None:
            margin -= target._tier_die(roll, skill if target_skill is None else target_skill)
        return {"success": margin > 0, "margin": margin}

    # Fighting

    @rw.action
    def attack(self, roll: rw.Roller, target: "Hero") -> rw.Outputs:
        """Strength and weapon against agility and armour. A positive margin is the damage."""
        self._require_conscious()
        offence = self._tier_die(roll, "strength") + self.weapon_rating
        defence = target._tier_die(roll, "agility") + target.armor_rating
        damage = rw.max(offence - defence, 0)
        roll(target.take_damage(damage))
        return {"hit": damage > 0, "damage": damage}

    @rw.action
    def take_damage(self, roll: rw.Roller, amount: rw.Amount) -> None:
        self.hp -= amount

    @rw.action
    def take_stress(self, roll: rw.Roller, amount: rw.Amount) -> None:
        self.stress_threshold -= amount

    def is_standing(self) -> bool:
        return rw.not_(self.unconscious)

    def turn_order(self, roll: rw.Roller) -> tuple[int, ...]:
        return (self.initiative,)

    # Resting

    @rw.action
    def recover_hp(self, roll: rw.Roller) -> rw.Outputs:
        """In a resting scene, regain half the vitality die."""
        before = self.hp
        self.hp += self._tier_die(roll, "vitality") // 2
        return {"healed": self.hp - before}

    @rw.action
    def recover_stress(self, roll: rw.Roller) -> rw.Outputs:
        """In a resting scene, regain the whole intelligence die."""
        before = self.stress_threshold
        self.stress_threshold += self._tier_die(roll, "intelligence")
        return {"healed": self.stress_threshold - before}

    # Crafting

    @rw.action
    def craft(self, roll: rw.Roller, tool: str, difficulty: int) -> Challenge:
        """A Craft challenge with one of the character's tool sets, whose tier dexterity must reach."""
        tool = rw.match_name(tool, [each.name for each in self.tool_sets], "tool set")
        tier = rw.min(each.tier for each in self.tool_sets if each.name == tool)
        rw.require(self.dexterity >= tier, f"{tool} takes dexterity {tier}, not {self.dexterity}")
        return roll(self.challenge("craft", difficulty))

    # Making friends

    def _known_as(self, npc: str) -> str:
        return next((known for known in self.relationships if rw.fold_name(known) == rw.fold_name(npc)), npc)

    def standing(self, npc: str) -> str:
        """What an NPC or organisation thinks of the character."""
        score, standing = self.relationships.get(self._known_as(npc), 0), "neutral"
        levels = {**STANDING_BY_SCORE, **self.settings.relationship_levels}
        for start in sorted(levels, key=abs):
            standing = rw.choose(score >= start if start > 0 else score <= start, levels[start], standing)
        return standing

    @rw.action
    def make_friends(
        self, roll: rw.Roller, npc: str, succeeded: bool = True, hostile: bool = False
    ) -> Friendship:
        """After a charisma challenge, a d100 and the charisma die move the NPC's score up or down."""
        self._require_conscious()
        rw.require(rw.not_(hostile), f"{npc} is hostile, and cannot be befriended")
        rw.require(self.friendship_attempts > 0, "making friends can be tried only once a session")
        self.friendship_attempts -= 1
        attempt = roll("1d100", "percentile die")
        if self.settings.friendship_bonus == "roll":
            attempt += self._tier_die(roll, "charisma")
        else:
            attempt += self.die_size("charisma")
        npc = self._known_as(npc)
        before = self.relationships.get(npc, 0) if self.settings.pool_relationships else 0
        self.relationships[npc] = score = before + rw.choose(succeeded, attempt, -attempt)
        return {"attempt": attempt, "score": score, "standing": self.standing(npc)}

    @rw.action
    def befriend(
        self, roll: rw.Roller, npc: str, difficulty: int, skill: str = "diplomacy", hostile: bool = False
    ) -> Friendship:
        """A challenge of charisma or one of its skills, and then `make_friends` with its result."""
        skill = self.name_among(skill, ["charisma", *SKILLS_BY_STAT["charisma"]], "charisma skill")
        succeeded = roll(self.challenge(skill, difficulty))["success"]
        return roll(self.make_friends(npc, succeeded, hostile))

    @rw.action
    def new_session(self, roll: rw.Roller) -> None:
        """A game session begins, and making friends can be tried again."""
        roll(self.trigger("session"))
