"""The three small games give the odds that counting by hand gives, under strict typing."""

import os
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path

import mypy.api
import pytest

import rollwright as rw
from games.bands import Drifter
from games.brawl import Knight, rout
from games.highest_die import Burglar

ROOT = Path(__file__).parents[2]


def test_three_bands():
    assert dict(rw.odds(Drifter(NRV=1).move("Nerve"))["band"]) == {
        "miss": Fraction(10, 36),
        "partial": Fraction(16, 36),
        "full": Fraction(10, 36),
    }


def test_a_miss_earns_experience():
    move = Drifter().move("nerve")
    assert rw.roll(move, faces=[1, 2]).after["actor"].experience == 1
    assert rw.roll(move, faces=[5, 2]).after["actor"].experience == 0


@pytest.mark.parametrize("size", range(5))
def test_highest_die_matches_brute_force(size):
    def result(faces):
        if size and faces.count(6) >= 2:
            return "critical"
        best = max(faces) if size else min(faces)
        return "success" if best == 6 else "partial" if best >= 4 else "failure"

    results = [result(faces) for faces in product(range(1, 7), repeat=size or 2)]
    expected = {name: Fraction(results.count(name), len(results)) for name in set(results)}
    assert dict(rw.odds(Burglar(prowl=size).attempt())["result"]) == expected


@pytest.mark.parametrize(
    "verb", [rw.roll, rw.odds, partial(rw.sample, trials=9), partial(rw.simulate, trials=9)]
)
def test_every_verb_raises_a_refusal(verb):
    push = Burglar(grit=1).attempt(push=True)
    with pytest.raises(rw.RefusedError, match="takes 2 grit, and 1 is left"):
        verb(push)


def test_the_buff_lasts_three_rounds():
    # A 7 hits with the buff and misses without it.
    rolled = rw.roll(rout(Knight(), Knight()), faces=[7, 1] * 3 + [7] * 7)
    assert rolled.after["dummy"].hp == 16 - 3 * (1 + 2)
    assert rolled.after["knight"].effects == {}
    assert dict(rolled) == {"rounds": 10, "felled": False}


def test_the_buff_in_exact_odds_and_simulation():
    alive = {16: Fraction(1)}
    for might in [5] * 3 + [3] * 7:
        hits, after = Fraction(9 + might, 20), {}
        for (hp, chance), face in product(alive.items(), range(1, 9)):
            after[hp] = after.get(hp, 0) + chance * (1 - hits) / 8
            if (left := hp - face - might // 2) > 0:
                after[left] = after.get(left, 0) + chance * hits / 8
        alive = after
    felled, fight = 1 - sum(alive.values()), rout(Knight(), Knight())
    assert rw.odds(fight)["felled"][True] == felled
    assert rw.simulate(fight, 200_000, seed=1)["felled"].mean == pytest.approx(felled, abs=0.003)


def test_the_games_pass_strict_mypy_with_no_any(monkeypatch):
    monkeypatch.chdir(ROOT)
    options = ["--disallow-any-expr", "--follow-imports=silent"]
    cache = ["--cache-dir", os.path.join(".mypy_cache", "games")]
    report, _, status = mypy.api.run([*options, *cache, "tests/games"])
    assert status == 0, report
