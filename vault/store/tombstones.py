"""What keeps forgotten things from coming back, without keeping them."""

import hmac
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from vault.model.text import loose_form
from vault.store.cipher import Connection, Row
from vault.store.reader import IN_LIST, as_list

Mark = Literal["forgotten_subject", "forgotten_words", "sensitive", "ordinary"]
_TAGS: dict[Mark, bytes] = {
    "forgotten_subject": b"\0MS",
    "forgotten_words": b"\0MW",
    "sensitive": b"\0MP",
    "ordinary": b"\0MO",
}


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


class Marks:
    """Keyed hashes of what the owner forgot or marked, each with the time when they did.

    They are stored as fingerprints, and so travel in backups and sync: three bytes that say which
    mark, seven of the hash, and six of the time in milliseconds.
    """

    def __init__(self, connection: Connection, fingerprints: Fingerprints, now: int) -> None:
        self._connection = connection
        self._fingerprints = fingerprints
        self._now = now
        self._loaded: dict[Mark, dict[bytes, int]] = {}
        self._looked_up: dict[tuple[Mark, str], int] = {}

    def add(self, mark: Mark, names: Iterable[str]) -> None:
        at = (self._now // 1000 + 1).to_bytes(6)
        for name in set(names):
            digest = _fingerprint(self._fingerprints.key, name)[:7]
            self._fingerprints.adopt(self._connection, _TAGS[mark] + digest + at, by_owner=True)
        self.reload()

    def reload(self) -> None:
        self._loaded, self._looked_up = {}, {}
        vars(self).pop("_keys", None)

    def any(self, mark: Mark) -> bool:
        return bool(self._times(mark))

    def time_of(self, mark: Mark, name: str) -> int:
        """When it was last so marked, or 0."""
        if (mark, name) not in self._looked_up:
            times = self._times(mark)
            found = (times.get(_fingerprint(key, name)[:7], 0) for key in self._keys)
            self._looked_up[mark, name] = max(found)
        return self._looked_up[mark, name]

    @cached_property
    def _keys(self) -> list[bytes]:
        return self._fingerprints.keys(self._connection)

    def _times(self, mark: Mark) -> dict[bytes, int]:
        if mark not in self._loaded:
            rows = self._connection.execute(
                "SELECT fingerprint FROM fingerprints WHERE fingerprint BETWEEN ? AND ? ORDER BY 1",
                (_TAGS[mark], _TAGS[mark] + b"\xff" * 13),
            )
            self._loaded[mark] = {row[3:10]: int.from_bytes(row[10:]) * 1000 for (row,) in rows}
        return self._loaded[mark]


def _fingerprint(key: bytes, text: str) -> bytes:
    return hmac.digest(key, loose_form(text).encode(), "sha256")[:16]


def fingerprints(connection: Connection, names: Iterable[str] | None = None) -> list[Row]:
    """All of them, or those with these hex values: each with whether the owner forgot it."""
    named = "TRUE" if names is None else "fingerprint IN (SELECT unhex(value) FROM json_each(?))"
    query = f"SELECT fingerprint, by_owner FROM fingerprints WHERE {named} ORDER BY 1"
    return list(connection.execute(query, () if names is None else (as_list(names),)))
