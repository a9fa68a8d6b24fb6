"""The Markdown mirrors, and what was last written to each of their files."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vault.store.cipher import Connection


def start(
    connection: Connection, folder: Path, projects: Sequence[str] | None, with_global: bool
) -> None:
    listed = None if projects is None else json.dumps(projects)
    query = "INSERT OR REPLACE INTO mirrors VALUES (?, ?, ?, TRUE)"
    connection.execute(query, (str(folder), listed, with_global))


def stop(connection: Connection, folder: Path) -> None:
    connection.execute("UPDATE mirrors SET running = FALSE WHERE folder = ?", (str(folder),))


def scopes(
    connection: Connection, *, running: bool
) -> dict[Path, tuple[tuple[str, ...] | None, bool]]:
    """Each mirror's projects, or None for all, and whether it has the global records."""
    query = "SELECT folder, projects, with_global FROM mirrors WHERE running = ?"
    return {
        Path(folder): (projects and tuple(json.loads(projects)), bool(with_global))
        for folder, projects, with_global in connection.execute(query, (running,))
    }


def files(connection: Connection, folder: Path) -> list[tuple[Any, Any, Any]]:
    query = "SELECT page, digest, lines FROM mirror_files WHERE folder = ?"
    rows = connection.execute(query, (str(folder),))
    return [(json.loads(page), digest, json.loads(lines)) for page, digest, lines in rows]


def save_file(
    connection: Connection, folder: Path, path: str, page: object, digest: object, lines: object
) -> None:
    values = (str(folder), path, json.dumps(page), digest, json.dumps(lines))
    connection.execute("INSERT OR REPLACE INTO mirror_files VALUES (?, ?, ?, ?, ?)", values)


def drop_file(connection: Connection, folder: Path, path: str) -> None:
    query = "DELETE FROM mirror_files WHERE folder = ? AND path = ?"
    connection.execute(query, (str(folder), path))
