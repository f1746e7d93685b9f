"""One roll of notation from Python: the total alone or narrated, of a repeated string or a new one."""

import itertools
import statistics

import d20
import dicelet
import pytest

import rollwright as rw

ROLLS = 200
TEXTS = ["1d20+{}", "4d6kh3+{}", "8d6+{}", "2d20kh1+1d4+{}", "(2d6+3)*2+1d8+3d4-{}", "50d6+{}"]
UNUSED_BONUSES = itertools.count(100)

# Each side's total, then its narration, for a list of texts.
SIDES = {
    "rollwright": (
        lambda texts: [rw.roll(text).total for text in texts],
        lambda texts: [str(rw.roll(text)) for text in texts],
    ),
    "dicelet": (
        lambda texts: [dicelet.roll(text, False).summary for text in texts],
        lambda texts: [dicelet.roll(text).full for text in texts],
    ),
    "d20": (
        lambda texts: [d20.roll(text).total for text in texts],
        lambda texts: [str(d20.roll(text)) for text in texts],
    ),
}


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("narrated", [False, True], ids=["total", "narrated"])
@pytest.mark.parametrize("new", [False, True], ids=["repeated", "new"])
@pytest.mark.parametrize("text", TEXTS)
def test_single_rolls(timed, text, new, narrated, side):
    spelt = text.replace("kh", "k") if side == "dicelet" else text
    totals = [int(total) for total in SIDES[side][0]([spelt.format(5)] * 500)]
    odds = rw.odds(text.format(5))
    assert statistics.mean(totals) == pytest.approx(float(odds.mean), abs=5 * odds.std / len(totals) ** 0.5)

    texts = []

    def write_texts():
        texts[:] = [spelt.format(next(UNUSED_BONUSES) if new else 5) for _ in range(ROLLS)]

    roll_all = SIDES[side][narrated]
    workload = f"{ROLLS} rolls of {text.format('n' if new else 5)}"
    workload += ", each a new string" * new + ", narrated" * narrated
    rounds = 5 if side == "d20" else 100
    timed(workload, side, lambda: roll_all(texts), target=1 if new else 2, setup=write_texts, rounds=rounds)
