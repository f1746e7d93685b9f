"""Plots hold the results' own numbers."""

import sys

import pytest

import rollwright as rw

pyplot = pytest.importorskip("matplotlib.pyplot")


@pytest.fixture(autouse=True)
def no_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def test_a_distribution_is_bars():
    assert [bar.get_height() for bar in rw.odds("2d2").plot().patches] == [0.25, 0.5, 0.25]


def test_several_are_lines_with_a_legend():
    axes = rw.plot({"_d2": rw.odds("1d2"), r"$\oops$": rw.odds("2d2")}, at_least=True)
    axes.figure.canvas.draw()
    assert [list(line.get_ydata()) for line in axes.lines] == [[1, 0.5], [1, 0.75, 0.25]]
    assert len(axes.get_legend().get_texts()) == 2


def test_each_output_has_a_panel():
    hero = rw.ruleset("strife").character()
    for results in (rw.odds(hero.attack(target=hero)), rw.simulate(hero.attack(target=hero), 1000, seed=1)):
        panels = results.plot().axes
        assert [panel.get_xlabel() for panel in panels] == ["hit", "critical", "damage"]
        assert panels[0].patches[1].get_height() == pytest.approx(results["hit"][True])


def test_a_comparison_shows_both_estimates():
    comparison = rw.compare("1d6", "1d8", 1000, seed=1)
    points = [container[0].get_ydata()[0] for container in comparison.plot().containers]
    assert points == [comparison.first, comparison.second]


def test_a_sweep_is_lines_or_a_heat_map():
    sweep = rw.sweep("@a * 10 + @b", {"a": [3, 1, 2], "b": [0, 5]})
    assert [list(line.get_ydata()) for line in sweep.plot().lines] == [[10, 20, 30], [15, 25, 35]]
    assert sweep.plot(kind="heatmap").images[0].get_array().tolist() == [[30, 10, 20], [35, 15, 25]]
    with pytest.raises(rw.UsageError, match="two axes"):
        rw.sweep("@a", {"a": [1, 2]}).plot(kind="heatmap")


def test_without_matplotlib_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(rw.UsageError, match=r"rollwright\[plot\]"):
        rw.odds("1d6").plot()
