"""Agents, projects and settings: the tables that the daemon also keeps in memory."""

import json
from collections.abc import Callable

from vault.store.cipher import Connection, Row


def watch(connection: Connection, on_write: Callable[[], None]) -> None:
    """Have SQLite report each write to these tables, so that no caller can forget to."""
    connection.create_function("directory_written", 0, on_write)
    watched = [
        (table, event, "TRUE")
        for table in ("agents", "projects", "project_identities")
        for event in ("INSERT", "UPDATE", "DELETE")
    ]
    for table, event, condition in (*watched, ("meta", "INSERT", "new.name = 'settings'")):
        connection.execute(
            f"CREATE TEMP TRIGGER {table}_{event}_watch AFTER {event} ON main.{table} "
            f"WHEN {condition} BEGIN SELECT directory_written(); END"
        )


def move_project(connection: Connection, old: str, new: str, *, is_rename: bool) -> None:
    """Point the other tables at the new name. Records and grants are the caller's to move."""
    execute = connection.execute
    execute("UPDATE OR REPLACE conversations SET project = ? WHERE project = ?", (new, old))
    execute("UPDATE OR IGNORE credential_uses SET project = ? WHERE project = ?", (new, old))
    # Merging into a project that is not mirrored must not start to mirror that one.
    _drop_project(connection, old, mirrored_instead=[new] * is_rename)


def remove_project(connection: Connection, name: str) -> None:
    for table in ("project_identities", "identity_stamps", "conversations"):
        connection.execute(f"DELETE FROM {table} WHERE project = ?", (name,))
    _drop_project(connection, name, mirrored_instead=[])


def _drop_project(connection: Connection, old: str, mirrored_instead: list[str]) -> None:
    execute = connection.execute
    execute("DELETE FROM projects WHERE name = ?", (old,))
    execute("DELETE FROM credential_uses WHERE project = ?", (old,))
    query = "SELECT folder, projects FROM mirrors WHERE projects IS NOT NULL"
    for folder, listed in execute(query).fetchall():
        if old in (projects := json.loads(listed)):
            projects = [name for name in projects if name != old] + mirrored_instead
            execute(
                "UPDATE mirrors SET projects = ? WHERE folder = ?", (json.dumps(projects), folder)
            )


def agents(connection: Connection) -> list[Row]:
    query = "SELECT name, token_hash, grant_terms, muted, created_at FROM agents ORDER BY name"
    return list(connection.execute(query))


def add_agent(connection: Connection, name: str, token_hash: bytes, now: int) -> None:
    connection.execute(
        "INSERT INTO agents VALUES (?, ?, '', FALSE, ?) "
        "ON CONFLICT DO UPDATE SET token_hash = excluded.token_hash",
        (name, token_hash, now),
    )


def update_agent(connection: Connection, name: str, **columns: object) -> None:
    for column, value in columns.items():
        connection.execute(f"UPDATE agents SET {column} = ? WHERE name = ?", (value, name))


def projects(connection: Connection) -> dict[str, bool]:
    """Every project, and whether it is excluded."""
    rows = connection.execute("SELECT name, excluded FROM projects ORDER BY name")
    return {name: bool(excluded) for name, excluded in rows}


def add_project(connection: Connection, name: str, *, excluded: bool = False) -> None:
    """A project that exists stays as it is."""
    connection.execute("INSERT OR IGNORE INTO projects VALUES (?, ?)", (name, excluded))


def set_excluded(connection: Connection, name: str, excluded: bool) -> None:
    connection.execute("UPDATE projects SET excluded = ? WHERE name = ?", (excluded, name))


def identities(connection: Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT identity, project FROM project_identities"))


def link_identity(connection: Connection, identity: str, project: str | None) -> None:
    query = "INSERT OR REPLACE INTO project_identities VALUES (?, ?)"
    connection.execute(query, (identity, project))


def stamp_identity(connection: Connection, identity: str, project: str, stamp: str) -> None:
    query = "INSERT OR REPLACE INTO identity_stamps VALUES (?, ?, ?)"
    connection.execute(query, (identity, project, stamp))


def portable_identities(connection: Connection) -> dict[str, tuple[str, str | None]]:
    """Each with its project and that link's stamp, if any. A path means nothing elsewhere."""
    rows = connection.execute(
        "SELECT identity, project, stamp FROM project_identities LEFT JOIN identity_stamps "
        "USING (identity, project) WHERE identity NOT LIKE 'path:%' ORDER BY 1"
    )
    return {identity: (project, stamp) for identity, project, stamp in rows}


def stamped_link(connection: Connection, identity: str) -> tuple[str, str] | None:
    """The stamp and the project of an identity's latest link."""
    query = "SELECT stamp, project FROM identity_stamps WHERE identity = ?"
    return next(iter(connection.execute(query, (identity,)).fetchall()), None)
