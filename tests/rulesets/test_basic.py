"""B.A.S.I.C.'s creation, settings, action economy, reactions and belongings."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import rollwright as rw
from rollwright_basic import Ability, Item, best_of_three, choose_stats, roll_sets

GAME = rw.ruleset("basic")
make = GAME.character
SETS = [(6, 1, 1, 2, 2, 2), (1, 4, 4, 3, 3, 2), (5, 4, 1, 1, 1, 1)]

RIPOSTE = Ability(name="Riposte", timing="reflex", trigger="attacked", attack="melee")
BLINK = Ability(name="Blink", timing="interrupt", trigger="Attacked", cancels=True, focus=3)
TRIP = Ability(name="Trip", timing="interrupt", trigger="enemy moves away", attack="melee", cancels=True)


def after(action, role="actor", faces=()):
    return rw.roll(action, faces=faces).after[role]


def refused(action, match):
    with pytest.raises(rw.RefusedError, match=match):
        rw.roll(action)


def test_the_default_choice_and_the_players():
    assert roll_sets(faces=[face for dice in SETS for face in dice]) == SETS
    assert list(choose_stats(SETS).values()) == [4, 4, 3, 3, 2]
    chosen = choose_stats(SETS, pick=0, discard=2, order=["Skill", "C", "brawn", "intellect", "awareness"])
    assert chosen == {"skill": 6, "charisma": 2, "brawn": 2, "intellect": 1, "awareness": 1}


@pytest.mark.parametrize(
    ("sets", "choices"),
    [
        (SETS, {"pick": 3}),
        (SETS, {"discard": 6}),
        (SETS, {"order": ["brawn"] * 5}),
        ([(1, 5, 1, 1, 1, 1)] * 3, {}),
    ],
)
def test_impossible_choices(sets, choices):
    with pytest.raises(rw.UsageError):
        choose_stats(sets, **choices)


def test_best_of_three_against_brute_force():
    totals = Counter(sum(dice) - min(dice) for dice in product(range(1, 7), *[range(1, 5)] * 5))
    at_most = [Fraction(sum(n for each, n in totals.items() if each <= top), 6144) ** 3 for top in range(23)]
    odds = rw.odds(best_of_three())["total"]
    assert dict(odds) == {total: at_most[total] - at_most[total - 1] for total in totals}
    assert rw.simulate(best_of_three(), 100_000, seed=1)["total"].mean == pytest.approx(odds.mean, abs=0.03)


def test_a_new_hero_has_no_mana_endurance_or_resistance():
    hero = GAME.generate(seed=1)
    assert (hero.mana, hero.endurance, hero.resistance, hero.vulnerability) == (0, 0, {}, {})


def test_generated_heroes_are_legal_and_differ():
    heroes = {GAME.generate(seed=seed) for seed in range(10)}
    assert len(heroes) > 5
    assert not any(hero.creation_problems() for hero in heroes)


def test_settings_replace_formulas_and_the_die():
    game = rw.ruleset("basic", formulas={"Speed": "4 + @skill / 2", "actions": 3}, feat_die=10)
    hero = game.character(skill=5)
    assert (hero.speed, hero.reactions, hero.max_hp) == (6, 3, 20)
    assert rw.roll(hero.feat("B", 20), faces=[10, 10])["success"]


@pytest.mark.parametrize(
    "formulas", [{"carry": "9"}, {"speed": "4 +"}, {"speed": "1d6"}, {"speed": "@sped"}, {"speed": "@speed"}]
)
def test_bad_formulas(formulas):
    with pytest.raises(rw.RollwrightError):
        rw.ruleset("basic", formulas=formulas).character()


def test_features_add_dice_by_count_or_by_name():
    ranger = make(features=["Tracker", "Elf"])
    assert rw.roll(ranger.feat("awareness", 5, ["tracker", "elf"], 1), faces=[1] * 5)["success"]
    with pytest.raises(rw.UnknownNameError):
        ranger.feat("awareness", 5, ["dwarf"])
    with pytest.raises(rw.UnknownNameError):
        ranger.feat("level", 5)


def test_a_turns_budget():
    hero, foe = after(make().start_turn()), make()
    hero = after(after(hero.attack(foe), faces=[1] * 4).act("half"))
    assert hero.actions_left == 0.5
    refused(hero.move(), "the turn has 1 left")
    refused(hero.act("extended"), "in combat")
    refused(hero.short_rest(), "in combat")
    waiting = after(hero.end_turn())
    assert after(waiting.act("free")) == waiting
    refused(waiting.act("half"), "own turn")
    refused(waiting.end_condition(1), "own turn")
    assert rw.roll(after(waiting.start_turn()).move(2))["metres"] == 10
    assert rw.roll(after(waiting.end_scene()).move(7))["metres"] == 35


def test_reactions_come_back_each_round():
    spent = after(after(make().start_combat()).act("reflex", 2))
    refused(spent.act("interrupt"), "0 reactions")
    assert after(spent.elapse(rounds=1)).reactions_left == 2


def test_an_interrupt_cancels_its_trigger_while_it_can_be_paid_for():
    blinked = rw.roll(make().attack(make(abilities=[BLINK])), faces=[])
    tired = blinked.after["target"]
    assert (blinked["hit"], tired.focus, tired.reactions_left) == (False, 1, 1)
    assert rw.roll(make().attack(tired), faces=[6, 6, 1, 1])["damage"] == 10


def test_an_interrupt_comes_before_the_blow_and_a_reflex_after():
    brace = Ability(timing="interrupt", trigger="attacked", endurance=4)
    assert after(make().attack(make(abilities=[brace])), "target", [6, 6, 1, 1]).hp == 14
    assert (
        after(make().attack(make(abilities=[brace.replace(timing="reflex")])), "target", [6, 6, 1, 1]).hp
        == 10
    )

    duellist = make(abilities=[RIPOSTE])
    exchange = rw.roll(duellist.attack(duellist), faces=[3, 3, 1, 1, 5, 5, 1, 1]).after
    assert (exchange["target"].hp, exchange["actor"].hp) == (16, 12)
    assert after(duellist.attack(duellist.replace(hp=1)), faces=[3, 3, 1, 1]).hp == 20
    assert rw.roll(duellist.attack(duellist, unaware=True), faces=[3, 3])["damage"] == 6


def test_moving_away_provokes():
    flight = make().move(away_from=make(abilities=[TRIP]))
    assert rw.roll(flight, faces=[6, 6, 1, 1])["metres"] == 0
    assert rw.odds(flight)["metres"][5] == Fraction(1296 + 146, 2 * 1296)


def test_abilities_cost_time_and_points_and_grant_mana():
    bolt = Ability(name="Bolt", timing="half", mana=3, attack="spellcraft", modifiers=[rw.add("max_mana", 5)])
    mage = after(make(abilities=[bolt, BLINK]).start_turn())
    zap = rw.roll(mage.use_ability("bolt", make(vulnerability={"Magical": 1})), faces=[3, 3, 1, 1, 2])
    drained = zap.after["actor"]
    assert (zap["damage"], drained.mana, drained.actions_left) == (6, 2, 1.5)
    refused(drained.use_ability("bolt", make()), "3 mana")
    assert rw.roll(drained.use_ability("blink"))["cancelled"]


@pytest.mark.parametrize("fields", [{"timing": "reflex"}, {"trigger": "attacked"}, {"cancels": True}])
def test_impossible_abilities(fields):
    with pytest.raises(rw.CharacterError):
        make(abilities=[fields])


def test_spending_is_checked_and_destiny_does_not_come_back():
    spent = after(make().spend(focus=4, destiny=2))
    for pool in ("focus", "mana", "destiny"):
        refused(spent.spend(**{pool: 1}), pool)
    rested = after(spent.full_rest())
    assert (rested.focus, rested.destiny) == (4, 0)


def test_treatment_spends_resolve_without_refilling_focus():
    treated = after(make(hp=1, focus=0, resolve_die=8).receive_treatment(2), faces=[8, 7])
    assert (treated.hp, treated.resolve, treated.focus) == (16, 1, 0)
    refused(treated.short_rest(2), "resolve")


def test_a_save_ends_a_condition():
    slowed = make().with_condition("Slowed", rw.add("speed", -2), level=3)
    assert (slowed.speed, slowed.conditions) == (3, {"Slowed": 3})
    assert after(slowed.end_condition(condition="slowed"), faces=[4, 3]) == slowed
    assert after(slowed.end_condition(condition="slowed"), faces=[4, 4]) == make()


def test_carrying():
    laden = make().pick_up(Item(name="Anvil", weight=1.5)).pick_up(Item(name="Rope", weight=0.5))
    with pytest.raises(rw.CharacterError, match="carry is 2"):
        laden.pick_up(Item(weight=1))
    assert laden.drop("anvil").load == 0.5
    assert laden.with_condition("weak", rw.add("brawn", -1)).overloaded
    with pytest.raises(rw.CharacterError, match="carry is 2"):
        laden.with_effect("mighty", rw.add("brawn", 3), rounds=1).pick_up(Item(weight=1))


def test_a_magical_item_works_only_while_attuned():
    ring = Item(name="Ring", magical=True, modifiers=[rw.add("armor", 1)], resistance={"cold iron": 1})
    hero = make(items=[ring, ring.replace(name="Band")])
    attuned = hero.attune("ring")
    assert (hero.defense, attuned.defense) == (2, 3)
    assert rw.roll(hero.take_damage(5, "Cold Iron"), faces=[])["damage"] == 5
    assert rw.roll(attuned.take_damage(5, "Cold Iron"), faces=[2])["damage"] == 3
    with pytest.raises(rw.CharacterError, match="attunement is 1"):
        attuned.attune("band")
    assert attuned.attune("ring", attuned=False) == hero


def test_a_duel_goes_by_initiative_then_speed_with_an_attack_an_action():
    slow, fast = make(brawn=1, awareness=1, hp=8), make(brawn=2, awareness=1, hp=5)
    assert rw.roll(rw.duel(slow, fast), faces=[11, 10, 3, 2, 1, 3, 2, 1])["winner"] == "second"
    assert rw.roll(rw.duel(slow, fast), faces=[12, 10, 6, 1])["winner"] == "first"


def test_reactions_count_in_a_duel():
    duel = rw.duel(make(hp=6, abilities=[RIPOSTE]), make(hp=6))
    wins = rw.odds(duel, exact=False)["winner"]["first"]
    assert wins > 0.6
    assert rw.simulate(duel, 50_000, seed=1)["winner"]["first"] == pytest.approx(wins, abs=0.01)
