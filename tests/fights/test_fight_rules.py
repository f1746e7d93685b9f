"""Draws, limits, effects, tactics, narration and mistakes in duels and battles."""

import pickle
from fractions import Fraction

import pytest

import rollwright as rw
from scrap import Reroller, Roller, Scrapper, medic

pytestmark = pytest.mark.usefixtures("either_layout")

WALL = Scrapper(armor=9)


def outcome(rolled):
    return rolled["winner"], rolled["rounds"], rolled["hit_limit"]


@pytest.mark.parametrize(
    "fight", [rw.duel(WALL, WALL), rw.battle([WALL] * 2, [WALL])], ids=["duel", "battle"]
)
def test_a_fight_that_cannot_end_is_a_draw(fight):
    assert outcome(rw.roll(fight, seed=1)) == ("draw", 1000, True)
    assert dict(rw.odds(fight).joint("winner", "hit_limit")) == {("draw", True): 1}
    assert rw.simulate(fight, 100, seed=1)["hit_limit"].counts == {True: 100}
    assert set(rw.sample(fight, 10, seed=1)["rounds"]) == {1000}


def test_a_fight_that_may_become_endless():
    # The first has one blow before the second is out of reach for good.
    def dig_in(roll, turn):
        turn.actor.armor = 9
        turn.end()

    duel = rw.duel(Scrapper(speed=1), Scrapper(hp=2), tactics={"second": dig_in})
    assert dict(rw.odds(duel)["winner"]) == {"first": Fraction(1, 2), "draw": Fraction(1, 2)}


def test_rounds_that_change_nothing_leave_nothing_unresolved():
    fighter = Scrapper(hp=1, armor=1)
    winner = rw.odds(rw.duel(fighter, fighter))["winner"]
    assert (dict(winner), winner.unresolved) == ({"first": Fraction(2, 3), "second": Fraction(1, 3)}, 0)


def test_exact_odds_have_no_default_limit():
    duel = rw.duel(Scrapper(weapon="1d1000 - 999"), Scrapper(hp=1, weapon="0"))
    assert rw.odds(duel)["winner"]["first"] == 1
    share = rw.simulate(duel, 2000, seed=1)["hit_limit"].mean
    assert share == pytest.approx(0.999**1000, abs=2 * share.margin)


def test_a_win_in_the_last_round_does_not_hit_the_limit():
    duel = rw.duel(Scrapper(), Scrapper(hp=2), max_rounds=1)
    assert outcome(rw.roll(duel, faces=[2])) == ("first", 1, False)
    assert outcome(rw.roll(duel, faces=[1, 1])) == ("draw", 1, True)
    assert outcome(rw.roll(rw.duel(WALL, WALL, max_rounds=0), faces=[])) == ("draw", 0, True)


@pytest.mark.parametrize(("hps", "winner"), [((0, 1), "second"), ((1, 0), "first"), ((0, 0), "draw")])
def test_a_fight_that_is_already_over_throws_nothing(hps, winner):
    duel = rw.duel(*(Reroller(hp=hp) for hp in hps))
    assert outcome(rw.roll(duel, faces=[])) == (winner, 0, False)
    assert rw.odds(duel)["winner"][winner] == 1


def test_nobody_left_is_a_draw():
    def explode(roll, turn):
        turn.actor.hp = turn.target.hp = 0
        turn.end()

    assert outcome(rw.roll(rw.duel(WALL, WALL, tactics=explode))) == ("draw", 1, False)


def test_an_order_that_always_ties_goes_to_the_first():
    class Stubborn(Scrapper):
        rerolls_tied_order = True

    duel = rw.duel(Stubborn(hp=1), Stubborn(hp=1))
    assert rw.roll(duel)["winner"] == "first"
    assert rw.odds(duel)["winner"]["first"] == 1


@pytest.mark.parametrize("order", [[2, 1], [1, 2]])
def test_effects_expire_at_the_end_of_a_round_whoever_opens(order):
    duel = rw.duel(Roller(weapon="1"), Roller(hp=1, weapon="0").with_effect("braced", rounds=3))
    rolled = rw.roll(duel, faces=order)
    assert outcome(rolled) == ("first", 4, False)
    assert not rolled.after["second"].braced.active


def test_time_stops_when_the_fight_does():
    duel = rw.duel(Scrapper(weapon="1").with_effect("braced", rounds=5), Scrapper(hp=2, weapon="0"))
    assert rw.roll(duel).after["first"].braced.rounds == 4


def test_a_fighters_own_tactic_comes_before_its_sides():
    hurt = Scrapper(hp=1, salves=1, weapon="0")
    tactics = {"first": medic, "first.1": None, "second.0": medic}
    after = rw.roll(rw.battle([hurt] * 3, [hurt] * 2, tactics=tactics, max_rounds=1)).after
    assert [[each.salves for each in after[side]] for side in ("first", "second")] == [[0, 1, 0], [0, 1]]


