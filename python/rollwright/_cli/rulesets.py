"""`rulesets`, `describe` and `schema`."""

from __future__ import annotations

from argparse import Namespace

from rollwright._cli.cast import ruleset_named
from rollwright._cli.output import say, say_json, warn
from rollwright._cli.reports import report
from rollwright._display.blocks import Code, Heading, Note, Table
from rollwright._display.reference import reference, reference_blocks, reference_markdown
from rollwright._files.schema import json_schema
from rollwright._plugins.discovery import installed_plugins


def rulesets(options: Namespace) -> None:
    records = [
        {
            "name": name,
            "kind": "ruleset" if ruleset else "broken" if problem else "house rules",
            "version": ruleset.version if ruleset else None,
            "title": ruleset.title if ruleset else None,
            "problem": str(problem) if problem else None,
        }
        for name, ruleset, problem in installed_plugins()
    ]
    rows = [
        [Code(each["name"]), str(each["version"] or ""), str(each["title"] or each["kind"])]
        for each in records
    ]
    report(
        options,
        page=lambda: [Table(["name", "version", "game"], rows, [1])],
        data=lambda: records,
        records=lambda: records,
    )
    for record in records:
        if record["problem"]:
            warn(f"warning: {record['problem']}")


def describe(options: Namespace) -> None:
    ruleset = ruleset_named(options.name, options)
    if options.markdown:
        return say(reference_markdown(ruleset).rstrip("\n"))
    title = Heading(f"{ruleset.title} ({ruleset.name}, version {ruleset.version})", level=1)
    report(
        options,
        page=lambda: [title, *([Note(ruleset.credit)] if ruleset.credit else []), *reference_blocks(ruleset)],
        data=lambda: reference(ruleset),
        records=lambda: (
            {"section": section, **entry}
            for section, entries in reference(ruleset).items()
            if isinstance(entries, list) and section != "plugins"
            for entry in entries
        ),
    )


def schema(options: Namespace) -> None:
    say_json(json_schema(ruleset_named(options.name, options)))
