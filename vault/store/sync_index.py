"""What this vault knows of the sync folder: its segments, and which of them has each item's latest.

An item's *home* is the highest segment that has it just as this vault has it. Publishing gives
items a new home, and a segment that is home to nothing can go. So compaction, forgetting, a new
key and a lost file all come down to one thing: mark some items as due, and publish them.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, Protocol

from vault.store.cipher import Connection
from vault.store.reader import TRAVELS

ItemKind = Literal["record", "fingerprint", "fingerprint_key", "identity", "event"]
CONTENT_KINDS: tuple[ItemKind, ...] = ("fingerprint_key", "fingerprint", "identity", "record")
"""A record's tombstone counts as its last version."""


class SyncItem(NamedTuple):
    kind: ItemKind
    name: str


class Header(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def key(self) -> str: ...
    @property
    def generation(self) -> int: ...
    @property
    def written_at(self) -> int: ...


class Segment(NamedTuple):
    number: int
    digest: str
    kind: str
    member: str
    folder_key: str
    generation: int
    written_at: int
    read_at: int
    size: int
    modified: int
    items: int
    kept_because: str | None
    doomed: bool


def segments(connection: Connection) -> list[Segment]:
    rows = connection.execute(f"SELECT {', '.join(Segment._fields)} FROM sync_segments")
    return [Segment(*row) for row in rows]


def clear(connection: Connection) -> None:
    for table in ("sync_segments", "sync_items", "sync_mentions"):
        connection.execute(f"DELETE FROM {table}")


def start_over(connection: Connection, own_fingerprint_key: bytes) -> None:
    """Make everything due, as for a folder that has nothing of ours."""
    clear(connection)
    insert = "INSERT OR IGNORE INTO sync_items (kind, name)"
    connection.execute(f"{insert} VALUES ('fingerprint_key', ?)", (own_fingerprint_key.hex(),))
    for selection in (
        "'fingerprint_key', lower(hex(key)) FROM fingerprint_keys",
        "'fingerprint', lower(hex(fingerprint)) FROM fingerprints",
        "'identity', identity FROM identity_stamps",
        "'record', id FROM tombstones",
        f"'record', id FROM records WHERE {TRAVELS} ORDER BY number",
        "'event', device || ':' || sequence FROM events WHERE action != 'merge' ORDER BY number",
    ):
        connection.execute(f"{insert} SELECT {selection}")


def due(connection: Connection, kinds: Iterable[ItemKind], most: int) -> dict[SyncItem, int]:
    """Items to publish, oldest first, with their counts of changes."""
    found: dict[SyncItem, int] = {}
    for kind in kinds:
        rows = connection.execute(
            "SELECT name, changes FROM sync_items INDEXED BY sync_items_unpublished "
            "WHERE kind = ? AND changes > 0 ORDER BY rowid LIMIT ?",
            (kind, most - len(found)),
        )
        found |= {SyncItem(kind, name): changes for name, changes in rows}
    return found


def count_due(connection: Connection, kinds: Iterable[ItemKind]) -> int:
    query = (
        "SELECT count(*) FROM sync_items INDEXED BY sync_items_unpublished "
        "WHERE kind = ? AND changes > 0"
    )
    return sum(connection.execute(query, (kind,)).fetchone()[0] for kind in kinds)


def count_homed(connection: Connection, segment: Segment, most: int = -1) -> int:
    query = "SELECT count(*) FROM (SELECT 1 FROM sync_items WHERE segment = ? LIMIT ?)"
    return int(connection.execute(query, (segment.number, most)).fetchone()[0])


def next_generation(connection: Connection) -> int:
    query = "SELECT coalesce(max(generation), 0) + 1 FROM sync_segments"
    return int(connection.execute(query).fetchone()[0])


def add_segment(
    connection: Connection,
    digest: str,
    member: str,
    header: Header,
    size_and_mtime: tuple[int, int],
    *,
    now: int,
    items: int,
    mentions: Mapping[str, int],
    kept_because: str | None = None,
) -> int:
    """`mentions` has each record in it, with its number of blank revisions."""
    (number,) = connection.execute(
        "INSERT INTO sync_segments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE) "
        "ON CONFLICT DO UPDATE SET kept_because = excluded.kept_because RETURNING number",
        (digest, header.kind, member, header.key, header.generation, header.written_at, now,
         *size_and_mtime, items, kept_because),
    ).fetchall()[0]  # fmt: skip
    connection.executemany(
        "INSERT OR REPLACE INTO sync_mentions VALUES (?, ?, ?)",
        [(record, number, blanks) for record, blanks in mentions.items()],
    )
    connection.execute(
        "UPDATE sync_segments SET doomed = TRUE WHERE number IN ("
        "  SELECT segment FROM sync_mentions WHERE segment = ? AND record IN "
        "    (SELECT id FROM tombstones)"
        "  UNION SELECT fuller.segment"
        "  FROM sync_mentions AS scrubbed INDEXED BY sync_mentions_with_blanks"
        "  CROSS JOIN sync_mentions AS fuller USING (record)"
        "  WHERE scrubbed.blanks > 0 AND fuller.blanks < scrubbed.blanks)",
        (number,),
    )
    return int(number)


def note_published(
    connection: Connection, segment: int | None, items: Mapping[SyncItem, int]
) -> None:
    """An item that changed again in the meantime stays due."""
    connection.executemany(
        "UPDATE sync_items SET segment = coalesce(?, segment), changes = changes - ? "
        "WHERE kind = ? AND name = ?",
        [(segment, changes, *item) for item, changes in items.items()],
    )


def note_found(connection: Connection, segment: int, items: Iterable[SyncItem]) -> None:
    """These are in `segment` just as they are here.

    Only a higher segment takes an item over. Otherwise two devices could each delete one of two
    equal segments in favour of the other.
    """
    connection.executemany(
        "UPDATE sync_items SET segment = ?1, changes = 0 WHERE kind = ?2 AND name = ?3 AND ("
        "  segment IS NULL"
        "  OR (SELECT generation, digest FROM sync_segments WHERE number = segment)"
        "  <= (SELECT generation, digest FROM sync_segments WHERE number = ?1))",
        [(segment, *item) for item in items],
    )


def vacate(connection: Connection, leaving: Iterable[Segment]) -> None:
    """Make the items of these segments due, so that they get a new home."""
    connection.executemany(
        "UPDATE sync_items SET changes = changes + 1 WHERE segment = ?",
        [(segment.number,) for segment in leaving],
    )


def note_lost(connection: Connection, lost: Iterable[Segment]) -> None:
    for segment in lost:
        for statement in (
            "UPDATE sync_items SET segment = NULL, changes = changes + 1 WHERE segment = ?",
            "UPDATE sync_segments SET kept_because = 'lost' WHERE number = ?",
        ):
            connection.execute(statement, (segment.number,))


def drop(connection: Connection, gone: Iterable[Segment]) -> None:
    for segment in gone:
        for statement in (
            "UPDATE sync_items SET segment = NULL WHERE segment = ?",
            "DELETE FROM sync_mentions WHERE segment = ?",
            "DELETE FROM sync_segments WHERE number = ?",
        ):
            connection.execute(statement, (segment.number,))
