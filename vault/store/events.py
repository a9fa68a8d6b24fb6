"""Queries over the ledger's events. `ledger` writes them."""

from typing import Literal

from vault.store.cipher import Connection
from vault.store.ledger import EVENT_COLUMNS, Event


def where(connection: Connection, condition: str, *values: object) -> list[Event]:
    """`condition` is our own SQL, and may end in ORDER BY or LIMIT."""
    rows = connection.execute(f"SELECT {EVENT_COLUMNS} FROM events WHERE {condition}", values)
    return [Event(*row) for row in rows]


def latest(connection: Connection, count: int) -> list[Event]:
    return where(connection, "TRUE ORDER BY number DESC LIMIT ?", count)


def last_words_of_others(connection: Connection, device: str) -> list[tuple[int, int | None]]:
    """When each other device last wrote, by its clock, and when `device` next did, by its own."""
    rows = connection.execute(
        "SELECT last.at, (SELECT at FROM events WHERE number > last.number AND +device = ?1 "
        "ORDER BY number LIMIT 1) FROM devices CROSS JOIN events AS last ON last.number = "
        "(SELECT number FROM events WHERE device = devices.id ORDER BY sequence DESC LIMIT 1) "
        "WHERE devices.id != ?1",
        (device,),
    )
    return list(rows)


def count_by_quarter_hour(
    connection: Connection, table: Literal["events", "reads"], since: int, until: int
) -> list[tuple[int, int]]:
    """An instant in each quarter of an hour, and its count. No time zone splits a quarter."""
    query = f"SELECT min(at), count(*) FROM {table} WHERE at BETWEEN ? AND ? GROUP BY at / ?"
    return list(connection.execute(query, (since, until, 15 * 60 * 10**6)))


def changed_by_others(connection: Connection, device: str, since: int) -> dict[int, str | None]:
    """Records that were changed since an instant, newest first, each with its project.

    The owner's changes and conversations are left out: they are not news. The search goes back to
    this device's last event before that instant, since other devices' events arrive in any order.
    """
    rows = connection.execute(
        "SELECT records.number, project FROM events CROSS JOIN records ON records.id = record "
        "WHERE events.number > coalesce((SELECT number FROM events WHERE at <= ?1 "
        "AND +device = ?2 ORDER BY number DESC LIMIT 1), 0) "
        "AND at > ?1 AND actor != 'owner' AND digest NOT NULL "
        "AND kind NOT IN ('turn', 'summary', 'scratch') ORDER BY events.number DESC",
        (since, device),
    )
    return dict(rows)
