"""Imports. An import is nothing but the records that carry its `batch`."""

from vault.store.cipher import Connection


def listed(connection: Connection) -> list[tuple[str, int, int]]:
    """Newest first: each batch, its size, and the number of its first record."""
    query = "SELECT batch, count(*), min(number) FROM records WHERE batch IS NOT NULL"
    return list(connection.execute(f"{query} GROUP BY batch ORDER BY 3 DESC"))


def named(connection: Connection, prefix: str) -> str | None:
    """The one batch that starts with `prefix`."""
    first, last = connection.execute(
        "SELECT min(batch), max(batch) FROM records WHERE batch >= ? AND batch < ?",
        (prefix, prefix + "\U0010ffff"),
    ).fetchone()
    return str(first) if prefix and first is not None and first in (prefix, last) else None
