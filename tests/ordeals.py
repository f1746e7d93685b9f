"""Rules that are long, deep or endless, and a way to try them where a crash or a hang spares the tests."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent
from typing import Literal

import rollwright as rw

PATIENCE = 120
"""Seconds after which a child is taken to hang."""


@rw.scenario
def nested_loops(roll, rounds: int, dice: str = "1d6", noted: Literal[True, False] = False):
    value = rw.Variable(1)
    with rw.repeat(rounds), rw.repeat(rounds):
        value.value = (value.value * 3 + roll(dice)) % 1_000_003
        if noted:
            rw.note("again")
    return {"value": value.value}


@rw.scenario
def nested_guards(roll, depth: Literal[300]):
    reached = rw.Variable(False)
    with ExitStack() as guards:
        for _ in range(depth):
            guards.enter_context(rw.when(roll("1d100") > 1))
        reached.value = True
    return {"reached": reached.value}


@rw.scenario
def deep_loops(roll, depth: Literal[32, 33], rounds: int):
    total = rw.Variable(0)
    with ExitStack() as loops:
        for _ in range(depth):
            loops.enter_context(rw.repeat(rounds))
        total.value += roll("1d2")
    return {"total": total.value}


@rw.scenario
def long_chain(roll):
    value = roll("1d6")
    for step in range(3000):
        value = (value * 3 + step) % 101
    return {"value": value}


def start(script, **options):
    """Runs a script in a new interpreter, which has `rw` and the names of this module."""
    opening = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from ordeals import *\n"
    # A BLAS thread for each core would use up a capped address space.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", opening + dedent(script)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, **options)


def output_of(script, given=b""):
    with start(script, stdin=subprocess.PIPE) as child:
        try:
            output, _ = child.communicate(given, PATIENCE)
        finally:
            child.kill()
    assert child.returncode == 0
    return output
