"""`completion` and `--version`."""

from __future__ import annotations

from argparse import Action, Namespace
from importlib.metadata import version as version_of

import shtab

from rollwright._cli.grammar import build_parser
from rollwright._plugins.discovery import rulesets


def completion(options: Namespace) -> None:
    installed = rulesets()

    def annotate(action: Action) -> None:
        if action.metavar == "RULESET":
            action.choices = installed
        elif action.metavar in ("FILE", "WORD", "FIRST", "SECOND", "RIVAL", "PLUGIN"):
            vars(action)["complete"] = shtab.FILE

    print(shtab.complete(build_parser(annotate=annotate), options.shell))


def version(options: Namespace) -> None:
    print(f"rollwright {version_of('rollwright')}")
