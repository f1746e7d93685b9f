"""Fields, pools, modifiers, effects and explanations."""

import copy
import json
import pickle
from fractions import Fraction
from typing import ClassVar

import pytest

import rollwright as rw


class Hero(rw.Character):
    stacking: ClassVar = {"enhancement": "strongest", "stance": "latest"}
    seconds_per_round: ClassVar = 6

    strength = rw.stat(1, 20, default=3, abbreviation="STR")
    armor = rw.stat(0, default=8)
    calling = rw.choice("fighter", "hedge wizard", default="fighter")
    hp = rw.pool(maximum="max_hp", refills="rest")
    ward = rw.pool(shields="hp", empties="dawn")
    gear: list[rw.Item] = []  # noqa: RUF012
    bless = rw.effect(rw.add("strength", "@points"), rounds=2, until="dawn", again="strongest")

    @rw.derived
    def max_hp(self):
        return 10 * self.strength

    @rw.derived
    def pace(self):
        return self.strength / 2

    @rw.derived
    def punch(self):
        return rw.choose(self.strength > 5, f"{self.strength // 3}d6", "1d4")

    @rw.limit
    def light_enough(self):
        rw.require(len(self.gear) <= self.strength, f"carries more than {self.strength} things")

    @rw.creation_rule
    def modest(self):
        rw.require(self.strength <= 10, f"strength {self.strength} is above 10")
        rw.require(self.armor <= 10, "too much armor")

    @rw.action
    def suffer(self, roll, amount: int):
        self.hp -= amount

    @rw.action
    def pray(self, roll, points: int):
        self.bless.start(points)

    @rw.action
    def wither(self, roll):
        self.strength -= 1


def after(bound):
    return rw.roll(bound).after["actor"]


def wearing(*modifiers, **fields):
    return Hero(
        gear=[rw.Item(name=f"charm {place}", modifiers=[each]) for place, each in enumerate(modifiers)],
        **fields,
    )


def test_values_are_plain_outside_rules():
    hero = Hero(STR=7, Calling="Hedge_Wizard")
    values = hero.strength, hero.max_hp, hero.hp, hero.pace, hero.punch, hero.calling
    assert values == (7, 70, 70, Fraction(7, 2), "2d6", "hedge wizard")
    assert type(hero.strength) is type(hero.max_hp) is int


def test_every_violation_is_reported_at_once():
    with pytest.raises(ValueError, match="3 problems") as caught:
        Hero(strength=0, calling="figher", armour=1)
    assert isinstance(caught.value, rw.RollwrightError)
    assert "did you mean 'fighter'" in str(caught.value)
    assert "did you mean 'armor'" in str(caught.value)


def test_limits_in_play_are_apart_from_creation_rules():
    assert Hero(strength=12, armor=11).creation_problems() == ["strength 12 is above 10", "too much armor"]
    assert Hero().creation_problems() == []
    with pytest.raises(rw.CharacterError) as caught:
        Hero(strength=1, gear=[{}, {}], hp=11)
    assert caught.value.problems == [
        "carries more than 1 things",
        "hp: should be at most its maximum of 10, not 11",
    ]


def test_characters_and_their_collections_are_immutable():
    hero = wearing(rw.add("armor", 1)).with_effect("bless")
    with pytest.raises(ValueError, match="frozen"):
        hero.strength = 4
    with pytest.raises(TypeError, match="cannot be changed"):
        hero.gear.append(rw.Item())
    with pytest.raises(TypeError, match="cannot be changed"):
        hero.effects.clear()
    assert len({hero, copy.deepcopy(hero), pickle.loads(pickle.dumps(hero))}) == 1
    assert Hero.model_validate_json(hero.model_dump_json()) == hero


@pytest.mark.parametrize("change", [{"strength": 21}, {"strenth": 2}, {"max_hp": 4}, {"hp": 31}])
def test_copies_are_validated(change):
    with pytest.raises(rw.CharacterError):
        Hero().replace(**change)
    with pytest.raises(rw.CharacterError):
        Hero().model_copy(update=change)


def test_replace_keeps_a_full_pool_full_and_clamps_any_other():
    assert Hero().replace(strength=5).hp == 50
    assert [Hero(hp=25).replace(strength=strength).hp for strength in (5, 2)] == [25, 20]


def test_a_change_to_a_stat_reaches_what_is_derived_from_it():
    hero = wearing(rw.add("STR", 2))
    assert (hero.strength, hero.base("strength"), hero.max_hp) == (5, 3, 50)


def test_modifiers_apply_in_a_defined_order():
    assert wearing(rw.multiply("armor", 1.5), rw.add("armor", 2)).armor == 15
    assert wearing(rw.cap("armor", 5), rw.add("armor", 2), rw.set_to("armor", 4)).armor == 5
    assert wearing(rw.floor("armor", "@max_hp / 3")).armor == 10

    class MultipliesFirst(Hero):
        modifier_order: ClassVar = ("multiply", "add")

    assert (
        MultipliesFirst(armor=7).with_effect("x", rw.add("armor", 2), rw.multiply("armor", 1.5)).armor == 12
    )


