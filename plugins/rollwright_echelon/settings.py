"""What a table can change about Echelon without a plugin."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, field_validator

import rollwright as rw

Costs = Annotated[tuple[rw.Amount, ...], Field(min_length=5, max_length=5)]


class EchelonSettings(rw.Settings):
    tier_dice: tuple[PositiveInt, ...] = Field(
        default=(6, 8, 10, 12, 20, 20),
        min_length=6,
        max_length=6,
        description="The sides of the die for each of the six tiers.",
    )
    friendship_bonus: Literal["roll", "max"] = Field(
        default="roll", description="Whether making friends rolls the charisma die or adds its highest face."
    )
    pool_relationships: bool = Field(
        default=True, description="Whether attempts to make friends add up, or each one stands alone."
    )
    relationship_levels: Mapping[int, str] = Field(
        default_factory=dict, description="Standings past ally and adversary, by score, such as 200 or -300."
    )
    stat_costs: Costs = Field(
        default=(10, 20, 30, 40, 50), description="The experience that raises a stat to each of tiers 2 to 6."
    )
    skill_costs: Costs = Field(
        default=(5, 10, 15, 20, 25), description="The experience that raises a skill to each of tiers 2 to 6."
    )

    @field_validator("relationship_levels")
    @classmethod
    def _at_multiples_of_100(cls, levels: Mapping[int, str]) -> Mapping[int, str]:
        for score in levels:
            if score == 0 or score % 100:
                raise ValueError(f"a level starts at a multiple of 100 other than 0, not at {score}")
        return levels
