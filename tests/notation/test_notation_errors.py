"""Refusals: where they point, what they suggest, and the limits."""

import re

import pytest

import rollwright as rw


def failure(kind, text, **options):
    with pytest.raises(kind) as caught:
        rw.roll(text, **options)
    return caught.value


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("2d6r1", ["2d6ro1", "2d6rr1"]),
        ("2d6r", ["2d6ro", "2d6rr"]),
        ("2d6r<3", ["2d6ro<=2", "2d6rr<=3"]),
        ("2d6ro<3", ["2d6ro<=3", "2d6ro<=2"]),
        ("1d6!>6", ["1d6!>=6", "1d6!>=(7)"]),
        ("5d10cs>7", ["5d10cs>=7", "5d10cs>=8"]),
        ("10d10>7", ["10d10cs>=7", "10d10cs>=8", "(10d10)>7"]),
        ("5d10[a] >= 7", ["5d10cs>=7", "(5d10)>=7"]),
        ("4d6kh3==6", ["4d6kh3cs=6", "(4d6kh3)==6"]),
        ("4dF<=-1", ["4dFcs<=-1", "(4dF)<=-1"]),
        ("(1d4)d6>=3", ["(1d4)d6cs>=3", "((1d4)d6)>=3"]),
        ("5d10>=@seven", ["5d10cs>=@seven", "(5d10)>=@seven"]),
        ("1d6!=3", ["1d6!3", "(1d6)!=3"]),
        ("1d6 != 9", ["1d6!(9)", "(1d6)!=9"]),
        ("2d6 x 2", ["2d6*2", "2d6!2"]),
        ("2d6x10", ["2d6*10", "2d6!(10)"]),
        ("2d6d4", ["2d6+d4", "2d6dl4"]),
        ("{1d4}d6", ["{1d4}+d6", "{1d4}dl6"]),
        ("3d6!>=10", ["3d6!>=(10)", "(3d6!)>=10"]),
        ("2d{1,5}cs3", ["2d{1,5}cs(3)"]),
    ],
)
def test_doubtful_text_is_refused_with_readings_that_work(text, readings):
    variables = {"seven": 7}
    message = str(failure(rw.NotationError, text, variables=variables))
    assert re.findall(r"(?:write|or) `([^`]+)`", message.split(": ", 1)[1]) == readings
    for reading in readings:
        rw.roll(reading, variables=variables)


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("avrae", "2d6r1"),
        ("avrae", "2d6 x 2"),
        ("avrae", "4d6k"),
        ("avrae", "4d6kh1kl1"),
        ("avrae", "4d6rr1rr6"),
        ("avrae", "4d6rol1"),
        ("avrae", "(1d6+1d4)kh1"),
        ("avrae", "(1,2,3)p1kh1"),
        ("avrae", "(3.5,1)k<4"),
        ("foundry", "10d10>7"),
        ("foundry", "1d6!=3"),
        ("foundry", "1d10x5>=9"),
        ("roll20", "2d6 x 2"),
        ("roll20", "8d6r2r4"),
        ("roll20", "3d6f1"),
        ("roll20", "1d20>1d20"),
        ("roll20", "{3d20+5}>21"),
    ],
)
def test_a_dialect_refuses_what_it_cannot_follow(dialect, text):
    assert failure(rw.NotationError, text, dialect=dialect).span


@pytest.mark.parametrize(
    ("text", "fault", "advice"),
    [
        (" # only", "#", "nothing to roll"),
        ("1d20 5", "5", "operator is missing"),
        ("1 2d6", "2", "operator is missing"),
        ("2(3)", "(", "operator is missing"),
        ("1d6 fire", "fire", "`[fire]`"),
        ("2d6 dex", "dex", "`[dex]`"),
        ("2d6dex", "dex", "`[dex]`"),
        ("1d20+5 for luck", "for", "`# for`"),
        ("１ｄ６　火", "火", "`[火]`"),
        ("2²", "²", "not dice notation"),
        ("1d20+dex", "dex", "`@dex`"),
        ("2 x 3", "x", "`*`"),
        ("5d6 x d4", "x", "multiply"),
        ("1d6+", "", "stops short"),
        ("(1d6", "(", "add `)`"),
        ("1d6)", ")", "remove it"),
        ("1d6[fire", "[", "add `]`"),
        ("1d6[fire]kh1", "kh", "before any label"),
        ("1,000", ",", "group"),
        ("1.5d6", "1.5", "whole"),
        ("1d6.5", "6.5", "whole"),
        ("1d-6", "d-", "size"),
        ("1d{1:-2}", ":-2", "negative"),
        ("1d20=7", "=", "(1d20)==7"),
        ("1<2<3", "<", "one comparison"),
        ("max(4d6)", "max(4d6)", "kh1"),
        ("abs(1,2)", "abs(1,2)", "one value"),
        ("1+@", "@", "name"),
        ("5d10cs", "cs", "needs a selector"),
        ("5d10df1", "5d10df1", "needs `cs`"),
        ("5d10cs>=7cf1", "5d10cs>=7cf1", "write `df`"),
        ("5d10cs7cs8", "cs8", "already counted"),
        ("5d10cs>=7!", "!", "counting comes last"),
        ("5d10f1", "f", "Roll20"),
        ("4d6p1", "p", "Avrae"),
        ("1d6ra6", "ra6", "`1d6xs6`"),
        ("3d6cap2", "cap2", "explosion"),
        ("{1d6+3}kh1", "1d6+3", "sum of dice"),
        ("{1d6-1d4}kh1", "1d6-1d4", "sum of dice"),
        ("{1d6,1d8}!", "!", "inside"),
    ],
)
def test_an_error_points_at_the_fault_and_suggests_a_fix(text, fault, advice):
    error = failure(rw.NotationError, text)
    assert text[slice(*error.span)] == fault
    assert advice in str(error)


