"""Dice in bulk as a careful user would write them: tuned NumPy, and Numba over an inlined SFC64.

Each throws every die separately. The ceiling instead looks up a table folded by hand for one rule.
"""

import itertools

import numba
import numpy as np
from numba import uint64

CHUNK = 1 << 15
"""Trials at a time, so that NumPy's temporaries stay in cache."""


@numba.njit(inline="always")
def next_word(state):
    a, b, c, counter = state
    word = a + b + counter
    rotated = (c << uint64(24)) | (c >> uint64(40))
    state = (b ^ (b >> uint64(11)), c + (c << uint64(3)), rotated + word, counter + uint64(1))
    return state, word


@numba.njit(inline="always")
def die(state, sides):
    """The next state and a face, by one multiplication of a fresh word."""
    state, word = next_word(state)
    return state, np.int64(((word >> uint64(32)) * uint64(sides)) >> uint64(32)) + 1


@numba.njit(inline="always")
def seeded(seed):
    state = (uint64(seed), uint64(seed), uint64(seed), uint64(1))
    for _ in range(12):
        state, _face = die(state, 6)
    return state


@numba.njit(inline="always")
def sum_of(state, count, sides):
    total = 0
    for _ in range(count):
        state, face = die(state, sides)
        total += face
    return state, total


@numba.njit(inline="always")
def exploding(state, count):
    total = 0
    while count:
        state, face = die(state, 6)
        total += face
        count -= face != 6
    return state, total


def plus_five(state):
    state, face = die(state, 20)
    return state, face + 5


def ability_score(state):
    total, lowest = 0, 6
    for _ in range(4):
        state, face = die(state, 6)
        total += face
        lowest = min(lowest, face)
    return state, total - lowest


def best_half(count, sides):
    """Counts each face in its own bits of one integer, which beats sorting."""
    bits = 63 // sides

    def trial(state):
        counts = 0
        for _ in range(count):
            state, face = die(state, sides)
            counts += 1 << (bits * (face - 1))
        total, left = 0, count // 2
        for face in range(sides, 0, -1):
            taken = min(left, (counts >> (bits * (face - 1))) & ((1 << bits) - 1))
            total += taken * face
            left -= taken
        return state, total

    return trial


@numba.njit(inline="always")
def best_three_with(state, best, sides):
    (first, second, third), left = best, 5
    while left:
        state, face = die(state, sides)
        left -= face != sides
        first, second, third = max(first, face), max(second, min(first, face)), max(third, min(second, face))
    return state, (first, second, third)


def best_three_of_two_kinds(state):
    state, best = best_three_with(state, (0, 0, 0), 6)
    state, best = best_three_with(state, best, 8)
    return state, best[0] + best[1] + best[2]


def successes(state):
    total, left = 0, 10
    while left:
        state, face = die(state, 10)
        total += face >= 8
        left -= face != 10
    return state, total


def counted_by(sides):
    def trial(state):
        state, count = die(state, sides)
        return sum_of(state, count, 6)

    return trial


@numba.njit(inline="always")
def two_entries(bits, table):
    """Two lookups from 32 bits. Skipping the rejection step only flatters the ceiling."""
    first = (bits & uint64(0xFFFFFFFF)) * uint64(len(table))
    second = (first & uint64(0xFFFFFFFF)) * uint64(len(table))
    return table[first >> uint64(32)], table[second >> uint64(32)]


