import pickle
from typing import Literal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pydantic import Field, field_validator, model_validator

import rollwright as rw
from games.brawl import Knight
from games.highest_die import Burglar

PERCENTILE = rw.ruleset("percentile")
COLUMNS = {
    "name": ["Ash", "Birch", "Cedar", "Elm"],
    "STR": [3, 10, 17, 40],
    "size": [8, 12, 17, 30],
    "skills.Climb": [0, 15, 30, 300],
    "weapon.damage": ["1d4", "2d6", "1d4", "1d8+1"],
    "buckler": [True, False, False, True],
}


class Porter(rw.Character):
    brawn: int = rw.stat(0, 10, default=5)
    load: int = rw.stat(0)
    die: Literal[4, 6, 8] = 6
    least: int = 0
    most: int = 10

    @rw.derived
    def burden(self) -> float:
        return self.load / self.brawn

    @rw.limit
    def carrying(self) -> None:
        rw.require(self.load <= 3 * self.brawn, f"a load of {self.load} is too heavy")


class OrderlyPorter(Porter):
    @model_validator(mode="after")
    def in_order(self):
        if self.least > self.most:
            raise ValueError("least is above most")
        return self


def as_records(columns):
    return np.rec.fromarrays([np.array(each) for each in columns.values()], names=list(columns))


def as_categories(columns):
    return pd.DataFrame(columns).astype({"weapon.damage": "category", "size": float, "STR": "Int64"})


def as_enums(columns):
    return pl.DataFrame(columns).cast({"weapon.damage": pl.Enum(["2d6", "1d8+1", "1d4", "1d20"])})


def as_chunks(columns):
    table = pa.table(columns | {"weapon.damage": pa.array(columns["weapon.damage"]).dictionary_encode()})
    return pa.concat_tables([table[:1], table[1:]])


@pytest.mark.parametrize(
    "table", [dict, as_records, pd.DataFrame, as_categories, pl.DataFrame, as_enums, pa.table, as_chunks]
)
def test_each_row_has_the_values_of_its_own_character(table):
    people = rw.population(PERCENTILE, table(COLUMNS))
    values = people.values()
    for row, (name, strength, size, climb, damage, buckler) in enumerate(zip(*COLUMNS.values(), strict=True)):
        own = PERCENTILE.character(
            name=name,
            strength=strength,
            size=size,
            skills={"climb": climb},
            weapon={"damage": damage},
            buckler=buckler,
        )
        assert people[row] == own
        for value in ("name", "hp", "climb", "shield_parry", "damage_modifier", "weapon_damage", "parries"):
            assert values[value][row] == getattr(own, value)


@pytest.mark.parametrize("name", ["basic", "echelon", "percentile", "strife", "surge"])
def test_every_ruleset_derives_a_population_as_it_does_its_characters(name):
    start = rw.ruleset(name).generate(seed=1)
    stats = list(type(start).__rulebook__.stats)[:3]
    characters = []
    for seed in range(30):
        other = rw.ruleset(name).generate(seed=seed)
        try:
            characters.append(start.replace(**{stat: other.base(stat) for stat in stats}))
        except rw.CharacterError:
            continue
    people = rw.population(start, {stat: [each.base(stat) for each in characters] for stat in stats})
    for value, array in people.values().items():
        expected = [getattr(each, value) for each in characters]
        assert array.tolist() == (pytest.approx(expected) if array.tolist() != expected else expected)
    exact = rw.sweep(rw.duel(people[:3], start), output="winner", outcome="first", trials=20_000, seed=1)
    for row in range(3):
        simulated = rw.simulate(rw.duel(characters[row], start), 20_000, seed=1)["winner"]["first"]
        assert exact[row] == pytest.approx(simulated, abs=0.025)


def test_a_full_pool_stays_full_and_another_is_only_clamped():
    mights = {"might": [1, 3, 10]}
    assert rw.population(Knight(), mights).hp.tolist() == [12, 16, 30]
    assert rw.population(Knight(hp=14), mights).hp.tolist() == [12, 14, 14]
    assert rw.population(Knight, mights | {"hp": [1, 2, 3]}).hp.tolist() == [1, 2, 3]


def test_modifiers_apply_to_every_row():
    assert rw.population(Knight().with_effect("fury"), {"might": [1, 5]}).might.tolist() == [3, 7]


def test_a_number_that_validation_turns_into_text_is_grouped_like_text():
    people = rw.population(rw.ruleset("strife"), {"weapon.damage": [3, 7, 3]})
    samples = rw.sample(people.attack(target=people[0]), 200, seed=1)
    plain = samples["damage"] * (samples["hit"] & ~samples["critical"])
    assert plain.max(axis=1).tolist() == [3, 7, 3]


