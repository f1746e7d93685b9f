"""The core of the 5th-edition SRD. Each module is a chapter, and adds to the character of the one before."""

import rollwright as rw

from .creature import Creature
from .examples import EXAMPLES
from .rulings import RULINGS

__all__ = ["Creature"]

ROLLWRIGHT_API = 1

CREDIT = (
    "This work includes material taken from the System Reference Document 5.1 (“SRD 5.1”) by Wizards of the "
    "Coast LLC and available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is "
    "licensed under the Creative Commons Attribution 4.0 International License available at "
    "https://creativecommons.org/licenses/by/4.0/legalcode."
)


@rw.hookimpl
def rollwright_ruleset() -> rw.Ruleset[Creature]:
    return rw.Ruleset(
        "srd5",
        version=1,
        character=Creature,
        title="The core of the 5th-edition SRD",
        credit=CREDIT,
        rulings=RULINGS,
        examples=EXAMPLES,
    )
