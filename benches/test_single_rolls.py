"""One roll from Python, narrated or not: of a repeated string, a new one, or an action."""

import itertools
import statistics
from random import Random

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
ROUNDS = {"rollwright": 100, "dicelet": 100, "d20": 5}


def spelling(text, side):
    return text.replace("kh", "k") if side == "dicelet" else text


def check_totals(texts, side):
    """Each total is measured from its own mean, in its own standard deviations."""
    odds = {text: rw.odds(text) for text in set(texts)}
    totals = SIDES[side][0]([spelling(text, side) for text in texts])
    scores = [
        (int(total) - odds[text].mean) / odds[text].std for text, total in zip(texts, totals, strict=True)
    ]
    assert statistics.mean(scores) == pytest.approx(0, abs=5 / len(texts) ** 0.5)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("narrated", [False, True], ids=["total", "narrated"])
@pytest.mark.parametrize("new", [False, True], ids=["repeated", "new"])
@pytest.mark.parametrize("text", TEXTS)
def test_single_rolls(timed, text, new, narrated, side):
    check_totals([text.format(5)] * 500, side)
    spelt, texts = spelling(text, side), []

    def write_texts():
        texts[:] = [spelt.format(next(UNUSED_BONUSES) if new else 5) for _ in range(ROLLS)]

    roll_all = SIDES[side][narrated]
    workload = f"{ROLLS} rolls of {text.format('n' if new else 5)}"
    workload += ", each a new string" * new + ", narrated" * narrated
    timed(workload, side, lambda: roll_all(texts), target=2, setup=write_texts, rounds=ROUNDS[side])


def different_texts(random, terms):
    """Sums that differ in their counts, sides and shape, with no text given twice."""

    def term():
        count = random.randint(1, 12)
        dice = f"{count}d{random.randint(2, 100)}"
        if count > 1 and random.random() < 0.25:
            dice += f"kh{random.randint(1, count - 1)}"
        if random.random() < 0.15:
            dice = f"({dice}+{random.randint(1, 9)})*{random.randint(2, 4)}"
        return dice

    given = set()
    while True:
        parts = [term() for _ in range(random.choice(terms))]
        if random.random() < 0.75:
            parts.insert(random.randint(0, len(parts)), str(random.randint(1, 30)))
        text = "".join(random.choice("++-") + part for part in parts)[1:]
        if text not in given:
            given.add(text)
            yield text


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("narrated", [False, True], ids=["total", "narrated"])
@pytest.mark.parametrize(
    ("terms", "name"), [([1], "one term"), ([2, 3, 4], "2 to 4 terms")], ids=["short", "long"]
)
def test_different_strings(timed, terms, name, narrated, side):
    # A seed for each workload, so that none meets the strings of the last.
    source, texts = different_texts(Random(f"{name} {narrated}"), terms), []
    check_totals([*itertools.islice(source, 50)] * 10, side)

    def write_texts():
        texts[:] = [spelling(text, side) for text in itertools.islice(source, ROLLS)]

    roll_all = SIDES[side][narrated]
    workload = f"{ROLLS} rolls of {name}, each new in its dice and shape" + ", narrated" * narrated
    timed(workload, side, lambda: roll_all(texts), target=2, setup=write_texts, rounds=ROUNDS[side])


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("narrated", [False, True], ids=["result", "narrated"])
@pytest.mark.parametrize(("action", "output"), [("stat test", "success"), ("attack", "damage")])
def test_rolling_a_bound_action(timed, action, output, narrated, side):
    """A peer only rolls or prints the dice that the action throws. It applies no rule."""
    strife = rw.ruleset("strife")
    actor, target = strife.character(name="Minotaur", strength=15), strife.character(name="Halfling")
    bound = actor.attack(target) if action == "attack" else actor.stat_test("strength")
    rolls = [rw.roll(bound, seed=seed) for seed in range(ROLLS)]
    odds = rw.odds(bound)[output]
    mean = statistics.mean(roll[output] for roll in rolls)
    assert mean == pytest.approx(float(odds.mean), abs=5 * odds.std / ROLLS**0.5)
    texts = [step["notation"] for roll in rolls for step in roll.to_dict()["steps"] if "notation" in step]
    check_totals(texts, side)

    def roll_all():
        if side != "rollwright":
            return SIDES[side][narrated](texts)
        if narrated:
            return [str(rw.roll(bound)) for _ in range(ROLLS)]
        return [rw.roll(bound)[output] for _ in range(ROLLS)]

    workload = f"{ROLLS} rolls of a bound {action}, against its dice alone" + ", narrated" * narrated
    timed(workload, side, roll_all, rounds=ROUNDS[side])
