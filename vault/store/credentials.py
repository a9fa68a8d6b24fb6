"""Credentials' names and allowed uses. Their values are in the OS keyring, never here."""

from vault.store.cipher import Connection, Row

_MATCHING = (
    "credential = coalesce(?, credential) AND label = coalesce(?, label) "
    "AND agent = coalesce(?, agent) AND project = coalesce(?, project)"
)


def listed(connection: Connection) -> list[Row]:
    query = "SELECT name, created_at, last_used_at FROM credentials ORDER BY name"
    return list(connection.execute(query))


def keyring_entry(connection: Connection, name: str) -> str | None:
    row = connection.execute("SELECT entry FROM credentials WHERE name = ?", (name,)).fetchone()
    return None if row is None else str(row[0])


def save(connection: Connection, name: str, entry: str, now: int) -> None:
    connection.execute(
        "INSERT INTO credentials VALUES (?, ?, ?, NULL) "
        "ON CONFLICT DO UPDATE SET entry = excluded.entry",
        (name, entry, now),
    )


def note_used(connection: Connection, name: str, now: int) -> None:
    connection.execute("UPDATE credentials SET last_used_at = ? WHERE name = ?", (now, name))


def delete(connection: Connection, name: str) -> None:
    delete_uses(connection, name, None, None, None)
    connection.execute("DELETE FROM credentials WHERE name = ?", (name,))


def uses(
    connection: Connection,
    name: str | None = None,
    agent: str | None = None,
    project: str | None = None,
) -> list[Row]:
    """The uses that match every part that is given."""
    query = f"SELECT * FROM credential_uses WHERE {_MATCHING} ORDER BY 1, 2, 3, 4"
    return list(connection.execute(query, (name, None, agent, project)))


def save_use(connection: Connection, use: Row) -> None:
    connection.execute("INSERT OR REPLACE INTO credential_uses VALUES (?, ?, ?, ?, ?, ?)", use)


def delete_uses(
    connection: Connection, name: str, label: str | None, agent: str | None, project: str | None
) -> list[tuple[str, str]]:
    """Returns the label and the agent of each."""
    query = f"DELETE FROM credential_uses WHERE {_MATCHING} RETURNING label, agent"
    return list(connection.execute(query, (name, label, agent, project)))