def test_a_later_change_to_the_table_does_not_reach_the_population():
    mights = np.array([1, 2], np.int8)
    people = rw.population(Knight, {"might": mights})
    mights[0] = 99
    assert people.max_hp.tolist() == [12, 14]


def test_rows_can_be_picked_pickled_and_put_in_dataframes():
    people = pickle.loads(pickle.dumps(rw.population(PERCENTILE, COLUMNS)))
    assert [each.name for each in people[people.max_hp > 11]] == ["Cedar", "Elm"]
    assert people[-1].name == "Elm"
    expected = {"name": COLUMNS["name"], "max_hp": [9, 11, 14, 20]}
    assert people.to_pandas("name", "max hp").to_dict("list") == expected
    assert people.to_polars("name", "max_hp").to_dict(as_series=False) == expected


@pytest.mark.parametrize(
    ("kind", "columns", "message"),
    [
        (Porter, {"brawn": [5, 5, 11]}, "row 2: brawn: .*10, not 11"),
        (Porter, {"brawn": [5, 2.5]}, "row 1: brawn: "),
        (Porter, {"brawn": [5, "strong"]}, "row 1: brawn: "),
        (Porter, {"brawn": [5, None]}, "row 1: brawn: the value is missing"),
        (Porter, pd.DataFrame({"brawn": [5, 6, None]}), "row 2: brawn: the value is missing"),
        (Porter, pd.DataFrame({"brawn": [5, None]}, dtype="Int64"), "row 1: brawn: the value is missing"),
        (Porter, pd.DataFrame({"name": ["a", None]}), "row 1: name: the value is missing"),
        (Porter, pl.DataFrame({"brawn": [None, 5]}), "row 0: brawn: the value is missing"),
        (Porter, pl.DataFrame({"name": ["a", None]}), "row 1: name: the value is missing"),
        (Porter, pa.table({"name": ["a", None]}), "row 1: name: the value is missing"),
        (Porter, {"brawn": np.ma.array([5, 6], mask=[0, 1])}, "row 1: brawn: the value is missing"),
        (Porter, {"name": ["a", 3.5]}, "row 1: name: "),
        (Porter, {"load": [1, 10**30]}, "row 1: .*64 bits"),
        (Porter, {"die": [4, 8, 5, 6]}, "row 2: die: "),
        (Porter, {"brawn": [1, 9, 2], "load": [3, 20, 7]}, "row 2: a load of 7 is too heavy"),
        (Porter, {"brawn": [1, 2, 0]}, "row 2: .*division by zero"),
        (Porter, {"burden": [1]}, "burden is worked out"),
        (OrderlyPorter, {"least": [0, 5, 5], "most": [9, 9, 4]}, "row 2: least is above most"),
        (Knight, {"might": [10, 1], "hp": [30, 13]}, "row 1: hp: should be at most its maximum of 12"),
        (PERCENTILE, {"weapon.damage": ["1d6", "1d6", "1d"]}, "row 2: weapon.damage: "),
        (PERCENTILE, {"size": [9, 9, 0], "parry_skill": ["dodge", "jump", "jump"]}, "row 2: size: "),
    ],
)
def test_a_bad_value_is_named_by_row_and_column(kind, columns, message):
    with pytest.raises(rw.CharacterError, match=message):
        rw.population(kind, columns)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"mihgt": [1]}, "did you mean 'might'"),
        ({"might": [1], "MGT": [2]}, "given twice"),
        ({"might": [1, 2], "hp": [1]}, "differ in length"),
        ({"might": []}, "no rows"),
        ({"might": 3}, "one entry for each row"),
        ({"might": np.ones((2, 2), int)}, "one entry for each row"),
        ({"might.x": [1]}, "has no 'x'"),
        ([1, 2], "give columns by name"),
    ],
)
def test_a_bad_table_is_refused(columns, message):
    with pytest.raises(rw.UsageError, match=message):
        rw.population(Knight, columns)


def test_each_row_is_resolved_with_its_own_stats_and_its_own_opponent():
    mights = np.tile(np.arange(1, 11), 3000)
    knights, foes = (rw.population(Knight, {"might": each}) for each in (mights, mights[::-1]))
    samples = rw.sample(knights.attack(target=foes), seed=1, outputs=["target.max_hp"])
    assert samples["hit"].reshape(-1, 10).mean(axis=0) == pytest.approx((9 + mights[:10]) / 20, abs=0.04)
    assert (samples["target.max_hp"] == foes.max_hp).all()
    assert (samples["target.hp"] == np.maximum(foes.hp - samples["damage"], 0)).all()


