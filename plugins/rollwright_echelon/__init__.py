"""Echelon: stats that are dice, two health pools, and relationships that build over time."""

import rollwright as rw
from rollwright_echelon.actions import Hero
from rollwright_echelon.belongings import CharacterClass, Equipment, ToolSet
from rollwright_echelon.rulings import EXAMPLES, RULINGS

__all__ = ["CharacterClass", "Equipment", "Hero", "ToolSet"]


@rw.hookimpl
def rollwright_ruleset() -> rw.Ruleset[Hero]:
    return rw.Ruleset(
        "echelon",
        version=1,
        character=Hero,
        title="Echelon",
        credit="Unofficial. Follows the core stats page of Echelon, which belongs to its authors.",
        rulings=RULINGS,
        examples=EXAMPLES,
    )
