"""The house rules that stand in for what the rulebook's page leaves out, and how a table changes them."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

import rollwright as rw

# fmt: off
HOUSE_FORMULAS = {
    "actions":     "2",
    "speed":       "3 + @brawn",
    "melee":       "@brawn",
    "ranged":      "@skill",
    "spellcraft":  "@intellect",
    "defense":     "@awareness + @armor",
    "save":        "@charisma",
    "max_hp":      "10 + 5 * @brawn",
    "max_resolve": "2 + @level",
    "max_focus":   "@awareness + @intellect",
    "max_destiny": "@charisma",
}
# fmt: on

Formulas = Annotated[Mapping[str, rw.FormulaText], rw.keyed_by(tuple(HOUSE_FORMULAS), "house formula")]


class Settings(rw.Settings):
    formulas: Formulas = Field(default_factory=dict)
    """Notation in place of any house formula, as in {"speed": "4 + @skill"}."""
    feat_die: int = Field(default=6, ge=2)
    """The size of the dice in a pool."""