def test_rows_of_different_shapes_keep_their_places():
    damage = ["100", "0", "100", "0", "0"]
    people = rw.population(PERCENTILE.character(skills={"brawl": 200}), {"weapon.damage": damage})
    samples = rw.sample(rw.battle([people], [PERCENTILE.character()]), 3, seed=1, threads=2)
    assert samples["winner"].shape == (5, 3)
    assert (samples["winner"] == "second").mean(axis=1).round().tolist() == [0, 1, 0, 1, 1]
    assert samples.to_pandas()["row"].tolist() == np.repeat(range(5), 3).tolist()


def test_an_argument_may_be_a_column_too():
    people = rw.population(PERCENTILE, {"skills.climb": [0, 10, 20]})
    chances = rw.sample(people.skill_check("climb", modifier=np.array([1, 2, 3])))["chance"]
    assert chances.tolist() == [41, 52, 63]


@rw.scenario
def heave(roll: rw.Roller, porter: Porter, hands: Literal[1, 2], stat: str):
    return {"lifted": porter.number(stat) * {1: 10, 2: 25}[hands]}


def test_arguments_that_change_the_rule_may_be_columns():
    porters = rw.population(Porter, {"brawn": [1, 2, 3], "load": [0, 0, 4]})
    lift = heave(porters, np.array([1, 2, 1]), np.array(["brawn", "brawn", "load"]))
    assert rw.sample(lift)["lifted"].tolist() == [10, 50, 40]


def test_a_refusal_names_its_row():
    crew = rw.population(Burglar, {"grit": [9, 9, 1, 9], "effects": [{}, {"calm": {}}, {"calm": {}}, {}]})
    with pytest.raises(rw.RefusedError, match="row 2: pushing takes 2 grit, and 1 is left"):
        rw.sample(crew.attempt(push=True))
    with pytest.raises(rw.RefusedError, match=r"(?s)pushing takes 2 grit.*row=2"):
        rw.sweep(crew.attempt(push=True), outcome="success")


def test_paired_populations_must_be_equally_long():
    with pytest.raises(rw.UsageError, match="first has 2, second has 3"):
        rw.duel(rw.population(Knight, {"might": [1, 2]}), rw.population(Knight, {"might": [1, 2, 3]}))


@pytest.mark.parametrize("verb", [rw.roll, rw.odds, lambda subject: rw.simulate(subject, 10)])
def test_the_verbs_with_one_result_point_to_those_with_many(verb):
    with pytest.raises(rw.UsageError, match="use `sample`"):
        verb(Knight().attack(rw.population(Knight, {"might": [1, 2]})))


def test_rows_follow_the_knock_on_changes_of_replace():
    people = rw.population(rw.ruleset("surge").character(), {"species": ["human", "momen"]})
    assert people.max_hp.tolist() == [people[row].max_hp for row in (0, 1)] == [5, 10]


class Archer(rw.Character):
    brawn: int = rw.stat(0, 10, default=5)
    bow: str = Field(default="short", validate_default=True)

    @field_validator("bow")
    @classmethod
    def _can_be_drawn(cls, bow, info):
        if bow == "long" and info.data["brawn"] < 4:
            raise ValueError("too weak")
        return bow


def test_what_is_learnt_about_one_population_lets_no_bad_row_into_the_next():
    short, long = Archer(), Archer(bow="long")
    for _ in range(2):
        assert rw.population(short, {"brawn": [0, 10]}).brawn.tolist() == [0, 10]
        assert rw.population(long, {"brawn": [4, 10]}).brawn.tolist() == [4, 10]
        for source, columns, message in [
            (short, {"brawn": [5, 11]}, "row 1: brawn"),
            (short, {"brawn": [True, False]}, "row 0: brawn: should be a number"),
            (short, {"brawn": [5, 3], "bow": ["long", "long"]}, "row 1: bow: too weak"),
            (long, {"brawn": [5, 3]}, "row 1: bow: too weak"),
        ]:
            with pytest.raises(rw.CharacterError, match=message):
                rw.population(source, columns)


def test_a_list_in_place_of_a_name_is_an_unknown_name():
    people = rw.population(rw.ruleset("strife"), {"strength": [8, 9]})
    with pytest.raises(rw.UnknownNameError, match="unknown value"):
        people.values(["strength"])


def test_the_largest_pool_is_full():
    class Titan(rw.Character):
        size: int = rw.stat(default=1)
        hp: int = rw.pool(maximum="size")

    assert rw.population(Titan, {"size": [3, 2**63 - 1]}).hp.tolist() == [3, 2**63 - 1]
