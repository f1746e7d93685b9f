"""Percentile and Strife fights as a careful user would write them in Numba, over an inlined SFC64.

Each throws every die separately, and tallies the winner, the rounds and each fighter's hp.
A fighter is a tuple of the numbers that its attack needs, worked out beforehand.
"""

from typing import NamedTuple

import numba
import numpy as np

from peers.bulk import die, seeded

MOST_ROUNDS = 1000


class Percentile(NamedTuple):
    hp: int
    order: int
    attack: int
    parry: int
    armor: int
    weapon_sides: int
    weapon_bonus: int
    modifier_sides: int
    strike_points: int
    strike_rounds: int


class Strife(NamedTuple):
    hp: int
    initiative: int
    hit: int
    crit: int
    ac: int
    weapon_sides: int
    modifier: int


@numba.njit(inline="always")
def percentile_blow(state, actor, target, strike):
    state, face = die(state, 100)
    if face > actor.attack + 5 * strike:
        return state, 0
    state, face = die(state, 100)
    if face <= target.parry:
        return state, 0
    state, blow = die(state, actor.weapon_sides)
    if actor.modifier_sides:
        state, face = die(state, actor.modifier_sides)
        blow += face
    return state, max(blow + actor.weapon_bonus + strike - target.armor, 0)


@numba.njit(inline="always")
def strife_blow(state, actor, target, _strike):
    state, face = die(state, 100)
    if face + actor.hit < target.ac:
        return state, 0
    state, critical = die(state, 100)
    state, blow = die(state, actor.weapon_sides)
    return state, max(blow + actor.modifier, 0) << (critical <= actor.crit)


@numba.njit(inline="always")
def percentile_opens(state, first, second):
    return state, first.order >= second.order


@numba.njit(inline="always")
def strife_opens(state, first, second):
    margin = 0
    while margin == 0:
        state, mine = die(state, 12)
        state, theirs = die(state, 12)
        margin = mine + first.initiative - theirs - second.initiative
    return state, margin > 0


@numba.njit(inline="always")
def empty_tallies(fighters):
    hp = np.zeros((len(fighters), 256), np.int64)
    return np.zeros(3, np.int64), np.zeros(MOST_ROUNDS + 1, np.int64), hp


def duels(blow, opens):
    @numba.njit
    def run(first, second, trials, seed):
        state = seeded(seed)
        winners, lengths, hps = empty_tallies((first, second))
        for _ in range(trials):
            state, first_opens = opens(state, first, second)
            early, late = (first, second) if first_opens else (second, first)
            early_hp, late_hp, rounds = early.hp, late.hp, 0
            while early_hp > 0 and rounds < MOST_ROUNDS:
                rounds += 1
                state, damage = blow(state, early, late, 0)
                late_hp -= damage
                if late_hp <= 0:
                    break
                state, damage = blow(state, late, early, 0)
                early_hp -= damage
            first_hp, second_hp = (early_hp, late_hp) if first_opens else (late_hp, early_hp)
            winners[0 if second_hp <= 0 else 1 if first_hp <= 0 else 2] += 1
            lengths[rounds] += 1
            hps[0, max(first_hp, 0)] += 1
            hps[1, max(second_hp, 0)] += 1
        return winners, lengths, hps

    return run


@numba.njit(inline="always")
def listed_order(state, _fighters, _order, _keys):
    return state


@numba.njit(inline="always")
def rolled_order(state, fighters, order, keys):
    """Each reroll of a tie is a further digit of the key. Later sorts have little left to move."""
    count, any_tied = len(order), True
    keys[:] = 0
    while any_tied:
        before = -1
        for seat in range(count):
            each = order[seat]
            key = keys[each]
            keys[each] *= 64
            if key == before or (seat + 1 < count and key == keys[order[seat + 1]]):
                state, face = die(state, 12)
                keys[each] += face + fighters[each].initiative
            before = key
        any_tied = False
        for seat in range(1, count):
            each, at = order[seat], seat
            while at and keys[order[at - 1]] < keys[each]:
                order[at], at = order[at - 1], at - 1
            order[at] = each
            any_tied |= at > 0 and keys[order[at - 1]] == keys[each]
    return state


def battles(blow, settle_order, has_spells=False):
    """Two parties of one size, in a record array. Everyone attacks the weakest enemy standing.

    Nobody heals, so the weakest stays so until it falls, and `victims` can list each side in that order.
    A Strike spell ends with its time, or when its bearer fells an enemy.
    """

    @numba.njit
    def run(fighters, order, victims, trials, seed):
        state, size = seeded(seed), len(fighters) // 2
        winners, lengths, hps = empty_tallies(fighters)
        hp, keys, fallen = np.empty(2 * size, np.int64), np.empty(2 * size, np.int64), np.empty(2, np.int64)
        spell_ends = np.empty(2 * size, np.int64)
        for _ in range(trials):
            state = settle_order(state, fighters, order, keys)
            for each in range(2 * size):
                hp[each] = fighters[each].hp
                if has_spells:
                    spell_ends[each] = fighters[each].strike_rounds
            fallen[:], rounds = 0, 0
            while max(fallen[0], fallen[1]) < size and rounds < MOST_ROUNDS:
                rounds += 1
                for actor in order:
                    if hp[actor] == 0:
                        continue
                    side = 1 if actor < size else 0
                    target, strike = victims[side, fallen[side]], 0
                    if has_spells:
                        strike = fighters[actor].strike_points * (rounds <= spell_ends[actor])
                    state, damage = blow(state, fighters[actor], fighters[target], strike)
                    hp[target] = max(hp[target] - damage, 0)
                    if hp[target] == 0:
                        spell_ends[actor] = 0
                        fallen[side] += 1
                        if fallen[side] == size:
                            break
            winners[0 if fallen[1] == size else 1 if fallen[0] == size else 2] += 1
            lengths[rounds] += 1
            for each in range(2 * size):
                hps[each, hp[each]] += 1
        return winners, lengths, hps

    return run


def weakest_first(records):
    size = len(records) // 2
    return np.argsort(records["hp"].reshape(2, size), kind="stable") + np.array([[0], [size]])


def as_records(fighters):
    return np.array(fighters, dtype=[(name, np.int64) for name in fighters[0]._fields])


percentile_duels = duels(percentile_blow, percentile_opens)
strife_duels = duels(strife_blow, strife_opens)
percentile_battles = battles(percentile_blow, listed_order)
percentile_battles_with_spells = battles(percentile_blow, listed_order, has_spells=True)
strife_battles = battles(strife_blow, rolled_order)
