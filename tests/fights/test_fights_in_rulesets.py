"""Fights in each of the five rulesets, under every verb."""

from itertools import count

import pytest

import rollwright as rw
from rollwright._fights import identity

pytestmark = pytest.mark.parametrize("game", ["basic", "echelon", "percentile", "strife", "surge"])

DUELLISTS = {
    "basic": ({"brawn": 3}, {"awareness": 1, "brawn": 2}),
    "echelon": ({"strength": 3, "vitality": 3}, {"agility": 2, "vitality": 4}),
    "percentile": ({"skills": {"brawl": 30}}, {"dexterity": 12, "armor": 1}),
    "strife": ({"strength": 15}, {"initiative": 12, "weapon": {"damage": "1d8"}}),
    "surge": ({"strength": 3, "starting_max_hp": 7}, {"strength": 2, "dexterity": 2, "starting_max_hp": 9}),
}


def test_the_four_verbs_agree_on_a_duel(game):
    duel = rw.duel(*(rw.ruleset(game).character(**fields) for fields in DUELLISTS[game]))
    odds, summaries = rw.odds(duel, exact=False), rw.simulate(duel, 50_000, seed=1)
    samples = rw.sample(duel, 50_000, seed=2)
    wins = summaries["winner"]["first"]
    assert wins == pytest.approx(odds["winner"]["first"], abs=2 * wins.margin)
    for name in ("rounds", "first.hp", "second.survived"):
        mean = summaries[name].mean
        assert mean == pytest.approx(odds[name].mean, abs=2 * mean.margin)
        assert samples[name].mean() == pytest.approx(odds[name].mean, abs=2 * mean.margin)

    rolled = rw.roll(duel, seed=1)
    assert rolled.after[rolled["winner"]].hp == rolled[rolled["winner"] + ".hp"] > 0
    assert str(rw.roll(duel, faces=rolled.faces)) == str(rolled)


@rw.scenario
def order_of(roll, fighter):
    return {str(place): number for place, number in enumerate(fighter.turn_order(roll))}


@rw.scenario
def turn_of(roll, actor, target):
    actor.take_turn(roll, target)


def rolled_from(faces, bound):
    """Rolls with as many of the faces as it needs, and takes them from the list."""
    for needed in range(len(faces) + 1):
        try:
            rolled = rw.roll(bound, faces=faces[:needed])
        except rw.FacesError:
            continue
        del faces[:needed]
        return rolled
    raise AssertionError("the battle threw other dice than its turns do")


@pytest.mark.usefixtures("either_layout")
def test_a_battle_is_its_turns_one_by_one(game):
    rules = rw.ruleset(game)
    fighters = [rules.generate(seed) for seed in range(5)]
    sides = [range(3), range(3, 5)]
    battle = rw.battle(fighters[:3], fighters[3:], targeting="weakest", max_rounds=3)
    for seed in count():
        rolled = rw.roll(battle, seed=seed)
        faces = rolled.faces
        keys = [tuple(rolled_from(faces, order_of(fighter)).values()) for fighter in fighters]
        if len(set(keys)) == len(keys) or not fighters[0].rerolls_tied_order:
            break

    def standing(side):
        return [place for place in side if fighters[place].is_standing()]

    for _ in range(3):
        for actor in sorted(range(5), key=keys.__getitem__, reverse=True):
            if fighters[actor].is_standing() and (enemies := standing(sides[actor < 3])):
                target = min(enemies, key=lambda place: fighters[place].hp)
                after = rolled_from(faces, turn_of(fighters[actor], fighters[target])).after
                fighters[actor], fighters[target] = after["actor"], after["target"]
        if all(map(standing, sides)):
            fighters[:] = [rw.roll(fighter.elapse(rounds=1)).after["actor"] for fighter in fighters]
    assert (fighters, faces) == ([*rolled.after["first"], *rolled.after["second"]], [])


def test_no_action_of_a_ruleset_keeps_its_fighters_apart(game):
    kind = rw.ruleset(game).character
    assert not identity.tests_identity(kind.__rulebook__.members.values(), [kind])
