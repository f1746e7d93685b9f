import contextlib
import itertools
import json
import pickle

import numpy as np
import pytest

import rollwright as rw
from rollwright._studies import builds

STATS = ("aim", "grit", "looks")
FIRST_WINS = {"output": "winner", "outcome": "first"}


class Duellist(rw.Character):
    aim: int = rw.stat(0, default=4)
    grit: int = rw.stat(1, default=4)
    looks: int = rw.stat(0, 5)
    blade: str = rw.choice("knife", "axe", default="knife")
    shield: bool = False
    hp: int = rw.pool(maximum="max_hp")

    @rw.derived
    def max_hp(self) -> int:
        return 4 + self.grit // 2 * 2

    @rw.limit
    def hands(self) -> None:
        rw.require(rw.not_(self.shield & (self.blade == "axe")), "an axe takes both hands")

    @rw.creation_rule
    def budget(self) -> None:
        rw.require(self.aim + self.grit + self.looks + 3 * self.shield <= 12, "too many points")

    @rw.action
    def attack(self, roll: rw.Roller, target: "Duellist") -> None:
        with rw.when(roll("1d20") + self.aim - 2 * target.shield >= (14 if self.blade == "axe" else 11)):
            target.hp -= roll("1d6" if self.blade == "axe" else "1d4")


FOE = Duellist()


def against_foe(build):
    return rw.duel(build, FOE)


def chance_of(build):
    return rw.odds(against_foe(build), exact=False)["winner"]["first"]


@pytest.fixture(scope="module")
def legal():
    """Each legal build with its chance, found one character at a time."""
    found = []
    for aim, grit, looks, blade, shield in itertools.product(
        range(13), range(1, 13), range(6), ("knife", "axe"), (False, True)
    ):
        if not (shield and blade == "axe"):
            build = Duellist(aim=aim, grit=grit, looks=looks, blade=blade, shield=shield)
            if not build.creation_problems():
                found.append((build, chance_of(build)))
    return found


def test_the_search_agrees_with_trying_every_character(legal):
    optimum = rw.optimize(Duellist, against_foe, [*STATS, "blade", "shield"], top=3, **FIRST_WINS)
    chances = sorted({round(chance, 12) for _, chance in legal}, reverse=True)
    assert (optimum.legal, optimum.exact) == (len(legal), True)
    assert len(chances) <= optimum.distinct < len(legal) / 5
    assert [build.value for build in optimum.builds] == pytest.approx(chances[:3])
    for build in optimum.builds:
        assert set(build.equivalents) == {
            each for each, chance in legal if chance == pytest.approx(build.value)
        }
        assert build.character == build.equivalents[0]


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ({"total": 9}, lambda build: build.aim + build.grit + build.looks == 9),
        ({"where": lambda build: build.max_hp <= 6}, lambda build: build.max_hp <= 6),
        (
            {"total": 12, "where": lambda build: build.looks > 3},
            lambda b: b.looks > 3 and b.aim + b.grit + b.looks == 12,
        ),
    ],
)
@pytest.mark.parametrize("minimize", [False, True])
def test_constraints_narrow_the_search(legal, constraint, holds, minimize):
    chances = [
        chance for build, chance in legal if holds(build) and build.blade == "knife" and not build.shield
    ]
    optimum = rw.optimize(Duellist, against_foe, STATS, minimize=minimize, **constraint, **FIRST_WINS)
    assert optimum.legal == len(chances)
    assert optimum.value == pytest.approx(min(chances) if minimize else max(chances))
    assert chance_of(optimum.best) == pytest.approx(optimum.value)


def test_a_simulated_search_finds_a_build_as_good_as_the_best(legal):
    optimum = rw.optimize(
        Duellist, against_foe, [*STATS, "blade", "shield"], method="simulate", seed=1, **FIRST_WINS
    )
    assert not optimum.exact
    assert chance_of(optimum.best) == pytest.approx(max(chance for _, chance in legal), abs=0.005)


