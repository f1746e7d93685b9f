"""A character's class, equipment and tool sets. The page lists none, so the GM supplies them."""

from typing import Annotated

from pydantic import Field

import rollwright as rw
from rollwright_echelon.tables import EQUIPMENT_KINDS, SKILLS, STATS

ABBREVIATIONS = {stat[:3]: stat for stat in STATS}


class CharacterClass(rw.Record):
    """The stats and skills that a character may train during creation."""

    name: str = ""
    stats: tuple[Annotated[str, rw.one_of(STATS, "stat", aliases=ABBREVIATIONS)], ...] = ()
    skills: tuple[Annotated[str, rw.one_of(SKILLS, "skill")], ...] = ()


class Equipment(rw.Item):
    """A weapon or a suit of armour."""

    kind: Annotated[str, rw.one_of(EQUIPMENT_KINDS, "kind of equipment")]
    rating: rw.Amount = 0


class ToolSet(rw.Item):
    tier: int = Field(default=1, ge=1, le=5)
    """The dexterity that it takes."""
