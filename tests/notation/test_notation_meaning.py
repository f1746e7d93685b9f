"""What each feature and dialect gives on known faces."""

import itertools
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pytest

import rollwright as rw

FEATURES = [
    ("d20", [7], 7),
    ("2d{1,1,2,5}", [5, 1], 6),
    ("2d{-1:3, 6:1}", [-1, 6], 5),
    ("1d(4+2)", [6], 6),
    ("(1d2)d(1d4)kh(1d2)", [2, 3, 1, 3, 2], 3),
    ("2.0d6", [1, 2], 3),
    ("0d6!", [], 0),
    ("4d6pl1", [1, 3, 5, 6], 14),
    ("4d6ph", [1, 3, 5, 6], 9),
    ("4d6dl", [1, 3, 5, 6], 14),
    ("4d6kh0", [1, 3, 5, 6], 0),
    ("2d20kh-1", [4, 17], 16),
    ("4d6only>=5", [1, 3, 5, 6], 11),
    ("4d6omit=3", [1, 3, 5, 6], 12),
    ("2d6ro", [1, 4, 1], 5),
    ("2d6rr", [1, 1, 1, 2, 3], 5),
    ("2dFro", [-1, 0, 1], 1),
    ("4dFro=-1", [-1, 0, 1, 1, -1], 1),
    ("2dFmin-0", [-1, 1], 1),
    ("1d6!-1", [6, 2], 7),
    ("1d6x", [6, 2], 8),
    ("1d6e5", [5, 6], 11),
    ("1d6x>=5", [5, 6, 1], 12),
    ("1d6! >= 5", [5, 1], 6),
    ("1d6!!=3", [3, 1], 4),
    ("1d(6)!", [6, 1], 7),
    ("1d{2,9}!", [9, 2], 11),
    ("2d6xs", [6, 6, 6], 18),
    ("1d6!cap2", [6, 6, 6], 18),
    ("1d6ro1!", [6, 1], 7),
    ("1d6!ro1", [6, 1, 4], 10),
    ("1d6min3!", [6, 1], 7),
    ("2d6mi2ma5", [1, 6], 7),
    ("3d10cf<=2", [1, 2, 9], 2),
    ("3d10df1cs>=7", [1, 1, 9], -1),
    ("2d6!!cs>=8", [6, 5, 3], 1),
    ("3d10cs>=7>=2", [7, 8, 1], 1),
    ("1d6!>=(10)", [6], 6),
    ("{1d6,1d8,3}", [1, 2], 6),
    ("{1d6,1d8,3}dl1", [1, 2], 5),
    ("{1d6/2,1d8/3}kl1*6", [3, 4], 8),
    ("{1d6,1d8,3}cs>=3df1", [1, 8], 1),
    ("{1d6,1d8}min4", [1, 8], 12),
    ("{1d6,1d8,3}kh(1d2)", [1, 8, 2], 11),
    ("{2d6![a]+(1d4)}kh2", [6, 1, 2, 4], 10),
    ("{2d6+2d8}cs>=5", [5, 1, 8, 4], 2),
    ("{1d20+5}cs>=15", [10], 1),
    ("1d6+-2", [3], 1),
    ("1d6--2", [3], 5),
    ("-1d6*2", [3], -6),
    ("2+3*4-6/4", [], 12),
    ("-7%3", [], 2),
    ("7%-3", [], -2),
    ("7.5//2", [], 3),
    ("-1d6/2", [5], -3),
    (".1+.2==.3", [], 1),
    ("round(5/2)", [], 3),
    ("round(-5/2)", [], -2),
    ("floor(-1/2)+ceil(1/2)*10", [], 9),
    ("trunc(-1d6/2)", [5], -2),
    ("abs(1d4-3)", [1], 2),
    ("max(1d4,2,1d6)-min(1,2)", [1, 5], 4),
    ("(5d10)>=7", [1, 1, 1, 1, 3], 1),
    ("1d20>10", [10], 0),
    ("7<2d6", [4, 4], 1),
    ("(1d6)!=3", [3], 0),
    ("1+2d6>=3", [1, 1], 1),
    ("-9223372036854775808", [], -(2**63)),
    ("４Ｄ６ｋｈ３＋２", [1, 3, 5, 6], 16),
    ("1d8\u00a0–\u202f3 ÷ 3", [5], 4),
    ("1 d 20 ≥ 5", [5], 1),
    ("\ufeff1d6\t+\n1", [2], 3),
    ("1d6[a # b][c] # [d", [2], 2),
]

