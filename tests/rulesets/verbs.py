"""A check that the four verbs agree about an action."""

import pytest

import rollwright as rw

TRIALS = 20_000


def assert_verbs_agree(action):
    """A roll replays from its faces, and trials of every output fit its exact odds."""
    odds, rolled = rw.odds(action), rw.roll(action, seed=1)
    replayed = rw.roll(action, faces=rolled.faces)
    samples, summaries = rw.sample(action, TRIALS, seed=2), rw.simulate(action, TRIALS, seed=3)
    assert list(odds)
    for output in odds:
        assert odds[output][rolled[output]] > 0
        assert replayed[output] == rolled[output]
        commonest, chance = max(odds[output].items(), key=lambda row: row[1])
        near = pytest.approx(float(chance), abs=0.02)
        assert (samples[output] == commonest).mean() == near
        assert summaries[output].counts[commonest] / TRIALS == near
