"""Exact odds in icepool, and the plain-Python recurrence for a polynomial's power. Each stops at weights."""

import sys
from functools import cache

import icepool
from icepool import Die, d


def empty_icepool_caches():
    icepool.math.comb_row_cache.clear()
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "icepool":
            for member in vars(module).values():
                if hasattr(member, "cache_clear"):
                    member.cache_clear()
                elif isinstance(member, icepool.MultisetEvaluator):
                    vars(member).pop("_cache", None)


def exploding_successes():
    """Counts one die's successes, explosions included, and then adds up thirty of those."""
    die = d(10) >= 7
    for _ in range(5):
        die = Die({0: 6, 1: 3, die + 1: 1})
    return 30 @ die


POOLS = {
    "4d6kh3": lambda: d(6).highest(4, 3),
    "100d6": lambda: 100 @ d(6),
    "300d20": lambda: 300 @ d(20),
    "20d10kh10": lambda: d(10).highest(20, 10),
    "50d20kh10": lambda: d(20).highest(50, 10),
    "100d10kh50": lambda: d(10).highest(100, 50),
    "10d6!": lambda: 10 @ d(6).explode(depth=10),
    "30d10!cs>=7": exploding_successes,
    "{3d6+3d8+3d10+3d12}kh3": lambda: icepool.standard_pool({6: 3, 8: 3, 10: 3, 12: 3}).highest(3).sum(),
    "100d6dl1": lambda: d(6).highest(100, 99),
    "max(10d6,8d8,6d10)": lambda: icepool.highest(10 @ d(6), 8 @ d(8), 6 @ d(10)),
    "{" + "3d6," * 7 + "3d6}kh4": lambda: (3 @ d(6)).highest(8, 4),
    "{" + "4d6kh3," * 11 + "4d6kh3}kh6": lambda: d(6).highest(4, 3).highest(12, 6),
    "{3d6,2d8,1d20,4d4,2d10,1d12+3}kh3": lambda: icepool.highest(
        3 @ d(6), 2 @ d(8), d(20), 4 @ d(4), 2 @ d(10), d(12) + 3, keep=3
    ),
}

RULES = {
    "opposed 5d10, pair by pair": lambda: d(10).pool(5).sort_pair(">", d(10).pool(5)).size(),
    "pairs in 10d10": lambda: (d(10).pool(10) // 2).size(),
    "ties for the highest of 10d10": lambda: d(10).pool(10).highest_outcome_and_count().marginals[1],
}


def fair_dice(count, sides):
    """Three terms for each coefficient of `((1 - x^sides) / (1 - x))^count`, and half of them by symmetry."""
    last = count * (sides - 1)
    ways = [0] * (sides + 1) + [1]
    for k in range(1, last // 2 + 1):
        ways.append(
            (
                (k - 1 + count) * ways[-1]
                + (k - sides - count * sides) * ways[-sides]
                + (last + sides + 1 - k) * ways[-sides - 1]
            )
            // k
        )
    del ways[: sides + 1]
    return dict(enumerate(ways + ways[(last - 1) // 2 :: -1], count))


def duel(hp):
    """Whether the first fighter wins, when each hits on 9 or more of a d20 for 1d8+2.

    Reduced by hand twice over: misses are divided out, and hit points become the number of hits that each
    fighter needs, which holds only because damage does not depend on the state of the fight.
    """
    blow, dealt, needed = d(8) + 2, Die([0]), {}
    for hits in range(1, hp // 3 + 2):
        dealt += blow
        needed[hits] = dealt.quantity(">=", hp) * 8 ** (hp - hits) - sum(needed.values())
    needed = Die({hits: ways for hits, ways in needed.items() if ways}).simplify()
    # Who lands the next hit: the attacker at once, or the other after one miss. Two misses change nothing.
    hits_next = Die({True: 12 * 20, False: 8 * 12}).simplify()

    @cache
    def wins(own, other):
        """For the fighter about to attack."""
        if other == 0:
            return Die([False])
        return hits_next.if_else(wins(other, own - 1) == 0, wins(own, other - 1))

    return icepool.map(wins, needed, needed, star=False)
