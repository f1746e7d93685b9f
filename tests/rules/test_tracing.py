"""What a rule's Python may do, and the errors for what it may not."""

import math
from fractions import Fraction
from typing import Annotated, Literal

import numpy as np
import pytest

import rollwright as rw


class Subject(rw.Character):
    might: int = rw.stat(0, 10, default=3)
    hp: int = rw.pool(maximum=20)
    mood: str = rw.status("calm", "angry")
    tallies: dict[str, int] = {}  # noqa: RUF012
    slots: list[int] = [1, 2]  # noqa: RUF012

    @rw.action
    def spend(self, roll, amount: rw.Amount):
        rw.require(amount <= self.hp, "too little left")
        self.hp -= amount
        return {"luck": roll("1d6")}


def call(rule, *args):
    return rw.scenario(rule)(*args)


FORMULAS = {
    "arithmetic": lambda a, b: (a + b) * 2 - a % b + a // b - (-a) + abs(b - 9) + a**2,
    "exact division": lambda a, b: a / b * 3 + Fraction(1, 3),
    "rounding": lambda a, b: math.floor(a / b) + 10 * math.ceil(a / b) + 100 * math.trunc(a / b),
    "round": lambda a, b: round(a / b),
    "comparison": lambda a, b: (a < b) + 2 * (a >= b) + 4 * (a == b) + 8 * (3 != a) + 16 * (2 > b),  # noqa: SIM300
    "logic": lambda a, b: ((a > 0) & (b > 0)) | rw.not_(a < 5) ^ (b == 2),
    "helpers": lambda a, b: rw.clamp(a, -2, 4) + rw.max([a, b, 1]) + rw.choose(a, b, 7) + sum([a, b]),
    "quantifiers": lambda a, b: rw.all_of([a, b > 0]) + 2 * rw.any_of([a > 6, b < 0]),
}


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_operators_mean_what_they_mean_in_python(formula):
    rule = rw.scenario(lambda roll, a, b: {"value": formula(a, b)})
    for a in range(-7, 8):
        for b in (-4, -2, 1, 2, 3):
            assert rw.roll(rule(a, b))["value"] == pytest.approx(formula(a, b))


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda x: 1 if x > 1 else 0, "rw.choose"),
        (lambda x: x > 1 and x < 3, "`&`"),
        (lambda x: max(x, 3), "rw.max"),
        (lambda x: [1, 2, 3][x], "rw.Table"),
        (lambda x: {1: 2}[x], "rw.Table"),
        (lambda x: range(x), "rw.repeat"),
        (lambda x: int(x / 2), "math.floor"),
        (lambda x: ~(x > 1), "rw.not_"),
        (lambda x: x & 1, "brackets"),
        (lambda x: rw.choose(x > 1, "text", 1), "two numbers or two texts"),
    ],
)
def test_python_logic_shows_what_to_write_and_where(misuse, advice):
    with pytest.raises(rw.RuleError, match=rf"test_tracing\.py:\d+: .*{advice}"):
        call(lambda roll: {"value": misuse(roll("1d6"))})


def test_a_value_outside_its_guard_needs_a_default():
    def rule(roll):
        with rw.when(roll("1d2") == 2):
            damage = roll("1d6")
        return {"damage": damage + 1}

    with pytest.raises(rw.RuleError, match="Give it a default"):
        call(rule)


def test_a_plain_local_cannot_change_under_a_guard():
    def rule(roll):
        bonus = 0
        with rw.when(roll("1d2") == 2):
            bonus = 5
        return {"bonus": bonus}

    with pytest.raises(rw.RuleError, match="`bonus` would change whether or not"):
        call(rule)


def test_a_plain_local_cannot_accumulate_in_a_loop():
    def rule(roll):
        total = 0
        with rw.repeat(3):
            total += roll("1d6")
        return {"total": total}

    with pytest.raises(rw.RuleError, match="`total` would not carry over"):
        call(rule)


