"""The tables of Echelon's core stats page."""

import rollwright as rw

SKILLS_BY_STAT = {
    "strength": ("contest", "fitness", "brawn"),
    "agility": ("lithe", "fleet", "vigilance"),
    "vitality": ("survival", "immune", "savvy"),
    "intelligence": ("resolve", "investigation", "history"),
    "dexterity": ("deft", "expertise", "craft"),
    "charisma": ("coordination", "diplomacy", "negotiation"),
}
STATS = tuple(SKILLS_BY_STAT)
STAT_OF_SKILL = {skill: stat for stat, skills in SKILLS_BY_STAT.items() for skill in skills}
SKILLS = tuple(STAT_OF_SKILL)

EQUIPMENT_KINDS = ("light", "medium", "heavy")

# fmt: off
#                                   T1      T2       T3        T4       T5       T6
COMPETENCE_BY_STRENGTH = rw.Table(["none", "light", "medium", "heavy", "heavy"])
BONUS_BY_STRENGTH =      rw.Table([ 0,      0,       0,        0,       1])
SPEED_BY_AGILITY =       rw.Table([ 20,     25,      30,       30,      35,      40])
HP_BY_VITALITY =         rw.Table([ 3,      5,       7,        9,       11])
STRESS_BY_INTELLIGENCE = rw.Table([ 6,      10,      14,       18,      22])
# fmt: on

STANDING_BY_SCORE = {+100: "ally", -100: "adversary"}


def top_tier(name: str) -> int:
    """Of a stat or skill. Only agility has a sixth tier, and it lifts its skills there too."""
    return 6 if STAT_OF_SKILL.get(name, name) == "agility" else 5
