"""Rosters, as spreadsheets really save them."""

import gc

import pytest

import rollwright as rw

strife = rw.ruleset("strife")
CLEAN = "name,strength,weapon.damage\nGuard,13,1d8\nZoë,9,2d4\n"
PARTY = [
    strife.character(name="Guard", strength=13, weapon={"damage": "1d8"}),
    strife.character(name="Zoë", strength=9, weapon={"damage": "2d4"}),
]


@pytest.fixture
def load(tmp_path):
    def loaded(text, ruleset="strife", **options):
        (tmp_path / "party.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return rw.load_roster(tmp_path / "party.csv", ruleset=ruleset, **options)

    return loaded


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "headings": CLEAN.replace("name,strength,weapon.damage", "NAME:,Str,Weapon.DAMAGE"),
    "blank rows": "\n,,\n" + CLEAN.replace("\nZ", "\n,,\n\nZ") + ",,\n",
    "title": "Name,The night watch,\nSession 4; level, 2\n\n" + CLEAN,
    "blank columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("\nZ", "\nname,strength,weapon.damage\nZ"),
    "decimals": CLEAN.replace(",", ";").replace("13", "13,00").replace("9", "+9.0"),
    "quotes": CLEAN.replace("Guard,13", '"Guard", "13"'),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_same_party_however_it_was_saved(text, load):
    assert load(text) == PARTY


def test_cells_hold_text_lists_and_defaults(load):
    worn = '"[{""slot"": ""head"", ""layer"": ""base"", ""armor"": 2}]"'
    first, second = load(f"name,level,worn,weapon.name\n007,,{worn},[old] axe\n[red]x,3\n")
    assert (first.name, first.level, first.armor, first.weapon.name) == ("007", 1, 2, "[old] axe")
    assert (second.name, second.level) == ("[red]x", 3)


def test_a_heading_can_name_a_key(load):
    (envoy,) = load('charisma,Skills.Diplomacy,relationships.The Guild\n4,5,"−20"\n', "echelon")
    assert (envoy.skills, envoy.relationships) == ({"diplomacy": 5}, {"The Guild": -20})


def test_a_column_is_left_out_only_on_request(load):
    text = "name,strength,weapon.damage,Notes\nGuard,13,1d8,tall\nZoë,9,2d4,\n"
    with pytest.raises(rw.FileError, match="row 1, column D: unknown field 'Notes'"):
        load(text)
    assert load(text, ignore="notes") == PARTY


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Party\n\nname,STR\nA,3\nB,99\n", r"row 5, column B \(STR\): should be less than or equal to 20"),
        (CLEAN.replace("2d4", "2d"), r"row 3, column C \(weapon.damage\)"),
        ("name,strenght\nA,3\n", "column B: unknown field 'strenght'; did you mean 'strength'"),
        ("name,ac\nA,3\n", "'ac' is worked out"),
        ("name,STR,strength\nA,3,4\n", r"column C \(strength\) repeats column B"),
        ("name,race,race.movement\nA,elf,1\n", "another column gives race too"),
        ("name,STR\nSmith, the,3\n", "row 2, column C: '3' is under no heading"),
        ("name;level\nA;1.000\n", "could be 1 or 1000"),
        ('name,level\nA,"1,000"\n', "could be 1 or 1000"),
        ("name,level\nA,1.5\n", r"row 2, column B \(level\)"),
        (CLEAN + "Total,22,\n", "row 4: 'Total' looks like a line of totals"),
        (CLEAN + "Exported on Monday,,\n", "row 4: it has only the name"),
        ("Archer,9,1d6\n" + CLEAN, "row 1 looks like a character, but is above the header"),
        ('name,STR\n"Guard,13\nZoe,9\n', "row 2 is not valid CSV"),
        ("Guard,13\n", "found no header row"),
        ("", "is empty"),
        (CLEAN.encode("cp1252"), "line 3: this is not UTF-8"),
        ("name,STR\n" + "A,99\n" * 100, "the rows after row 21 were not checked"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_the_place_and_the_cause(text, cause, load):
    with pytest.raises(rw.FileError, match=cause):
        load(text)


def test_an_oversized_roster_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(64_000_001)
    with pytest.raises(rw.LimitError, match="64 MB"):
        rw.load_roster(tmp_path / "huge.csv", strife)


def test_loading_leaves_the_collector_as_it_was(tmp_path):
    (path := tmp_path / "party.csv").write_text("Name,STR\nOgre,99\n")
    with pytest.raises(rw.CharacterError):
        rw.load_roster(path, "strife")
    assert gc.isenabled()
