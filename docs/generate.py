"""Rewrites the parts of the manual that come from the code: each ruleset's tables, and the API reference."""

import inspect
import re
from pathlib import Path

import rollwright as rw
from rollwright import testing
from rollwright._display.reference import reference_markdown

DOCS = Path(__file__).parent
GENERATED = re.compile(r"(?<=<!-- reference -->\n).*(?=<!-- /reference -->)", re.DOTALL)

SECTIONS = {
    "[Rolling](notation.md)": ("roll Roll ActionRoll Generator Limits"),
    "[Exact odds](odds.md)": ("odds Distribution Odds"),
    "[Simulation](simulation.md)": (
        "sample simulate compare Samples NamedArray Summary Summaries Estimate Comparison"
    ),
    "[Scenarios](scenarios.md)": ("duel battle Turn sequence repeat_until"),
    "[Populations, sweeps and the optimiser](studies.md)": (
        "population Population sweep Sweep optimize Optimum Build"
    ),
    "[Files](files.md) and [pictures](pictures.md)": ("save load load_roster json_schema plot"),
    "[Writing rules](rules.md)": (
        "action scenario Action Scenario Bound Outputs Roller Dice die formula when choose repeat Loop "
        "Variable require allowed note Table min max clamp not_ all_of any_of"
    ),
    "[Characters](characters.md)": (
        "Character Record Settings stat pool choice status derived limit creation_rule effect EffectSlot "
        "Effect Item Modifier add multiply set_to floor cap Explanation AppliedModifier Amount DiceText "
        "FormulaText one_of keyed_by match_name fold_name"
    ),
    "[Plugins](plugins.md)": (
        "ruleset rulesets installed_plugins Ruleset Ruling Example hookimpl Members replaces API_VERSION"
    ),
    "Errors": " ".join(name for name in rw.__all__ if name.endswith("Error")),
}

# These are values, which have no docstring of their own.
VALUES = {
    "API_VERSION": "The version of the plugin API.",
    "Amount": "An `int` argument or field that cannot be negative.",
    "DiceText": "A `str` field that holds notation.",
    "FormulaText": "A `str` field that holds dice-free notation.",
    "Members": "What a hook adds: by name, or as a list of functions.",
    "Outputs": "What a rule returns: numbers, flags and texts by name.",
    "hookimpl": "Marks a function as a plugin's hook.",
}


# The host's packages call these across modules, so they have no underscore. They are no part of the API.
INTERNAL = {
    "Action": "bind compiled run",
    "Scenario": "bind compiled run",
    "Bound": "args compiled inputs keywords plan rule run_in",
    "Population": "bind_rows",
    "Ruleset": "provided_by",
}


def summary(thing):
    if inspect.isclass(thing) and (thing.__doc__ or "").startswith(f"{thing.__name__}("):
        return ""  # Python's stand-in for a missing docstring.
    return " ".join(inspect.cleandoc(thing.__doc__ or "").partition("\n\n")[0].split()).replace("|", r"\|")


def call(name, function):
    """The name and its parameters, without annotations."""
    parameters = [
        each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")
    ]
    if isinstance(function, rw.Scenario):
        del parameters[0]  # Callers do not pass `roll`.
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return name + re.sub(r"=<[^>]*>|=Ellipsis", "=...", str(bare))


def members_of(kind):
    own = [ancestor for ancestor in reversed(kind.__mro__) if ancestor.__module__.startswith("rollwright")]
    found = {name: member for ancestor in own for name, member in vars(ancestor).items()}
    left_out = [*INTERNAL.get(kind.__name__, "").split(), *getattr(kind, "_fields", ())]
    for name, member in sorted(found.items()):
        if name.startswith(("_", "model_")) or name in left_out:
            continue
        if isinstance(member, rw.Action):
            yield f".{name}({', '.join(member.signature.parameters)})", summary(member)
        elif inspect.isroutine(function := getattr(member, "__func__", member)) and callable(function):
            yield call(f".{name}", function), summary(function)
        elif inspect.isdatadescriptor(member) or hasattr(member, "func"):
            yield f".{name}", summary(member)


def rows_for(name, thing):
    if name in VALUES:
        yield f"**`{name}`**", VALUES[name]
    elif not inspect.isclass(thing):
        yield f"**`{call(name, thing)}`**", summary(thing)
    else:
        listings = ("model_fields", "__dataclass_fields__", "_fields")
        fields = [field for listing in listings for field in getattr(thing, listing, ()) if field[0] != "_"]
        listed = f"Fields: `{'`, `'.join(fields)}`." if fields else ""
        yield f"**`{name}`**", f"{summary(thing)} {listed}".strip()
        if not issubclass(thing, Exception):
            inherited = (
                dict(members_of(rw.Record)) if issubclass(thing, rw.Record) and thing is not rw.Record else {}
            )
            own = {member: about for member, about in members_of(thing) if inherited.get(member, 0) != about}
            yield from ((f"`{member}`", about) for member, about in own.items() if about)
            if plain := [f"`{member}`" for member, about in own.items() if not about]:
                yield ", ".join(plain), ""


def api_reference():
    sections = {
        title: [(name, getattr(rw, name)) for name in names.split()] for title, names in SECTIONS.items()
    }
    listed = {name for members in sections.values() for name, _ in members}
    assert listed == set(rw.__all__), f"not in both the API and its reference: {listed ^ set(rw.__all__)}"
    sections["`rollwright.testing`"] = [(name, getattr(testing, name)) for name in testing.__all__]
    for title, members in sections.items():
        yield f"\n## {title}\n\n| Name | What it is |\n|---|---|"
        yield from (f"| {entry} | {about} |" for member in members for entry, about in rows_for(*member))
    yield "\n"


def pages():
    """Each page with generated parts, and the text that it should have."""
    parts = {
        DOCS / "rulesets" / f"{name}.md": f"\n{reference_markdown(rw.ruleset(name)).strip()}\n\n"
        for name in rw.rulesets()
    }
    parts[DOCS / "api.md"] = "\n".join(api_reference())
    for page, part in parts.items():
        if page.exists():
            yield page, GENERATED.sub(lambda _, part=part: part, page.read_text("utf-8"))


if __name__ == "__main__":
    for page, text in pages():
        page.write_text(text, "utf-8")
