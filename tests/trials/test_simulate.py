import io
import json
import os
import pickle
import signal
import sys
import threading
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import rollwright as rw
from games.bands import Drifter
from games.brawl import Knight, rout
from rollwright._trials import progress


@rw.scenario
def thirds(roll):
    return {"share": roll("1d6") / roll("1d3")}


def test_a_summary_describes_the_very_trials_that_sample_gives():
    totals, summary = rw.sample("4d6kh3", 100_000, seed=9), rw.simulate("4d6kh3", 1e5, seed=9)
    assert (summary.trials, summary.seed) == (100_000, 9)
    assert summary.counts == Counter(totals.tolist())
    assert list(summary) == sorted(summary)
    assert (summary.mean, summary.std) == pytest.approx((totals.mean(), totals.std()))
    assert summary[18] == (totals == 18).mean()
    assert summary.at_least(15) == (totals >= 15).mean()
    assert summary.at_most(7.5) == (totals <= 7).mean()
    for share in (0, 0.1, 0.5, 0.999, 1):
        assert summary.quantile(share) == np.quantile(totals, share, method="inverted_cdf")


def test_equal_fractions_are_one_outcome():
    summary = rw.simulate(thirds(), 20_000, seed=1)["share"]
    assert list(summary) == sorted({Fraction(top, bottom) for top in range(1, 7) for bottom in range(1, 4)})
    assert summary.mean == pytest.approx(rw.sample(thirds(), 20_000, seed=1)["share"].mean())


def test_named_outcomes_have_shares_but_no_mean():
    band = rw.simulate(Drifter().move("nerve"), 100_000, seed=1)["band"]
    low, high = band["Full"].interval
    assert low < 6 / 36 < high
    with pytest.raises(rw.UsageError, match="has names"):
        _ = band.mean
    with pytest.raises(rw.UnknownNameError, match="did you mean 'miss'"):
        band["mis"]


def test_an_outcome_that_never_came_up_still_has_an_interval():
    never = rw.simulate("1d6", 1000, seed=1)[7]
    assert never == never.interval[0] == 0
    assert 3 / 1000 < never.interval[1] < 5 / 1000


def test_the_state_afterwards_is_tallied_over_the_same_trials():
    target = Knight()
    found = rw.simulate(Knight().attack(target), precision=0.02)
    assert found["target.hp"].counts == {target.hp - lost: n for lost, n in found["damage"].counts.items()}


def test_results_pickle_and_turn_into_json_and_dataframes():
    found = pickle.loads(pickle.dumps(rw.simulate(Drifter().move("nerve"), 1000, seed=1)))
    data = json.loads(json.dumps(found.to_dict()))
    assert data["band"]["counts"] == list(found["band"].counts.values())
    assert data["total"]["interval"] == list(pickle.loads(pickle.dumps(found["total"].mean)).interval)
    assert found["band"].to_pandas()["count"].sum() == found["total"].to_polars()["count"].sum() == 1000
    assert found.to_polars()["mean"].to_list() == [*found["band"].values(), found["total"].mean]
    assert found.to_pandas()["output"].tolist() == ["band"] * 3 + ["total"]
    assert "1/3" in json.dumps(rw.simulate(thirds(), 1000, seed=1).to_dict())


def test_precision_stops_soon_after_the_interval_is_tight_enough():
    summary = rw.simulate("4d6kh3", precision=0.005, seed=1)
    assert 0.0045 < summary.margin <= 0.005
    assert summary.counts == rw.simulate("4d6kh3", precision=0.005, seed=1, threads=7).counts


def test_precision_may_name_its_outputs():
    fight = rout(Knight(), Knight())
    found = rw.simulate(fight, precision={"felled": 0.001}, seed=1)
    assert found["felled"].margin <= 0.001 < found["rounds"].margin


def test_trials_cap_a_run_to_a_precision():
    assert rw.simulate("1d6", 50_000, precision=1e-9).trials == 50_000


def test_a_precision_out_of_reach_is_refused_early():
    with pytest.raises(rw.LimitError, match="precision"):
        rw.simulate("1d6", precision=1e-9)


@pytest.mark.parametrize(
    "options",
    [{"precision": 0}, {"precision": "1%"}, {"precision": float("nan")}, {"executor": 4}, {"progress": "on"}],
    ids=str,
)
def test_bad_options_are_named(options):
    with pytest.raises(rw.UsageError, match=next(iter(options))):
        rw.simulate("1d6", 10, **options)


def test_progress_is_reported_without_changing_the_result():
    reports = []
    summary = rw.simulate("3d6", 10**7, seed=1, progress=lambda *report: reports.append(report))
    assert len(reports) > 1
    assert reports == sorted(reports)
    assert reports[-1] == (10**7, 10**7)
    assert summary.counts == rw.simulate("3d6", 10**7, seed=1).counts


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_bar_shows_only_on_a_terminal(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    rw.simulate("3d6", 1000)
    assert screen.getvalue() == ""
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    rw.simulate("3d6", 10**7)
    assert ("Simulating" in screen.getvalue()) == is_terminal


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_a_run_that_would_take_days():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        rw.simulate(rout(Knight(), Knight()), 10**14)


def test_compare_finds_a_real_difference():
    found = rw.compare("2d6", "1d12", 100_000, seed=1)
    assert found.interval[0] < 0.5 < found.interval[1]
    assert found.significant
    assert found.difference == found.first - found.second
    assert json.loads(json.dumps(found.to_dict()))["trials"] == [100_000, 100_000]
    assert found == rw.compare("2d6", "1d12", 100_000, seed=1)


def test_compare_counts_an_outcome_to_a_precision():
    bold, timid = Drifter(nerve=1).move("nerve"), Drifter().move("nerve")
    found = rw.compare(bold, timid, output="band", outcome="full", precision=0.002, seed=1)
    assert found.difference.margin <= 0.002
    assert found.difference == pytest.approx(4 / 36, abs=0.004)
    with pytest.raises(rw.UsageError, match="output="):
        rw.compare(bold, timid, 10)
    with pytest.raises(rw.UsageError, match="outcome="):
        rw.compare(bold, timid, 10, output="band")
