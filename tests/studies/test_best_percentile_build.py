"""The search of 3,382,260 builds, against exact odds for all of them worked out with NumPy alone."""

from functools import cache

import numpy as np
import pytest

import rollwright as rw

STATS = ["strength", "constitution", "size", "intelligence", "power", "dexterity", "charisma"]
ROUNDS = 600
DAMAGE_MODIFIERS = [range(-4, 0), [0], range(1, 5), range(1, 7)]


def every_build():
    any_score, at_least_8 = np.arange(1, 18, dtype=np.int16), np.arange(8, 18, dtype=np.int16)
    six = np.meshgrid(any_score, any_score, at_least_8, at_least_8, any_score, any_score, copy=False)
    charisma = 80 - sum(six)
    legal = (charisma >= 1) & (charisma <= 17)
    return [stat[legal] for stat in (*six, charisma)]


def in_a_fight(strength, constitution, size, intelligence, power, dexterity, charisma):
    """Hit points, the chances to hit and parry, a damage modifier's place, and a rank for going first."""
    strong = np.trunc((strength - 10) / 2).astype(int)
    return (
        (size + constitution + 1) // 2,
        5 + 45 + np.minimum(intelligence + dexterity - 20 + strong, 15),
        10 + 20 + np.minimum(dexterity - size + strong, 15),
        np.digitize(size + strength, [13, 25, 33]),
        dexterity + 100 * (np.digitize(dexterity, [10, 16]) + np.digitize(size, [10, 16])),
    )


@cache
def standing_after_each_blow(hp, hit, parry, modifier):
    damages = [max(die + 1 + extra, 0) for die in range(1, 9) for extra in DAMAGE_MODIFIERS[modifier]]
    lands = hit / 100 * (1 - parry / 100)
    blow = lands * np.bincount(damages) / len(damages)
    blow[0] += 1 - lands
    wounds, standing = np.ones(1), [1.0]
    while standing[-1] > 1e-13:
        wounds = np.convolve(wounds, blow)[:hp]
        standing.append(wounds.sum())
    return np.pad(standing, (0, ROUNDS - len(standing)))


def test_the_search_finds_the_best_of_all_builds():
    foe_hp, foe_hit, foe_parry, foe_modifier, foe_rank = in_a_fight(*[np.int16(11)] * 7)
    *numbers, rank = in_a_fight(*every_build())
    sizes = (18, 100, 100, 4, 2)
    kinds, counts = np.unique(np.ravel_multi_index([*numbers, rank >= foe_rank], sizes), return_counts=True)
    chances = []
    for hp, hit, parry, modifier, opens in np.transpose(np.unravel_index(kinds, sizes)).tolist():
        foe_falls = -np.diff(standing_after_each_blow(foe_hp, hit, foe_parry, modifier))
        standing = standing_after_each_blow(hp, foe_hit, parry, foe_modifier)
        chances.append(foe_falls @ (standing[:-1] if opens else standing[1:]))
    best = np.argsort(chances)[::-1][:5]

    foe = rw.ruleset("percentile").character(
        **dict.fromkeys(STATS, 11),
        weapon={"skill": "1h_cutting_weapons", "damage": "1d8+1", "strike_rank": 2},
        skills={"1h_cutting_weapons": 45, "1h_weapon_parry": 20},
        parry_skill="1h_weapon_parry",
    )
    found = rw.optimize(
        foe, lambda build: rw.duel(build, foe), STATS, total=80, output="winner", outcome="first"
    )
    assert found.exact
    assert found.legal == counts.sum() == 3_382_260
    assert found.columns["value"] == pytest.approx(np.array(chances)[best], abs=1e-9)
    assert [len(build.equivalents) for build in found.builds] == counts[best].tolist()
    assert (found.best.stat_points, found.best.creation_problems()) == (80, [])
