"""Battles of many, whose state is kept in arrays, against plain Python and against the layout for few."""

import random
from collections.abc import Mapping
from fractions import Fraction
from functools import partial

import pytest

import rollwright as rw
from rollwright import _core
from rollwright._fights import fight
from scrap import Reroller, Roller, Scrapper, best_armored, medic, play

NAMED = ["first", "weakest", "strongest", "random"]


@pytest.mark.parametrize("seed", range(12))
def test_a_large_battle_is_fought_as_plain_python_fights_it(seed):
    draw, kind = random.Random(seed).randint, [Scrapper, Roller, Reroller][seed % 3]

    def fighter():
        made = kind(hp=draw(0, 9), speed=draw(0, 2), armor=draw(0, 1), salves=1, weapon=f"1d{draw(3, 4)}")
        return made if draw(0, 4) else made.with_effect("braced", rounds=draw(1, 3))

    first, second = ([fighter() for _ in range(draw(least, 35))] for least in (1, 20))
    options = {"targeting": [*NAMED, best_armored][seed % 5], "tactics": medic if seed == 11 else None}
    battle = rw.battle(first, second, **options)
    names = [name for name in rw.roll(battle) if not name.endswith(".survived")]
    for trial in range(3):
        rolled = rw.roll(battle, seed=trial)
        faces = iter(rolled.faces)
        expected = play(partial(lambda faces, _: next(faces), faces), first, second, **options)
        assert tuple(rolled[name] for name in names) == expected
        assert not list(faces)


class Gear(rw.Item):
    wear: int = 0


class Brawler(rw.Character):
    """A turn of its touches every kind of state, and whether it stands rests on a derived value."""

    might: int = rw.stat(0, 30, default=3)
    grit: int = rw.stat(1, 30, default=3)
    hp: int = rw.pool(maximum="max_hp")
    ward: int = rw.pool(maximum=5, shields="hp")
    mood: str = rw.status("calm", "angry", "cowed")
    blade: str = "1d4"
    luck: Fraction = Fraction(1, 2)
    gear: tuple[Gear, ...] = ()
    grudges: Mapping[str, int] = {}
    marks: tuple[int, ...] = (0, 0, 0)
    fury = rw.effect(rw.add("might", 2), rw.add("grit", "@points"), rounds=2)
    hex = rw.effect(rw.multiply("max_hp", Fraction(3, 4)), until="shake")
    rerolls_tied_order = True

    @rw.derived
    def max_hp(self):
        return 4 + 2 * self.grit

    @rw.derived
    def punch(self):
        return self.might * 7 // (self.grit + len(self.gear))

    @rw.derived
    def is_spent(self):
        return (self.mood == "cowed") | (self.might > 7)

    def is_standing(self):
        return (self.hp > 0) & rw.not_(self.is_spent)

    def turn_order(self, roll):
        return self.luck, roll("1d3")

    @rw.action
    def attack(self, roll, target):
        blow = roll(rw.choose(self.fury.active, "2d3", self.blade)) + self.punch // 4
        with rw.when(blow + self.luck > 3):
            target.hp -= blow // 2
            target.grudges["hit"] += 1
            target.marks[blow % 3] += 1
        with rw.when(target.grudges.get("hit", 7) == 2):
            target.mood = "angry"
            target.fury.start(1 + blow % 2)
        with rw.when(target.grudges["hit"] == 5):
            target.mood = "cowed"
        with rw.when(blow == 2):
            target.hex.start()
        with rw.when(blow == 4):
            roll(self.trigger("shake"))
            self.might += 1
        for piece in target.gear:
            piece.wear += 1

    @rw.action
    def shelter(self, roll, ally):
        self.ward += 2
        rw.require(ally.hp < ally.max_hp, "the ally is unhurt")
        ally.hp += roll("1d2")


