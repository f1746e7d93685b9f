"""The tables of Realm of Strife's character stats page."""

import rollwright as rw

STATS = (
    "strength",
    "agility",
    "stamina",
    "intellect",
    "wisdom",
    "avoidance",
    "perception",
    "resolve",
    "initiative",
    "charm",
)
CLASS_POOLS = ("vigor", "stealth", "fury", "spirit", "faith", "focus")
RESISTANCES = ("arcane", "elemental", "natural", "holy", "demonic", "mental")

DAMAGE_BY_STRENGTH = rw.Table(
    {
        20: +3,
        (18, 19): +2,
        (15, 17): +1,
        (8, 14): 0,
        (4, 7): -1,
        (1, 3): -2,
    }
)

SPIRIT_BY_INTELLECT = rw.Table(
    {
        (19, 20): +3,
        (16, 18): +2,
        (11, 15): +1,
        (7, 10): 0,
        (0, 6): -1,
    }
)

MOVEMENT_BY_INITIATIVE = rw.Table(
    {
        (18, 20): +1,
        (4, 17): 0,
        (1, 3): -1,
    }
)

ADVANTAGE_BY_DIFFICULTY = {
    "very easy": +10,
    "easy": +5,
    "normal": 0,
    "moderate": -5,
    "hard": -10,
    "very hard": -15,
    "nearly impossible": -20,
}
