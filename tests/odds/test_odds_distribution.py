"""What a distribution offers, and the odds of an action by output."""

import json
import math
import pickle
import subprocess
import sys
from fractions import Fraction

import pytest

import rollwright as rw
from games.brawl import Knight


@rw.scenario
def bands(roll, bonus: int = 0):
    total = roll("2d6") + bonus
    band = rw.choose(total >= 10, "hit", rw.choose(total >= 7, "graze", "miss"))
    return {"band": band, "half": total / 2, "even": total % 2 == 0, "impossible": total > 100}


def test_a_distribution_is_a_sorted_mapping():
    odds = rw.odds("7 - 2d6")
    assert list(odds) == list(range(-5, 6))
    assert odds[0] == Fraction(1, 6)
    assert sum(odds.values()) == 1
    assert (odds[99], 99 in odds, odds.get(99)) == (0, False, None)
    assert odds == rw.odds("2d6 - 7") != rw.odds("2d6")
    with pytest.raises(rw.UnknownNameError, match="a number"):
        odds["0"]


def test_summaries():
    odds = rw.odds("2d6")
    assert (odds.mean, odds.variance, odds.unresolved) == (7, Fraction(35, 6), 0)
    assert odds.std == pytest.approx(math.sqrt(35 / 6))
    assert (odds.at_least(10), odds.at_most(3.5), odds.at_least(13)) == (Fraction(1, 6), Fraction(1, 12), 0)


@pytest.mark.parametrize("exact", [True, False])
def test_quantiles(exact):
    odds = rw.odds("1d10", exact=exact)
    assert [odds.quantile(share) for share in (0, 0.1, 0.11, 0.3, 0.8, Fraction(1, 2), 1)] == [
        1,
        1,
        2,
        3,
        8,
        5,
        10,
    ]
    with pytest.raises(rw.UsageError, match="from 0 to 1"):
        odds.quantile(50)
    with pytest.raises(rw.UsageError, match="unresolved"):
        rw.odds("1d6!", exact=exact).quantile(1)


def test_given_and_map():
    odds = rw.odds("2d6")
    assert odds.given(lambda total: total >= 11) == {11: Fraction(2, 3), 12: Fraction(1, 3)}
    assert list(odds.map(lambda total: -total // 6).items()) == [(-2, Fraction(7, 12)), (-1, Fraction(5, 12))]
    assert rw.odds("500d6").map(lambda total: total / 2).mean == pytest.approx(875)
    with pytest.raises(rw.UsageError, match="no outcome"):
        odds.given(lambda total: total > 12)


def test_floats_do_not_underflow_to_garbage():
    floats, exact = rw.odds("1000d6", exact=False), rw.odds("1000d6")
    assert (floats.mean, floats.variance) == pytest.approx((3500, 1000 * 35 / 12), rel=1e-12)
    for total in (1800, 2500, 3500, 5000):
        assert floats[total] == pytest.approx(float(exact[total]), rel=1e-11, abs=0)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("text", ["1d6!", "200d6!", "10d6!!kh3", "6d4!p", "5d10!>=6cs>=8", "2d6! - 3d8!"])
def test_explosions_are_cut_off_within_the_tolerance(text, exact):
    for tolerance in (1e-12, 1e-4, 1e-30):
        odds = rw.odds(text, exact=exact, tolerance=tolerance)
        assert 0 < odds.unresolved < tolerance
        assert sum(odds.values()) + odds.unresolved == (1 if exact else pytest.approx(1))


def test_an_explosion_is_exact_short_of_the_cut():
    assert rw.odds("1d6!")[15] == Fraction(1, 216)
    assert rw.odds("1d6!", explode_depth=3).unresolved == 0


def test_kinds_of_outcome():
    odds = rw.odds(bands())
    assert list(odds) == ["band", "half", "even", "impossible"]
    assert odds["band"] == {"miss": Fraction(5, 12), "graze": Fraction(5, 12), "hit": Fraction(1, 6)}
    assert list(odds["half"])[:3] == [1, Fraction(3, 2), 2]
    assert odds["half"].mean == Fraction(7, 2)
    assert (list(odds["impossible"]), odds["impossible"][True]) == ([False], 0)
    assert rw.odds(bands(bonus=20))["band"]["miss"] == 0
    with pytest.raises(rw.UnknownNameError, match="did you mean 'graze'"):
        odds["band"]["grase"]
    with pytest.raises(rw.UnknownNameError, match="did you mean 'band'"):
        odds["bands"]
    with pytest.raises(rw.UsageError, match="numbers"):
        _ = odds["band"].mean


def test_joint_and_conditional_odds():
    odds = rw.odds(Knight().attack(Knight().replace(hp=5)))
    assert odds.joint("hit", "damage")[True, 2] == Fraction(3, 5) / 8
    assert odds.joint("hit", "damage")[False, 2] == 0
    assert odds.given(hit=True)["damage"] == rw.odds("1d8+1")
    assert odds["target.hp"][0] == Fraction(3, 8)
    assert odds.given({"target.hp": 0})["damage"] == rw.odds("1d5+4")
    assert odds.given(hit=True).given(damage=lambda damage: damage < 4)["target.hp"] == rw.odds("1d2+1")
    assert odds["target.max_hp"] == {16: 1}
    with pytest.raises(rw.UnknownNameError, match="did you mean 'graze'"):
        rw.odds(bands()).given(band="grase")


def test_conversions():
    odds = rw.odds("1d2")
    assert [column.tolist() for column in odds.to_numpy()] == [[1, 2], [0.5, 0.5]]
    assert odds.to_pandas().to_dict("list") == {"total": [1, 2], "chance": [0.5, 0.5]}
    assert odds.to_dict() == {
        "outcomes": [1, 2],
        "chances": [0.5] * 2,
        "fractions": ["1/2"] * 2,
        "unresolved": 0,
    }
    joint = rw.odds(bands()).joint("band", "half")
    assert joint.to_polars().columns == ["band", "half", "chance"]
    assert sorted(joint.to_numpy()[0]["half"]) == [total / 2 for total in range(2, 13)]
    assert ["miss", "3/2"] in json.loads(json.dumps(joint.to_dict()))["outcomes"]


def test_a_chance_with_thousands_of_digits_converts():
    assert len(rw.odds("10000d6kh1").to_dict()["fractions"][0]) > 7000


def test_repr_is_short():
    assert repr(rw.odds("1d2")) == "Distribution({1: 0.5, 2: 0.5})"
    assert len(repr(rw.odds("100d6!"))) < 200


def test_pickling():
    odds = rw.odds(bands())
    assert pickle.loads(pickle.dumps(odds["band"]))["Graze"] == Fraction(5, 12)
    assert pickle.loads(pickle.dumps(rw.odds("1d6!"))).unresolved == rw.odds("1d6!").unresolved
    strike = rw.odds(Knight().attack(Knight()))
    assert pickle.loads(pickle.dumps(strike)) == strike


def test_the_odds_of_text_import_nothing_heavy():
    code = "import sys, rollwright as r; r.odds('d6').mean; assert not {'numpy', 'pydantic'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
