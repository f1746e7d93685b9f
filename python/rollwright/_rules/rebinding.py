"""Catches a Python local that is assigned in a guard or loop as if Python were branching or looping.

A rule's Python runs once, straight through, so `bonus = 5` under `rw.when` would set it for every trial.
"""

from __future__ import annotations

import dis
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from types import FrameType

from rollwright._rules.trace import Trace, rule_error
from rollwright._rules.values import Value

_PLAIN = (int, float, Fraction, str)


@contextmanager
def watching_locals(trace: Trace, frame: FrameType, *, loop: bool) -> Iterator[None]:
    before, start = dict(frame.f_locals), frame.f_lasti
    yield
    for name, value in list(frame.f_locals.items()):
        if name not in before:
            trace.block_locals.add((frame.f_code, name))
        elif value is before[name] or (frame.f_code, name) in trace.block_locals:
            continue
        elif loop and isinstance(value, (Value, *_PLAIN)) and _read_first(frame, name, start):
            raise rule_error(f"`{name}` would not carry over from round to round. {_advice(name)}")
        elif not loop and isinstance(value, _PLAIN) and _read_first(frame, name, frame.f_lasti):
            raise rule_error(f"`{name}` would change whether or not the condition holds. {_advice(name)}")


def _advice(name: str) -> str:
    return f"Write `{name} = rw.Variable(...)` before the block, and use `{name}.value`"


def _read_first(frame: FrameType, name: str, offset: int) -> bool:
    """Whether the code after `offset` reads the local before it assigns it."""
    for instruction in dis.get_instructions(frame.f_code):
        if instruction.offset <= offset or not (
            "FAST" in instruction.opname or "DEREF" in instruction.opname
        ):
            continue
        # Newer Pythons fuse two accesses, as in STORE_FAST_LOAD_FAST.
        names = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
        verbs = [word for word in instruction.opname.split("_") if word in ("LOAD", "STORE")]
        for verb, accessed in zip(verbs, names, strict=False):
            if accessed == name:
                return verb == "LOAD"
    return False