DIALECTS = [
    ("roll20", "2d6r1", [1, 3, 1, 2], 5),
    ("roll20", "2d6r1r2", [1, 2, 2, 3, 1, 4], 7),
    ("roll20", "1d6ro<3", [3, 1], 1),
    ("roll20", "3d10>7", [7, 8, 1], 2),
    ("roll20", "3d10>7f1", [7, 8, 1], 1),
    ("roll20", "3d6=6", [6, 6, 1], 2),
    ("roll20", "1d20+1d4>15", [20, 4], 20),
    ("roll20", "2d10>8!", [10, 1, 9], 2),
    ("roll20", "1d6!=3", [3, 1], 4),
    ("roll20", "1d6!>5", [5, 1], 6),
    ("roll20", "1d20cs>19cf1+2", [20], 22),
    ("roll20", "3d6sd", [1, 2, 3], 6),
    ("roll20", "{1d20+5}>15", [10], 1),
    ("roll20", "{2d6,1d8+1}>7", [3, 4, 5], 1),
    ("foundry", "1d6r1", [1, 1], 1),
    ("foundry", "1d6r<3", [3], 3),
    ("foundry", "1d6r<(1+2)", [2, 1], 1),
    ("foundry", "2d6 x 2", [2, 6, 1], 9),
    ("foundry", "3d10cs>7", [7, 8, 1], 1),
    ("foundry", "2d6d4", [1, 2], 0),
    ("avrae", "1d6ro<3", [3], 3),
    ("avrae", "2d10>7", [4, 4], 1),
    ("avrae", "1d6!=3", [3], 0),
    ("avrae", "4d6p3", [1, 3, 3, 6], 7),
    ("avrae", "4d6k>3", [1, 3, 5, 6], 11),
    ("avrae", "4d6k1k2", [1, 2, 5, 6], 3),
    ("avrae", "4d6ph1pl1", [1, 2, 5, 6], 7),
    ("avrae", "1d6rr1rr2", [2, 1, 3], 3),
    ("avrae", "2d6ra6", [6, 6, 6], 18),
    ("avrae", "(1d4+1,3,2d6kl1)kh1", [1, 4, 5], 4),
    ("avrae", "(1,2,3,)p2", [], 4),
    ("avrae", "(3d6)kh1", [1, 4, 2], 4),
    ("avrae", "1d%", [0], 0),
    ("avrae", "-1d6/2", [5], -2),
    ("avrae", "3d6e10", [6, 6, 6], 18),
]


@pytest.mark.parametrize(("dialect", "text", "faces", "total"), [(None, *row) for row in FEATURES] + DIALECTS)
def test_total_and_replay_without_a_dialect(dialect, text, faces, total):
    roll = rw.roll(text, faces=faces, dialect=dialect)
    assert roll.total == total
    replay = rw.roll(roll.notation, faces=faces)
    assert (replay.total, replay.notation) == (total, roll.notation)


@pytest.mark.parametrize("size", range(2, 10))
def test_a_group_ranks_its_totals(size):
    # A network that sorts every list of two values sorts every list.
    group = "{" + ",".join(["1d2"] * size) + "}"
    for faces in itertools.product([1, 2], repeat=size):
        for count in range(size + 1):
            assert rw.roll(f"{group}kl{count}", faces=faces).total == sum(sorted(faces)[:count])
            assert rw.roll(f"{group}dl1dh{count}", faces=faces).total == sum(sorted(faces)[1 : size - count])


@pytest.mark.parametrize(
    ("value", "total"),
    [(3, 30), (True, 10), (-2, -20), (Fraction(1, 2), 5), (0.3, 3), (Decimal("0.7"), 7), (np.int8(4), 40)],
)
def test_a_variable_is_exact(value, total):
    assert rw.roll("10*@x", variables={"x": value}).total == total


def test_variables_stand_for_any_number_in_a_term():
    values = {"n": 3, "size": 8, "2nd_best": 2, "força": 5}
    roll = rw.roll("@n d@size kh@2nd_best cs>=@força", variables=values, faces=[5, 8, 6])
    assert (roll.total, roll.notation) == (2, "(3)d(8)kh(2)cs>=(5)")


def test_names_match_exactly_before_loosely():
    variables = MappingProxyType({"Max HP": 7, "a": 1, "A": 2})
    assert rw.roll("@max_hp*100+@A*10+@a", variables=variables).total == 721


def test_a_character_gives_variables():
    class Sheet:
        def value_of(self, name):
            return len(name)

    assert rw.roll("@might", variables=Sheet()).total == 5


def test_explode_depth_bounds_each_die_and_is_kept_in_the_notation():
    roll = rw.roll("2d1!", explode_depth=3)
    assert (roll.total, roll.notation) == (8, "2d1!cap3")
    assert rw.roll("1d6xo", explode_depth=0, faces=[6]).total == 6


def test_weighted_faces_come_up_by_weight():
    faces = rw.roll("40000d{1:3,6:1}", seed=1).faces
    assert faces.count(6) == pytest.approx(10_000, abs=400)
    assert faces.count(1) + faces.count(6) == 40_000


def test_a_die_of_many_faces_falls_like_a_numbered_one():
    doubled = ",".join(f"{face}:2" for face in range(1, 51))
    halved = [(face + 1) // 2 for face in rw.roll("500d100", seed=1).faces]
    assert rw.roll(f"500d{{{doubled}}}", seed=1).faces == halved