def rally(roll, turn):
    leader = turn.allies[0]
    turn.take(turn.actor.shelter(leader), when=(turn.round == 3) & (leader != turn.actor))
    with rw.when(turn.round == 2):
        turn.enemies[0].hp -= 1
        turn.allies[-1].mood = "calm"


def brawler(draws):
    targets = draws.sample(["might", "grit", "punch"], draws.randint(0, 1))
    made = Brawler(
        might=draws.randint(0, 5),
        grit=draws.randint(1, 4),
        ward=draws.randint(0, 2),
        blade=draws.choice(["1d4", "1d6"]),
        luck=Fraction(draws.choice([1, 3]), draws.choice([2, 5])),
        gear=[Gear(name="Charm", modifiers=[rw.add(target, 1)]) for target in targets],
        grudges=draws.choice([{}, {"hit": 1}]),
    )
    return made.with_effect("fury") if draws.random() < 0.2 else made


@pytest.mark.parametrize("seed", range(4))
def test_both_layouts_fight_the_same_battle(seed, monkeypatch):
    draws = random.Random(seed)
    first, second = ([brawler(draws) for _ in range(size)] for size in (10, 12))
    targeting = {"first": NAMED[seed], "second": draws.choice(NAMED), "second.0": draws.choice(NAMED)}
    bind = partial(rw.battle, first, second, targeting=targeting, tactics={"first.1": rally}, max_rounds=8)
    crowd = bind()
    monkeypatch.setattr(fight, "MOST_IN_A_SKIRMISH", 100)
    monkeypatch.setattr(rw.battle, "_shapes", _core.Shapes())
    skirmish = bind()
    assert "Least" in str(crowd.plan().program)
    assert "Least" not in str(skirmish.plan().program)

    for trial in range(10):
        one = rw.roll(crowd, seed=trial)
        other = rw.roll(skirmish, faces=one.faces)
        assert one.after == other.after
        assert sorted(str(one).splitlines()) == sorted(str(other).splitlines())
    ours, theirs = (rw.simulate(battle, 4000, seed=1) for battle in (crowd, skirmish))
    for name in ("rounds", "first.0.hp", "first.9.survived", "second.11.hp"):
        assert ours[name].mean == pytest.approx(theirs[name].mean, abs=3 * theirs[name].mean.margin)


def test_exact_odds_of_two_against_many():
    # Each hero fells one foe a round before any foe acts, and each foe left then throws a d2 for 0 or 1.
    heroes, foes = [Scrapper(speed=1, weapon="1")] * 2, [Scrapper(hp=1, weapon="1d2 - 1")] * 20
    odds = rw.odds(rw.battle(heroes, foes, max_rounds=1))
    assert odds["first.1.hp"][0] == Fraction(1, 2**18)
    assert odds["first.0.hp"][8] == Fraction(18, 2**18)


def test_one_character_may_be_listed_twice_inside_a_rule():
    @rw.scenario
    def mob(roll, hero, foe):
        return roll(rw.battle([hero], [foe] * 25, max_rounds=1))

    assert rw.roll(mob(Scrapper(speed=1, weapon="9"), Scrapper()), faces=[])["winner"] == "first"


def test_the_steps_of_a_trial_grow_in_step_with_the_fighters():
    def steps(size):
        party = [Scrapper(speed=place % 7, armor=place % 2, weapon="1d4") for place in range(size)]
        plan = rw.battle(party, party, targeting="weakest").plan()
        return len(str(_core.Batch(plan.program, plan.inputs, 10_000)).splitlines())

    assert steps(200) < 11 * steps(20)


def test_one_listed_twice_can_be_compared_with_another():
    def aim(roll, turn):
        turn.actor.salves += turn.actor != turn.target
        turn.end()

    @rw.scenario
    def mob(roll, hero, foe):
        return roll(rw.battle([hero, hero], [foe, foe, hero], tactics={"first": aim}, max_rounds=1))

    assert rw.roll(mob(Scrapper(speed=1, weapon="0"), Scrapper(weapon="0"))).after["hero"].salves == 2
