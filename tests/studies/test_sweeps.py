import itertools
import json
import pickle

import numpy as np
import pytest

import rollwright as rw
from games.bands import Drifter
from games.brawl import Knight

STRIFE = rw.ruleset("strife")
DUEL = rw.duel(Knight(), Knight())
FIRST_WINS = {"output": "winner", "outcome": "first"}


def test_a_grid_of_stats_and_arguments_matches_the_formula():
    grid = {"actor.NRV": range(-1, 4), "forward": [0, 2], "stat": ["nerve", "wits"]}
    table = rw.sweep(Drifter().move("nerve"), grid, output="total")
    assert (table.axes, table.measure, table.exact) == (tuple(grid), "total", True)
    expected = [
        7 + bonus + (nerve if stat == "nerve" else 1)
        for nerve, bonus, stat in itertools.product(*grid.values())
    ]
    assert table.columns["value"] == pytest.approx(expected)
    assert table.to_numpy()[4, 1, 0] == table[3, 2, "nerve"] == pytest.approx(12)


def test_each_cell_of_a_duel_has_the_odds_of_that_duel():
    table = rw.sweep(DUEL, {"first.might": [1, 5, 9], "second.hp": [3, 16]}, **FIRST_WINS)
    for row in table.rows:
        alone = rw.odds(rw.duel(Knight(might=row["first.might"]), Knight(hp=row["second.hp"])), exact=False)
        assert row["low"] == row["value"] == row["high"] == pytest.approx(alone["winner"]["first"])
        assert (row["method"], row["trials"]) == ("exact", 0)


def test_simulated_cells_have_intervals_that_cover_the_exact_values():
    grid = {"first.might": range(1, 11), "second.might": range(1, 11)}
    exact = rw.sweep(DUEL, grid, **FIRST_WINS).columns["value"]
    table = rw.sweep(DUEL, grid, method="simulate", trials=2000, seed=1, **FIRST_WINS)
    assert ((table.columns["low"] <= exact) & (exact <= table.columns["high"])).sum() >= 89
    assert {(row["method"], row["trials"]) for row in table.rows} == {("simulated", 2000)}
    assert (
        table.rows
        == rw.sweep(DUEL, grid, method="simulate", trials=2000, seed=1, threads=1, **FIRST_WINS).rows
    )


def test_what_is_too_hard_to_solve_is_simulated_and_says_so():
    def battle(size):
        return rw.battle([Knight(might=10)] * size, [Knight(might=10)] * size, targeting="random")

    table = rw.sweep(battle, {"size": [1, 6]}, trials=1000, seed=1, **FIRST_WINS)
    assert table.columns["method"].tolist() == ["exact", "simulated"]
    with pytest.raises(rw.LimitError):
        rw.sweep("1000d1000kh500", {"unused": [0]}, method="exact")


def test_settings_are_an_axis():
    worn = [{"slot": "chest", "layer": layer} for layer in ("base", "mid", "top")]
    attack = STRIFE.character(worn=worn).attack(target=STRIFE.character())
    table = rw.sweep(attack, {"settings.triple_counts_as_double": [False, True]}, output="hit")
    assert table[False] - table[True] == pytest.approx(0.01)


def test_a_member_of_a_party_and_the_state_afterwards_can_be_named():
    battle = rw.battle([Knight(), Knight()], [Knight()], max_rounds=1)
    table = rw.sweep(battle, {"first.1.might": [1, 10]}, output="first.1.max_hp")
    assert table.to_numpy() == pytest.approx([12, 30])


def test_notation_is_swept_over_its_variables():
    table = rw.sweep("(@count)d6", {"count": np.arange(1, 4)}, outcome=6)
    assert table.to_numpy() == pytest.approx([1 / 6, 5 / 36, 10 / 216])


def test_a_mapping_labels_an_axis_and_the_table_travels_anywhere():
    foes = {"squire": Knight(might=1), "champion": Knight(might=10)}
    table = pickle.loads(pickle.dumps(rw.sweep(DUEL, {"second": foes}, **FIRST_WINS)))
    assert table["squire"] > 0.5 > table["champion"]
    assert json.loads(json.dumps(table.to_dict()))["rows"] == table.rows
    assert table.to_pandas().to_dict("records") == table.to_polars().to_dicts() == table.rows
    assert "winner=first" in repr(table)


def test_an_error_says_which_cell_it_came_from():
    with pytest.raises(rw.CharacterError, match=r"first.might=11"):
        rw.sweep(DUEL, {"first.might": [10, 11]}, **FIRST_WINS)
    for method in ("auto", "simulate"):
        with pytest.raises(rw.RefusedError, match="max_rounds=-1"):
            rw.sweep(DUEL, {"max_rounds": [2, -1, 3]}, method=method, **FIRST_WINS)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (None, "give a grid"),
        ({"frist.might": [1]}, "did you mean 'first'"),
        ({"first.mihgt": [1]}, "did you mean 'might'"),
        ({"first.might": []}, "has no values"),
        ({"first.might": 3}, "list or range"),
        ({"value": [1]}, "table's own columns"),
        ({"settings.x": [1]}, "no ruleset"),
        ({"first.might": itertools.count()}, "limit"),
        ({"first.might": range(2000), "second.might": range(2000)}, "limit"),
    ],
)
def test_a_bad_grid_is_refused(grid, message):
    with pytest.raises(rw.RollwrightError, match=message):
        rw.sweep(DUEL, grid, **FIRST_WINS)


@rw.scenario
def tangle(roll, a, b, c):
    """Uses its numbers before, beside and after its dice: under guards, in a loop, and near 64 bits."""
    total = rw.Variable(a % 3)
    with rw.when(b != 0):
        total.value += a // b % 4
    with rw.repeat(1 + c % 3) as loop:
        total.value += roll(f"{1 + b % 2}d{2 + c % 2}")
        loop.until(total.value > 4 + a % 2)
    coin = roll("1d2") == 1
    far = rw.choose(coin, a * 10**17, b * 10**17) > rw.choose(coin, c * 10**17, 0)
    return {"total": total.value + far}


def test_merging_cells_never_changes_their_odds():
    table = rw.sweep(tangle(0, 0, 0), dict.fromkeys("abc", range(-3, 4)))
    alone = [rw.odds(tangle(row["a"], row["b"], row["c"]), exact=False)["total"].mean for row in table.rows]
    assert table.columns["value"] == pytest.approx(alone)


def test_a_sweep_keeps_the_keywords_that_a_rule_gathers():
    @rw.scenario
    def total(roll, base, **bonuses):
        return {"total": base + sum(bonuses.values())}

    assert rw.sweep(total(1, luck=2, aim=3), {"base": [1, 2]}).to_numpy().tolist() == [6, 7]
