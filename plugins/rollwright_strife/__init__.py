"""Realm of Strife: ten stats, layered armour, roll-under tests and roll-offs."""

import rollwright as rw
from rollwright_strife.actions import Adventurer
from rollwright_strife.belongings import ArmorPiece, Race, Weapon
from rollwright_strife.rulings import EXAMPLES, RULINGS

__all__ = ["Adventurer", "ArmorPiece", "Race", "Weapon"]


@rw.hookimpl
def rollwright_ruleset() -> rw.Ruleset[Adventurer]:
    return rw.Ruleset(
        "strife",
        version=1,
        character=Adventurer,
        title="Realm of Strife",
        credit="Unofficial. Follows the stats page of Realm of Strife, which belongs to its authors.",
        rulings=RULINGS,
        examples=EXAMPLES,
    )
