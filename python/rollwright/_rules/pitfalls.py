"""Catches Python that is written in a guard or loop as if Python itself were branching or looping.

A rule's Python runs once, straight through. So under `rw.when`, `bonus = 5` would set it for every trial,
and `return` would end every trial.
"""

from __future__ import annotations

import ast
import dis
import linecache
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from types import FrameType

from rollwright._rules.trace import Trace, is_authors, rule_error
from rollwright._rules.values import Value

_PLAIN = (int, float, Fraction, str)


@contextmanager
def watching_block(trace: Trace, frame: FrameType, *, loop: bool) -> Iterator[None]:
    """Refuses a block in `frame` that jumps out, or that changes a local as if it ran conditionally."""
    if not is_authors(frame):
        yield
        return
    source = "".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals))
    if jump := _jumps_out(source).get(frame.f_lineno):
        raise rule_error(
            f"`{jump}` cannot leave this block, since its Python runs for every trial. Guard the rest with "
            "`rw.when(rw.not_(condition))`, pick results with `rw.choose`, or end a loop with `loop.until`"
        )
    before, start = dict(frame.f_locals), frame.f_lasti
    contents = {name: _contents(value) for name, value in before.items()}
    yield
    # What a block makes from rule values is caught when it is used outside. A loop would not carry it.
    suspect = (Value, *_PLAIN) if loop else _PLAIN
    for name, value in list(frame.f_locals.items()):
        born_at = trace.block_locals.get((frame.f_code, name))
        if name not in before:
            trace.block_locals[frame.f_code, name] = start
        elif value is before[name]:
            now = _contents(value).items()
            if any(isinstance(item, suspect) and contents[name].get(key) is not item for key, item in now):
                raise _changed(f"an entry of `{name}`", loop=loop)
        elif born_at == start or (born_at is not None and not isinstance(before[name], _PLAIN)):
            continue
        elif isinstance(value, suspect) and _read_first(frame, name, start if loop else frame.f_lasti):
            raise _changed(f"`{name}`", loop=loop)


def _changed(what: str, *, loop: bool) -> Exception:
    fault = (
        "would not carry over from round to round"
        if loop
        else "would change whether or not the condition holds"
    )
    return rule_error(f"{what} {fault}. Make it an `rw.Variable(...)` before the block, and use its `.value`")


def _contents(value: object) -> dict[object, object]:
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, list):
        return dict(enumerate(value))
    return {item: item for item in value} if isinstance(value, set) else {}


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


@lru_cache(maxsize=32)
def _jumps_out(source: str) -> dict[int, str]:
    """By the lines of its heading, the statement that jumps out of each `with` block that has one."""
    try:
        blocks = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.With)]
    except SyntaxError:
        return {}
    jumps = [(block, next(_jumps_in(block, in_loop=False), "")) for block in blocks]
    return {
        line: jump
        for block, jump in jumps
        if jump
        for line in range(block.lineno, block.items[-1].context_expr.lineno + 1)
    }


def _jumps_in(node: ast.AST, *, in_loop: bool) -> Iterator[str]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) or (isinstance(child, ast.Break | ast.Continue) and not in_loop):
            yield type(child).__name__.lower()
        elif not isinstance(child, ast.FunctionDef | ast.expr):
            yield from _jumps_in(child, in_loop=in_loop or isinstance(child, ast.For | ast.While))