def test_a_tactic_may_act_without_spending_the_turn():
    def brace_first(roll, turn):
        with rw.when(turn.round == 1):
            turn.actor.braced.start()
            turn.target.braced.end()

    party = [Scrapper(weapon="1"), Scrapper(weapon="1")]
    braced = Scrapper(weapon="0").with_effect("braced")
    after = rw.roll(rw.battle(party, [braced] * 2, tactics={"first": brace_first}, max_rounds=1)).after
    assert [each.braced.rounds for each in after["first"]] == [1, 1]
    assert [(each.hp, each.braced.active) for each in after["second"]] == [(7, False), (9, True)]


def test_a_turn_reads_and_writes_the_belongings_of_whoever_is_picked():
    class Shield(rw.Record):
        dents: int = 0

    class Squire(Scrapper):
        shields: tuple[Shield, ...] = (Shield(),)
        grudges: dict[str, int] = {}  # noqa: RUF012

        def take_turn(self, roll, target):
            target.shields[-1].dents += sum(self.grudges.values())
            target.grudges["dents"] += target.base("speed")
            target.hp = 0

    first = [Squire(speed=9, grudges={"a": 1, "b": 2}), Squire(speed=8, grudges={"c": 5})]
    second = [Squire(speed=1), Squire(speed=2, shields=(Shield(), Shield(dents=1)))]
    after = rw.roll(rw.battle(first, second)).after["second"]
    assert [[shield.dents for shield in each.shields] for each in after] == [[3], [0, 6]]
    assert [each.grudges for each in after] == [{"dents": 1}, {"dents": 2}]


def test_a_fight_runs_inside_a_scenario():
    @rw.scenario
    def gauntlet(roll, hero, squire, guard, captain):
        roll(rw.duel(hero, guard))
        return roll(rw.battle([hero, squire], [guard, captain]))

    slow, quick = Scrapper(weapon="3"), Scrapper(weapon="2", speed=1)
    rolled = rw.roll(gauntlet(slow, slow, quick, quick))
    assert (rolled["winner"], rolled["rounds"], rolled["hero.hp"]) == ("first", 2, 0)


def test_narration_names_fighters_without_tracing_again():
    def fight(*names):
        ann, bob, cat = names
        first = [Scrapper(name=ann, weapon="1d4"), Scrapper(name=bob, weapon="1d4", speed=1)]
        return rw.battle(first, [Scrapper(name=cat, hp=4)])

    assert fight("A", "B", "C").plan().program is fight("Ann", "Bob", "Cat").plan().program
    assert str(rw.roll(fight("Ann", "Bob", "Cat"), faces=[1, 3])).splitlines()[1:8] == [
        "Round 1",
        "Bob faces Cat",
        "  1d4 (1) = 1",
        "  Cat has 3 hp left",
        "Ann faces Cat",
        "  1d4 (3) = 3",
        "  Cat falls",
    ]


def test_a_note_that_looks_like_a_mention_stays_as_written():
    def mutter(roll, turn):
        rw.note("⟨5|a⟩")

    assert "⟨5|a⟩" in str(rw.roll(rw.duel(WALL, WALL, tactics=mutter, max_rounds=1)))


def test_fights_pickle():
    battle = rw.battle([Roller(salves=1)] * 2, [Roller()], targeting={"second": "random"}, tactics=medic)
    for fight in (battle, rw.duel(Roller(), Roller(), max_rounds=3)):
        assert str(rw.roll(pickle.loads(pickle.dumps(fight)), seed=1)) == str(rw.roll(fight, seed=1))


def test_a_game_with_no_hp_says_what_standing_means():
    class Debater(rw.Character):
        poise: int = rw.pool(2)

        def is_standing(self):
            return self.poise > 0

        def take_turn(self, roll, target):
            target.poise -= 1

    rolled = rw.roll(rw.duel(Debater(), Debater()))
    assert (*outcome(rolled), rolled["first.poise"], rolled["second.survived"]) == (
        "first",
        2,
        False,
        1,
        False,
    )


def waits_on_a_function(roll, turn):
    turn.take(turn.actor.attack(turn.target), when=lambda: False)


class Ghost(rw.Character):
    pass


