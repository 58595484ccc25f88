"""The trainer's modules import each other one way. The test reads their text, so it needs no PyTorch."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "train" / "tokin_train"


def imports_of(module):
    """Those inside functions too. The package imports its own modules by relative names."""
    for node in ast.walk(ast.parse(module.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level > 0:
            source = module.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            paths = [source / alias.name for alias in node.names] if source.is_dir() else [source]
            yield from (path.with_suffix(".py") for path in paths)


def test_there_is_no_import_cycle():
    graph = {module: set(imports_of(module)) for module in PACKAGE.rglob("*.py")}
    assert PACKAGE / "fused/norm.py" in graph[PACKAGE / "norm.py"]
    assert PACKAGE / "loop/stages.py" in graph[PACKAGE / "loop/runner.py"]
    assert set(TopologicalSorter(graph).static_order()) == set(graph)
