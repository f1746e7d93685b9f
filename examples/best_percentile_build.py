"""The percentile build, with 80 points in stats, that wins the most duels against an average swordsman."""

import rollwright as rw

STATS = ["strength", "constitution", "size", "intelligence", "power", "dexterity", "charisma"]

swordsman = rw.ruleset("percentile").character(
    **dict.fromkeys(STATS, 11),
    weapon={"skill": "1h_cutting_weapons", "damage": "1d8+1", "strike_rank": 2},
    skills={"1h_cutting_weapons": 45, "1h_weapon_parry": 20},
    parry_skill="1h_weapon_parry",
)

optimum = rw.optimize(
    swordsman,
    lambda build: rw.duel(build, swordsman),
    vary=STATS,
    total=80,
    output="winner",
    outcome="first",
)

print(f"{optimum.legal:,} builds are legal, and a duel can tell {optimum.distinct:,} kinds of them apart.\n")
print(optimum)
print(f"\nThe best wins {optimum.value:.2%} of its duels, with {optimum.best.hp} hit points.")
