"""Statements are run by the store, and by the search index for its own tables."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[3]
OWN_TABLES = (ROOT / "vault/store", ROOT / "vault/recall")
RUNS_SQL = {"execute", "executemany", "executescript"}
NO_SQL = ("anthropic/tool.py", "self._tool.execute")
"""The vendor's name for running a memory command."""


def test_no_other_package_runs_sql():
    paths = [path for name in ("vault", "sync", "tui") for path in (ROOT / name).rglob("*.py")]
    runners = {
        path
        for path in paths
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and node.attr in RUNS_SQL
        if (f"{path.parent.name}/{path.name}", ast.unparse(node)) != NO_SQL
    }
    assert ROOT / "vault/store/writer.py" in runners
    assert [path for path in runners if set(OWN_TABLES).isdisjoint(path.parents)] == []
