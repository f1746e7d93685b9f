"""SURGE!: dice that explode, hit points that grow with each encounter, and a ladder of death saves."""

import rollwright as rw
from rollwright_surge.actions import Wanderer
from rollwright_surge.rulings import EXAMPLES, RULINGS
from rollwright_surge.species import Species

__all__ = ["Species", "Wanderer"]


@rw.hookimpl
def rollwright_ruleset() -> rw.Ruleset[Wanderer]:
    return rw.Ruleset(
        "surge",
        version=1,
        character=Wanderer,
        title="SURGE!",
        credit="Unofficial. Follows the rulebook of SURGE!, which belongs to its authors. House data comes "
        "from the fan-made Foundry system PupRiku/FoundryVTT-Surge.",
        rulings=RULINGS,
        examples=EXAMPLES,
    )
