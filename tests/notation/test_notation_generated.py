"""Generated text: printing parses back, and the Avrae dialect agrees with d20 on the same faces."""

import random
import re

import d20
import pytest

import rollwright as rw

COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
VARIABLES = {"a": 2, "b": -1, "c": 0.5}


def arithmetic(rng, atom, depth, operators):
    text = rng.choice(["", "", "", "-"]) + atom(rng, depth)
    for _ in range(rng.choice([0, 0, 1, 2])):
        text += rng.choice(operators) + rng.choice(["", "", "", "-"]) + atom(rng, depth)
    return text


def any_amount(rng, depth):
    if depth and rng.random() < 0.1:
        return rng.choice(["@a ", f"({any_expression(rng, depth - 1)})"])
    return str(rng.randint(0, 7))


def any_modifiers(rng, depth):
    words = "kh k kl dl d pl dh ph p r ro rr ra ! x e xo xs !! !p !cap min ma cs cf df f only omit"
    text = ""
    for word in rng.choices(words.split(), k=rng.choice([0, 0, 1, 1, 2, 3])):
        sign = rng.choice(["", "", "", "", "=", "<=", ">=", "<", ">", "=-"])
        text += rng.choice(["", " "]) + word + rng.choice(["", sign + any_amount(rng, depth), "2"])
    return text


def any_atom(rng, depth):
    kind = rng.randrange(9 if depth else 5)
    if kind < 3:
        sides = rng.choice(["6", "6", "4", "F", "%", "{1,1,5}", "{-2:9,3}", any_amount(rng, depth)])
        return f"{any_amount(rng, depth)}d{sides}{any_modifiers(rng, depth)}" + rng.choice(["", "", "[a b]"])
    if kind < 5:
        return rng.choice(["1", "3", "12", "0.25", "@a", "@b", "@c"])
    members = ",".join(any_expression(rng, depth - 1) for _ in range(rng.randint(1, 3)))
    if kind == 5:
        return f"{rng.choice(['', '', 'floor', 'round', 'abs', 'max'])}({members})"
    if kind == 6:
        members = f"{any_atom(rng, 0)}+{any_atom(rng, 0)}"
    return f"{{{members}}}{any_modifiers(rng, depth - 1)}"


def any_expression(rng, depth):
    text = arithmetic(rng, any_atom, depth, ["+", " - ", "*", "/", "//", "%"])
    return text + (rng.choice(COMPARISONS) + any_atom(rng, 0) if rng.random() < 0.2 else "")


@pytest.mark.parametrize("dialect", [None, "roll20", "foundry", "avrae"])
def test_every_roll_prints_in_a_spelling_that_parses_back(dialect):
    rng, rolled = random.Random(1), 0
    for seed in range(10_000):
        text, depth = any_expression(rng, rng.randrange(3)), rng.choice([None, None, 0, 1, 3])
        try:
            roll = rw.roll(text, seed=seed, dialect=dialect, variables=VARIABLES, explode_depth=depth)
        except rw.RollwrightError:
            continue
        rolled += 1
        again = rw.roll(roll.notation, seed=seed)
        assert (again, again.total) == (roll, roll.total), text
        assert again.to_dict()["throws"] == roll.to_dict()["throws"], text
    assert rolled > 1500


def test_scrambled_text_rolls_or_gets_our_error_with_a_span_inside_it():
    rng, outside = random.Random(2), []
    for _ in range(20_000):
        characters = list(any_expression(rng, 1))
        for _ in range(2):
            characters[rng.randrange(len(characters))] = rng.choice([*"d!(){}[]#@.,:=<9 é≥（", "", "9" * 18])
        text = "".join(characters)
        try:
            rw.roll(text, dialect=rng.choice([None, "roll20", "avrae"]), variables=VARIABLES).markdown()
        except rw.RollwrightError as error:
            start, end = error.span or (0, 0)
            outside += [] if 0 <= start <= end <= len(text) else [text]
    assert not outside


def avrae_modifiers(rng, words):
    text = ""
    for word in rng.choices(words, k=rng.choice([0, 1, 1, 2, 3])):
        selectors = {"k": "hhll<>", "p": "hl<>", "mi": "", "ma": ""}.get(word, "<>")
        text += f"{word}{rng.choice(['', *selectors])}{rng.randint(1, 5)}"
    return text


def avrae_atom(rng, depth):
    kind = rng.randrange(6 if depth else 4)
    if kind < 3:
        dice = rng.choice(["", "0", "1", "2", "4", "5"]) + "d" + rng.choice(["4", "6", "8", "20", "%"])
        return (
            dice
            + avrae_modifiers(rng, ["k", "p", "rr", "ro", "ra", "e", "mi", "ma"])
            + rng.choice(["", " [x]"])
        )
    if kind == 3:
        return rng.choice(["1", "2", "7", "1.5"])
    members = [avrae_expression(rng, depth - 1) for _ in range(rng.randint(1, 4))]
    return f"({', '.join(members)})" + (avrae_modifiers(rng, ["k", "p"]) if len(members) > 1 else "")


def avrae_expression(rng, depth):
    # d20 divides in floats, which are exact only for powers of two.
    text = arithmetic(rng, avrae_atom, depth, ["+", " - ", "*", "/4+", "//2-", "%3+"])
    return text + (rng.choice(COMPARISONS) + avrae_atom(rng, 0) if rng.random() < 0.15 else "")


def test_avrae_agrees_with_d20_on_the_same_faces(monkeypatch):
    rng, faces, compared = random.Random(3), [], 0
    # d20 asks for a d% as a range of tens, and for any other die as a side counted from 0.
    monkeypatch.setattr(random, "randrange", lambda *span: faces.pop(0) - (len(span) == 1))
    for seed in range(4000):
        text = avrae_expression(rng, rng.randrange(3))
        try:
            roll = rw.roll(text, seed=seed, dialect="avrae", limits=rw.Limits(dice=500))
        except rw.RollwrightError as error:
            if re.search("repeated modifier|never stop|by rank first|whole totals|500 dice", str(error)):
                continue
            raise
        # Where the highest and lowest are equal, d20 picks one die for both and drops only that.
        if re.search(r"ph\dpl|pl\dph", text):
            continue
        faces[:] = roll.faces
        assert (d20.roll(text).total, faces) == (roll.total, []), text
        compared += 1
    assert compared > 2000
