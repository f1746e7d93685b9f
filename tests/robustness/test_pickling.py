"""Everything that a user holds can be sent to another process, and means the same there."""

import copy
import pickle
from pathlib import Path

import pytest

import rollwright as rw
from ordeals import nested_loops, output_of

HOUSE_RULE = """
import rollwright as rw

@rw.action
def pray(self, roll):
    return {"favour": roll("1d6") + self.luck}

@rw.hookimpl
def rollwright_stats(ruleset):
    return {"luck": rw.stat(0, 20, default=10)}

@rw.hookimpl
def rollwright_actions(ruleset):
    return [pray]
"""


def caught(call):
    with pytest.raises(rw.RollwrightError) as raised:
        call()
    return raised.value


def everything(house_rule: Path):
    strife = rw.ruleset("strife")
    ann, bob = strife.character(name="Ann", strength=15), strife.character(name="Bob", hp=3)
    lucky = rw.ruleset("strife", plugins=[house_rule]).character(luck=7)
    attack, duel = ann.attack(bob), rw.duel(ann, bob)
    people = rw.population(ann, {"strength": [8, 9], "weapon.damage": ["1d4", "1d6"]})
    generator = rw.Generator(5)
    rw.roll("1d6", seed=generator)
    return {
        **{name: rw.ruleset(name).generate(seed=1) for name in ("basic", "echelon", "percentile", "surge")},
        "ruleset": strife,
        "settings": rw.ruleset("basic", formulas={"speed": "7"}).character(),
        "effect": ann.with_effect("rage", rw.add("strength", 2), rounds=3),
        "house rule": lucky,
        "house action": lucky.pray(),
        "house duel": rw.duel(lucky, lucky),
        "explanation": ann.explain("ac"),
        "action": attack,
        "elapse": ann.elapse(rounds=1),
        "scenario": nested_loops(2),
        "duel": duel,
        "battle": rw.battle([ann, bob], [bob, bob], targeting="weakest"),
        "sequence": rw.sequence(attack, bob.attack(ann)),
        "repeat": rw.repeat_until(attack, "hit"),
        "roll": rw.roll("2d6r1!+@x", dialect="foundry", variables={"x": 0.5}, explode_depth=1, seed=1),
        "action roll": rw.roll(attack, seed=1, limits=rw.Limits(dice=9)),
        "duel roll": rw.roll(duel, seed=1),
        "distribution": rw.odds("1d6!"),
        "odds": rw.odds(attack),
        "given": rw.odds(attack).given(hit=True),
        "joint": rw.odds(attack).joint("hit", "damage"),
        "samples": rw.sample(duel, 5, seed=1),
        "names": rw.sample(duel, 5, seed=1)["winner"],
        "summary": rw.simulate("1d6", 100, seed=1),
        "summaries": rw.simulate(attack, 100, seed=1),
        "comparison": rw.compare("1d6", "1d8", 100, seed=1),
        "population": people,
        "population's action": people.attack(bob),
        "sweep": rw.sweep(attack, {"actor.strength": [8, 12]}, output="damage"),
        "optimum": rw.optimize(ann, lambda build: build.attack(bob), {"strength": [8, 12]}, output="damage"),
        "generator": generator,
        "limits": rw.Limits(text=5),
        "notation error": caught(lambda: rw.roll("1d6+")),
        "name error": caught(lambda: ann.value_of("strenth")),
        "character error": caught(lambda: strife.character(strength=-1, wrong=1)),
    }


def meaning(thing):
    if isinstance(thing, rw.Generator):
        return rw.roll("1d6", seed=copy.copy(thing)).seed
    if isinstance(thing, rw.Bound):
        return repr(dict(rw.sample(thing, 5, seed=1)))
    if isinstance(thing, rw.Character):
        return thing, rw.roll(thing.elapse(rounds=1)).after
    if isinstance(thing, Exception):
        return type(thing), str(thing), vars(thing)
    return repr(thing), thing.to_dict() if hasattr(thing, "to_dict") else None


@pytest.fixture(scope="module")
def things(tmp_path_factory):
    path = tmp_path_factory.mktemp("house") / "lucky.py"
    path.write_text(HOUSE_RULE)
    return everything(path)


def test_copies_mean_the_same(things):
    for name, thing in things.items():
        assert meaning(pickle.loads(pickle.dumps(thing))) == meaning(thing), name
        assert meaning(copy.deepcopy(thing)) == meaning(thing), name


def test_a_trip_through_another_process_changes_nothing(things):
    script = "import pickle; pickle.dump(pickle.load(sys.stdin.buffer), sys.stdout.buffer)"
    for name, thing in pickle.loads(output_of(script, pickle.dumps(things))).items():
        assert meaning(thing) == meaning(things[name]), name


@pytest.mark.parametrize("name", ["action roll", "odds", "summaries"])
def test_a_result_still_gives_the_state_afterwards(things, name):
    assert repr(pickle.loads(pickle.dumps(things[name]))["target.hp"]) == repr(things[name]["target.hp"])
