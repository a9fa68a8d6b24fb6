"""Agents, projects and settings: the tables that the daemon also keeps in memory."""

import json
from collections.abc import Callable

from vault.store.cipher import Connection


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
    execute("DELETE FROM projects WHERE name = ?", (old,))
    execute("UPDATE OR REPLACE conversations SET project = ? WHERE project = ?", (new, old))
    execute("UPDATE OR IGNORE credential_uses SET project = ? WHERE project = ?", (new, old))
    execute("DELETE FROM credential_uses WHERE project = ?", (old,))
    query = "SELECT folder, projects FROM mirrors WHERE projects IS NOT NULL"
    for folder, listed in execute(query).fetchall():
        if old in (projects := json.loads(listed)):
            # Merging into a project that is not mirrored must not start to mirror that one.
            projects = [name for name in projects if name != old] + [new] * is_rename
            execute(
                "UPDATE mirrors SET projects = ? WHERE folder = ?", (json.dumps(projects), folder)
            )


def add_excluded_project(connection: Connection, name: str) -> None:
    """Does nothing if the project is already here."""
    connection.execute("INSERT OR IGNORE INTO projects VALUES (?, TRUE)", (name,))
