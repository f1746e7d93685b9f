"""A house system in the style of RuneQuest: point buy, percentile skills, and two kinds of magic."""

import rollwright as rw
from rollwright_percentile.gear import Possession, Weapon
from rollwright_percentile.magic import Adventurer
from rollwright_percentile.rulings import EXAMPLES, RULINGS
from rollwright_percentile.sheet import skill_value
from rollwright_percentile.skills import LISTED, Skill
from rollwright_percentile.spells import EFFECTS

__all__ = ["Adventurer", "Possession", "Skill", "Weapon"]

NAME = "percentile"


@rw.hookimpl
def rollwright_ruleset() -> rw.Ruleset[Adventurer]:
    return rw.Ruleset(
        NAME,
        version=1,
        character=Adventurer,
        title="Percentile",
        credit="An unofficial implementation of a house system that is modelled on RuneQuest.",
        rulings=RULINGS,
        examples=EXAMPLES,
    )


@rw.hookimpl
def rollwright_stats(ruleset: rw.Ruleset[rw.Character]) -> rw.Members:
    return EFFECTS if ruleset.name == NAME else None


@rw.hookimpl
def rollwright_derivations(ruleset: rw.Ruleset[rw.Character]) -> rw.Members:
    return {name: skill_value(name) for name in LISTED} if ruleset.name == NAME else None
