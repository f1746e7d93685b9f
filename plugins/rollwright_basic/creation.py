"""Rolling a new hero's five stats."""

from collections.abc import Sequence

import rollwright as rw

STATS = ("brawn", "awareness", "skill", "intellect", "charisma")
SPELLINGS = {spelling: stat for stat in STATS for spelling in (stat, stat[0])}
SET_DICE = (6, 4, 4, 4, 4, 4)
SETS = 3


def kept_total(dice: Sequence[int]) -> int:
    """What a set adds up to without its lowest die."""
    return sum(dice) - rw.min(dice)


@rw.scenario
def best_of_three(roll: rw.Roller) -> rw.Outputs:
    """The default way to roll stats: drop each set's lowest die, and take the highest total."""
    sets = [[roll(f"1d{sides}", f"set {number}") for sides in SET_DICE] for number in range(1, SETS + 1)]
    return {"total": rw.max(kept_total(dice) for dice in sets)}


def roll_sets(
    seed: int | rw.Generator | None = None, *, faces: Sequence[int] | None = None
) -> list[tuple[int, ...]]:
    """Three sets of a d6 and five d4s, for the player to choose from."""
    thrown = rw.roll("+".join(f"1d{sides}" for sides in SET_DICE * SETS), seed=seed, faces=faces).faces
    return [tuple(thrown[start : start + len(SET_DICE)]) for start in range(0, len(thrown), len(SET_DICE))]


def choose_stats(
    sets: Sequence[Sequence[int]],
    *,
    pick: int | None = None,
    discard: int | None = None,
    order: Sequence[str] = STATS,
) -> dict[str, int]:
    """The stats that a player's choices give.

    `pick` is the set's index, by default that of the highest total. `discard` is the number on the
    die to drop, by default the lowest. `order` lists the stats, or their initials, from the highest
    number down.
    """
    if len(sets) != SETS or not all(map(is_a_set, sets)):
        raise rw.UsageError(f"there must be {SETS} sets, each of a d6 and then five d4s, not {sets!r:.80}")
    if pick is not None and pick not in range(SETS):
        raise rw.UsageError(f"pick must be 0, 1 or 2, not {pick!r}")
    dice = sorted(max(sets, key=kept_total) if pick is None else sets[pick], reverse=True)
    if discard is not None and discard not in dice:
        raise rw.UsageError(f"there is no {discard!r} to discard from {dice}")
    dice.remove(dice[-1] if discard is None else discard)
    stats = [SPELLINGS[rw.match_name(stat, SPELLINGS, "stat")] for stat in order]
    if sorted(stats) != sorted(STATS):
        raise rw.UsageError(f"order must name each of the five stats once, not {', '.join(stats)}")
    return dict(zip(stats, dice, strict=True))


def is_a_set(dice: Sequence[int]) -> bool:
    return len(dice) == len(SET_DICE) and all(
        face in range(1, sides + 1) for face, sides in zip(dice, SET_DICE, strict=True)
    )
