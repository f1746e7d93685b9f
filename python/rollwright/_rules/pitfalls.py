"""Catches Python that is written in a guard or loop as if Python itself were branching or looping.

A rule's Python runs once, straight through. So under `rw.when`, `bonus = 5` would set it for every trial,
and `return` would end every trial.
"""

from __future__ import annotations

import ast
import dis
import linecache
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from operator import itemgetter
from types import CodeType, FrameType
from typing import Any

from rollwright._rules.trace import Trace, is_authors, rule_error
from rollwright._rules.values import Value

_PLAIN = (int, float, Fraction, str)
_MUTABLE = (dict, list, set)
_BLOCK = re.compile(r"\n([ \t]*)with\b")
_JUMP = re.compile("return|break|continue")


def watch_block(trace: Trace, frame: FrameType, *, loop: bool) -> Callable[[], None] | None:
    """Refuses a block in `frame` that jumps out. Gives the check to make on its locals once it has run."""
    if not is_authors(frame):
        return None
    code = frame.f_code
    linecache.lazycache(code.co_filename, frame.f_globals)
    if jump := _jumps_out(code, code.co_filename).get(frame.f_lineno):
        raise rule_error(
            f"`{jump}` cannot leave this block, since its Python runs for every trial. Guard the rest with "
            "`rw.when(rw.not_(condition))`, pick results with `rw.choose`, or end a loop with `loop.until`"
        )
    before, start = dict(frame.f_locals), frame.f_lasti
    contents = {name: _contents(held) for name, held in before.items() if issubclass(type(held), _MUTABLE)}

    def check() -> None:
        """Refuses a local that has changed as if the block ran conditionally."""
        # What a block makes from rule values is caught when it is used outside. A loop would not carry it.
        suspect = (Value, *_PLAIN) if loop else _PLAIN
        for name, value in list(frame.f_locals.items()):
            born_at = trace.block_locals.get((code, name))
            if name not in before:
                trace.block_locals[code, name] = start
            elif value is before[name]:
                for key, item in _contents(value).items() if name in contents else ():
                    if contents[name].get(key) is not item and isinstance(item, suspect):
                        raise _changed(f"an entry of `{name}`", loop=loop)
            elif born_at == start or (born_at is not None and not isinstance(before[name], _PLAIN)):
                continue
            elif isinstance(value, suspect) and _read_first(frame, name, start if loop else frame.f_lasti):
                raise _changed(f"`{name}`", loop=loop)

    return check


def _changed(what: str, *, loop: bool) -> Exception:
    fault = (
        "would not carry over from round to round"
        if loop
        else "would change whether or not the condition holds"
    )
    return rule_error(f"{what} {fault}. Make it an `rw.Variable(...)` before the block, and use its `.value`")


def _contents(value: dict[Any, Any] | list[Any] | set[Any]) -> dict[object, object]:
    if isinstance(value, dict):
        return dict(value)
    return dict(enumerate(value)) if isinstance(value, list) else {item: item for item in value}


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


@lru_cache(maxsize=1024)
def _jumps_out(code: CodeType, filename: str) -> dict[int, str]:
    """By the lines of its heading, the statement that jumps out of each `with` block of a function."""
    source, skipped = _source_of(code, filename), code.co_firstlineno - 1
    if not _may_jump(source):
        return {}
    alone = _parsed("if 1:" * source[0].isspace() + "\n" * skipped + source)
    # A last statement that runs on in the margin, as a long text does, has been cut short.
    if not (tree := alone or _parsed("".join(linecache.getlines(filename)))):
        return {}
    return {
        line: jump
        for block in _statements_in(tree)
        if isinstance(block, ast.With) and (jump := next(_jumps_in(block, in_loop=False), ""))
        for line in range(block.lineno, block.items[-1].context_expr.lineno + 1)
    }


def _parsed(source: str) -> ast.Module | None:
    try:
        return ast.parse(source)
    except SyntaxError:
        return None


def _source_of(code: CodeType, filename: str) -> str:
    """The function alone, since a whole module takes milliseconds to parse."""
    lines, start = linecache.getlines(filename), code.co_firstlineno - 1
    if start >= len(lines):
        return ""
    depth = len(lines[start]) - len(lines[start].lstrip())
    # Its last lines may have no code of their own.
    end = max(filter(None, map(itemgetter(2), code.co_lines())))
    while end < len(lines) and (lines[end][: depth + 1].isspace() or lines[end].lstrip()[0] in "#)]}"):
        end += 1
    return "".join(lines[start:end])


def _may_jump(source: str) -> bool:
    """False for most functions, whose jumps each begin a line that is no deeper than any block's heading."""
    outermost = min(map(len, _BLOCK.findall(source)), default=0)
    for jump in _JUMP.finditer(source):
        before = source[source.rfind("\n", 0, jump.start()) + 1 : jump.start()]
        if len(before) > outermost or not before.isspace():
            return True
    return False


def _inside(node: ast.AST) -> Iterator[ast.AST]:
    return (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))


def _statements_in(node: ast.AST) -> Iterator[ast.AST]:
    for child in _inside(node):
        yield child
        yield from _statements_in(child)


def _jumps_in(node: ast.AST, *, in_loop: bool) -> Iterator[str]:
    for child in _inside(node):
        if isinstance(child, ast.Return) or (isinstance(child, ast.Break | ast.Continue) and not in_loop):
            yield type(child).__name__.lower()
        elif not isinstance(child, ast.FunctionDef):
            yield from _jumps_in(child, in_loop=in_loop or isinstance(child, ast.For | ast.While))
