"""A character's race, armour and weapon."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field, model_validator

import rollwright as rw
from rollwright_strife.tables import RESISTANCES


class Race(rw.Record):
    """The page gives no racial numbers, so the GM supplies them."""

    name: str
    movement: int = 0
    implacable: bool = False
    """Triple layers do not slow this race."""
    resistances: Annotated[Mapping[str, int], rw.keyed_by(RESISTANCES, "resistance")] = Field(
        default_factory=dict
    )

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        if isinstance(given, str):
            return {"name": given, "implacable": rw.fold_name(given) == "dwarf"}
        return given


class ArmorPiece(rw.Item):
    slot: str = Field(min_length=1)
    layer: Annotated[str, rw.one_of(["base", "mid", "top"], "layer")]
    armor: rw.Amount = 0
    stiff: bool = False
    noisy: bool = False


def _properly_layered(worn: tuple[ArmorPiece, ...]) -> tuple[ArmorPiece, ...]:
    layers: dict[str, list[str]] = {}
    for piece in worn:
        if piece.equipped:
            layers.setdefault(rw.fold_name(piece.slot), []).append(piece.layer)
    problems = []
    for slot, in_slot in layers.items():
        if len(set(in_slot)) < len(in_slot):
            problems.append(f"the {slot} slot has two pieces in one layer")
        if set(in_slot) == {"mid", "top"}:
            problems.append(f"the {slot} slot has a top layer over a mid layer, with no base layer")
    if problems:
        raise rw.CharacterError(*problems)
    return worn


Outfit = Annotated[tuple[ArmorPiece, ...], AfterValidator(_properly_layered)]


class Weapon(rw.Item):
    damage: rw.DiceText = "1d6"
    kind: Annotated[str, rw.one_of(["melee", "thrown", "ranged"], "kind of weapon")] = "melee"
