"""How many turns does a SURGE! character survive at 0 hp, with one death save a turn and no help?"""

import rollwright as rw

surge = rw.ruleset("surge")


def dead(result):
    return result["state"] == "dead"


print("strength  turns survived  alive after 3  alive after 6")
for strength in (1, 3, 6, 10, 15, 20):
    dying = surge.character(strength=strength, hp=0)
    saves = rw.odds(rw.repeat_until(dying.death_save("strength"), until=dead), exact=False)["rounds"]
    # The last save is the one that kills.
    print(f"{strength:8} {saves.mean - 1:15.2f} {saves.at_least(4):14.1%} {saves.at_least(7):14.1%}")
