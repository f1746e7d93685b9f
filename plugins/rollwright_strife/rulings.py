"""Where this ruleset had to decide something, and the worked examples that it must match."""

import rollwright as rw

RULINGS = (
    rw.Ruling("Rounding", "Crit ratings, averages of stats and a helper's half all round down."),
    rw.Ruling("Stats off a table", "A stat of 0, or one raised past 20, takes the table's nearest row."),
    rw.Ruling("Faith ratings", "The page works them out from Faith, which is no stat. They use wisdom."),
    rw.Ruling(
        "Triple layers",
        "They stack with the double layers of other slots, so one triple slot costs 2 hit and crit.",
        setting="triple_counts_as_double",
    ),
    rw.Ruling(
        "Stiff armour",
        "It lowers agility in tests, roll-offs and melee. Avoidance is tested in full, and dodge is "
        "avoidance with the penalty.",
    ),
    rw.Ruling("Lower bounds", "A crit rating or movement is at least 0. Movement keeps its half inch."),
    rw.Ruling("Races", "A race given only by name changes nothing, except that a dwarf is implacable."),
    rw.Ruling("Class pools", "Their maxima are given on the sheet. Noisy armour lowers that of Stealth."),
    rw.Ruling("Creation", "Each stat is rolled on 3d6, as the publisher does."),
    rw.Ruling("Turn order", "An initiative roll-off, repeated until it is decided."),
    rw.Ruling(
        "Hit points", "Level times stamina, plus the hit dice rolled, and at least 1.", house_rule=True
    ),
    rw.Ruling(
        "Resisting",
        "The resistance is a percent chance. A projectile adds dodge to it.",
        house_rule=True,
    ),
    rw.Ruling(
        "Attacking",
        "A d100 plus the hit rating must reach the target's ac. A second d100 at or under the crit rating "
        "doubles the damage, which is never below 0.",
        house_rule=True,
    ),
)

EXAMPLES = (
    rw.Example(
        "A minotaur fails to open a giants' door alone",
        lambda rules: rules.character(strength=15).stat_test("strength", advantage=-5),
        {"success": False, "target_number": 10},
        faces=[14],
    ),
    rw.Example(
        "With a halfling's help, the door opens",
        lambda rules: rules.character(strength=15).stat_test(
            "strength", advantage=-5, helpers=[rules.character(strength=10)]
        ),
        {"success": True, "target_number": 15},
        faces=[13],
    ),
    rw.Example(
        "Two points of disadvantage make wisdom 14 count as 12",
        lambda rules: rules.character(wisdom=14).stat_test("wisdom", advantage=-2),
        {"success": True, "target_number": 12},
        faces=[12],
    ),
    rw.Example(
        "A 20 fails however high the stat is",
        lambda rules: rules.character(strength=20).stat_test("strength", advantage="easy"),
        {"success": False, "target_number": 25},
        faces=[20],
    ),
    rw.Example(
        "Advantage in a roll-off is added to the d12",
        lambda rules: rules.character().roll_off("initiative", rules.character(), advantage=1),
        {"result": "win", "margin": 1},
        faces=[6, 6],
    ),
)
