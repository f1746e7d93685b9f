"""Echelon: a die for each tier of a stat, hit points and stress, and friendships won over a campaign."""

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
