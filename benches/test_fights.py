"""Duels and battles against hand-written Numba; then every ruleset's duel and actions, on their own."""

from functools import partial
from itertools import count, product

import numpy as np
import pytest

import rollwright as rw
from peers import fights

DUELS = 1_000_000
BATTLES = {4: 100_000, 40: 20_000, 400: 4000}
ACTIONS = 1_000_000
SIDES = ["rollwright", "numba"]


def swordsman(place):
    return rw.ruleset("percentile").character(
        strength=12 + place % 3,
        constitution=12,
        size=12 + place % 2,
        dexterity=9 + place % 8,
        armor=place % 3,
        weapon={"skill": "1h_cutting_weapons", "damage": "1d8+1", "strike_rank": 2},
        parry_skill="1h_weapon_parry",
        skills={"1h_cutting_weapons": 45 + place % 8, "1h_weapon_parry": 20},
    )


def enchanted_swordsman(place):
    return swordsman(place).with_effect("strike", points=1 + place % 3, seconds=12 * (2 + place % 4))


def soldier(place):
    return rw.ruleset("strife").character(
        level=2,
        strength=12 + place % 5,
        stamina=14 + place % 4,
        avoidance=12 + place % 3,
        initiative=8 + place % 5,
        weapon={"damage": "1d8"},
    )


def percentile_numbers(fighter):
    strike, plain = fighter.effect("strike"), fighter.replace(effects={})
    modifier_sides = {"0": 0, "+1d4": 4}[plain.damage_modifier]
    return fights.Percentile(
        *(plain.hp, plain.dexterity - 100 * plain.strike_rank, plain.attack_chance, plain.parry_chance),
        *(plain.armor, 8, 1, modifier_sides, strike.points, strike.seconds // 12),
    )


def strife_numbers(fighter):
    return fights.Strife(
        *(fighter.hp, fighter.initiative, fighter.melee_hit, fighter.melee_crit),
        *(fighter.ac, 8, fighter.damage_modifier),
    )


def simulate(fight, trials, threads=1):
    return rw.simulate(fight, trials, seed=1, threads=threads, progress=False)


def check_same(ours, theirs, trials):
    winners, lengths, hps = theirs
    hp = next(name for name in ours if name.endswith(".hp"))
    for estimate, counts in [(ours["rounds"].mean, lengths), (ours[hp].mean, hps[0])]:
        assert counts @ np.arange(len(counts)) / trials == pytest.approx(estimate, abs=4 * estimate.margin)
    first = ours["winner"]["first"]
    assert winners[0] / trials == pytest.approx(first, abs=4 * first.margin)


def race(timed, workload, side, fight, peer, trials, target):
    work = {"rollwright": partial(simulate, fight, trials), "numba": partial(peer, trials, 1)}
    check_same(work["rollwright"](), work["numba"](), trials)
    timed(workload, side, work[side], target=target, rounds=5)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    ("game", "make", "numbers", "peer"),
    [
        ("percentile", swordsman, percentile_numbers, fights.percentile_duels),
        ("strife", soldier, strife_numbers, fights.strife_duels),
    ],
    ids=["percentile", "strife"],
)
def test_duels(timed, game, make, numbers, peer, side):
    pair = make(0), make(1)
    race(timed, f"{game} duels", side, rw.duel(*pair), partial(peer, *map(numbers, pair)), DUELS, 3)


BATTLE_KINDS = {
    "percentile": (swordsman, percentile_numbers, fights.percentile_battles),
    "percentile with timed effects": (
        enchanted_swordsman,
        percentile_numbers,
        fights.percentile_battles_with_spells,
    ),
    "strife": (soldier, strife_numbers, fights.strife_battles),
}


def parties(make, size):
    return [make(2 * place) for place in range(size)], [make(2 * place + 1) for place in range(size)]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(("kind", "size"), [*product(BATTLE_KINDS, [4, 40]), ("percentile", 400)])
def test_battles(timed, kind, size, side):
    make, numbers, peer = BATTLE_KINDS[kind]
    first, second = parties(make, size)
    records = fights.as_records([numbers(fighter) for fighter in first + second])
    order = np.argsort(-records["order"], kind="stable") if kind != "strife" else np.arange(2 * size)
    battle = rw.battle(first, second, targeting="weakest")
    theirs = partial(peer, records, order, fights.weakest_first(records))
    race(
        timed, f"{size} against {size}, {kind}", side, battle, theirs, BATTLES[size], 2 if size == 4 else None
    )