def test_stacking_and_its_explanation():
    amounts = (1, 3, 3, -2)
    hero = wearing(*(rw.add("armor", amount, kind="enhancement") for amount in amounts), strength=5)
    assert hero.armor == 8 + 3 - 2
    working = hero.explain("armor")
    assert [step.suppressed is None for step in working.modifiers] == [False, True, False, True]
    assert "+1 from charm 0 (suppressed: another enhancement modifier applies instead)" in str(working)
    assert json.loads(json.dumps(working.to_dict()))["base"] == 8
    assert wearing(rw.add("armor", 5, kind="stance"), rw.add("armor", 1, kind="stance")).armor == 9


def test_an_unequipped_item_is_shown_but_does_nothing():
    hero = Hero(
        gear=[{"name": "belt", "equipped": False, "modifiers": [{"target": "strength", "amount": 2}]}]
    )
    assert str(hero.explain("max_hp")).splitlines() == [
        "max_hp = 30  [10 * strength]",
        "  strength = 3",
        "    base 3",
        "    +2 from belt (suppressed: not in use)",
    ]


def test_cycles_are_named():
    with pytest.raises(rw.CharacterError, match="hp → hp"):
        rw.set_to("hp", "@hp + 1")
    with pytest.raises(rw.CharacterError, match="max_hp → strength → max_hp"):
        wearing(rw.add("strength", "@max_hp"))

    class Circular(rw.Character):
        @rw.derived
        def hp(self):
            return self.hp + 1

    with pytest.raises(rw.RuleError, match="hp → hp"):
        Circular()


def test_a_temporary_pool_absorbs_first_and_events_reset_pools():
    hurt = after(Hero(ward=4).suffer(3))
    assert (hurt.ward, hurt.hp) == (1, 30)
    worse = after(hurt.suffer(100))
    assert (worse.ward, worse.hp) == (0, 0)
    assert after(worse.trigger("Rest")).hp == 30
    assert after(hurt.trigger("dawn")).ward == 0
    with pytest.raises(rw.UnknownNameError, match="did you mean 'rest'"):
        hurt.trigger("rests")


@pytest.mark.parametrize(
    ("passing", "still_running"),
    [
        (lambda hero: hero.elapse(rounds=1), True),
        (lambda hero: hero.elapse(rounds=2), False),
        (lambda hero: hero.elapse(seconds=12), False),
        (lambda hero: hero.trigger("rest"), True),
        (lambda hero: hero.trigger("dawn"), False),
    ],
)
def test_effects_end_by_rounds_time_or_events_and_a_falling_maximum_clamps(passing, still_running):
    blessed = Hero().with_effect("Bless", points=2)
    assert (blessed.hp, blessed.bless.rounds) == (50, 2)
    later = after(passing(blessed))
    assert (later.bless.active, later.hp) == ((True, 50) if still_running else (False, 30))


def test_an_effect_of_the_users_own():
    hero = Hero().with_effect("potion", rw.add("armor", 2), seconds=60)
    assert after(hero.elapse(seconds=59)).armor == 10
    assert after(hero.elapse(rounds=10)) == hero.without_effect("potion") == Hero()


def test_the_strongest_start_of_an_effect_stays():
    blessed = after(Hero().pray(3))
    assert (blessed.strength, blessed.hp) == (6, 30)
    assert [after(blessed.pray(points)).bless.points for points in (1, 4)] == [3, 4]


def test_a_write_to_a_modified_stat_stores_only_the_difference():
    withered = after(wearing(rw.add("strength", 2)).wither())
    assert (withered.base("strength"), withered.strength, withered.hp) == (2, 4, 40)


def test_a_subclass_can_build_on_an_inherited_value():
    class Giant(Hero):
        @rw.derived
        def max_hp(self):
            return super().max_hp + 1

    assert Giant(strength=2).with_effect("bless").hp == 31


def test_a_derived_value_can_neither_write_nor_name_the_unknown():
    class Writer(Hero):
        @rw.derived
        def sneaky(self):
            self.armor = 1

    class Misspelt(rw.Character):
        hp = rw.pool(maximum="max_hp")

    with pytest.raises(rw.RuleError, match="cannot change anything"):
        Writer()
    with pytest.raises(rw.RuleError, match="unknown maximum of hp 'max_hp'"):
        Misspelt()


def test_inventories_stay_out_of_a_rules_shape():
    traces = []

    @rw.scenario
    def flex(roll, hero):
        traces.append(hero)
        return {"max_hp": hero.max_hp}

    heroes = [wearing(*[rw.add("strength", 1)] * count) for count in (1, 2, 3)]
    assert [rw.roll(flex(hero))["max_hp"] for hero in heroes] == [40, 50, 60]
    assert len(traces) == 1


def test_a_value_read_early_in_a_loop_follows_a_later_write():
    @rw.scenario
    def waste_away(roll, hero):
        total = rw.Variable(0)
        with rw.repeat(3):
            total.value += hero.max_hp
            hero.strength -= 1
        return {"total": total.value}

    assert rw.roll(waste_away(Hero(strength=5)))["total"] == 50 + 40 + 30


def test_unequipping_inside_a_rule_clamps_the_pool():
    @rw.scenario
    def disarm(roll, hero):
        hero.gear[0].equipped = False

    assert rw.roll(disarm(wearing(rw.add("strength", 2)))).after["hero"].hp == 30
