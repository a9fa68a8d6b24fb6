"""Running totals of the records, so that no screen has to count a large vault."""

from typing import Any

from vault.model.record import Kind, RecordView
from vault.store.cipher import Connection


def add(connection: Connection, record: RecordView, step: int) -> None:
    connection.execute(
        "INSERT INTO tallies VALUES (?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET total = total + excluded.total",
        (record.project or "", record.kind, record.status, step),
    )


def rebuild(connection: Connection) -> None:
    connection.execute("DELETE FROM tallies")
    connection.execute(
        "INSERT INTO tallies SELECT coalesce(project, ''), kind, status, count(*) "
        "FROM records GROUP BY 1, 2, 3"
    )


def by_project(connection: Connection) -> dict[str, int]:
    return dict(connection.execute("SELECT project, sum(total) FROM tallies GROUP BY 1"))


def by_kind(connection: Connection) -> dict[Kind, int]:
    return dict(connection.execute("SELECT kind, sum(total) FROM tallies GROUP BY 1"))


def where(connection: Connection, condition: str, *values: Any) -> int:
    """`condition` may name only the project, the kind and the status."""
    query = f"SELECT coalesce(sum(total), 0) FROM tallies WHERE {condition}"
    return int(connection.execute(query, values).fetchone()[0])
