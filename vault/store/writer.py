"""Write and erase the rows that make up a record."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace

from vault.model.record import Record, RecordView
from vault.store import totals
from vault.store.cipher import Connection
from vault.store.rows import SEALED_COLUMNS, Sealer, content_json, digest_of, text_hash, to_columns

_COLUMNS = (*SEALED_COLUMNS, "text_hash", "salt", "seal")
_INSERT = f"INSERT INTO records ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_UPDATE = f"UPDATE records SET {', '.join(f'{name} = ?' for name in _COLUMNS)} WHERE number = ?"


def save_record(
    connection: Connection, sealer: Sealer, before: Record | None, record: Record
) -> tuple[Record, bytes]:
    """Insert or overwrite the row. Returns the record with its number, and the row's digest."""
    sealed = tuple(to_columns(record).values())
    salt = os.urandom(16)
    digest = digest_of(salt, sealed)
    values = (*sealed, text_hash(record.text), salt, sealer.seal(digest))
    if before is None:
        number = connection.execute(_INSERT, values).lastrowid
    else:
        number = before.number
        connection.execute(_UPDATE, (*values, number))
        totals.add(connection, before, -1)
    totals.add(connection, record, +1)
    _link_sources(connection, record)
    return replace(record, number=number), digest


def save_revision(connection: Connection, sealer: Sealer, revision: Record) -> None:
    content = content_json(revision)
    seal = sealer.seal_revision(revision.id, revision.revision, content)
    connection.execute(
        "INSERT OR IGNORE INTO revisions VALUES (?, ?, ?, ?)",
        (revision.id, revision.revision, seal, content),
    )
    _link_sources(connection, revision)


def save_attachments(connection: Connection, record_id: str, contents: Iterable[bytes]) -> None:
    for content in contents:
        connection.execute(
            "INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)",
            (record_id, hashlib.sha256(content).hexdigest(), content),
        )


def delete_record(connection: Connection, record: RecordView) -> None:
    connection.execute("DELETE FROM records WHERE number = ?", (record.number,))
    for table in ("revisions", "attachments", "derivations", "quarantine"):
        connection.execute(f"DELETE FROM {table} WHERE record = ?", (record.id,))
    totals.add(connection, record, -1)


def _link_sources(connection: Connection, record: Record) -> None:
    # Links outlive edits: an old revision's source turn must still go when the record does.
    for source in record.derived_from:
        connection.execute("INSERT OR IGNORE INTO derivations VALUES (?, ?)", (source, record.id))


def drop_revisions(connection: Connection, revisions: Iterable[RecordView]) -> None:
    connection.executemany(
        "DELETE FROM revisions WHERE record = ? AND stamp = ?",
        [(revision.id, revision.revision) for revision in revisions],
    )


def drop_all_revisions(connection: Connection, record_id: str) -> None:
    connection.execute("DELETE FROM revisions WHERE record = ?", (record_id,))
