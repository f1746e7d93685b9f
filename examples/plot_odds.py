"""Plots the exact odds of three ways to roll a stat, as odds.png. Needs matplotlib."""

import rollwright as rw

ways = {"3d6": "3d6", "4d6, drop the lowest": "4d6kh3", "2d6 + 6": "2d6 + 6"}
odds = {label: rw.odds(notation) for label, notation in ways.items()}

axes = rw.plot(odds, title="Three ways to roll a stat")
axes.set(xlabel="score", xticks=range(3, 19))
axes.figure.savefig("odds.png", dpi=150)

for label, distribution in odds.items():
    print(f"{label}: mean {float(distribution.mean):.2f}, 16 or more {float(distribution.at_least(16)):.1%}")
