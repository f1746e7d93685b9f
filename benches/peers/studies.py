"""A percentile character's derived values, written by hand in NumPy for many rows."""

import numpy as np

STATS = ("strength", "constitution", "size", "intelligence", "power", "dexterity", "charisma")


def checked(columns):
    """The stats in 16 bits, in which NumPy works several times faster."""
    narrow = {}
    for name, column in columns.items():
        if column.min() < 1 or column.max() > 10_000:
            raise ValueError(f"{name} is out of range")
        narrow[name] = column.astype(np.int16)
    return narrow


def halved_toward_zero(excess):
    return (excess + (excess < 0)) >> 1


def derived(columns):
    strength, constitution, size, intelligence, power, dexterity, charisma = checked(columns).values()
    strong, wise = halved_toward_zero(strength - 10), halved_toward_zero(power - 10)
    ranks = np.int16(7) - (dexterity > 9) - (dexterity > 15) - (dexterity > 19)
    modifiers = {
        "agility_modifier": dexterity - size + strong,
        "communication_modifier": intelligence - 10 + wise + halved_toward_zero(charisma - 10),
        "knowledge_modifier": intelligence - 10,
        "manipulation_modifier": intelligence + dexterity - 20 + strong,
        "perception_modifier": intelligence - 10 + wise + halved_toward_zero(constitution - 10),
        "stealth_modifier": dexterity - size - power + 10,
    }
    values = {
        "max_hp": (size + constitution + 1) >> 1,
        "melee_strike_rank": ranks - (size > 9) - (size > 15) - (size > 19),
        **{name: np.minimum(modifier, 15) for name, modifier in modifiers.items()},
    }
    return {name: value.astype(np.int32) for name, value in values.items()}
