"""Failures that can be reached, the budget and Ctrl-C."""

import signal

import pytest

import rollwright as rw


@rw.scenario
def risky(roll, forbidden: int):
    die = roll("1d6")
    with rw.when(die > 1):
        rw.require(die != forbidden, f"rolled a {die}")
        share = 60 // (die - 1)
    return {"share": rw.choose(die > 1, share, 0)}


def test_only_a_refusal_that_can_be_reached_is_raised():
    assert list(rw.odds(risky(1))["share"]) == [0, 12, 15, 20, 30, 60]
    with pytest.raises(rw.RefusedError, match="rolled a 4"):
        rw.odds(risky(4))


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("6 / (1d6 - 6)", rw.RefusedError, "division by zero"),
        ("(1d4 - 2)d6", rw.RefusedError, "cannot throw -1 dice"),
        ("1d6 * 2000000000000000000", rw.LimitError, "64 bits"),
        ("5d{1,2000000000000000000}", rw.LimitError, "64 bits"),
    ],
)
def test_failures_with_any_chance_are_raised(text, error, message, exact):
    with pytest.raises(error, match=message):
        rw.odds(text, exact=exact)


def test_explosions_past_a_lowered_limit_are_refused():
    with pytest.raises(rw.LimitError, match="limit of 3 dice"):
        rw.odds("1d6! + 1", limits=rw.Limits(dice=3))


@pytest.mark.parametrize(
    "text", ["1d1000000000", "100000d6", "1d10000 * 1d10000", "100000d6kh50000", "1d1000!>=2"]
)
def test_odds_too_big_are_refused(text):
    with pytest.raises(rw.LimitError, match=r"simulate.*exact=False"):
        rw.odds(text)


@pytest.mark.parametrize("exact", [True, False])
def test_a_larger_budget_is_advised_only_where_it_could_help(exact):
    with pytest.raises(rw.LimitError, match=r"budget of memory.*raise budget=$"):
        rw.odds("1d1000000000", exact=exact, budget=13)
    with pytest.raises(rw.LimitError, match=r"4 GB limit of memory.*(simulate|floating-point odds)$"):
        rw.odds("1d1000000000", exact=exact, budget=14)


def test_the_budget_is_a_multiplier():
    with pytest.raises(rw.LimitError, match="budget"):
        rw.odds("2000d6", budget=0.001)
    assert rw.odds("2000d6", budget=0.1).mean == 7000


@pytest.mark.parametrize(
    "option", [{"budget": 0}, {"budget": "big"}, {"tolerance": 0}, {"tolerance": float("nan")}]
)
def test_bad_options(option):
    with pytest.raises(rw.UsageError, match=next(iter(option))):
        rw.odds("1d6", **option)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_stops_a_long_solve():
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            rw.odds("1000d100kh500", budget=10_000)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
