"""What keeps forgotten things from coming back, without keeping them."""

import hmac
from collections.abc import Iterable

from vault.model.text import loose_form
from vault.store.cipher import Connection


def bury(connection: Connection, record_id: str, stamp: str) -> None:
    connection.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?)", (record_id, stamp))


def is_buried(connection: Connection, record_id: str) -> bool:
    query = "SELECT 1 FROM tombstones WHERE id = ?"
    return connection.execute(query, (record_id,)).fetchone() is not None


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