class Pacifist(rw.Character):
    hp: int = rw.pool(3)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: rw.duel(Ghost(), Ghost()), "Ghost cannot fight: it needs an `hp` pool"),
        (lambda: rw.duel(Pacifist(), Pacifist()), "Pacifist cannot fight: it needs an `attack"),
        (lambda: rw.duel(WALL, "orc"), "second must be Character"),
        (lambda: rw.duel(WALL, WALL, max_rounds=2.5), "max_rounds must be"),
        (lambda: rw.roll(rw.duel(WALL, WALL, max_rounds=-1)), "max_rounds must be at least 0"),
        (lambda: rw.roll(rw.duel(WALL, WALL, max_rounds=10**9)), "past the limit"),
        (lambda: rw.duel(WALL, WALL, tactics="heal"), "tactics must be"),
        (lambda: rw.duel(WALL, WALL, tactics={"frist": medic}), "did you mean 'first'"),
        (
            lambda: rw.duel(rw.ruleset("surge").character(), rw.ruleset("strife").character()),
            "share a ruleset",
        ),
        (lambda: rw.duel(WALL, WALL, tactics=lambda turn: None), r"a function of \(roll, turn\)"),
        (lambda: rw.duel(WALL, WALL, tactics=lambda _, turn: turn.take(turn.actor.tend)), "a called action"),
        (lambda: rw.duel(WALL, WALL, tactics=waits_on_a_function), "not a function"),
        (lambda: rw.battle([WALL], [WALL] * 2, targeting=lambda *_: "x"), "must give a number"),
        (lambda: rw.duel(WALL, WALL, tactics=lambda _, turn: setattr(turn, "target", 0)), "cannot be set"),
        (lambda: rw.battle([], [WALL]), "first party has nobody"),
        (lambda: rw.battle(WALL, [WALL]), "first must be"),
        (lambda: rw.battle([WALL], [WALL], targeting="weekest"), "did you mean 'weakest'"),
        (lambda: rw.battle([WALL], [WALL], tactics={"first.1": medic}), "unknown role"),
    ],
)
def test_mistakes(attempt, message):
    with pytest.raises(rw.RollwrightError, match=message):
        attempt()


def test_a_tactic_may_use_the_roles_and_numbers_of_its_scenario():
    @rw.scenario
    def escort(roll, king, guards, foes, below):
        def protect(roll, turn):
            turn.take(turn.actor.tend(king), when=king.hp < below)

        return roll(rw.battle(guards, foes, tactics={"first": protect}, max_rounds=1))

    guards = [Scrapper(salves=1, weapon="1"), Scrapper(salves=1, weapon="2")]
    rolled = rw.roll(escort(Scrapper(hp=1), guards, [Scrapper(weapon="0")], below=3))
    assert (rolled["king.hp"], rolled["foes.0.hp"]) == (3, 7)


def test_a_sweep_can_change_the_turn_order():
    battle = rw.battle([Scrapper(hp=1), Scrapper(hp=0)], [Scrapper(hp=1, speed=2)])
    swept = rw.sweep(battle, {"first.0.speed": [1, 2, 3]}, output="winner", outcome="first")
    assert list(swept.to_numpy()) == [0, 1, 1]


def sweep_by_equality(roll, turn):
    for ally in turn.allies:
        ally.salves += ally != turn.actor
    for enemy in turn.enemies:
        enemy.set_base("hp", enemy.hp - 1 - (turn.target == enemy) - (turn.target == turn.actor))
    turn.end()


def sweep_by_identity(roll, turn):
    for ally in [each for each in turn.allies if each is not turn.actor]:
        ally.salves += 1
    for enemy in turn.enemies:
        enemy.hp -= 1
    turn.target.set_base("hp", turn.target.hp - 1)
    turn.end()


def test_a_picked_fighters_belongings_keep_their_identity():
    class Tidy(Scrapper):
        def take_turn(self, roll, target):
            target.hp -= self.effects is self.effects
            target.set_base("speed", 5)

    after = rw.roll(rw.battle([Tidy()] * 2, [Tidy()] * 2, max_rounds=1)).after
    assert [(each.hp, each.speed) for each in after["second"]] == [(7, 5), (9, 0)]


@pytest.mark.parametrize("sweep", [sweep_by_equality, sweep_by_identity])
def test_a_tactic_can_tell_who_is_who(sweep):
    first, second = [Scrapper(), Scrapper(), Scrapper(hp=0)], [Scrapper(weapon="0")] * 2
    after = rw.roll(rw.battle(first, second, tactics={"first": sweep}, max_rounds=1)).after
    assert ([each.salves for each in after["first"]], [each.hp for each in after["second"]]) == (
        [1, 1, 2],
        [5, 7],
    )


def are_two(one, other):
    return one is not other


class Nurse(Scrapper):
    @rw.action
    def dose(self, roll, target):
        target.salves += target is not self

    @rw.action
    def dose_by_helper(self, roll, target):
        target.salves += TESTS["two"](self, target)

    def dose_plainly(self, target):
        target.salves += are_two(self, target)


TESTS = {"two": are_two}


@pytest.mark.parametrize(
    "dose",
    [
        lambda roll, actor, ally: roll(actor.dose(ally)),
        lambda roll, actor, ally: roll(actor.dose_by_helper(ally)),
        lambda roll, actor, ally: actor.dose_plainly(ally),
    ],
)
def test_identity_holds_in_the_code_that_a_tactic_calls(dose):
    def rounds(roll, turn):
        for ally in turn.allies:
            dose(roll, turn.actor, ally)

    after = rw.roll(rw.battle([Nurse()] * 3, [Nurse()], tactics={"first": rounds}, max_rounds=1)).after
    assert [each.salves for each in after["first"]] == [2, 2, 2]
