"""A d20 attack for 1d8 plus half of might, and a duel of such blows, as NumPy and Numba would have them."""

import numba
import numpy as np

from peers.bulk import die, faces, next_word, seeded, two_entries

GENERATOR = np.random.Generator(np.random.SFC64(1))


def numpy_attacks(trials, might):
    """`might` is a number, or a column with a row for each trial."""
    hit = faces(GENERATOR, 20, trials) + might >= 12
    return hit, (faces(GENERATOR, 8, trials) + might // 2).astype(np.int32) * hit


def numpy_means(trials, might):
    """The chance of a hit and the mean damage, from their tallies."""
    hit, damage = numpy_attacks(trials, might)
    counts = np.bincount(damage)
    return np.count_nonzero(hit) / trials, counts.dot(np.arange(len(counts))) / trials


@numba.njit
def numba_attacks(trials, might):
    hits, damages, state = np.empty(trials, np.bool_), np.empty(trials, np.int32), seeded(1)
    for trial in range(trials):
        state, to_hit = die(state, 20)
        state, blow = die(state, 8)
        hits[trial] = hit = to_hit + might[trial] >= 12
        damages[trial] = (blow + might[trial] // 2) * hit
    return hits, damages


@numba.njit(inline="always")
def blow(state, might):
    state, to_hit = die(state, 20)
    state, face = die(state, 8)
    return state, (face + might // 2) * (to_hit + might >= 12)


@numba.njit(inline="always")
def thrown_round(state, might, _table):
    state, dealt = blow(state, might)
    state, taken = blow(state, might)
    return state, (dealt, taken)


@numba.njit(inline="always")
def folded_round(state, _might, table):
    state, word = next_word(state)
    return state, two_entries(word, table)


def duels(one_round):
    @numba.njit
    def first_wins(trials, might, hp):
        table = np.array(
            [(face + might // 2) * (to_hit + might >= 12) for to_hit in range(1, 21) for face in range(1, 9)]
        )
        wins, state = 0, seeded(1)
        for _ in range(trials):
            first = second = hp
            while first > 0 and second > 0:
                state, (dealt, taken) = one_round(state, might, table)
                first, second = first - taken, second - dealt
            wins += second <= 0
        return wins / trials

    return first_wins


DUELS = {"numba": duels(thrown_round), "ceiling": duels(folded_round)}
