"""How many game sessions until an Echelon NPC is an ally or an adversary, by tier of charisma?

Each session has one Diplomacy challenge against difficulty 4, and then one try at making friends.
"""

import rollwright as rw

echelon = rw.ruleset("echelon")


def decided(result):
    return result["standing"] != "neutral"


def courtship(tier):
    hero = echelon.character(charisma=tier)
    session = rw.sequence(hero.new_session(), hero.befriend("Innkeeper", difficulty=4))
    return rw.repeat_until(session, until=decided)


print("tier    ally  adversary  sessions  9 in 10 within")
for tier in range(1, 6):
    odds = rw.odds(courtship(tier), exact=False)
    ally, adversary, sessions = odds["standing"]["ally"], odds["standing"]["adversary"], odds["rounds"]
    print(f"{tier:4} {ally:7.1%} {adversary:10.1%} {sessions.mean:9.2f} {sessions.quantile(0.9):15}")
