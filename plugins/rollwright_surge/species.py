"""The playable species. The page gives no numbers, so these are house data."""

from pydantic import PositiveInt, model_validator

import rollwright as rw

# fmt: off
COLUMNS =      ("base_hp", "recovery", "menace", "speed")
SPECIES = {
    "human":   (5,         1,          0,        10),
    "djinn":   (5,         1,          0,        10),
    "subtan":  (5,         1,          0,        10),
    "peri":    (7,         1,          0,        10),
    "ponturi": (7,         1,          0,        10),
    "wodell":  (8,         2,          0,        10),
    "momen":   (10,        2,          2,        15),
}
# fmt: on


class Species(rw.Record):
    """Given as a name from the table, or in full."""

    name: str
    base_hp: PositiveInt
    recovery: rw.Amount
    menace: int
    speed: rw.Amount

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        if isinstance(given, str):
            name = rw.match_name(given, SPECIES, "species")
            return {"name": name, **dict(zip(COLUMNS, SPECIES[name], strict=True))}
        return given