def ceiling_loops(table):
    """A sampler and a tallier that take four lookups from each word. Trials are a multiple of four."""

    @numba.njit
    def fill(samples):
        state = seeded(1)
        for group in range(len(samples) // 4):
            state, word = next_word(state)
            place = uint64(4 * group)
            samples[place], samples[place + uint64(1)] = two_entries(word, table)
            samples[place + uint64(2)], samples[place + uint64(3)] = two_entries(word >> uint64(32), table)
        return samples

    @numba.njit
    def count(trials):
        state, counts = seeded(1), np.zeros((4, MOST), np.int64)
        for _ in range(trials // 4):
            state, word = next_word(state)
            (a, b), (c, d) = two_entries(word, table), two_entries(word >> uint64(32), table)
            counts[0, uint64(a)] += 1
            counts[1, uint64(b)] += 1
            counts[2, uint64(c)] += 1
            counts[3, uint64(d)] += 1
        return counts.sum(0)

    return lambda trials: fill(np.empty(trials, np.int32)), count


def faces(generator, sides, *shape):
    """16-bit draws are NumPy's quickest."""
    return generator.integers(1, sides + 1, shape, dtype=np.int16)


def numpy_ability_score(generator, trials):
    dice = faces(generator, 6, 4, trials)
    return dice.sum(0, dtype=np.int16) - dice.min(0)


def numpy_best_half(count, sides):
    def throw(generator, trials):
        dice = generator.integers(1, sides + 1, (trials, count), dtype=np.int32)
        dice.sort(axis=1)
        return dice[:, count // 2 :].sum(1)

    return throw


def numpy_best_three_of_two_kinds(generator, trials):
    best = np.zeros((3, trials), np.int16)
    for sides in [6] * 5 + [8] * 5:
        owners, count = slice(None), trials
        while count:
            passed_on = dice = faces(generator, sides, count)
            for row in best:
                held = row[owners]
                passed_on, row[owners] = np.minimum(held, passed_on), np.maximum(held, passed_on)
            owners = np.flatnonzero(dice == sides) if isinstance(owners, slice) else owners[dice == sides]
            count = len(owners)
    return best.sum(0)


def numpy_exploding(count, sides, score):
    def throw(generator, trials):
        dice = faces(generator, sides, count, trials)
        totals = score(dice).sum(0, dtype=np.int32)
        owners = np.flatnonzero(dice == sides) % trials
        while len(owners):
            extra = faces(generator, sides, len(owners))
            np.add.at(totals, owners, score(extra).astype(np.int32))
            owners = owners[extra == sides]
        return totals

    return throw


def numpy_counted_by(sides):
    def throw(generator, trials):
        ends = np.cumsum(faces(generator, sides, trials))
        return np.diff(np.cumsum(faces(generator, 6, ends[-1]), dtype=np.int32)[ends - 1], prepend=0)

    return throw


WORKLOADS = {
    "1d20+5": (plus_five, lambda generator, trials: generator.integers(6, 26, trials, dtype=np.int32)),
    "4d6kh3": (ability_score, numpy_ability_score),
    "8d6": (
        lambda state: sum_of(state, 8, 6),
        lambda generator, trials: faces(generator, 6, 8, trials).sum(0, dtype=np.int16),
    ),
    "100d6": (
        lambda state: sum_of(state, 100, 6),
        lambda generator, trials: faces(generator, 6, 100, trials).sum(0, dtype=np.int16),
    ),
    "20d10kh10": (best_half(20, 10), numpy_best_half(20, 10)),
    "200d6kh100": (best_half(200, 6), numpy_best_half(200, 6)),
    "{5d6!+5d8!}kh3": (best_three_of_two_kinds, numpy_best_three_of_two_kinds),
    "3d6!": (lambda state: exploding(state, 3), numpy_exploding(3, 6, lambda dice: dice)),
    "8d6!": (lambda state: exploding(state, 8), numpy_exploding(8, 6, lambda dice: dice)),
    "10d10!cs>=8": (successes, numpy_exploding(10, 10, lambda dice: dice >= 8)),
    "(1d6)d6": (counted_by(6), numpy_counted_by(6)),
    "(1d100)d6": (counted_by(100), numpy_counted_by(100)),
}
"""One trial for Numba, and many for NumPy."""

TABLES = {
    "4d6kh3": np.array([sum(dice) - min(dice) for dice in itertools.product(range(1, 7), repeat=4)], np.int8),
}
MOST = 1024
"""No outcome of these workloads reaches this."""


def numba_loops(trial):
    """A sampler and a tallier around one inlined trial."""
    trial = numba.njit(inline="always")(trial)

    @numba.njit
    def fill(samples, seed):
        state = seeded(seed)
        for place in range(len(samples)):
            state, samples[place] = trial(state)
        return samples

    @numba.njit
    def count(trials, seed):
        state, counts = seeded(seed), np.zeros(MOST, np.int64)
        for _ in range(trials):
            state, outcome = trial(state)
            counts[uint64(outcome)] += 1
        return counts

    return (lambda trials: fill(np.empty(trials, np.int32), 1)), lambda trials: count(trials, 1)


def numpy_loops(throw):
    generator = np.random.Generator(np.random.SFC64(1))

    def sample(trials):
        if trials <= CHUNK:
            return throw(generator, trials).astype(np.int32, copy=False)
        samples = np.empty(trials, np.int32)
        for start in range(0, trials, CHUNK):
            samples[start : start + CHUNK] = throw(generator, min(CHUNK, trials - start))
        return samples

    def tally(trials):
        sizes = (min(CHUNK, trials - start) for start in range(0, trials, CHUNK))
        return sum(np.bincount(throw(generator, size), minlength=MOST) for size in sizes)

    return sample, tally


def loops(text, side):
    """A side's sampler and tallier for a workload."""
    trial, throw = WORKLOADS[text]
    if side == "ceiling":
        return ceiling_loops(TABLES[text])
    return numba_loops(trial) if side == "numba" else numpy_loops(throw)
