"""Where this ruleset had to decide something, and the worked examples that it must match."""

import rollwright as rw

RULINGS = (
    rw.Ruling(
        "Tier dice",
        "The page gives only tier 4, a d12. The others are d6, d8, d10 below it and d20 above it. The "
        "publisher's current ladder is 4, 6, 8, 10, 12, 20.",
        house_rule=True,
        setting="tier_dice",
    ),
    rw.Ruling(
        "The charisma die in making friends",
        "The text adds its highest face and the example rolls it. It is rolled.",
        setting="friendship_bonus",
    ),
    rw.Ruling(
        "Pooling attempts",
        "The text adds attempts up and the last paragraph discards a miss. They add up.",
        setting="pool_relationships",
    ),
    rw.Ruling(
        "Further relationship levels",
        "The page allows them and names none, so there are none until the GM names some.",
        setting="relationship_levels",
    ),
    rw.Ruling("Hostile NPCs", "The GM says who is hostile. An adversary who is not can still be won round."),
    rw.Ruling("Speed", "The table stands, though it does not rise by five feet at every tier."),
    rw.Ruling("Stress", "Resolve Threshold and Stress Threshold are one pool, and resting restores it."),
    rw.Ruling("The sixth tier", "Only agility and its three skills reach it."),
    rw.Ruling("Equipment bonus", "It adds to the rating of armour worn, so the unarmoured get none."),
    rw.Ruling("Unconsciousness", "An unconscious character can recover and be harmed, but cannot act."),
    rw.Ruling(
        "Challenges",
        "The tier die, plus any bonus, must beat a difficulty or the target's die.",
        house_rule=True,
    ),
    rw.Ruling(
        "Attacking",
        "The strength die and weapon rating are set against the agility die and armour rating. The attack "
        "deals as much as it wins by.",
        house_rule=True,
    ),
    rw.Ruling("Competence", "Equipment too heavy for its user has a rating of 0.", house_rule=True),
    rw.Ruling("Crafting", "A Craft challenge. Dexterity must reach the tier of the tools.", house_rule=True),
    rw.Ruling(
        "Turn order", "The higher agility acts first, and then whoever is listed first.", house_rule=True
    ),
    rw.Ruling(
        "The cost of a stat",
        "10 experience for each tier already held.",
        house_rule=True,
        setting="stat_costs",
    ),
    rw.Ruling(
        "The cost of a skill",
        "5 experience for each tier already held.",
        house_rule=True,
        setting="skill_costs",
    ),
)

EXAMPLES = (
    rw.Example(
        "A 60 on the percentile die and a 9 on a tier 4 charisma die make no ally",
        lambda rules: rules.character(charisma=4).make_friends("Innkeeper"),
        {"attempt": 69, "score": 69, "standing": "neutral"},
        faces=[60, 9],
    ),
)
