"""Each command, run in this process on a copy of the sample characters."""

import csv
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import rollwright as rw
from rollwright._cli import main
from rollwright._cli.commands import COMMANDS
from rollwright._plugins.discovery import InstalledPlugin

ROOT = Path(__file__).parents[2]
ATTACK = "minotaur.toml attack --target halfling.toml"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples" / "characters", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def ran(line, code=0):
        """Standard output if all went well, and otherwise the error."""
        try:
            returned = main(shlex.split(line))
        except SystemExit as exit:
            returned = exit.code
        out, err = capsys.readouterr()
        assert returned == code, err
        return err if code else out

    return ran


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_help_work(name, run):
    help_text = run(f"{name} --help")
    for example in COMMANDS[name].examples:
        assert f"rollwright {name} {example}".strip() in help_text
        printed = run(f"{name} {example}")
        assert printed
        assert "\x1b" not in printed


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "completion"])
def test_every_command_writes_json(name, run):
    assert json.loads(run(f"{name} {COMMANDS[name].examples[0]} --json"))


@pytest.mark.parametrize("name", [name for name in COMMANDS if "--csv" in COMMANDS[name].options])
def test_every_table_exports_csv(name, run):
    table = rows(run(f"{name} {COMMANDS[name].examples[0]} --csv"))
    assert table
    assert None not in table[0]


@pytest.mark.parametrize(
    ("words", "total"),
    [
        ("1d20 + 5 --faces 13", 18),
        ("-1d4 --faces 3", -3),
        ("-d4 -2 --faces 3", -5),
        ("1d6 --faces 3 - 1d4 --faces 3,1", 2),
        ("--faces 2 -- -d4", -2),
        ("2dF --faces -1,-1", -2),
        ("1d6+@str --faces 1 --character minotaur.toml", 16),
        ("@STR + @luck --character minotaur.toml --var luck=-2", 13),
        ("2d6r1 --dialect foundry --faces 1,2,1", 3),
        ("1d6 '# as in notes.json' --faces 4", 4),
    ],
)
def test_notation_as_people_type_it(words, total, run):
    assert json.loads(run(f"roll --json {words}"))["total"] == total


@pytest.mark.parametrize(
    "line",
    [
        "roll 9d99",
        "roll 9d99 --times 3",
        "simulate 3d6 --trials 1,000",
        "duel raider.toml smuggler.toml --narrate",
    ],
)
def test_a_random_run_reports_a_seed_that_repeats_it(line, run):
    first = run(line)
    assert run(f"{line} --seed {first.partition('seed ')[2].split()[0]}") == first


@pytest.mark.parametrize(
    ("arguments", "number"),
    [
        ("stat=strength advantage=-5 --helper halfling.toml", 15),
        ("stat=STR helpers=halfling.toml,halfling.toml", 25),
        ("--seed 1 stat=strength,agility Advantage=2", 13),
        ("'stat=[\"strength\"]' dc=12", 13),
    ],
)
def test_arguments_are_read_by_their_types(arguments, number, run):
    rolled = json.loads(run(f"roll minotaur.toml stat-test {arguments} --json"))
    assert rolled["outputs"]["target_number"] == number


def test_odds_are_exact_in_json_and_csv(run):
    assert json.loads(run("odds 4d6kh3 --json"))["outputs"]["total"]["fractions"][-1] == "7/432"
    last = rows(run("odds 4d6kh3 --csv"))[-1]
    assert (last["outcome"], last["numerator"], last["denominator"]) == ("18", "7", "432")
    assert "69/100" in run(f"odds {ATTACK} --output HIT")


def test_an_action_with_no_outputs_shows_what_it_changes(run):
    assert "actor.hp" in run("odds raider.toml take_damage amount=3")


def test_saving_writes_only_the_files_that_changed(run):
    minotaur = Path("minotaur.toml").read_text()
    run(f"roll {ATTACK} --faces 90,50,6")
    assert rw.load("halfling.toml").hp == 36
    assert "saved halfling.toml" in run(f"roll {ATTACK} --faces 90,50,6 --save")
    assert rw.load("halfling.toml").hp == 29
    assert Path("minotaur.toml").read_text() == minotaur


def test_a_spell_is_saved_on_both_sides(run):
    run("roll priest.toml cast spell=demoralize --target duellist.toml --save")
    assert rw.load("priest.toml").magic_points == 14
    assert rw.load("duellist.toml").effects["demoralize"].points == 2


