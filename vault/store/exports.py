"""Queries that page through records for an export."""

from vault.store.cipher import Connection, Row
from vault.store.reader import IN_LIST, Reader, as_list

_SIZE = "octet_length(text) + coalesce(octet_length(quote), 0) + octet_length(details)"


def sizes(records: Reader, condition: str, *values: object) -> list[Row]:
    """The id, size in bytes and number of each record that meets `condition`."""
    return records.rows(f"SELECT id, {_SIZE}, number FROM visible WHERE {condition}", *values)


def changed_since(connection: Connection, event: int) -> set[str]:
    query = "SELECT DISTINCT +record FROM events WHERE number > ? AND +record IS NOT NULL"
    return {record_id for (record_id,) in connection.execute(query, (event,))}


def last_event(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()[0])


def first_event_of(connection: Connection, record_ids: list[str]) -> int:
    query = f"SELECT coalesce(min(number), 0) FROM events WHERE record {IN_LIST}"
    return int(connection.execute(query, (as_list(record_ids),)).fetchone()[0])


def content_version(connection: Connection) -> list[int]:
    """Differs once a bundle would. An export changes nothing, and documents have no events."""
    query = (
        "SELECT (SELECT number FROM events WHERE action != 'export' ORDER BY number DESC LIMIT 1), "
        "count(*), max(changed_at), sum(bytes) FROM namespaces"
    )
    return [value or 0 for value in connection.execute(query).fetchone()]


def tombstones_after(connection: Connection, record_id: str, most: int) -> list[str]:
    query = "SELECT id FROM tombstones WHERE id > ? ORDER BY id LIMIT ?"
    return [found for (found,) in connection.execute(query, (record_id, most))]
