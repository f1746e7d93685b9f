"""Imports run one way with no cycles, and plugins use public names only."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
HOST = ROOT / "python"


def imports_in(path):
    """Those that run, at the top or inside a function. Those for type checkers alone do not count."""
    pending = [ast.parse(path.read_text("utf-8"))]
    while pending:
        match node := pending.pop():
            case ast.If(test=ast.Name(id="TYPE_CHECKING")):
                continue
            case ast.ImportFrom(module=module, names=names):
                yield from (module, *(f"{module}.{each.name}" for each in names))
            case ast.Import(names=names):
                yield from (each.name for each in names)
        pending += ast.iter_child_nodes(node)


def test_the_host_has_no_import_cycles_and_knows_no_plugin():
    paths = {
        ".".join(path.relative_to(HOST).with_suffix("").parts): path
        for path in HOST.glob("rollwright/**/*.py")
    }
    modules = {name.removesuffix(".__init__"): set(imports_in(path)) for name, path in paths.items()}
    assert [
        name for imported in modules.values() for name in imported if name.startswith("rollwright_")
    ] == []
    graph = {name: imported & modules.keys() - {"rollwright"} for name, imported in modules.items()}
    assert set(TopologicalSorter(graph).static_order()) == modules.keys()


def test_plugins_import_nothing_private():
    paths = [*ROOT.glob("plugins/**/*.py"), *ROOT.glob("examples/**/*.py")]
    assert paths
    assert [
        (path.name, name) for path in paths for name in imports_in(path) if name.startswith("rollwright._")
    ] == []
