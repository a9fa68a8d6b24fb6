"""Pairs of records: look-alikes of which the owner wants both, and likely changes."""

from collections.abc import Iterable

from vault.store.cipher import Connection
from vault.store.reader import IN_LIST, as_list


def add(connection: Connection, ids: Iterable[str]) -> None:
    connection.execute("INSERT OR IGNORE INTO kept_pairs VALUES (?, ?)", sorted(ids))


def listed(connection: Connection) -> set[tuple[str, ...]]:
    return set(connection.execute("SELECT first, second FROM kept_pairs"))


def drop(connection: Connection, ids: Iterable[str]) -> None:
    query = f"DELETE FROM kept_pairs WHERE first {IN_LIST} OR second {IN_LIST}"
    connection.execute(query, [as_list(ids)] * 2)


def ever_doubted(connection: Connection) -> list[str]:
    """The older records of likely changes, settled or not."""
    return [older for (older,) in connection.execute("SELECT DISTINCT older FROM doubts")]
