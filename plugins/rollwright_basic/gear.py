"""Items and abilities: the sources, besides the five stats, of what a hero can do."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

import rollwright as rw

HALF_ACTIONS = {"full": 2, "half": 1, "free": 0, "extended": 0}
"""What each kind of action takes from a turn."""
REACTIONS = ("interrupt", "reflex")
DEFENDED_BY = {"melee": "defense", "ranged": "defense", "spellcraft": "save"}

ATTACKED = "attacked"
ENEMY_MOVES_AWAY = "enemy_moves_away"

ByKind = Annotated[Mapping[str, rw.Amount], rw.keyed_by(None, "kind of damage")]
"""Points for each kind of damage."""


def points_against(kind: str, points: ByKind) -> int:
    return sum(points[each] for each in points if rw.fold_name(each) == rw.fold_name(kind))


class Source(rw.Item):
    """Anything with modifiers, such as `rw.add("max_mana", 5)`, or points against kinds of damage."""

    resistance: ByKind = Field(default_factory=dict)
    vulnerability: ByKind = Field(default_factory=dict)


class Item(Source):
    """Gear, gold or treasure. A magical item does nothing until it is attuned."""

    weight: Annotated[int | float, Field(ge=0, allow_inf_nan=False)] = 0
    """In stones."""
    magical: bool = False
    attuned: bool = False

    @property
    def active(self) -> bool:
        return self.equipped & (self.attuned | rw.not_(self.magical))


class Ability(Source):
    """A special ability or spell. Its modifiers always apply; the rest happens when it is used."""

    timing: Annotated[str, rw.one_of((*HALF_ACTIONS, *REACTIONS), "timing")] = "full"
    trigger: str | None = None
    """What a reaction answers. It goes off by itself on "attacked" and "enemy_moves_away"."""
    focus: rw.Amount = 0
    mana: rw.Amount = 0
    destiny: rw.Amount = 0

    endurance: rw.Amount = 0
    """Endurance that it gives its user."""
    attack: Annotated[str, rw.one_of(tuple(DEFENDED_BY), "attack")] | None = None
    """An attack that it makes."""
    cancels: bool = False
    """Whether it stops its trigger; with an attack, only on a hit."""

    @model_validator(mode="after")
    def _check_reaction(self) -> Self:
        if (self.timing in REACTIONS) != (self.trigger is not None):
            raise ValueError("an interrupt or reflex needs a trigger, and nothing else has one")
        if self.cancels and self.timing != "interrupt":
            raise ValueError("only an interrupt can cancel its trigger")
        return self
