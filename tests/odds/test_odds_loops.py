"""Loops with cycles, counters and no way out, and many of them at once."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import rollwright as rw
from rollwright import _core


class Fighter(rw.Character):
    max_hp: int = rw.stat(1, 100, default=12)
    needs: int = rw.stat(1, 21, default=9)
    recovery: int = rw.stat(0, 5, default=0)
    damage: str = "1d8+2"
    hp: int = rw.pool(maximum="max_hp")

    @rw.action
    def attack(self, roll, target):
        self.hp += self.recovery
        with rw.when(roll("1d20") >= self.needs):
            target.hp -= roll(self.damage)


@cache
def attacker_wins(own, other):
    """By hand: the attacker lands the next hit 5 times in 7."""
    blows = range(3, 11)
    landing = sum(1 if blow >= other else 1 - attacker_wins(other - blow, own) for blow in blows)
    taking = sum(attacker_wins(own - blow, other) for blow in blows if blow < own)
    return Fraction(5 * landing + 2 * taking, 7 * 8)


def test_a_duel_is_exact():
    winner = rw.odds(rw.duel(Fighter(max_hp=20), Fighter(max_hp=17)))["winner"]
    assert (winner["first"], winner["draw"], winner.unresolved) == (attacker_wins(20, 17), 0, 0)


@pytest.mark.parametrize("damage", ["1d8+2", "1d6!"])
def test_a_duel_with_healing_agrees_with_following_it_round_by_round(damage):
    fighter = Fighter(recovery=1, damage=damage)
    odds = rw.odds(rw.duel(fighter, fighter))
    followed = odds.joint("winner", "rounds").map(lambda outcome: outcome[0])
    floats = rw.odds(rw.duel(fighter, fighter), exact=False)["winner"]
    assert odds["winner"].unresolved < 1e-12 if "!" in damage else odds["winner"].unresolved == 0
    assert sum(odds["winner"].values()) + odds["winner"].unresolved == 1
    assert 0 < followed.unresolved < 1e-12
    for other in (followed, floats):
        assert abs(odds["winner"]["first"] - other["first"]) < 1e-12


@pytest.mark.parametrize("damage", ["1d8+2", "1d6!"])
def test_a_fight_that_cannot_end_is_a_draw_with_no_count_of_rounds(damage):
    harmless = Fighter(needs=21, damage=damage)
    odds = rw.odds(rw.duel(harmless, harmless))
    assert odds["winner"] == {"draw": 1}
    assert (len(odds["rounds"]), odds["rounds"].unresolved) == (0, 1)
    assert rw.odds(rw.duel(harmless, harmless, max_rounds=500))["winner"]["draw"] > 1 - 1e-12


@rw.scenario
def sometimes_stuck(roll):
    stuck = rw.Variable(False)
    with rw.repeat(give_up_after=50) as loop:
        die = roll("1d4")
        stuck.value |= die == 1
        loop.until((die == 4) & rw.not_(stuck.value))
    return {"finished": loop.finished, "rounds": loop.round}


def test_only_what_never_ends_is_unresolved():
    odds = rw.odds(sometimes_stuck())
    assert odds["finished"] == {False: Fraction(1, 2), True: Fraction(1, 2)}
    assert odds["rounds"][2] == Fraction(1, 8)
    assert 0 <= odds["rounds"].unresolved - Fraction(1, 2) < 1e-12


@rw.scenario
def gather(roll, dice: str = "1d6"):
    total = rw.Variable(0)
    with rw.repeat() as loop:
        total.value += roll(dice)
        die = roll("1d20")
        loop.until(die >= 18)
    return {"total": total.value, "last": die}


@pytest.mark.parametrize(("dice", "mean"), [("1d6", 3.5), ("1d6!", 4.2)])
def test_an_unbounded_counter_is_cut_off_only_where_it_is_asked_for(dice, mean):
    odds = rw.odds(gather(dice), exact=False)
    assert odds["total"].mean == pytest.approx(mean * 20 / 3, rel=1e-9)
    assert 0 < odds["total"].unresolved < 1e-12
    assert rw.odds(gather(dice))["last"] == rw.odds("1d3+17")


@rw.scenario
def counts_for_ever(roll):
    total = rw.Variable(0)
    with rw.repeat(give_up_after=10):
        total.value += 1
    return {"total": total.value}


def test_a_counter_that_never_stops_is_unresolved():
    assert rw.odds(counts_for_ever())["total"].unresolved == 1


def test_many_rows_give_what_each_gives_alone():
    duels = [
        rw.duel(Fighter(max_hp=hp, needs=needs), Fighter())
        for hp in range(5, 15)
        for needs in range(2, 22, 4)
    ]
    plan, rows = duels[0].plan(), np.array([duel.plan().inputs for duel in duels])
    winner, rounds = plan.outputs["winner"], plan.outputs["rounds"]
    wins = _core.solve_means(plan.program, rows, winner.slots, equals=winner.names.index("first"), threads=3)
    assert wins == pytest.approx([float(rw.odds(duel)["winner"]["first"]) for duel in duels], abs=1e-14)
    lengths = _core.solve_means(plan.program, rows, rounds.slots)
    assert lengths == pytest.approx([rw.odds(duel, exact=False)["rounds"].mean for duel in duels])
