"""Three more small games agree with brute force under all four verbs."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product
from math import sqrt

import numpy as np
import pytest

import rollwright as rw
from games.matching_sets import Agent
from games.three_checks import Wanderer
from games.wild_die import Gunslinger

TRIALS = 100_000
D10, D20 = range(1, 11), range(1, 21)


def exploding(sides, depth=18):
    """Each way that a die can fall, as its faces and their chance, short of `depth` explosions."""
    for explosions, last in product(range(depth), range(1, sides)):
        yield [sides] * explosions + [last], Fraction(1, sides ** (explosions + 1))


def trait_rolls(sides, bonus, target):
    for (trait, trait_chance), (wild, wild_chance) in product(exploding(sides), exploding(6)):
        fumble = trait == wild == [1]
        total = max(sum(trait), sum(wild)) + bonus
        success = total >= target and not fumble
        raises = len(range(target + 4, total + 1, 4)) if success else 0
        yield (
            trait + wild,
            trait_chance * wild_chance,
            {"success": success, "raises": raises, "fumble": fumble},
        )


def soaks(wounds):
    for faces, chance, vigor in trait_rolls(4, 0, 4):
        soaked = 1 + vigor["raises"] if vigor["success"] else 0
        yield faces, chance, {"actor.wounds": min(3, max(0, wounds - soaked))}


def pools(size, read):
    """`read` is given the matching sets, as (width, height)."""
    for faces in product(D10, repeat=size):
        sets = [(width, height) for height, width in Counter(faces).items() if width > 1]
        yield faces, Fraction(1, 10**size), read(sets)


def widest(sets):
    width, height = max(sets, default=(0, 0))
    locations = ["none", "leg", "leg", "arm", "arm", "arm", "arm", "torso", "torso", "torso", "head"]
    return {"width": width, "location": locations[height], "target.hp": 10 - width}


def highest(sets):
    height = max((height for _, height in sets), default=0)
    return {"height": height, "success": height >= 7}


def counted(sets):
    return {"sets": len(sets), "success": len(sets) >= 2}


def checks(limits, points):
    for faces in product(D20, repeat=3):
        left = points
        for face, limit in zip(faces, limits, strict=True):
            if face > limit:
                left -= face - limit
        botch = faces.count(20) > 1
        success = faces.count(1) > 1 or (left >= 0 and not botch)
        quality = min(6, max(1, (left + 2) // 3)) if success else 0
        yield faces, Fraction(1, 8000), {"success": success, "quality": quality, "botch": botch}


GAMES = {
    "a d6 trait": lambda: (Gunslinger().trait_roll("shooting"), trait_rolls(6, 0, 4)),
    "a wounded d10 trait": lambda: (
        Gunslinger(shooting=4, wounds=2).trait_roll("Shooting", modifier=1, target=6),
        trait_rolls(10, -1, 6),
    ),
    "only a fumble fails": lambda: (Gunslinger().trait_roll("vigor", modifier=5), trait_rolls(4, 5, 4)),
    "soaking": lambda: (Gunslinger().soak(4), soaks(4)),
    "the widest set": lambda: (Agent().attack(target=Agent()), pools(4, widest)),
    "the highest set": lambda: (Agent().feat(difficulty=7), pools(4, highest)),
    "two sets": lambda: (Agent(body=3).two_things(), pools(4, counted)),
    "no dice left": lambda: (Agent(body=1, brawl=0).two_things(), pools(0, counted)),
    "three stats": lambda: (
        Wanderer(courage=14, agility=9, climbing=7).check("Climbing"),
        checks((14, 9, 12), 7),
    ),
    "one stat twice": lambda: (
        Wanderer(courage=20, willpower=18).check("willpower", modifier=-2),
        checks((18, 18, 10), 18),
    ),
}


@pytest.fixture(params=GAMES, scope="module")
def game(request):
    """A bound action, every way that its dice can fall, and the chances of each output's values."""
    action, ways = GAMES[request.param]()
    ways = list(ways)
    chances = defaultdict(Counter)
    for _, chance, outputs in ways:
        for name, value in outputs.items():
            chances[name][value] += chance
    return action, ways, chances


def assert_counts_fit(counts, chances):
    assert sum(counts.values()) == TRIALS
    assert set(counts) <= set(chances)
    for value, chance in chances.items():
        assert abs(counts.get(value, 0) - TRIALS * chance) <= 5 * sqrt(TRIALS * chance * (1 - chance)) + 2


def test_roll(game):
    action, ways, _ = game
    for faces, _, outputs in ways[:: len(ways) // 400 | 1]:
        rolled = rw.roll(action, faces=faces)
        assert {name: rolled[name] for name in outputs} == outputs


def test_odds(game):
    action, ways, chances = game
    odds = rw.odds(action)
    endless = 1 - sum(chance for _, chance, _ in ways)
    assert endless < 1e-10
    for name, expected in chances.items():
        found = odds[name]
        for value in {*expected, *found}:
            assert abs(found.get(value, 0) - expected[value]) <= endless + found.unresolved


def test_sample(game):
    action, _, chances = game
    trials = rw.sample(action, TRIALS, seed=1, outputs=list(chances))
    for name, expected in chances.items():
        assert_counts_fit(Counter(np.asarray(trials[name]).tolist()), expected)


def test_simulate(game):
    action, _, chances = game
    summary = rw.simulate(action, TRIALS, seed=2, outputs=list(chances))
    for name, expected in chances.items():
        assert_counts_fit(summary[name].counts, expected)


def test_ten_dice_fail_only_when_all_differ():
    odds = rw.odds(Agent(body=5, brawl=6).feat())
    assert odds["success"][False] == Fraction(3_628_800, 10**10)


def test_a_check_needs_every_stat_above_zero():
    with pytest.raises(rw.RefusedError, match="cannot be tried"):
        rw.roll(Wanderer(agility=3).check("climbing", modifier=-3))
