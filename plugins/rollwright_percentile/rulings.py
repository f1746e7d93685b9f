"""Where the rulebook is unclear or silent, what was decided; and examples to check the plugin by."""

import rollwright as rw

READINGS = {
    "APP": "The stat that the skill modifiers and Mask call APP is charisma.",
    "Hit points": "Half of size plus constitution is rounded up, as in the parent game.",
    "Damage modifier at 12": "Two rows claim a total of 12. It is -1d4, as is anything lower.",
    "Strike rank": "Archery, crossbow, throw and magic use the dexterity strike rank alone.",
    "Skill modifiers": "Each secondary influence rounds toward 0. The sum is at most +15, and has no floor.",
    "Melee combat": "Parries and dances take the agility modifier, and weapons the manipulation one.",
    "Skill chance": "A chance is never below 0, and no roll succeeds or fails automatically.",
    "Taught skills": "One with no base chance is 0 until granted or bought, and buying it needs a grant.",
    "Cult skills": "The GM marks them. Buying one needs a grant, or a premium in points that the GM sets.",
    "Advised stats": "Spending under 75 points on stats is legal; creation_advice() mentions it.",
    "Combat skills": "For Enrage: the weapons, parries and dances, with brawl, throw and dodge.",
    "Blaze": "A sword is any cutting or thrusting weapon. The damage modifier is still added.",
    "Demoralize": "A demoralized fighter in a duel counts as forced to fight, at half skill.",
    "Dispel Magic": "It ends every spell on its subject that has strictly fewer points.",
    "Dismiss Magic": "It ends every spell on its subject. On a possession, it also frees a bound spirit.",
    "Mask": "It lowers charisma, to no less than 1, unless the caster chooses to flatter.",
    "Absorption": "It takes any spell that another casts on the person, helpful or not, before Ward can.",
    "Extension": "Other spells cast while it runs last the stated time in all, through any combats.",
    "One combat": "It ends for an attacker whose attack fells its target, or with end_combat().",
    "Divine timing": "Divine spells go off as a combat begins, so cast them before the fight starts.",
    "Spirits": "The GM supplies the spirit as a character. The summoning includes the contest of power.",
    "Spells on things": "A spell on a weapon or object is kept as an effect on whoever holds it.",
}
HOUSE_RULES = {
    "Damage modifier past 56": "Another d6 for each 16 points, or part of 16.",
    "Attack": "The attacker must pass its weapon's skill, and the target fail its parry. Damage is the "
    "weapon's dice and the damage modifier (not for archery or crossbow), less armor.",
    "Fists": "An unarmed character brawls for 1d3 at strike rank 3, and dodges.",
    "Contest of power": "d100 at or under 50, plus 5 for each point of difference, held between 5 and 95.",
    "Order of a fight": "Lower strike rank, then higher dexterity, then whoever is listed first.",
    "Length of a round": "12 seconds, so 15 minutes is 75 rounds.",
    "Multiplying a skill": "Multiply first and round down; then add flat bonuses.",
    "The same spell twice": "It does not stack. The casting with more points stays, or on a tie the later.",
    "Ward": "It blocks these, unless they have more points than it: Demoralize, Dullard, Hinder, Rend "
    "or Hinder Spirit.",
    "Hinder Spirit": "It takes 1 power for each point, to no less than 1.",
    "Sample weapons": "The weapons of generated characters are ours, since the rulebook lists none.",
}
RULINGS = [
    *(rw.Ruling(topic, decision) for topic, decision in READINGS.items()),
    *(rw.Ruling(topic, decision, house_rule=True) for topic, decision in HOUSE_RULES.items()),
]

EXAMPLES = [
    rw.Example(
        "A skill of 30% succeeds on a roll of 30",
        lambda game: game.character(skills={"jump": 5}).skill_check("jump"),
        {"chance": 30, "success": True},
        faces=[30],
    ),
    rw.Example(
        "A skill of 30% fails on a roll of 31",
        lambda game: game.character(skills={"jump": 5}).skill_check("jump"),
        {"chance": 30, "success": False},
        faces=[31],
    ),
    rw.Example(
        "Size makes a fighter hit harder and sooner, and hide worse",
        lambda game: game.character(size=17, strength=16),
        {"damage_modifier": "+1d6", "siz_strike_rank": 1, "stealth_modifier": -7, "max_hp": 14},
    ),
]
