"""Characters and their actions: building a sheet, rolling on one never seen before, and an attack in bulk."""

import statistics
from operator import attrgetter
from random import Random

import d20
import pytest

import rollwright as rw
from peers import strife as by_hand
from rollwright_strife.tables import RESISTANCES, STATS

strife = rw.ruleset("strife")

CHARACTERS = 200
TRIALS = 1_000_000
DERIVED = [
    *("armor", "stiff", "noisy", "double_layers", "triple_layers", "layer_penalty", "armored_agility"),
    *("dodge", "ac", "damage_modifier", "focus_penalty", "max_hp", "spirit_per_level", "stealth_penalty"),
    *("usable_stealth", "movement"),
    *(f"{kind}_{rating}" for kind in ("melee", "ranged", "spirit", "faith") for rating in ("hit", "crit")),
    *(f"{kind}_resistance" for kind in RESISTANCES),
]
LAYERS = ["base", "mid", "top"]
DICE = ["1d4", "1d6+1", "1d8", "2d6"]
WORN = [("head", "base"), ("chest", "base"), ("chest", "mid"), ("chest", "top"), ("legs", "base")]


def random_fields(random, armoured):
    fields = {stat: random.randint(3, 18) for stat in STATS}
    if armoured:
        fields["race"] = {"name": "Troll", "movement": 1, "resistances": {"natural": random.randint(1, 9)}}
        fields["weapon"] = {"damage": "2d6", "kind": "melee"}
        fields["worn"] = [
            {"slot": slot, "layer": layer, "armor": random.randint(1, 8), "stiff": random.random() < 0.3}
            for slot, layer in WORN
        ]
    return fields


def mixed_fields(random):
    """Slots, layers and weapon all vary, so that few pairs of characters have one shape."""
    slots = random.sample(["head", "chest", "legs"], random.randint(0, 3))
    worn = [{"slot": slot, "layer": layer} for slot in slots for layer in LAYERS[: random.randint(1, 3)]]
    return random_fields(random, armoured=False) | {"worn": worn, "weapon": {"damage": random.choice(DICE)}}


@pytest.mark.parametrize("side", ["rollwright", "pydantic"])
@pytest.mark.parametrize("armoured", [False, True], ids=["bare", "armoured"])
def test_building_a_character(timed, armoured, side):
    random, read = Random(1), attrgetter(*DERIVED)
    sheets = [random_fields(random, armoured) for _ in range(CHARACTERS)]

    def read_all(model):
        return [read(model(**fields)) for fields in sheets]

    assert read_all(strife.character) == read_all(by_hand.Adventurer)
    model = strife.character if side == "rollwright" else by_hand.Adventurer
    workload = f"build {CHARACTERS} {'armoured' if armoured else 'bare'} characters and read their sheets"
    timed(workload, side, lambda: read_all(model), target=1 / 3)


def d20_stat_test(actor, _target):
    return d20.roll("1d20").total <= min(actor.strength, 19)


def d20_attack(actor, target):
    if d20.roll("1d100").total + actor.melee_hit < target.ac:
        return 0
    critical = d20.roll("1d100").total <= actor.melee_crit
    return max(d20.roll(actor.weapon.damage).total + actor.damage_modifier, 0) * (1 + critical)


ACTIONS = {
    "stat test": {
        "rollwright": lambda actor, _target: rw.roll(actor.stat_test("strength"))["success"],
        "d20": d20_stat_test,
    },
    "attack": {
        "rollwright": lambda actor, target: rw.roll(actor.attack(target))["damage"],
        "d20": d20_attack,
    },
}


@pytest.mark.parametrize("side", ["rollwright", "d20"])
@pytest.mark.parametrize(("action", "mixed"), [("stat test", False), ("attack", False), ("attack", True)])
def test_rolling_on_new_characters(timed, action, mixed, side):
    random, resolve, pairs = Random(2), ACTIONS[action][side], []

    def make_pairs():
        sheets = (
            mixed_fields(random) if mixed else random_fields(random, True) for _ in range(2 * CHARACTERS)
        )
        people = [strife.character(**fields) for fields in sheets]
        pairs[:] = zip(people[::2], people[1::2], strict=True)

    make_pairs()
    actor, target = pairs[0]
    bound, output = (
        (actor.attack(target), "damage") if action == "attack" else (actor.stat_test("STR"), "success")
    )
    odds, results = rw.odds(bound)[output], [resolve(actor, target) for _ in range(1000)]
    assert statistics.mean(results) == pytest.approx(float(odds.mean), abs=5 * odds.std / len(results) ** 0.5)

    workload = (
        f"bind and roll {CHARACTERS} times, each a new character's {action}" + ", in mixed armour" * mixed
    )
    timed(workload, side, lambda: [resolve(*pair) for pair in pairs], target=1, setup=make_pairs, rounds=5)


@pytest.mark.parametrize("side", ["rollwright", "numba"])
def test_sampling_an_attack(timed, side):
    random = Random(3)
    actor, target = (strife.character(**random_fields(random, armoured=True)) for _ in range(2))
    outputs = ("hit", "critical", "damage")

    def ours():
        samples = rw.sample(actor.attack(target), TRIALS, seed=1, threads=1)
        return [samples[output] for output in outputs]

    def numba():
        return by_hand.attacks(TRIALS, 1, actor.melee_hit, actor.melee_crit, actor.damage_modifier, target.ac)

    work, odds = ours if side == "rollwright" else numba, rw.odds(actor.attack(target))
    for output, trials in zip(outputs, work(), strict=True):
        assert trials.mean() == pytest.approx(
            float(odds[output].mean), abs=5 * odds[output].std / TRIALS**0.5
        )
    timed(f"sample {TRIALS:,} Strife attacks", side, work, target=2)
