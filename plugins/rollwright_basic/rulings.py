"""Where the rulebook is unclear or silent, what was decided; and examples to check the plugin by."""

import rollwright as rw
from rollwright_basic.gear import Ability
from rollwright_basic.settings import HOUSE_FORMULAS

READINGS = {
    "Default stats": "Unless the player chooses, drop each set's lowest die and take the highest total.",
    "A legal new hero": "At most one stat is above 4, and none is above 6.",
    "Resistance and vulnerability": "Resistance is rolled first. Damage is at least 0, and 0 rolls nothing.",
    "Endurance": "The higher of the old and the new is kept. Damage includes what it absorbs.",
    "Full rest": "It refills focus too, but not destiny, which the GM hands back.",
    "Extended actions": "They are refused in combat. Both rests are extended; medical treatment is not.",
    "Saving against a condition": "It has to be on one's own turn, and costs no action.",
    "Carry and attunement": "A hero cannot exceed them. Conditions do not change what may be held.",
    "Focals": "Whether a hero has the focal that spellcraft needs is left to the GM.",
}
HOUSE_RULES = {
    "Attack": "The attacker's pool against defense, or save for spellcraft. A tie misses, and the excess "
    "is physical damage, or magical for spellcraft.",
    "Unaware targets": "They roll no defense and take no reaction.",
    "Reactions": "A ready reaction is taken whenever it is triggered and can be paid for. It provokes none.",
    "Order of a fight": "Initiative, then higher speed, then whoever is listed first.",
    "A turn of a fight": "One melee attack for each action.",
}
RULINGS = [
    *(rw.Ruling(topic, decision) for topic, decision in READINGS.items()),
    *(
        rw.Ruling(f"Formula for {name}", formula, house_rule=True, setting="formulas")
        for name, formula in HOUSE_FORMULAS.items()
    ),
    rw.Ruling(
        "Pools", "A pool's d6s are added up. Equalling the difficulty succeeds.", True, setting="feat_die"
    ),
    *(rw.Ruling(topic, decision, house_rule=True) for topic, decision in HOUSE_RULES.items()),
]

EXAMPLES = [
    rw.Example(
        "Three points of resistance roll 11, and cut 30 damage to 19",
        lambda game: game.character(brawn=6, resistance={"physical": 3}).take_damage(30),
        {"damage": 19, "actor.hp": 21},
        faces=[4, 2, 5],
    ),
    rw.Example(
        "Three points of vulnerability roll 9, and raise 30 damage to 39",
        lambda game: game.character(brawn=6, vulnerability={"physical": 3}).take_damage(30),
        {"damage": 39, "actor.hp": 1},
        faces=[2, 2, 5],
    ),
    rw.Example(
        "Gaining 5 endurance on top of 2 leaves 5",
        lambda game: game.character(endurance=2).gain_endurance(5),
        {"actor.endurance": 5},
    ),
    rw.Example(
        "An ability is paid for with focus, and can grant endurance",
        lambda game: game.character(abilities=[Ability(name="Brace", focus=1, endurance=3)]).use_ability(
            "Brace"
        ),
        {"actor.focus": 3, "actor.endurance": 3},
    ),
]