def test_variables_carry_through_guards_and_nested_loops():
    def rule(roll, outer):
        total, verdict = rw.Variable(0), rw.Variable("low")
        with rw.repeat(outer) as loop:
            with rw.repeat(loop.round):
                total.value += roll("1d2")
            with rw.when(total.value > 4):
                verdict.value = "high"
        return {"total": total.value, "verdict": verdict.value, "rounds": loop.round}

    assert dict(rw.roll(call(rule, 2), faces=[1, 2, 2])) == {"total": 5, "verdict": "high", "rounds": 2}
    assert dict(rw.roll(call(rule, 0), faces=[])) == {"total": 0, "verdict": "low", "rounds": 0}


def test_a_loop_that_never_ends_is_refused():
    def rule(roll):
        with rw.repeat() as loop:
            loop.until(roll("1d6") > roll("1d2") + 6)

    with pytest.raises(rw.RefusedError, match="did not end"):
        rw.roll(call(rule))


def test_only_a_live_branch_divides_by_zero():
    def rule(roll, divisor, guarded):
        with rw.when(rw.not_(guarded) | (divisor != 0)):
            rw.note(f"{12 // divisor}")
        return {"done": True}

    assert rw.roll(call(rule, 0, True))["done"] is True
    with pytest.raises(rw.RefusedError, match="division by zero"):
        rw.roll(call(rule, 0, False))


def test_overflow_is_a_limit_error():
    with pytest.raises(rw.LimitError, match="64 bits"):
        rw.roll(call(lambda roll, big: {"square": big * big}, 2**40))
    with pytest.raises(rw.LimitError, match="64 bits"):
        call(lambda roll, big: {"same": big}, 2**70)


def test_counts_and_sizes_can_be_rule_values():
    def rule(roll, sides):
        return {"total": roll(f"{roll('1d2')}d{sides}kh1")}

    assert rw.roll(call(rule, 8), faces=[2, 3, 8])["total"] == 8
    with pytest.raises(rw.FacesError, match="d4 cannot show"):
        rw.roll(call(rule, 4), faces=[1, 8])


def test_dice_can_be_chosen_by_a_table():
    dice = rw.Table(["1d4", "2d6", "0"])
    rule = rw.scenario(lambda roll, row: {"total": roll(dice[row])})
    faces = {0: [4], 2: [5, 6], 9: []}
    assert [rw.roll(rule(row), faces=faces[row])["total"] for row in faces] == [4, 11, 0]


def test_pool_readings():
    def rule(roll):
        dice = roll.pool("6d10")
        ranks = {"second": dice.highest(2), "lowest": dice.lowest(), "total": dice.total}
        counts = {"fours": dice.count(4), "middle": dice.count(at_least=3, at_most=5), "all": dice.count()}
        return (
            ranks | counts | {"set": dice.largest_set, "of": dice.largest_set_face, "run": dice.longest_run}
        )

    rolled = rw.roll(call(rule), faces=[4, 9, 3, 4, 5, 7])
    assert list(rolled.values()) == [7, 3, 32, 2, 4, 6, 2, 4, 3]


def test_weighted_faces():
    assert rw.odds(f"2{rw.die({0: 3, 1: 1})}")[2] == Fraction(1, 16)
    assert rw.odds(rw.die([1, 1, 5])).mean == Fraction(7, 3)


def test_a_rule_is_traced_once_per_shape():
    traced = []

    @rw.scenario
    def rule(roll, who, text, number):
        traced.append(text)
        return {"total": who.might + number + len(text)}

    totals = [
        rw.roll(rule(Subject(name=str(might), might=might), text, np.int64(might)))["total"]
        for might in range(4)
        for text in ("a", "bb")
    ]
    assert traced == ["a", "bb"]
    assert totals == [1, 2, 3, 4, 5, 6, 7, 8]


def test_more_shapes_than_the_cache_holds_stay_apart():
    rule = rw.scenario(lambda roll, text: {"value": int(text)})
    assert all(rw.roll(rule(str(number % 2100)))["value"] == number % 2100 for number in range(2400))