@pytest.mark.parametrize(
    ("text", "faces", "fault", "cause"),
    [
        ("1d6+1d0", [], "1d0", "0 sides"),
        ("1d6+1d1!", [], "1d1!", "never stop"),
        ("(1d4)d6rr<=6", [], "(1d4)d6rr<=6", "never stop"),
        ("1d6+(1/2)d6", [], "(1/2)", "whole"),
        ("1d6%0", [], "0", "division by zero"),
        ("2+6/(1d2-1)+3", [1], "6/(1d2-1)", "division by zero"),
        ("1+(1d4-3)d6", [1], "(1d4-3)d6", "-2 dice"),
        ("1+(1d4/2)d6", [1], "(1d4/2)d6", "whole"),
        ("1d(1d2)!", [1], "1d(1d2)!", "never stop"),
        ("{1,2}kh(1d2-2)", [1], "{1,2}kh(1d2-2)", "fewer than 0"),
    ],
)
def test_the_impossible_is_refused_as_soon_as_it_is_certain(text, faces, fault, cause):
    error = failure(rw.RefusedError, text, faces=faces)
    assert text[slice(*error.span)] == fault
    assert cause in str(error)


def test_carets_stand_under_wide_characters():
    assert str(failure(rw.NotationError, "１ｄ６ fire")).endswith("\n  １ｄ６ fire\n         ^^^^")


def test_a_long_text_is_shortened():
    lines = str(failure(rw.NotationError, "1+" * 2000 + "?" + "+1" * 2000)).splitlines()
    assert max(map(len, lines)) < 100
    assert lines[1][lines[2].index("^")] == "?"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("1+" * 5000 + "1", "10000 characters"),
        ("(" * 101 + "1" + ")" * 101, "100 in depth"),
        ("{" * 5000, "100 in depth"),
        ("abs(" * 2000, "100 in depth"),
        ("1d(" * 3000, "100 in depth"),
        ("100001d6", "100000 dice"),
        ("60000d6+60000d6", "100000 dice"),
        ("100000d2!", "100000 dice"),
        ("(1000d1000)d6", "100000 dice"),
        ("1d1000000000rr<=999999999", "100000 dice"),
        ("1d1000000001", "1000000000 sides"),
        ("1d{1:999999999,2:2}", "1000000000 sides"),
        ("1d6" + "kh1" * 51, "50 modifiers"),
        ("9" * 5000, "64 bits"),
        ("9223372036854775808", "64 bits"),
        ("0." + "0" * 30 + "1", "64 bits"),
        ("3037000500*3037000500", "64 bits"),
        ("2d{9223372036854775807}", "64 bits"),
        ("-9223372036854775808//-1", "64 bits"),
    ],
    ids=lambda value: value[:20],
)
def test_a_limit_is_named(text, limit):
    assert limit in str(failure(rw.LimitError, text, seed=1))


@pytest.mark.parametrize(
    ("limit", "fits", "passes"),
    [
        ("text", "1d6", "1d20"),
        ("depth", "(((1)))", "((((1))))"),
        ("dice", "3d6", "2d6+2d6"),
        ("sides", "d3", "d4"),
    ],
)
def test_limits_can_be_lowered(limit, fits, passes):
    limits = rw.Limits(**{limit: 3})
    for _ in range(3):
        rw.roll(passes)
        rw.roll(fits, limits=limits)
        assert "limit of 3" in str(failure(rw.LimitError, passes, limits=limits))


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("+".join(["1d1"] * 2500), 2500),
        ("*".join(["1"] * 5000), 1),
        ("-" * 9998 + "1", 1),
        ("(" * 100 + "1" + ")d1" * 100, 1),
        ("{" + ",".join(["d1"] * 3000) + "}dl7", 2993),
        ("1" + "[]" * 4000, 1),
        ("100000d1", 100_000),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_within_the_limits_rolls_and_narrates(text, total):
    assert str(rw.roll(text)).endswith(f"= {total}")


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({}, rw.UnknownNameError, "variables="),
        ({"variables": {"strenght": 1}}, rw.UnknownNameError, "did you mean 'strenght'"),
        ({"variables": {"strength": "3"}}, rw.UsageError, "finite number"),
        ({"variables": {"strength": float("nan")}}, rw.UsageError, "finite number"),
        ({"variables": {"strength": 2**63}}, rw.LimitError, "64 bits"),
        ({"variables": [1]}, rw.UsageError, "mapping or a character"),
        ({"dialect": "roll2"}, rw.UnknownNameError, "did you mean 'roll20'"),
        ({"limits": 5}, rw.UsageError, "Limits"),
        ({"explode_depth": -1}, rw.UsageError, "explode_depth"),
    ],
)
def test_a_bad_option_is_named(options, kind, cause):
    assert cause in str(failure(kind, "1d6+@strength", **options))


@pytest.mark.parametrize(
    ("faces", "cause"), [([1], "too few"), ([1, 2, 3], "too many"), ([1, 7], "cannot show")]
)
def test_faces_must_fit(faces, cause):
    assert cause in str(failure(rw.FacesError, "2d6", faces=faces))


def test_only_text_and_actions_roll():
    assert "not int" in str(failure(rw.UsageError, 6))
    assert "must be called first" in str(failure(rw.UsageError, lambda: None))
    assert "Unicode" in str(failure(rw.NotationError, "1d6\ud800"))


def test_advice_repeats_the_text_as_it_was_typed():
    with pytest.raises(rw.NotationError, match=r"write `4d\(2×3\)ro1`"):
        rw.roll("4d(2×3)r1")
