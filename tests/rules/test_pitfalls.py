"""Natural Python that would give wrong odds in silence, were it not caught or made to work."""

import copy
from typing import Annotated, ClassVar

import pytest
from pydantic import Field, PositiveInt

import rollwright as rw


class Subject(rw.Character):
    seconds_per_round: ClassVar = 6

    might: int = rw.stat(1, 10, default=3)
    hp: int = rw.pool(maximum=13)
    ward: int = rw.pool(shields="hp")
    experience: int = Field(default=0, ge=0)
    bag: dict[str, int] = Field(default_factory=dict)
    rage = rw.effect(rw.add("might", 2), rounds=2)

    @rw.limit
    def not_too_mighty(self):
        rw.require(self.base("might") < 9, "too mighty")


def rolled(rule, who=None, faces=()):
    return rw.roll(rw.scenario(rule)(who or Subject()), faces=faces)


def early_return(roll, who):
    with rw.when(roll("1d2") == 1):
        return {"x": 1}
    return {"x": 2}


def break_in_a_guard(roll, who):
    for _ in range(3):
        with rw.when(roll("1d2") == 1):
            break


def entry_set_in_a_guard(roll, who):
    outputs = {"x": 0}
    with rw.when(roll("1d2") == 1):
        outputs["x"] = 5
    return outputs


def list_grown_in_a_loop(roll, who):
    faces = []
    with rw.repeat(3):
        faces.append(roll("1d2"))
    return {"x": sum(faces)}


def two_guards_as_if_and_else(roll, who):
    face = roll("1d2")
    with rw.when(face == 1):
        result = "hit"
    with rw.when(face == 2):
        result = "miss"
    return {"result": result}


def when_without_with(roll, who):
    rw.when(who.hp > 1)


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        (early_return, "`return` cannot leave this block"),
        (break_in_a_guard, "`break` cannot leave this block"),
        (entry_set_in_a_guard, "an entry of `outputs` would change"),
        (list_grown_in_a_loop, "an entry of `faces` would not carry over"),
        (two_guards_as_if_and_else, "`result` would change"),
        (when_without_with, r"write `with rw\.when"),
        (lambda roll, who: {"x": 1 if rw.when(who.hp > 1) else 0}, r"write `with rw\.when"),
        (lambda roll, who: {"x": rw.Variable(0) == 0}, r"`\.value`"),
        (lambda roll, who: {"x": rw.choose(who.rage, 1, 0)}, r"`\.active`"),
        (lambda roll, who: {"x": roll.pool("1d2") == 1}, r"`\.total`"),
        (lambda roll, who: {"x": rw.not_(who.is_standing)}, "call it"),
        (lambda roll, who: {"x": rw.roll("1d6").total}, "the rule's own `roll`"),
        (lambda roll, who: {"x": copy.deepcopy(who).hp}, "cannot be copied"),
        (lambda roll, who: setattr(Subject(), "hp", 1), "only the characters that it is given"),
    ],
)
def test_a_pitfall_is_an_error_with_advice(rule, advice):
    with pytest.raises(rw.RuleError, match=advice):
        rolled(rule)


def test_declarations_that_would_be_ignored_are_errors():
    class Returns(rw.Character):
        @rw.limit
        def small(self):
            return False

    with pytest.raises(rw.RuleError, match="must return nothing"):
        Returns()
    with pytest.raises(rw.RuleError, match="hides a declared member"):
        type("Hides", (Subject,), {"__annotations__": {"might": int}, "might": 7})
    with pytest.raises(rw.RuleError, match="second parameter of <lambda> must be `roll`"):
        rw.action(lambda self, target: None)


def test_a_key_that_a_rule_creates_is_seen():
    def rule(roll, who):
        who.bag["gem"] = 3
        return {"has": "gem" in who.bag, "all": sum(who.bag.values())}

    assert dict(rolled(rule, Subject(bag={"coin": 6}))) == {"has": True, "all": 9}


@pytest.mark.parametrize(
    ("field", "change", "complaint"), [("might", 6, "too mighty"), ("experience", -1, "below 0")]
)
def test_a_rule_cannot_break_a_limit_or_a_fields_bound(field, change, complaint):
    bound = rw.scenario(lambda roll, who: setattr(who, field, getattr(who, field) + change))(Subject())
    for verb in (rw.roll, rw.odds):
        with pytest.raises(rw.RefusedError, match=complaint):
            verb(bound)


