import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import rollwright as rw
from games.bands import Drifter
from games.brawl import Knight, rout


@rw.scenario
def every_kind(roll):
    face = roll("1d6")
    return {
        "flag": face > 3,
        "small": face,
        "large": face * 10**12,
        "half": face / 2,
        "parity": rw.choose(face % 2 == 0, "even", "odd"),
        "dice": f"{face}d6",
    }


def test_notation_gives_one_array():
    totals = rw.sample("2d6+1", 5000, seed=1)
    assert (totals.dtype, totals.shape) == (np.int32, (5000,))
    assert set(totals.tolist()) == set(range(3, 14))


def test_each_kind_of_output_has_its_own_type_and_all_come_from_one_trial():
    samples = rw.sample(every_kind(), 500, seed=1)
    face = samples["small"]
    assert [samples[name].dtype for name in ("flag", "small", "large", "half")] == ["?", "i4", "i8", "f8"]
    assert samples["parity"].codes.dtype == np.uint8
    assert (samples["flag"] == (face > 3)).all()
    assert (samples["large"] == face.astype(np.int64) * 10**12).all()
    assert (samples["half"] == face / 2).all()
    assert ((samples["parity"] == "even") == (face % 2 == 0)).all()
    assert samples["dice"].tolist() == [f"{each}d6" for each in face]


def test_named_outcomes_act_like_their_strings():
    bands = rw.sample(Drifter().move("nerve"), 200, seed=2)["band"]
    texts = np.array(list(bands))
    assert ((bands != "Miss") == (texts != "miss")).all()
    assert (texts == bands).all()
    assert (bands == bands[:]).all()
    assert bands[7] == texts[7]
    assert bands.counts() == Counter(texts.tolist())
    with pytest.raises(rw.UnknownNameError, match="did you mean 'partial'"):
        _ = bands == "partal"
    with pytest.raises(rw.UsageError, match="names"):
        _ = bands == 1


@pytest.mark.parametrize("subject", ["4d6kh3", "10d6!", rout(Knight(), Knight())], ids=str)
def test_one_seed_gives_the_same_samples_on_any_number_of_threads(subject):
    found = [rw.sample(subject, 1_000_003, seed=5, threads=threads) for threads in (1, 2, 7)]
    one, two, seven = (each if isinstance(subject, str) else each["rounds"] for each in found)
    assert np.array_equal(one, two)
    assert np.array_equal(one, seven)


def test_an_unseeded_run_reports_the_seed_that_repeats_it():
    move = Drifter().move("nerve")
    first, second = rw.sample(move, 100), rw.sample(move, 100)
    assert not np.array_equal(first["total"], second["total"])
    assert np.array_equal(rw.sample(move, 100, seed=first.seed)["total"], first["total"])


def test_a_large_run_of_notation_gives_what_simulate_counts():
    totals = rw.sample("1d4", 9_000_000, seed=3)
    assert dict(enumerate(np.bincount(totals)[1:], 1)) == rw.simulate("1d4", 9_000_000, seed=3).counts


def test_the_state_afterwards_belongs_to_the_same_trials():
    target = Knight()
    samples = pickle.loads(pickle.dumps(rw.sample(Knight().attack(target), 1000)))
    assert list(samples) == ["hit", "damage"]
    assert (samples["target.hp"] == target.hp - samples["damage"]).all()


def test_a_value_that_is_never_written_must_be_named_first():
    attack = Knight().attack(Knight(might=7))
    with pytest.raises(rw.UnknownNameError, match=r"outputs=\['target.might'\]"):
        rw.sample(attack, 10)["target.might"]
    assert rw.sample(attack, 3, outputs=["target.might"])["target.might"].tolist() == [7, 7, 7]


def test_dataframes_have_a_row_for_each_trial():
    samples = rw.sample(every_kind(), 20, seed=1)
    expected = {name: array.tolist() for name, array in samples.items()}
    assert samples.to_pandas().to_dict("list") == expected
    assert samples.to_polars().to_dict(as_series=False) == expected


def test_options_reach_the_dice():
    assert rw.sample("1d2!+@bonus", 500, variables={"bonus": 10}, explode_depth=1).max() == 14
    with pytest.raises(rw.LimitError):
        rw.sample("20d6", 10, limits=rw.Limits(dice=10))


@pytest.mark.parametrize("trials", [1e3, np.int16(1000), np.float64(1000)])
def test_a_whole_count_may_be_any_kind_of_number(trials):
    assert len(rw.sample("1d6", trials)) == 1000


@pytest.mark.parametrize("verb", [rw.sample, rw.simulate])
@pytest.mark.parametrize("trials", [0, -1, 1.5, float("nan"), float("inf"), "10", True, None, [5]])
def test_a_bad_count_is_refused(verb, trials):
    with pytest.raises(rw.UsageError, match="trials"):
        verb("1d6", trials)


@pytest.mark.parametrize("trials", [10**13, 2**64, 1e300])
def test_a_huge_count_is_refused_before_any_memory_is_taken(trials):
    with pytest.raises(rw.LimitError, match=r"memory|limit"):
        rw.sample("1d6", trials)


@pytest.mark.parametrize("threads", [0, -2, 1.5, "2"])
def test_a_bad_thread_count_is_refused(threads):
    with pytest.raises(rw.UsageError, match="threads"):
        rw.sample("1d6", 10, threads=threads)


def test_notation_loads_neither_pydantic_nor_rich():
    code = """import sys, rollwright as rw
rw.sample("1d6", 10), rw.simulate("1d6", 10).interval
print({"pydantic", "rich"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_under_a_memory_cap_samples_are_refused_and_tallies_still_fit():
    code = """import resource, psutil, rollwright as rw
rw.simulate("1d6", 10)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (100 << 20),) * 2)
print(rw.simulate("1d6", 2e8, threads=1).trials)
try:
    rw.sample("1d6", 2e8)
except rw.LimitError as error:
    print(error)"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.startswith("200000000\n200,000,000 samples would take 0.80 GB")
