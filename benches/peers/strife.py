"""Realm of Strife without Rollwright: a plain pydantic model, and an attack in NumPy and as a Numba loop."""

from typing import Annotated, Literal

import numba
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from peers.bulk import die, faces, seeded

GENERATOR = np.random.Generator(np.random.SFC64(1))

Stat = Annotated[int, Field(ge=0, le=20)]
Amount = Annotated[int, Field(ge=0)]

DAMAGE = [-2] * 4 + [-1] * 4 + [0] * 7 + [1] * 3 + [2, 2, 3]
SPIRIT = [-1] * 7 + [0] * 4 + [1] * 5 + [2] * 3 + [3] * 2
MOVEMENT = [-1] * 4 + [0] * 14 + [1] * 3
POOLS = {
    "hp": "max_hp",
    "vigor": "max_vigor",
    "stealth": "usable_stealth",
    "fury": "max_fury",
    "spirit": "max_spirit",
    "faith": "max_faith",
    "focus": "max_focus",
}


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Race(Frozen):
    name: str
    movement: int = 0
    implacable: bool = False
    resistances: dict[Literal["arcane", "elemental", "natural", "holy", "demonic", "mental"], int] = Field(
        default_factory=dict
    )


HUMAN = Race(name="human")


class Piece(Frozen):
    name: str = ""
    slot: str
    layer: Literal["base", "mid", "top"]
    armor: Amount = 0
    stiff: bool = False
    noisy: bool = False


class Weapon(Frozen):
    name: str = ""
    damage: str = Field("1d6", pattern=r"^\d+d\d+([+-]\d+)?$")
    kind: Literal["melee", "thrown", "ranged"] = "melee"


class Adventurer(Frozen):
    """It has no modifiers, and takes names only as they are spelt here."""

    name: str = ""
    strength: Stat = 10
    agility: Stat = 10
    stamina: Stat = 10
    intellect: Stat = 10
    wisdom: Stat = 10
    avoidance: Stat = 10
    perception: Stat = 10
    resolve: Stat = 10
    initiative: Stat = 10
    charm: Stat = 10
    level: int = Field(1, ge=1)
    hit_dice_total: Amount = 0
    race: Race = Field(default_factory=lambda: HUMAN)
    worn: tuple[Piece, ...] = ()
    weapon: Weapon = Weapon()
    max_vigor: Amount = 0
    max_stealth: Amount = 0
    max_fury: Amount = 0
    max_spirit: Amount = 0
    max_faith: Amount = 0
    max_focus: Amount = 0
    hp: Amount | None = None
    vigor: Amount | None = None
    stealth: Amount | None = None
    fury: Amount | None = None
    spirit: Amount | None = None
    faith: Amount | None = None
    focus: Amount | None = None

    @model_validator(mode="after")
    def check_and_complete(self):
        slots = {}
        for piece in self.worn:
            slots.setdefault(piece.slot, []).append(piece.layer)
        for layers in slots.values():
            if len(set(layers)) < len(layers) or set(layers) == {"mid", "top"}:
                raise ValueError("badly layered armour")
        # What many formulas share is worked out once, and kept where reading it is quickest.
        stored, counts = self.__dict__, [len(layers) for layers in slots.values()]
        stored["armor"] = sum([piece.armor for piece in self.worn])
        stored["stiff"] = sum([piece.stiff for piece in self.worn])
        stored["noisy"] = sum([piece.noisy for piece in self.worn])
        stored["double_layers"], stored["triple_layers"] = counts.count(2), counts.count(3)
        stored["layer_penalty"] = self.double_layers + 2 * self.triple_layers
        stored["armored_agility"] = self.agility - self.stiff
        for pool, maximum in POOLS.items():
            if stored[pool] is None:
                stored[pool] = getattr(self, maximum)
            elif stored[pool] > getattr(self, maximum):
                raise ValueError(f"{pool} is over its maximum")
        return self

    dodge = property(lambda self: self.avoidance - self.stiff)
    ac = property(lambda self: self.armor + self.dodge)
    damage_modifier = property(lambda self: DAMAGE[self.strength])
    melee_hit = property(lambda self: self.armored_agility - 10 - self.layer_penalty)
    melee_crit = property(lambda self: max(self.armored_agility // 3 - self.layer_penalty, 0))
    ranged_hit = property(lambda self: self.perception - 10 - self.layer_penalty)
    ranged_crit = property(lambda self: max(self.perception // 3 - self.layer_penalty, 0))
    spirit_hit = property(lambda self: self.intellect - 10 - self.noisy)
    spirit_crit = property(lambda self: max(self.intellect // 3 - self.noisy, 0))
    faith_hit = property(lambda self: self.wisdom - 10 - self.noisy)
    faith_crit = property(lambda self: max(self.wisdom // 3 - self.noisy, 0))
    focus_penalty = property(lambda self: self.noisy)
    max_hp = property(lambda self: max(self.level * self.stamina + self.hit_dice_total, 1))
    spirit_per_level = property(lambda self: SPIRIT[self.intellect])
    stealth_penalty = property(lambda self: 3 * self.noisy)
    usable_stealth = property(lambda self: max(self.max_stealth - self.stealth_penalty, 0))

    @property
    def movement(self):
        burden = 0 if self.race.implacable else self.triple_layers / 2
        return max(4 + self.race.movement + MOVEMENT[self.initiative] - burden, 0)

    arcane_resistance = property(lambda self: self.intellect * 2 + self.race.resistances.get("arcane", 0))
    elemental_resistance = property(lambda self: self.stamina * 2 + self.race.resistances.get("elemental", 0))
    natural_resistance = property(
        lambda self: self.stamina + self.wisdom + self.race.resistances.get("natural", 0)
    )
    holy_resistance = property(lambda self: self.resolve * 2 + self.race.resistances.get("holy", 0))
    demonic_resistance = property(
        lambda self: self.wisdom + self.resolve + self.race.resistances.get("demonic", 0)
    )
    mental_resistance = property(
        lambda self: self.intellect + self.wisdom + self.race.resistances.get("mental", 0)
    )


def numpy_attacks(trials, hit_rating, crit_rating, modifier, ac):
    """The same arrays as `attacks`."""
    to_hit, to_crit = faces(GENERATOR, 100, 2, trials)
    damage, second = faces(GENERATOR, 6, 2, trials)
    hit = to_hit >= ac - hit_rating
    critical = hit & (to_crit <= crit_rating)
    damage += second
    damage += modifier
    np.maximum(damage, 0, out=damage)
    damage *= hit.view(np.int8) + critical.view(np.int8)
    return hit, critical, damage.astype(np.int32)


@numba.njit
def attacks(trials, seed, hit_rating, crit_rating, modifier, ac):
    """Whether each attack with a 2d6 weapon hits, whether it is critical, and its damage."""
    hits, criticals, damages = (
        np.empty(trials, np.bool_),
        np.empty(trials, np.bool_),
        np.empty(trials, np.int32),
    )
    state = seeded(seed)
    for trial in range(trials):
        # Throwing every die and masking the misses is quicker than a branch that cannot be predicted.
        state, to_hit = die(state, 100)
        state, to_crit = die(state, 100)
        state, first = die(state, 6)
        state, second = die(state, 6)
        hit = to_hit + hit_rating >= ac
        critical = hit & (to_crit <= crit_rating)
        hits[trial], criticals[trial] = hit, critical
        damages[trial] = max(first + second + modifier, 0) * (hit + critical)
    return hits, criticals, damages
