"""Where this ruleset had to decide, or does less than the rulebook."""

import rollwright as rw

RULINGS = [
    rw.Ruling(
        "Point buy",
        "SRD 5.1 gives no way to make scores, so this is the usual one: 27 points buy scores of 8 to 15. "
        "Bonuses from race or level are items, and cost nothing.",
        setting="points",
    ),
    rw.Ruling("Hit points", "Each level after the first gives the fixed average, and at least 1."),
    rw.Ruling(
        "Equipment", "Everyone is proficient with their weapon and armor. Finesse takes the better ability."
    ),
    rw.Ruling("Initiative", "Ties are rolled again."),
    rw.Ruling(
        "Unconscious targets",
        "Attacks on them have advantage. There are no distances, so only a 20 is a critical hit.",
    ),
    rw.Ruling(
        "Temporary hit points",
        "Of two lots, the larger is kept. Damage that they wholly absorb costs no death save.",
    ),
    rw.Ruling(
        "Spells", "A caster has every spell of the class prepared. Slots above 3rd level are left out."
    ),
    rw.Ruling("Magic missile", "Each dart has its own die, and all strike one target as one lot of damage."),
    rw.Ruling("Shield of faith", "It is cast only on oneself."),
    rw.Ruling(
        "Fights",
        "A creature at 0 hit points has lost. A wizard casts magic missile with the highest slot left, "
        "then fire bolt. A cleric keeps up shield of faith and attacks.",
    ),
]
