"""The write path's own tables: answers kept for retries, and each agent's daily count."""

import json
from typing import Any

from vault.store.cipher import Connection


def find_reply(connection: Connection, caller: str, request_id: str) -> tuple[bytes, Any] | None:
    """The MAC of the request that had this id, and the answer that it got."""
    row = connection.execute(
        "SELECT request_mac, reply FROM replies WHERE caller = ? AND request_id = ?",
        (caller, request_id),
    ).fetchone()
    return None if row is None else (row[0], json.loads(row[1]))


def keep_reply(
    connection: Connection, caller: str, request_id: str, mac: bytes, now: int, reply: object
) -> None:
    connection.execute(
        "INSERT INTO replies VALUES (?, ?, ?, ?, ?)",
        (caller, request_id, mac, now, json.dumps(reply)),
    )


def count_proposal(connection: Connection, agent: str, day: int) -> int:
    """Add one to the agent's proposals of that day, and return the total."""
    (row,) = connection.execute(
        "INSERT INTO proposal_counts VALUES (?, ?, 1) ON CONFLICT DO UPDATE "
        "SET total = iif(day = excluded.day, total + 1, 1), day = excluded.day RETURNING total",
        (agent, day),
    ).fetchall()
    return int(row[0])


def drop_replies(connection: Connection, before: int) -> None:
    connection.execute("DELETE FROM replies WHERE at < ?", (before,))