def test_lists_mappings_and_statuses_are_written_back():
    def rule(roll, who):
        who.slots[-1] += 1
        who.tallies["old"] += 1
        with rw.when(roll("1d2") == 2):
            who.tallies["new"] = who.tallies.get("new", 10) + 1
            who.mood = "angry"

    before = Subject(tallies={"old": 1})
    taken, skipped = (rw.roll(call(rule, before), faces=[face]).after["who"] for face in (2, 1))
    assert (taken.slots, taken.tallies, taken.mood) == ([1, 3], {"old": 2, "new": 11}, "angry")
    assert (skipped.tallies, skipped.mood) == ({"old": 2}, "calm")
    assert before == Subject(tallies={"old": 1})


def test_a_write_keeps_a_stat_in_range():
    def rule(roll, who):
        who.might += 8

    with pytest.raises(rw.RefusedError, match="might cannot go above 10"):
        rw.roll(call(rule, Subject()))


def test_allowed_foresees_a_refusal():
    def rule(roll, who, amount):
        with rw.when(affordable := rw.allowed(who.spend(amount))):
            roll(who.spend(amount))
        return {"affordable": affordable}

    paid, refused = rw.roll(call(rule, Subject(), 5), faces=[1]), rw.roll(call(rule, Subject(), 25), faces=[])
    assert (paid["affordable"], paid["who.hp"], refused["affordable"], refused["who.hp"]) == (
        True,
        15,
        False,
        20,
    )


def test_an_action_that_is_never_rolled_is_an_error():
    def rule(roll, who):
        who.spend(1)

    with pytest.raises(rw.RuleError, match="does nothing until it is rolled"):
        call(rule, Subject())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({}, "missing a required argument"),
        ({"amont": 1}, "did you mean 'amount'"),
        ({"amount": "1"}, "amount must be int"),
        ({"amount": 1.5}, "amount must be int"),
        ({"amount": -1}, "amount must be at least 0, not -1"),
    ],
)
def test_bad_arguments_are_named(arguments, complaint):
    rw.roll(Subject().spend(amount=1))
    with pytest.raises(rw.RollwrightError, match=complaint):
        rw.roll(Subject().spend(**arguments))


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [({(1, 3): 0, (5, 6): 1}, "gap at 4"), ({(10, 12): 0, (12, 24): 1}, "10 to 12 and 12 to 24 overlap")],
)
def test_tables_refuse_gaps_and_overlaps(rows, complaint):
    with pytest.raises(rw.RuleError, match=complaint):
        rw.Table(rows)


def test_narration_names_the_characters_and_replays():
    def rule(roll, who):
        who.hp -= roll("2d6kh1", "bite")
        rw.note(f"{who} has {who.hp} left")

    bound = call(rule, Subject(name="*Ogre*"))
    rolled = rw.roll(bound, seed=5)
    assert f"*Ogre* has {20 - max(rolled.faces)} left" in str(rolled)
    assert r"\*Ogre\* has" in rolled.markdown()
    assert rolled.changes == {"who.hp": (20, 20 - max(rolled.faces))}
    assert str(rw.roll(bound, faces=rolled.to_dict()["faces"])) == str(rolled)


def test_a_list_can_be_indexed_by_a_rule_value():
    def rule(roll, who, place):
        who.slots[place] += 10
        return {"read": who.slots[place]}

    assert rw.roll(call(rule, Subject(), -1)).after["who"].slots == [1, 12]
    assert rw.roll(call(rule, Subject(), 0))["read"] == 11
    with pytest.raises(rw.RefusedError, match=r"who\.slots has no entry 2"):
        rw.roll(call(rule, Subject(), 2))


def test_annotations_respell_texts_and_make_literals_plain():
    @rw.scenario
    def rule(roll, kind: Annotated[str, rw.one_of({"fire": 1, "cold": 2}, "kind")], level: Literal[1, 2]):
        return {"value": {"fire": 10, "cold": 20}[kind] + [0, 5, 7][level]}

    assert [rw.roll(rule("FIRE", level))["value"] for level in (1, 2)] == [15, 17]
    with pytest.raises(rw.UnknownNameError, match="did you mean 'cold'"):
        rule("colt", 1)
    with pytest.raises(rw.UsageError, match="level must be"):
        rule("cold", 3)
