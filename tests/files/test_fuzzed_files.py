"""Whatever is in a file, reading it gives characters or one of our own errors."""

import csv
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

import rollwright as rw

EXAMPLES = Path(__file__).parents[2] / "examples" / "characters"
KEYS = {game: list(rw.json_schema(game)["properties"]) for game in rw.rulesets()}
quick = settings(max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

inner_keys = st.sampled_from(
    ["name", "damage", "target", "amount", "modifiers", "points", "rounds", "until", "slot", "layer", "dodge"]
)
scalars = st.one_of(
    st.integers(-2, 20),
    st.integers(),
    st.floats(),
    st.booleans(),
    st.none(),
    st.text(st.characters(), max_size=5),
    st.sampled_from(["1d6", "strength", "@points", "dwarf", "1/0", "\ud800", 2**63, 10**30]),
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(inner_keys, inner, max_size=3),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check_file(path, content):
    """What loads can be saved over itself, and is then the same."""
    path.write_bytes(content)
    try:
        character = rw.load(path)
    except rw.RollwrightError:
        return
    rw.save(character, path)
    assert rw.load(path) == character


@quick
@given(st.sampled_from(sorted(EXAMPLES.glob("*.*"))), st.data())
def test_damaged_samples(folder, sample, data):
    content = sample.read_bytes()
    at = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.binary(max_size=3) | st.text('"[]{}=,.#\n\r 019-', max_size=3).map(str.encode))
    content = content[:at] + patch + content[at + data.draw(st.integers(0, 8)) :]
    if sample.suffix == ".toml":
        return check_file(folder / "a.toml", content)
    (folder / "a.csv").write_bytes(content)
    with suppress(rw.RollwrightError):
        assert all(each.ruleset.name == "strife" for each in rw.load_roster(folder / "a.csv", "strife"))


@quick
@given(st.sampled_from(list(KEYS)), st.data())
def test_any_value_under_any_key(folder, game, data):
    fields = data.draw(st.dictionaries(st.sampled_from(KEYS[game]), values, min_size=1, max_size=2))
    check_file(folder / "a.json", json.dumps({"ruleset": game} | fields).encode())


@quick
@given(st.text(st.characters(exclude_categories=["Cs"])), st.sampled_from(["b.toml", "b.json"]))
def test_any_name_survives(folder, name, file):
    character = rw.ruleset("strife").character(name=name, weapon={"name": name}, effects={f"x{name}": {}})
    rw.save(character, folder / file)
    assert rw.load(folder / file) == character


letters = st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('\n,;"')
# A row named "Total" or the like is refused, so none of these is a plain word.
names = st.text(letters, max_size=8).map(lambda name: name and f"{name}2")


@quick
@given(st.lists(st.tuples(names, st.integers(0, 20)), max_size=4), st.sampled_from(",;\t"))
def test_any_roster_that_a_spreadsheet_writes(folder, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("Name", "STR"), *rows])
    (folder / "b.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
    loaded = rw.load_roster(folder / "b.csv", "strife")
    assert [(each.name, each.strength) for each in loaded] == [(name.strip(), score) for name, score in rows]
