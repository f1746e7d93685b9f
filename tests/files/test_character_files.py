"""Loading and saving: what goes in comes out, and a person's file stays theirs."""

import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

import rollwright as rw
from rollwright._files.header import FORMAT_VERSION

SAMPLES = sorted((Path(__file__).parents[2] / "examples" / "characters").glob("*.toml"))
FIXTURES = Path(__file__).parent / "fixtures"
BOTH = pytest.mark.parametrize("suffix", [".toml", ".json"])

strife = rw.ruleset("strife")


class Android(rw.Character):
    """Its fields have the names that a careless file format would take for itself."""

    version: int = rw.stat(0, 99, default=1)
    format: str = "humanoid"
    plugins: tuple[str, ...] = ()
    format_version: int = 7
    owner: str | None = "nobody"


class Grit:
    @staticmethod
    @rw.hookimpl
    def rollwright_stats():
        return {"grit": rw.stat(0, 5, default=1)}


def androids(**options):
    return rw.Ruleset("androids", character=Android, **options)


def written(path, text):
    path.write_bytes(text.encode())
    return path


@BOTH
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_samples_are_legal_and_survive_a_fight_and_a_round_trip(sample, suffix, tmp_path):
    character, path = rw.load(sample), tmp_path / f"copy{suffix}"
    assert character.creation_problems() == []
    schema = rw.json_schema(character.ruleset)
    jsonschema.validate(tomllib.loads(sample.read_text()), schema)
    for each in (character, *rw.roll(rw.duel(character, character, max_rounds=3), seed=1).after.values()):
        rw.save(each, path)
        assert rw.load(path) == each
        jsonschema.validate((json if suffix == ".json" else tomllib).loads(path.read_text()), schema)


def test_every_ruleset_has_two_samples():
    names = [rw.load(sample).ruleset.name for sample in SAMPLES]
    assert {names.count(name) for name in ("basic", "echelon", "percentile", "strife", "surge")} == {2}


@BOTH
@pytest.mark.parametrize("name", ["basic", "echelon", "percentile", "strife", "surge"])
def test_random_characters_can_be_saved_over_one_another(name, suffix, tmp_path):
    for seed in range(6):
        character = rw.ruleset(name).generate(seed)
        rw.save(character, tmp_path / f"one{suffix}")
        assert rw.load(tmp_path / f"one{suffix}") == character


@BOTH
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_version_still_loads(version, suffix):
    veteran = rw.load(FIXTURES / f"format-{version}{suffix}")
    assert (veteran.strength, veteran.base("strength"), veteran.hp, veteran.max_hp) == (17, 15, 7, 24)
    assert (veteran.armor, veteran.effects["blessing"].rounds) == (9, 3)
    assert veteran.settings.triple_counts_as_double


@BOTH
def test_a_modified_stat_is_saved_without_its_modifiers(suffix, tmp_path):
    veteran = rw.load(FIXTURES / "format-1.toml")
    rw.save(veteran, tmp_path / f"v{suffix}")
    assert rw.load(tmp_path / f"v{suffix}") == veteran


