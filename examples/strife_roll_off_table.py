"""The chance of winning a Realm of Strife roll-off, for every pair of stats."""

import rollwright as rw

SCORES = range(21)

wrestler = rw.ruleset("strife").character()
table = rw.sweep(
    wrestler.roll_off(stat="strength", target=wrestler),
    {"actor.strength": SCORES, "target.strength": SCORES},
    output="result",
    outcome="win",
)

print("Percent chance to win, with your stat down the side and theirs along the top.\n")
print("   " + "".join(f"{theirs:4}" for theirs in SCORES))
for yours, chances in zip(SCORES, table.to_numpy(), strict=True):
    print(f"{yours:3}" + "".join(f"{100 * chance:4.0f}" for chance in chances))