@pytest.mark.parametrize(("kind", "size"), product(["percentile", "strife"], [4, 40, 400]))
def test_first_battle(timed, kind, size):
    first, second = parties(BATTLE_KINDS[kind][0], size)

    def work():
        # A scenario is traced once, so each call takes a new one. Its limit makes it compile anew too.
        limit = next(limits)
        fresh = rw.scenario(lambda roll, first, second: roll(rw.battle(first, second, max_rounds=limit)))
        return simulate(fresh(first, second), 1000)["hit_limit"].counts

    limits = count(1000)
    assert work() == {False: 1000}
    timed(f"trace, compile and run 1,000 of {size} against {size}, {kind}", "rollwright", work, rounds=1)


@pytest.mark.parametrize(("side", "threads"), [("rollwright", 2), ("one thread", 1)])
def test_two_threads(timed, side, threads):
    duel = rw.duel(swordsman(0), swordsman(1))
    assert simulate(duel, DUELS, 2)["winner"].counts == simulate(duel, DUELS, 1)["winner"].counts
    timed("duels on two threads", side, partial(simulate, duel, 10 * DUELS, threads), target=1.8, rounds=3)


FIGHTERS = {
    "basic": lambda game: (game.character(brawn=3), game.character(brawn=2, awareness=3)),
    "echelon": lambda game: (game.character(strength=3, vitality=5), game.character(agility=2, vitality=4)),
    "percentile": lambda game: (swordsman(0), swordsman(1)),
    "strife": lambda game: (soldier(0), soldier(1)),
    "surge": lambda game: (
        game.character(strength=8, starting_max_hp=14),
        game.character(strength=6, dexterity=3, starting_max_hp=18),
    ),
}

ACTIONS_BY_NAME = {
    "basic attack": lambda one, other: one.attack(other),
    "basic feat": lambda one, _: one.feat("brawn", 10),
    "basic roll_initiative": lambda one, _: one.roll_initiative(),
    "basic take_damage": lambda one, _: one.replace(resistance={"fire": 2}).take_damage(9, "fire"),
    "basic short_rest": lambda one, _: one.replace(hp=1).short_rest(2),
    "basic end_condition": lambda one, _: one.end_condition(2),
    "echelon attack": lambda one, other: one.attack(other),
    "echelon challenge": lambda one, other: one.challenge("strength", target=other),
    "echelon recover_hp": lambda one, _: one.replace(hp=1).recover_hp(),
    "echelon recover_stress": lambda one, _: one.replace(stress_threshold=1).recover_stress(),
    "echelon make_friends": lambda one, _: one.make_friends("Innkeeper"),
    "percentile attack": lambda one, other: one.attack(other),
    "percentile skill_check": lambda one, _: one.skill_check("dodge"),
    "percentile power_contest": lambda one, other: one.power_contest(other),
    "strife attack": lambda one, other: one.attack(other),
    "strife stat_test": lambda one, other: one.stat_test("strength", helpers=[other]),
    "strife stat_series": lambda one, _: one.stat_series(["strength", "agility", "wisdom"]),
    "strife roll_off": lambda one, other: one.roll_off("strength", other, until_decided=True),
    "strife sneak": lambda one, other: one.sneak(other),
    "strife resist": lambda one, _: one.resist("arcane"),
    "surge attack": lambda one, other: one.attack(other),
    "surge challenge": lambda one, _: one.challenge("strength", 10),
    "surge contest": lambda one, other: one.contest("strength", other),
    "surge roll_starting_hp": lambda one, _: one.roll_starting_hp(),
    "surge death_save": lambda one, _: one.replace(hp=0).death_save("strength"),
}


@pytest.mark.parametrize("game", FIGHTERS)
@pytest.mark.parametrize("verb", ["simulated", "exact"])
def test_every_duel(timed, game, verb):
    duel = rw.duel(*FIGHTERS[game](rw.ruleset(game)))
    work = {
        "simulated": lambda: simulate(duel, DUELS // 4)["winner"]["first"],
        "exact": lambda: rw.odds(duel, exact=False)["winner"]["first"],
    }
    estimate = work["simulated"]()
    assert work["exact"]() == pytest.approx(estimate, abs=3 * estimate.margin)
    timed(f"{game} duel alone, {verb}", "rollwright", work[verb], rounds=3)


@pytest.mark.parametrize("workload", ACTIONS_BY_NAME)
def test_every_action(timed, workload):
    game = workload.split()[0]
    action = ACTIONS_BY_NAME[workload](*FIGHTERS[game](rw.ruleset(game)))
    summaries = simulate(action, ACTIONS)
    name = next(name for name in summaries if summaries[name].kind != "named")
    estimate = summaries[name].mean
    assert rw.odds(action, exact=False)[name].mean == pytest.approx(estimate, abs=3 * estimate.margin)
    timed(f"{workload}, simulated", "rollwright", partial(simulate, action, ACTIONS), rounds=5)