def test_only_a_loss_goes_through_a_shield():
    warded = Subject(ward=5)
    assert rolled(lambda roll, who: setattr(who, "hp", who.hp - 15), warded)["who.hp"] == 3
    assert rolled(lambda roll, who: setattr(who, "hp", 0), warded)["who.hp"] == 0
    assert rolled(lambda roll, who: who.set_base("hp", who.hp - 4), warded).changes == {"who.hp": (13, 9)}
    with pytest.raises(rw.RefusedError, match="to go through its ward"):
        rolled(lambda roll, who: setattr(who, "hp", rw.max(0, who.hp - 15)), warded)


def test_a_written_stat_is_reported_with_its_modifiers():
    result = rolled(lambda roll, who: setattr(who, "might", who.might + 1), Subject().with_effect("rage"))
    assert result["who.might"] == result.after["who"].might == 6


def test_parts_of_a_round_add_up():
    raging, running = Subject().with_effect("rage"), []
    for _ in range(3):
        raging = rw.roll(raging.elapse(seconds=4)).after["actor"]
        running.append(raging.rage.active)
    assert running == [True, True, False]


class Purse(rw.Record):
    coins: dict[str, rw.Amount] = Field(default_factory=dict)


class Bounded(rw.Character):
    charges: list[Annotated[int, Field(ge=0, le=3)]] = Field(default_factory=lambda: [2])
    pair: tuple[int, Annotated[int, Field(lt=4)]] = (0, 2)
    purses: tuple[Purse, ...] = (Purse(coins={"gold": 2}),)
    shelves: dict[str, list[PositiveInt]] | None = Field(default_factory=lambda: {"top": [2]})


@pytest.mark.parametrize("verb", [rw.odds, lambda bound: rw.simulate(bound, 1000, seed=1)])
@pytest.mark.parametrize(
    ("holder", "key", "sign", "most", "message"),
    [
        (lambda who: who.charges, 0, -1, 2, "charges.0 cannot go below 0"),
        (lambda who: who.charges, 0, 1, 1, "charges.0 cannot go above 3"),
        (lambda who: who.pair, 1, 1, 1, "pair.1 cannot go above 3"),
        (lambda who: who.purses[0].coins, "gold", -1, 2, "coins.gold cannot go below 0"),
        (lambda who: who.shelves["top"], 0, -1, 1, "shelves.top.0 cannot go below 1"),
    ],
)
def test_bounds_inside_a_collection_hold_for_every_verb(verb, holder, key, sign, most, message):
    @rw.scenario
    def change(roll, who, sides):
        holder(who)[key] += sign * (amount := roll(f"1d{sides}"))
        return {"amount": amount}

    assert max(verb(change(Bounded(), most))["amount"]) == most
    with pytest.raises(rw.RefusedError, match=message):
        verb(change(Bounded(), most + 1))


def test_a_jump_is_found_on_the_line_of_its_block_and_after_a_long_heading():
    def on_one_line(roll, who):
        with rw.when(who.hp > 1): return {"early": True}  # noqa: E701  # fmt: skip

    def after_a_long_heading(roll, who):
        for _ in range(2):
            with rw.when(
                who.hp > 1,
            ):
                break

    for rule, jump in ((on_one_line, "return"), (after_a_long_heading, "break")):
        with pytest.raises(rw.RuleError, match=f"`{jump}` cannot leave"):
            rolled(rule)


def test_a_jump_is_found_in_a_rule_whose_last_statement_runs_on_in_the_margin():
    def rule(roll, who):
        with rw.when(who.hp > 1):
            return
        rw.note("""The night
goes on.""")

    with pytest.raises(rw.RuleError, match="`return` cannot leave"):
        rolled(rule)


@pytest.mark.parametrize("name", [1, None, ("a", "b")])
def test_an_outputs_name_must_be_text(name):
    with pytest.raises(rw.RuleError, match="the name of an output is a text"):
        rolled(lambda roll, who: {name: 1})
