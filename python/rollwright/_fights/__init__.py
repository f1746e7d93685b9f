"""Ready-made scenarios: duels, battles, and bound actions in sequence or repeated."""

from rollwright._fights.compose import repeat_until, sequence
from rollwright._fights.fight import battle, duel
from rollwright._fights.tactics import Turn

__all__ = ["Turn", "battle", "duel", "repeat_until", "sequence"]
