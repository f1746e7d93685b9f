"""Finding plugins, house rules, and what happens when plugins are broken or at odds."""

import itertools
import pickle
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

import rollwright as rw
from games import brawl

BUILT_IN = ["basic", "echelon", "percentile", "strife", "surge"]
LUCK = """
import rollwright as rw

@rw.hookimpl
def rollwright_stats(ruleset):
    return {"luck": rw.stat(1, 6)} if ruleset.name == "strife" else None
"""


def run_with(tmp_path, plugins, script):
    """Runs a script in a fresh process, with each (distribution, entry point, source) installed."""
    for distribution, name, source in plugins:
        (tmp_path / f"{distribution}.py").write_text(source)
        (info := tmp_path / f"{distribution}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[rollwright]\n{name} = {distribution}\n")
    program = "import sys, rollwright as rw\n" + textwrap.dedent(script)
    ran = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_broken_plugins_are_named_and_stop_no_other(tmp_path):
    plugins = [
        ("crashes", "crashing", "import rollwright\n1 / 0"),
        ("exits", "exiting", "raise SystemExit(3)"),
        ("too_new", "future", "ROLLWRIGHT_API = 99"),
        ("misspelt", "typo", LUCK.replace("rollwright_stats", "rollwright_stat")),
        ("twin_one", "twin", LUCK),
        ("twin_two", "twin", LUCK),
    ]
    script = """
        print(rw.rulesets())
        print(*(plugin.problem for plugin in rw.installed_plugins() if plugin.problem), sep="\\n")
    """
    listed, crashing, exiting, future, twin, typo = run_with(tmp_path, plugins, script).splitlines()
    assert listed == str(BUILT_IN)
    assert "'crashing' failed to import" in crashing
    assert "crashes.py:2: ZeroDivisionError" in crashing
    assert "'exiting' failed to import" in exiting
    assert "'future' needs plugin API version 99" in future
    assert "twin_one and twin_two both install" in twin
    assert "'typo' is not valid: unknown hook 'rollwright_stat'" in typo


def test_one_ruleset_imports_only_itself_and_house_rules_wait_to_be_asked(tmp_path):
    script = """
        plain = rw.ruleset("strife").character()
        print([name for name in sys.modules if name.startswith(("rollwright_", "luck")) and "." not in name])
        print(hasattr(plain, "luck"), rw.ruleset("strife", plugins=["Luck"]).adopt(plain).luck)
    """
    assert run_with(tmp_path, [("lucky", "luck", LUCK)], script) == "['rollwright_strife']\nFalse 1\n"


def house_rule(name, hook, members):
    return SimpleNamespace(**{"__name__": name, hook: rw.hookimpl(lambda ruleset: members)})


@rw.derived
def max_hp(self):
    return brawl.Knight.max_hp(self) + 100


@rw.action
def attack(self, roll, target):
    roll(brawl.Knight.attack(self, target))
    return roll(brawl.Knight.attack(self, target))


TOUGH = house_rule("tough", "rollwright_derivations", [rw.replaces(max_hp)])
FLURRY = house_rule("flurry", "rollwright_actions", [rw.replaces(attack)])
LUCKY = house_rule("lucky", "rollwright_stats", {"luck": rw.stat(1, 6), "might": rw.replaces(rw.stat(1, 30))})


@pytest.mark.parametrize("plugins", list(itertools.permutations([TOUGH, FLURRY, LUCKY])))
def test_house_rules_add_and_replace_in_any_order(plugins):
    plain = brawl.rollwright_ruleset()
    knight = rw.ruleset(plain, plugins=plugins).character(might=20, luck=6)
    assert (knight.max_hp, knight.luck) == (150, 6)
    assert rw.roll(knight.attack(knight), faces=[1, 1, 1, 2])["target.hp"] == 150 - 11 - 12
    assert plain.character().max_hp == 16


def test_a_house_rule_can_replace_a_method_such_as_the_turn_order():
    def turn_order(self, roll):
        return (self.might,)

    swift = house_rule("swift", "rollwright_actions", [rw.replaces(turn_order)])
    knight = rw.ruleset(brawl.rollwright_ruleset(), plugins=[swift]).character
    assert rw.roll(rw.duel(knight(hp=1), knight(might=4)), faces=[20, 1])["winner"] == "second"


@pytest.mark.parametrize(
    ("plugins", "complaint"),
    [
        (
            [TOUGH, house_rule("also", "rollwright_derivations", [rw.replaces(max_hp)])],
            "'also' and 'tough' both",
        ),
        ([house_rule("bold", "rollwright_derivations", [max_hp])], r"'bold' both define max_hp; mark it"),
        ([house_rule("odd", "rollwright_stats", {"mite": rw.replaces(rw.stat())})], "did you mean 'might'"),
        ([house_rule("odd", "rollwright_stats", {"max_hp": rw.replaces(rw.stat())})], "different kind"),
        ([house_rule("odd", "rollwright_actions", [max_hp])], "cannot take it"),
        ([house_rule("idle", "rollwright_actions", None)], "'idle' has nothing for the ruleset 'brawl'"),
    ],
)
def test_clashes_name_the_plugins(plugins, complaint):
    for order in (plugins, plugins[::-1]):
        with pytest.raises(rw.PluginError, match=complaint):
            rw.ruleset(brawl.rollwright_ruleset(), plugins=order)


def test_a_single_file_runs_only_when_given_as_a_path():
    assert rw.ruleset(Path(brawl.__file__)).character(might=5).max_hp == 20
    with pytest.raises(rw.UsageError, match="pass Path"):
        rw.ruleset(brawl.__file__)


def test_unknown_rulesets_and_settings_suggest_the_nearest():
    with pytest.raises(rw.UnknownNameError, match="did you mean 'strife'"):
        rw.ruleset("strive")
    with pytest.raises(rw.UnknownNameError, match="did you mean 'triple_counts_as_double'"):
        rw.ruleset("strife", triple_count_as_double=True)
    with pytest.raises(rw.UsageError, match="triple_counts_as_double: should be a valid boolean"):
        rw.ruleset("strife", triple_counts_as_double="perhaps")


@pytest.mark.parametrize("name", BUILT_IN)
def test_generated_characters_are_seeded_legal_and_picklable(name):
    game = rw.ruleset(name)
    characters = [game.generate(seed=seed) for seed in range(20)]
    assert [character.creation_problems() for character in characters] == [[]] * 20
    assert len(set(characters)) > 10
    assert game.generate(seed=3) == characters[3] == pickle.loads(pickle.dumps(characters[3]))
    attack = characters[0].attack(target=characters[1])
    assert rw.roll(pickle.loads(pickle.dumps(attack)), seed=1) == pickle.loads(
        pickle.dumps(rw.roll(attack, seed=1))
    )