def test_a_file_in_two_roles_is_not_saved_twice(run):
    before = Path("priest.toml").read_text()
    assert "two roles" in run("roll priest.toml cast spell=demoralize --target priest.toml --save", 2)
    assert Path("priest.toml").read_text() == before


def test_a_single_file_is_a_ruleset_on_the_command_line_only(run):
    shutil.copy(ROOT / "tests" / "games" / "brawl.py", "brawl.py")
    run("new brawl.py champion.toml MGT=7")
    assert "unknown ruleset 'brawl'" in run("sheet champion.toml", 3)
    run("roll champion.toml cry --ruleset brawl.py --save")
    assert "9 (base 7)" in run("sheet champion.toml --ruleset brawl.py")


def test_settings_can_be_changed_for_one_command(run):
    line = "odds envoy.toml challenge skill=charisma difficulty=10 --output success"
    assert "1/6" in run(line)
    assert "1/11" in run(f"{line} --set tier_dice=[4,6,8,11,12,20]")


def test_studies_agree_with_the_library(run):
    table = rows(
        run("sweep minotaur.toml stat_test stat=STR --over STR=4..12:4 --measure success=true --csv")
    )
    assert [float(row["value"]) for row in table] == pytest.approx([0.2, 0.4, 0.6])
    run(f"optimize {ATTACK} --measure hit --vary STR,AGIL=5..15 --total 20 --write best.json")
    assert (rw.load("best.json").agility, rw.load("best.json").strength) == (15, 5)


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("roll minotaur.toml spend pool=fury points=1", 1, "0 is left"),
        ("roll 1d", 2, "1d"),
        ("roll 1d6 --sed 1", 2, "did you mean --seed"),
        ("roll 1d6 --json --times 0", 2, "from 1 up"),
        ("simulate 1d6 --trials 1,5", 2, "--trials"),
        ("roll 1d6 --save", 2, "--save is for an action"),
        ("roll 1d6 --target halfling.toml", 2, "for an action"),
        ("roll 1d6+@x", 2, "--var NAME=VALUE"),
        ("roll minotaur.toml", 2, "name an action: .*attack"),
        ("roll minotaur.toml atack", 2, "did you mean 'attack'"),
        ("roll minotaur.toml attack", 2, "target"),
        ("roll minotaur.toml attack halfling.toml", 2, "NAME=VALUE"),
        ("roll minotaur.toml attack --target raider.toml", 2, "target must be"),
        ("roll minotaur.toml stat_test stat=STR dc=true", 2, "dc must be int"),
        (f"roll {ATTACK} --save --set triple_counts_as_double=true", 2, "--save would write"),
        ("odds 1d6 --json --csv", 2, "not allowed with"),
        ("odds 1d6 --plot odds.doc", 2, r"\.png"),
        ("sweep 1d6+@x --over x=5..1", 2, "goes up"),
        ("sheet nobody.toml", 3, "cannot read nobody.toml"),
        ("new strife minotaur.toml", 3, "--force"),
        ("new strife STR=99", 3, "strength"),
        ("roll 1000000d6", 4, "past the limit"),
        ("describe missing.py", 5, "missing.py"),
    ],
)
def test_errors_have_a_cause_and_a_code(line, code, cause, run):
    assert re.search(cause, run(line, code))


def test_a_broken_plugin_is_named_beside_the_others(run, monkeypatch):
    found = [
        InstalledPlugin("rusty", None, "it failed"),
        InstalledPlugin("strife", rw.ruleset("strife"), None),
    ]
    monkeypatch.setattr("rollwright._cli.rulesets.installed_plugins", lambda: found)
    listed = rows(run("rulesets --csv"))
    assert [(row["name"], row["kind"]) for row in listed] == [("rusty", "broken"), ("strife", "ruleset")]


@pytest.mark.parametrize("name", ["[red]x", "<b>", "=1+1", ":smile:", "\x1b[2J"])
def test_a_name_stays_text(name, run):
    rw.save(rw.ruleset("strife").character(name=name), "odd.toml")
    shown = name.replace("\x1b", r"\x1b")
    for line in ("sheet odd.toml", "roll odd.toml resist kind=holy", "odds odd.toml resist kind=holy"):
        assert run(line).startswith(shown)
    assert rows(run("sheet odd.toml --csv"))[0]["name"] == ("'=1+1" if name == "=1+1" else shown)
