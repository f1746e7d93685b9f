"""Traces one call of an action or scenario into a program."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from rollwright import _core
from rollwright._characters.collection_drafts import PRESENT, MappingDraft, SequenceDraft
from rollwright._characters.drafts import Arguments, Draft, value_in
from rollwright._characters.signature import Signature
from rollwright._characters.state import open_model
from rollwright._errors import RuleError, UnknownNameError
from rollwright._names import fold_name, resolve_name, unknown_name
from rollwright._plan import Output
from rollwright._rules.outputs import Layout
from rollwright._rules.reads import Path, Read, path_name
from rollwright._rules.trace import Trace

Call = tuple[tuple[Any, ...], dict[str, Any], str]
"""Positional arguments with the actor first, keyword arguments, and more outputs to include, a line each."""

Runner = Callable[[Trace, Sequence[Any], Mapping[str, Any]], object]

_COLLECTIONS = {MappingDraft, SequenceDraft}


class Compiled(NamedTuple):
    program: _core.Program
    input_paths: Sequence[Path]
    """Where each input comes from, as in `("target", "hp")` or `("advantage",)`."""
    outputs: dict[str, Output]
    declared: tuple[str, ...]
    writes: dict[Path, Output]
    refusals: list[list[str]]
    takes_collections: bool
    """Whether any argument is a list or mapping, which its caller may go on to change."""


def roles_in(signature: Signature, args: tuple[Any, ...], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A call's arguments by name, the actor included."""
    if signature.has_actor:
        return {"actor": args[0], **signature.bind(args[1:], keywords)}
    return signature.bind(args, keywords)


def compile_call(
    shapes: _core.Shapes[Compiled], signature: Signature, run: Runner, call: Call, *, borrows: bool
) -> tuple[Compiled, list[int]]:
    signature.check_types(signature.bind(call[0][signature.has_actor :], call[1]))
    varying: set[object] = set()
    while True:
        arguments = Arguments(call, open_model, borrows=borrows)
        arguments.trace.varying = set(varying)
        try:
            compiled = _trace(arguments, signature, run, call)
        except Exception:
            if arguments.trace.varying == varying:
                raise
        else:
            if arguments.trace.varying - arguments.trace.foreseen <= varying:
                return compiled, arguments.reads.remember(shapes, compiled)
        # A trace that took a changing cell for a constant is void, and so is any error that it met.
        varying = arguments.trace.varying


def _trace(arguments: Arguments, signature: Signature, run: Runner, call: Call) -> Compiled:
    args, _, including = call
    reads, trace, layout = arguments.reads, arguments.trace, Layout(arguments.trace)
    with trace:
        listed, named = reads.item(reads.root, 0, ()), reads.item(reads.root, 1, ())
        reads.constant(reads.root, 2)
        paths = _positional_paths(signature, len(args))

        def drafted(parent: Read, key: int | str, path: Path) -> Any:
            return _drafted(
                arguments, reads.item(parent, key, path, constant=path[0] in signature.annotations.literals)
            )

        positional = [drafted(listed, place, path) for place, path in enumerate(paths)]
        by_keyword = {name: drafted(named, name, (name,)) for name in reads.keys(named)}

        returned = run(trace, positional, by_keyword)
        if not (returned is None or isinstance(returned, (dict, Mapping))):
            raise RuleError(f'a rule returns its outputs by name, such as {{"hit": hit}}, not {returned!r}')
        outputs = {name: layout.add(value) for name, value in (returned or {}).items()}
        declared = tuple(outputs)
        for name in declared:
            if not isinstance(name, str):
                raise RuleError(f'the name of an output is a text, as in {{"hit": hit}}, not {name!r}')
        for step in arguments.at_end:
            step()
        writes, afterwards = {}, {}
        for path, cell in list(arguments.cells.items()):
            if cell.written:
                writes[path] = output = layout.add(cell.get())
                if path[-1] is not PRESENT:
                    read = arguments.shown.get(path)
                    afterwards[path_name(path)] = layout.add(read()) if read else output
        outputs = afterwards | outputs
        for name in including.splitlines():
            roles = roles_in(signature, tuple(positional), by_keyword)
            outputs[name] = layout.add(state_named(name, roles, list(outputs)))
    takes_collections = not _COLLECTIONS.isdisjoint(map(type, [*positional, *by_keyword.values()]))
    return Compiled(
        layout.finish(), reads.inputs, outputs, declared, writes, trace.refusals, takes_collections
    )


def _positional_paths(signature: Signature, count: int) -> Iterator[Path]:
    names = ["actor"] * signature.has_actor + list(signature.parameters)
    for place, name in enumerate(names[:count]):
        parameter = signature.parameters.get(name)
        if parameter and parameter.kind is parameter.VAR_POSITIONAL:
            yield from ((name, index) for index in range(count - place))
            return
        yield (name,)


def _drafted(arguments: Arguments, read: Read) -> Any:
    """Opens all of a list at once: its items' types are checked per shape, and its characters start now."""
    drafted = value_in(arguments.entry(read))
    pending = [drafted]
    while pending:
        if type(item := pending.pop()) is SequenceDraft:
            pending += item
    return drafted


def state_named(name: str, roles: Mapping[str, Any], outputs: list[str]) -> object:
    """Follows a name such as `"target.dying"` or `"helpers.0.hp"` through the drafts."""
    role, *steps = name.split(".")
    found: Any = roles.get(role)
    if not steps or not isinstance(found, Draft | Sequence):
        raise unknown_name(name, outputs, "output")
    for step in steps:
        if isinstance(found, BaseModel):
            book = getattr(found, "__rulebook__", None)
            spellings = (
                book.value_spellings if book else {field: field for field in found.__class__.model_fields}
            )
            if book and fold_name(step) in map(fold_name, book.effects):
                spellings = {effect: effect for effect in book.effects}
            found = getattr(found, resolve_name(step, spellings, f"value of {role}"))
        elif isinstance(found, Sequence) and step.isdecimal() and int(step) < len(found):
            found = found[int(step)]
        elif isinstance(found, Mapping):
            found = found.get(step, 0)
        else:
            raise UnknownNameError(f"unknown output {name!r}: there is no {step!r} there")
    if isinstance(found, Draft | Mapping | SequenceDraft | None):
        raise UnknownNameError(f"{name} is not a single value, so it cannot be an output")
    return getattr(found, "points", found)
