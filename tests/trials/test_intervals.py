import math

import pytest

import rollwright as rw
from rollwright._trials.intervals import chance_estimate

RUNS = 1000


@rw.scenario
def jackpot(roll, sides):
    return {"prize": rw.choose(roll(f"1d{sides}") == 1, roll("1d100"), 0)}


def coverage(estimate, truth):
    intervals = (estimate(seed).interval for seed in range(RUNS))
    return sum(low <= truth <= high for low, high in intervals) / RUNS


@pytest.mark.parametrize(
    ("notation", "truth"), [("4d6kh3", 15869 / 1296), ("1d6!", 4.2), ("1d20", 10.5), ("1d6*1d6*1d6", 42.875)]
)
def test_a_mean_is_covered_about_95_times_in_100(notation, truth):
    assert 0.93 <= coverage(lambda seed: rw.simulate(notation, 2000, seed=seed), truth) <= 0.975


def test_a_chance_is_covered_about_95_times_in_100():
    assert 0.93 <= coverage(lambda seed: rw.simulate("2d6", 2000, seed=seed).at_least(10), 1 / 6) <= 0.975


def test_a_difference_is_covered_about_95_times_in_100():
    assert 0.93 <= coverage(lambda seed: rw.compare("2d6", "1d12", 2000, seed=seed), 0.5) <= 0.975


def test_stopping_at_a_precision_keeps_the_coverage():
    assert 0.93 <= coverage(lambda seed: rw.simulate("1d6", precision=0.01, seed=seed), 3.5) <= 0.975


@pytest.mark.parametrize("trials", [1, 2, 5, 30])
def test_a_few_trials_are_covered_at_least_as_often(trials):
    assert coverage(lambda seed: rw.simulate("1d6*1d6", trials, seed=seed), 12.25) >= 0.94


@pytest.mark.parametrize("sides", [30, 100, 1000, 5000, 100_000])
def test_the_mean_of_a_rare_prize_is_covered_even_when_nobody_wins(sides):
    prize = jackpot(sides)
    assert coverage(lambda seed: rw.simulate(prize, 1000, seed=seed)["prize"], 50.5 / sides) >= 0.94


def test_a_few_exploding_dice_get_an_interval_that_is_sound_and_still_of_use():
    assert coverage(lambda seed: rw.simulate("1d6!", 15, seed=seed), 4.2) >= 0.94
    assert rw.simulate("1d6!", 15, seed=1).interval[1] < 15


def test_a_certain_result_has_no_doubt():
    assert rw.simulate("1d1+2", 10).interval == (3, 3)


@pytest.mark.parametrize("trials", [1, 10, 300])
def test_every_chance_is_covered_by_the_binomial_law(trials):
    intervals = [chance_estimate(hits, trials).interval for hits in range(trials + 1)]
    for chance in [1.1**-power for power in range(1, 120)]:
        covered = sum(
            math.comb(trials, hits) * chance**hits * (1 - chance) ** (trials - hits)
            for hits, (low, high) in enumerate(intervals)
            if low <= chance <= high
        )
        assert covered >= 0.945


@pytest.mark.parametrize(("hits", "trials"), [(81, 263), (15, 148), (1, 29)])
def test_a_chance_has_the_corrected_wilson_interval(hits, trials):
    """Each end is where the corrected score statistic reaches 1.96."""
    for end in chance_estimate(hits, trials).interval:
        score = (abs(hits / trials - end) - 0.5 / trials) / math.sqrt(end * (1 - end) / trials)
        assert score == pytest.approx(1.959964)
