"""B.A.S.I.C.: five stats rolled as dice pools, an action economy, and damage through ordered pools."""

import rollwright as rw
from rollwright_basic.creation import best_of_three, choose_stats, roll_sets
from rollwright_basic.gear import Ability, Item
from rollwright_basic.hero import Hero
from rollwright_basic.rulings import EXAMPLES, RULINGS

__all__ = ["Ability", "Hero", "Item", "best_of_three", "choose_stats", "roll_sets"]


@rw.hookimpl
def rollwright_ruleset() -> rw.Ruleset[Hero]:
    return rw.Ruleset(
        "basic",
        version=1,
        character=Hero,
        title="B.A.S.I.C.",
        credit="An unofficial implementation of B.A.S.I.C., by Newpark Games.",
        rulings=RULINGS,
        examples=EXAMPLES,
    )