TYPED = """\
# The door-breaker
Ruleset = "Strife"
STR = 15   # rolled
race = "dwarf"
worn = [
    # bought in town
    { slot = "chest", layer = "base", armor = 5 },  # patched
]

[weapon]  # an heirloom
damage = "1d8 # slashing"

[effects.Blessing]
rounds = 2  # from the shrine
# last words"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_keeps_what_a_person_typed(newline, tmp_path):
    path = written(tmp_path / "hero.toml", TYPED.replace("\n", newline))
    hero = rw.load(path)
    changed = hero.replace(hp=3, strength=16, worn=[hero.worn[0].replace(armor=4)])
    rw.save(changed, path)
    expected = TYPED.replace("STR = 15", "STR = 16").replace("armor = 5", "armor = 4").split("\n")
    lines = path.read_bytes().decode().split(newline)
    added = ["ruleset-version = 1", "format-version = 1", "hp = 3", ""]
    assert [line for line in lines if line not in added] == [
        line.replace("Strife", "strife") for line in expected if line
    ]
    assert rw.load(path) == changed


def test_a_comment_outlives_its_value(tmp_path):
    path = written(tmp_path / "hero.toml", TYPED)
    bare = rw.load(path).replace(effects={}, worn=[])
    rw.save(bare, path)
    assert rw.load(path) == bare
    for comment in ("bought in town", "patched", "from the shrine", "last words", "slashing"):
        assert path.read_text().count(f"# {comment}") == 1


def test_a_full_pool_follows_an_edited_stat(tmp_path):
    path = tmp_path / "hero.toml"
    rw.save(strife.character(stamina=14), path)
    written(path, path.read_text().replace("stamina = 14", "stamina = 8"))
    assert rw.load(path).hp == 8


@BOTH
def test_a_games_fields_never_clash_with_the_files_keys(suffix, tmp_path):
    android = androids().character(version=40, format="spider", plugins=["wifi"], format_version=9)
    rw.save(android, tmp_path / f"a{suffix}")
    assert rw.load(tmp_path / f"a{suffix}", ruleset=androids()) == android


def test_what_toml_cannot_hold_is_refused_rather_than_lost(tmp_path):
    free = androids().character(owner=None)
    with pytest.raises(rw.FileError, match="try JSON"):
        rw.save(free, tmp_path / "a.toml")
    rw.save(free, tmp_path / "a.json")
    assert rw.load(tmp_path / "a.json", ruleset=androids()).owner is None


def test_migrations_run_in_order_and_the_next_save_is_current(tmp_path):
    migrations = {
        1: lambda fields: {"model": fields.pop("mark") * 2, **fields},
        3: lambda fields: {"version": fields.pop("model") + 1, **fields},
    }
    game = androids(version=4, migrations=migrations)
    path = written(tmp_path / "a.toml", '# old\nruleset = "androids"\nruleset-version = 1\nmark = 5\n')
    android = rw.load(path, ruleset=game)
    assert android.version == 11
    rw.save(android, path)
    assert tomllib.loads(path.read_text())["ruleset-version"] == 4
    assert path.read_text().startswith("# old\n")
    assert rw.load(path, ruleset=game) == android
    with pytest.raises(rw.FileError, match="migration from version 1 failed: KeyError"):
        rw.load(written(path, 'ruleset = "androids"\nruleset-version = 1'), ruleset=game)


def test_house_rules_are_recorded_and_must_be_there_to_load(tmp_path):
    gritty, path = rw.ruleset("strife", plugins=[Grit]), tmp_path / "hero.toml"
    rw.save(gritty.character(grit=4), path)
    assert rw.load(path, ruleset=gritty).grit == 4
    with pytest.raises(rw.FileError, match="unknown plugin 'Grit'"):
        rw.load(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('ruleset = "strife"\nformat-version = 2\nsettings = 5', "upgrade Rollwright"),
        ('ruleset = "strife"\nruleset-version = 99', "upgrade the ruleset"),
        ('[project]\nname = "other"', "names no ruleset|not a character file"),
        ('# notes\nruleset = "strife', "not valid TOML"),
    ],
)
def test_a_file_that_is_not_ours_to_change_is_left_untouched(text, cause, tmp_path):
    path = written(tmp_path / "hero.toml", text)
    with pytest.raises(rw.FileError, match=cause):
        rw.load(path)
    with pytest.raises(rw.FileError, match=cause):
        rw.save(strife.character(), path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        'ruleset = "script.py"',
        'ruleset = "script"',
        'ruleset = "strife"\nruleset-plugins = ["script.py"]',
        'ruleset = "strife"\nruleset-plugins = ["script"]',
        'ruleset = "strife"\nsettings = { plugins = ["script.py"] }',
    ],
)
def test_a_file_never_runs_code(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    written(tmp_path / "script.py", "open('ran', 'w').close()")
    with pytest.raises(rw.FileError):
        rw.load(written(tmp_path / "hero.toml", text))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.toml", b"", "is empty"),
        ("a.toml", b"ruleset = strife", "Text goes in quotes"),
        ("a.toml", "ruleset = “strife”".encode(), "straight quotes"),
        ("a.toml", b'ruleset = "strife"\nname = "Zo\xeb"', "line 2: this is not UTF-8"),
        ("a.toml", 'ruleset = "strife"'.encode("utf-16"), "not UTF-8"),
        ("a.toml", b'ruleset = "strif"', "did you mean 'strife'"),
        ("a.toml", b'ruleset = "strife"\nstrenght = 3', "did you mean 'strength'"),
        ("a.toml", b'ruleset = "strife"\nSTR = 3\nstrength = 4', "given twice"),
        ("a.json", b'{"ruleset": "strife", "level": 1, "level": 2}', "'level' is given twice"),
        ("a.json", b"[]", "one character"),
        ("a.json", b"[" * 100_000, "nested more than"),
        ("a.toml", b"a = " + b"[" * 100_000, "nested more than|not valid TOML"),
        ("a.yaml", b"ruleset: strife", r"\.toml or \.json"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(rw.FileError, match=cause) as caught:
        rw.load(tmp_path / name)
    assert name in str(caught.value)


def test_a_bad_character_is_a_value_error_with_every_problem(tmp_path):
    with pytest.raises(rw.CharacterError) as caught:
        rw.load(written(tmp_path / "a.toml", '\ufeffruleset = "strife"\nstrength = 99\nlevel = 0'))
    assert len(caught.value.problems) == 2


def test_the_ruleset_can_be_given_but_not_contradicted(tmp_path):
    assert rw.load(written(tmp_path / "a.toml", "strength = 4"), ruleset="strife").strength == 4
    with pytest.raises(rw.FileError, match="its ruleset is 'surge', not 'strife'"):
        rw.load(written(tmp_path / "a.toml", 'ruleset = "surge"'), ruleset=strife)


def test_oversized_files_are_refused_both_ways(tmp_path):
    with pytest.raises(rw.LimitError, match="1 MB"):
        rw.load(written(tmp_path / "a.toml", "#" * 1_000_001))
    with pytest.raises(rw.LimitError, match="too large"):
        rw.save(strife.character(name="x" * 1_000_000), tmp_path / "b.json")


@pytest.mark.parametrize("change", [{"strength": 21}, {"strenght": 3}, {"ruleset": "surge"}, {"race": 3}])
def test_the_schema_refuses_what_loading_does(change):
    validator = jsonschema.Draft202012Validator(rw.json_schema("strife"))
    assert validator.is_valid({"ruleset": "strife", "STR": 20, "race": "dwarf"})
    assert not validator.is_valid({"ruleset": "strife"} | change)


@BOTH
def test_text_that_is_not_unicode_is_refused(suffix, tmp_path):
    with pytest.raises(rw.FileError, match="not valid Unicode"):
        rw.save(strife.character(name="\udcff"), tmp_path / f"a{suffix}")


def test_fields_inside_a_table_match_in_any_case_and_keep_their_spelling(tmp_path):
    text = """ruleset = "strife"
Weapon = { Damage = "2d6", NAME = "Axe" }
Worn = [{ Slot = "head", Layer = "base", Armor = 2 }]
effects.Cursed = { Rounds = 3, Modifiers = [{ Target = "strength", Amount = -2 }] }
"""
    ogre = rw.load(path := written(tmp_path / "ogre.toml", text))
    assert (ogre.weapon.damage, ogre.weapon.name, ogre.armor, ogre.strength) == ("2d6", "Axe", 2, 8)
    rw.save(changed := ogre.replace(weapon=ogre.weapon.replace(damage="1d12")), path)
    assert 'Damage = "1d12"' in path.read_text()
    assert rw.load(path) == changed
    with pytest.raises(rw.FileError, match=r"weapon\.damage is given twice"):
        rw.load(written(path, text.replace("NAME", "damage")))