@rw.scenario
def fair_for_all(roll, build):
    return {"won": (roll("1d100") + build.aim) % 100 < 50}


def test_a_simulated_winner_is_not_flattered_by_its_own_luck():
    values = [
        rw.optimize(Duellist, fair_for_all, ["aim"], method="simulate", trials=400, top=1, seed=seed).value
        for seed in range(40)
    ]
    # The best of nine such scores would average 0.537.
    assert np.mean(values) == pytest.approx(0.5, abs=0.012)


def test_results_travel_anywhere():
    optimum = pickle.loads(pickle.dumps(rw.optimize(FOE, against_foe, {"AIM": [2, 8, 9]}, **FIRST_WINS)))
    assert [row["aim"] for row in json.loads(json.dumps(optimum.to_dict()))["rows"]] == [8, 2]
    assert optimum.to_pandas().to_dict("records") == optimum.to_polars().to_dicts() == optimum.rows


def test_points_inside_a_mapping_can_be_spent():
    game = rw.ruleset("percentile")
    foe = game.character()
    optimum = rw.optimize(
        game,
        lambda build: build.attack(target=foe),
        ["skills.brawl", "skills.Dodge"],
        total=40,
        output="damage",
    )
    assert (optimum.legal, dict(optimum.best.skills)) == (41, {"brawl": 40, "dodge": 0})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vary": []}, "say what to vary"),
        ({"vary": ["amm"]}, "did you mean 'aim'"),
        ({"vary": ["name"]}, "not a number"),
        ({"vary": {"looks": [7, 8]}}, "looks: should be less than or equal to 5"),
        ({"total": 13}, "no build is legal"),
        ({"total": 10**30}, "64 bits"),
        ({"total": "9"}, "total must be"),
        ({"top": 0}, "top must be"),
        ({"method": "guess"}, "unknown method"),
        ({"objective": lambda build: rw.duel(FOE, FOE)}, "on the build"),
        ({"objective": "duel"}, "functions of a build"),
        ({"source": "duellist"}, "ruleset or a character"),
        ({"source": rw.ruleset("percentile"), "vary": ["armor"]}, "no rule bounds armor"),
    ],
)
def test_a_bad_search_is_refused(changes, message):
    with pytest.raises(rw.RollwrightError, match=message):
        rw.optimize(**{"source": Duellist, "objective": against_foe, "vary": STATS} | FIRST_WINS | changes)


def test_too_many_builds_are_refused(monkeypatch):
    monkeypatch.setattr(builds, "MOST_BUILDS", 100)
    with pytest.raises(rw.LimitError, match="more than 100 legal builds"):
        rw.optimize(Duellist, against_foe, STATS, **FIRST_WINS)


@pytest.mark.parametrize("name", ["basic", "echelon", "percentile", "strife", "surge"])
def test_every_ruleset_has_the_builds_that_its_own_characters_call_legal(name):
    start = rw.ruleset(name).generate(seed=2)
    stats, expected = list(type(start).__rulebook__.stats)[:2], 0
    for scores in itertools.product(range(21), repeat=2):
        with contextlib.suppress(rw.CharacterError):
            expected += not start.replace(**dict(zip(stats, scores, strict=True))).creation_problems()
    vary = dict.fromkeys(stats, range(21))
    optimum = rw.optimize(start, lambda build: rw.duel(build, start), vary, trials=2000, seed=1, **FIRST_WINS)
    assert optimum.legal == expected
    again = rw.simulate(rw.duel(optimum.best, start), 20_000, seed=1)["winner"]["first"]
    assert again == pytest.approx(optimum.value, abs=0.06)


def test_a_creation_rule_that_returns_its_verdict_is_refused():
    class Careless(rw.Character):
        might = rw.stat(1, 10)

        @rw.creation_rule
        def modest(self):
            return self.might < 5

        @rw.action
        def lift(self, roll):
            return {"weight": self.might}

    with pytest.raises(rw.RuleError, match="must return nothing"):
        rw.optimize(Careless(), lambda build: build.lift(), ["might"])
