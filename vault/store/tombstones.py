"""What keeps forgotten things from coming back, without keeping them."""

import hmac
from collections.abc import Iterable

from vault.model.text import loose_form
from vault.store.cipher import Connection, Row
from vault.store.reader import IN_LIST, as_list


def bury(connection: Connection, record_id: str, stamp: str) -> None:
    connection.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?)", (record_id, stamp))


def is_buried(connection: Connection, record_id: str) -> bool:
    query = "SELECT 1 FROM tombstones WHERE id = ?"
    return connection.execute(query, (record_id,)).fetchone() is not None


def listed(connection: Connection, ids: Iterable[str] | None = None) -> list[Row]:
    """All of them, or those of `ids`: id, stamp, reach and spares. The last two may be null."""
    query = (
        "SELECT id, stamp, reach, spares FROM tombstones LEFT JOIN tombstone_reach USING (id) "
        f"WHERE {'TRUE' if ids is None else f'id {IN_LIST}'} ORDER BY id"
    )
    return list(connection.execute(query, () if ids is None else (as_list(ids),)))


def restamp(connection: Connection, record_id: str, stamp: str) -> None:
    connection.execute("UPDATE tombstones SET stamp = ? WHERE id = ?", (stamp, record_id))


def has_reach(connection: Connection, record_id: str) -> bool:
    query = "SELECT 1 FROM tombstone_reach WHERE id = ?"
    return connection.execute(query, (record_id,)).fetchone() is not None


def save_reach(connection: Connection, record_id: str, reach: str, spares: Iterable[str]) -> None:
    query = "INSERT OR REPLACE INTO tombstone_reach VALUES (?, ?, ?)"
    connection.execute(query, (record_id, reach, as_list(spares)))


class Fingerprints:
    """Keyed hashes of forgotten texts. They match a text that is offered again, and reveal none."""

    def __init__(self, key: bytes) -> None:
        self.key = key

    def add(self, connection: Connection, texts: Iterable[str], *, by_owner: bool) -> None:
        for text in texts:
            self.adopt(connection, _fingerprint(self.key, text), by_owner=by_owner)

    def adopt(self, connection: Connection, fingerprint: bytes, *, by_owner: bool) -> None:
        connection.execute(
            "INSERT INTO fingerprints VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET by_owner = max(by_owner, excluded.by_owner)",
            (fingerprint, by_owner),
        )

    def adopt_key(self, connection: Connection, key: bytes) -> None:
        """Recognise the fingerprints of another vault too."""
        if key != self.key:
            connection.execute("INSERT OR IGNORE INTO fingerprint_keys VALUES (?)", (key,))

    def keys(self, connection: Connection) -> list[bytes]:
        return [self.key, *(key for (key,) in connection.execute("SELECT * FROM fingerprint_keys"))]

    def matches(self, connection: Connection, text: str, *, by_owner: bool = False) -> bool:
        """Whether `text` was forgotten: by anyone, or with `by_owner` by the owner."""
        query = "SELECT 1 FROM fingerprints WHERE fingerprint = ? AND by_owner >= ?"
        return any(
            connection.execute(query, (_fingerprint(key, text), by_owner)).fetchone()
            for key in self.keys(connection)
        )


def _fingerprint(key: bytes, text: str) -> bytes:
    return hmac.digest(key, loose_form(text).encode(), "sha256")[:16]


def fingerprints(connection: Connection, names: Iterable[str] | None = None) -> list[Row]:
    """All of them, or those with these hex values: each with whether the owner forgot it."""
    named = "TRUE" if names is None else "fingerprint IN (SELECT unhex(value) FROM json_each(?))"
    query = f"SELECT fingerprint, by_owner FROM fingerprints WHERE {named} ORDER BY 1"
    return list(connection.execute(query, () if names is None else (as_list(names),)))
