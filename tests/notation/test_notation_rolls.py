"""The result of `roll`: narration, data, replay, and the cache behind it."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

import rollwright as rw


@pytest.mark.parametrize(
    ("text", "faces", "plain", "markdown"),
    [
        ("1d20+5", [12], "1d20 (12) + 5 = 17", "1d20 (12) + 5 = **17**"),
        ("3d6k2", [6, 1, 3], "3d6kh2 (6, 1 dropped, 3) = 9", "3d6kh2 (6, ~~1~~, 3) = **9**"),
        ("1d6ro1", [1, 4], "1d6ro1 (1 rerolled, 4) = 4", "1d6ro1 (~~1~~↻, 4) = **4**"),
        ("1d6x*2", [6, 4], "1d6! (6!, 4) * 2 = 20", r"1d6! (6!, 4) \* 2 = **20**"),
        ("2d6!!", [6, 2, 6, 1], "2d6!! (6!+6!+1→13, 2) = 15", "2d6!! (6!+6!+1→13, 2) = **15**"),
        ("1d6!p", [6, 3], "1d6!p (6!, 3→2) = 8", "1d6!p (6!, 3→2) = **8**"),
        ("3d6cs6df1", [6, 1, 3], "3d6cs6df1 (6✓, 1✗, 3) = 0", "3d6cs6df1 (6✓, 1✗, 3) = **0**"),
        ("{d4,d8}kh", [1, 5], "{1d4 (1) dropped, 1d8 (5)}kh1 = 5", "{~~1d4 (1)~~, 1d8 (5)}kh1 = **5**"),
        ("{d4+d8}kh", [1, 5], "{1d4 + 1d8}kh1 (1 dropped, 5) = 5", "{1d4 + 1d8}kh1 (~~1~~, 5) = **5**"),
        ("(d2)d6", [2, 3, 4], "(1d2 (2))d6 (3, 4) = 7", "(1d2 (2))d6 (3, 4) = **7**"),
        ("d6/2", [5], "1d6 (5) / 2 = 5/2, rounded down to 2", "1d6 (5) / 2 = 5/2, rounded down to **2**"),
        ("d6/2", [4], "1d6 (4) / 2 = 2", "1d6 (4) / 2 = **2**"),
        ("d6[*Hot*] #_x_", [4], "1d6 (4) [*Hot*] = 4 # _x_", r"1d6 (4) [\*Hot\*] = **4** # \_x\_"),
    ],
)
def test_narration(text, faces, plain, markdown):
    roll = rw.roll(text, faces=faces)
    assert (str(roll), roll.markdown(), repr(roll)) == (plain, markdown, f"<Roll {plain}>")


def test_narration_names_variables_and_follows_the_dialects_rounding():
    roll = rw.roll("-@x/2", variables={"x": 5}, dialect="avrae")
    assert str(roll) == "-@x (5) / 2 = -5/2, rounded up to -2"


def test_a_huge_throw_is_summarised():
    assert str(rw.roll("5000d1")).endswith("1, and 4900 more) = 5000")


def test_users_text_stays_text():
    roll = rw.roll("2d6ro<=1kh1[<img src=x>] # a\nb & \x1b[31m", faces=[2, 3])
    assert roll._repr_html_() == (
        "<span>2d6ro&lt;=1kh1 (<s>2</s>, 3) [&lt;img src=x&gt;] = <b>3</b> # a b &amp;  [31m</span>"
    )
    assert str(roll).isprintable()


def test_data_is_json_and_replays():
    options = {"dialect": "avrae", "variables": {"half": Fraction(-1, 2)}, "explode_depth": 1}
    roll = rw.roll("2d2e2p1 * @half # Ouch", faces=[2, 1, 2], **options)
    data = json.loads(json.dumps(roll.to_dict()))
    assert (data["total"], data["exact"], data["seed"], data["comment"]) == (-2, "-2", None, "Ouch")
    dice = data["throws"][0]["dice"]
    assert [(die["face"], die["kept"], die["exploded"]) for die in dice] == [
        (2, True, True),
        (1, False, False),
        (2, True, False),
    ]
    assert rw.roll(data["notation"], faces=data["faces"]) == roll


def test_a_seed_repeats_a_roll():
    roll = rw.roll("20d20")
    again = rw.roll("20d20", seed=roll.seed)
    assert (again, hash(again), int(again)) == (roll, hash(roll), sum(roll.faces))
    assert rw.roll("20d20") != roll
    assert roll != roll.total


def test_a_roll_is_told_the_same_after_other_rolls():
    rolls, told = [], []
    for number in range(300):
        roll = rw.roll(f"{number % 7 + 1}d{number + 2}!kh3+{{1d4,1d6}}kl1 # {number}")
        # Rolls that are let go lend their memory to later text, and those that are held must not.
        if number % 3 == 0:
            rolls.append(roll)
            told.append(roll.to_dict())
        with pytest.raises(rw.FacesError):
            rw.roll("2d6", faces=[1])
    assert [roll.to_dict() for roll in rolls] == told


def test_new_text_keeps_nothing_of_the_last():
    for number in range(20):
        rw.roll(f"{{2d6cs6,@x}}kh1/-{number + 2} # old", variables={"x": 1}, dialect="avrae", explode_depth=0)
        text = f"{{1d2!,3d4cs1}}kl1-{2 * number + 1}/2"
        data = rw.roll(text, faces=[2, 1, 1, 1, 4]).to_dict()
        assert (data["notation"], data["total"], data["comment"]) == (text, 1 - number, None)
        assert data["text"].startswith("{1d2! (2!, 1) dropped, 3d4cs1 (1✓, 1✓, 4)}kl1")


@pytest.mark.parametrize("size", [3, 24, 25, 200])
@pytest.mark.parametrize("modifier", ["kh", "kl", "dh", "dl"])
def test_of_equal_dice_the_earlier_is_chosen(size, modifier):
    faces = rw.roll(f"{size}d4", seed=size).faces
    ranked = sorted(range(size), key=faces.__getitem__, reverse=modifier[1] == "h")
    for count in (0, 1, size // 2, size, size + 1):
        dice = rw.roll(f"{size}d4{modifier}{count}", faces=faces).to_dict()["throws"][0]["dice"]
        kept = ranked[:count] if modifier[0] == "k" else ranked[count:]
        assert [place for place, die in enumerate(dice) if die["kept"]] == sorted(kept)


@pytest.mark.parametrize(
    "value", [0.1, -2.5, 3.0, -0.0, 1e-6, 1e-7, 0.1 + 0.2, 999999999.999999, 1e15, 1 / 3]
)
def test_a_float_counts_as_it_prints(value):
    assert Fraction(rw.roll("@x", variables={"x": value}).to_dict()["exact"]) == Fraction(str(value))


def test_pickling_keeps_everything():
    roll = rw.roll("4d6r1!+@x/2 # hi", dialect="roll20", variables={"x": 0.5}, explode_depth=2)
    assert pickle.loads(pickle.dumps(roll)).to_dict() == roll.to_dict()


def test_an_action_rolls_itself():
    class Action:
        @staticmethod
        def _roll(action, *options):
            return type(action), *options

    assert rw.roll(Action(), seed=1, explode_depth=2) == (Action, 1, None, 2, None)
    with pytest.raises(rw.UsageError, match="dialect="):
        rw.roll(Action(), dialect="avrae")


def test_the_cache_keeps_options_apart():
    for _ in range(3):
        assert rw.roll("2d6k1", faces=[1, 5]).total == 5
        assert rw.roll("2d6k1", faces=[1, 5], dialect="avrae").total == 1
        assert [rw.roll("1d1!", explode_depth=depth).total for depth in (1, 2)] == [2, 3]
        assert [rw.roll("@x", variables={"x": x}).total for x in (1, 1, 2, 1)] == [1, 1, 2, 1]
        with pytest.raises(rw.UnknownNameError):
            rw.roll("@x")


def test_the_cache_keeps_texts_apart_across_threads_and_past_its_size():
    def wrong(number):
        return any(rw.roll(f"1d1+{number}").total != number + 1 for _ in range(3))

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(wrong, range(12_000)))


def test_a_roll_imports_nothing_heavy():
    code = (
        "import sys; before = set(sys.modules); import rollwright; str(rollwright.roll('4d6kh3'));"
        "print(*(set(sys.modules) - before))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pydantic", "pluggy", "typing", "fractions"} & set(loaded.split())
    assert {name for name in loaded.split() if "rollwright" in name} == {"rollwright", "rollwright._core"}
