"""Where this ruleset had to decide something, and the worked examples that it must match."""

import rollwright as rw

RULINGS = (
    rw.Ruling("Attributes", "The page lists none. They come from the publisher's online rulebook."),
    rw.Ruling(
        "Death saves",
        "The page only names them. The publisher's online rulebook gives the rule and its ladder of "
        "difficulties, which stays at its top step.",
        setting="difficulty_ladder",
    ),
    rw.Ruling("Menace", "It follows the intent, whatever the attribute, and counts only for the actor."),
    rw.Ruling("Recovery", "Combat recovery is taken once for each round of damage. Nobody recovers at 0 hp."),
    rw.Ruling("Acting at 0 hp", "A dying character can act until a failed death save."),
    rw.Ruling(
        "Death",
        "The first failed death save brings unconsciousness and the second brings death, as in the fan-made "
        "Foundry system.",
        house_rule=True,
        setting="fatal_failures",
    ),
    rw.Ruling(
        "The roll",
        "Exploding d6s, as in the fan-made Foundry system. A score of 1 to 6 rolls one die plus the score "
        "less 1. From 7 it rolls (score - 3) / 2 dice, and adds 4 if it is odd or 5 if it is even.",
        house_rule=True,
    ),
    rw.Ruling(
        "Species",
        "Their numbers are those of the fan-made Foundry system. A character can be given others.",
        house_rule=True,
    ),
    rw.Ruling("Attacking", "A strength contest, whose positive margin is the damage.", house_rule=True),
    rw.Ruling(
        "Turns",
        "The higher dexterity acts first, and then the first listed. A turn opens with combat recovery.",
        house_rule=True,
    ),
)

EXAMPLES = (
    rw.Example(
        "A level 2 wodell whose strength rolls 7 starts with 8 + 2 x 7 hp",
        lambda rules: rules.character(species="wodell", level=2, strength=3).roll_starting_hp(),
        {"starting_max_hp": 22},
        faces=[5],
    ),
    rw.Example(
        "The En-Counter adds to maximum hp, and level does not",
        lambda rules: rules.character(starting_max_hp=12, en_counter=3, level=4),
        {"max_hp": 15},
    ),
    rw.Example(
        "Menace from species, armour and weapons helps to intimidate",
        lambda rules: rules.character(species="momen", armor_menace=1, weapons_equipped=2).challenge(
            "charisma", 10, intent="intimidate"
        ),
        {"total": 10, "success": True},
        faces=[5],
    ),
)
