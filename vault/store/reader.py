"""Fetch records through a connection's `visible` view."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.text import one_line
from vault.store.cipher import Connection
from vault.store.rows import SELECTED, Sealer, to_record, with_content

UNEXPIRED = "coalesce(expires_at > now(), TRUE) AND coalesce(lapses_at > now(), TRUE)"
LIVE = f"status IN ('proposed', 'confirmed', 'recorded') AND {UNEXPIRED}"
CURRENT = f"{LIVE} AND NOT held AND NOT hidden"
WAS_IN_USE = """coalesce((
    SELECT status IN ('proposed', 'confirmed', 'recorded') AND note IS NOT 'held' FROM events
    WHERE record = visible.id AND digest NOT NULL AND at <= ? ORDER BY at DESC, number DESC LIMIT 1
), TRUE)"""
"""Whether the ledger has it neither held nor ended at an instant. Not for an agent's connection."""
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Follow a column's name with this, and bind `as_list(values)`."""


def as_list(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Reader:
    """Leaves out any row whose seal is broken, unless it is told to trust the rows."""

    def __init__(self, connection: Connection, sealer: Sealer, *, verify: bool = True) -> None:
        self.connection = connection
        self._sealer = sealer
        self._verify = verify

    def where(self, condition: str, *values: Any) -> list[Record]:
        """`condition` is our own SQL, and may end in ORDER BY or LIMIT. Bind all else."""
        rows = self.connection.execute(
            _reusable(f"SELECT {SELECTED} FROM visible WHERE {condition}"), values
        ).fetchall()
        return [to_record(row) for row in rows if not self._verify or self._sealer.is_intact(row)]

    def count(self, condition: str, *values: Any, most: int = -1) -> int:
        query = f"SELECT count(*) FROM (SELECT 1 FROM visible WHERE {condition} LIMIT ?)"
        return int(self.connection.execute(_reusable(query), (*values, most)).fetchone()[0])

    def find(self, record_id: str) -> Record | None:
        return next(iter(self.where("id = ?", record_id)), None)

    def by_ids(self, ids: Iterable[str]) -> list[Record]:
        return self.where(f"id {IN_LIST} ORDER BY number", as_list(ids))

    def by_numbers(self, numbers: Sequence[int]) -> dict[int, Record]:
        return {each.number: each for each in self.where(f"number {IN_LIST}", as_list(numbers))}

    def get(self, prefix: str) -> Record:
        """The one visible record whose id starts with `prefix`."""
        found = self.where("id >= ? AND id < ? ORDER BY id LIMIT 2", prefix, prefix + "\U0010ffff")
        if not found or not prefix:
            raise not_found(prefix)
        if len(found) > 1 and found[0].id != prefix:
            raise VaultError(
                "invalid", f"Several ids start with {one_line(prefix, 40)!r}. Give more of it."
            )
        return found[0]

    def revisions(self, record: Record) -> list[Record]:
        """The record as it read in each revision but the current one, oldest first."""
        rows = self.connection.execute(
            "SELECT stamp, content, seal FROM visible_revisions WHERE record = ? ORDER BY stamp",
            (record.id,),
        ).fetchall()
        return [
            with_content(record, content)
            for stamp, content, seal in rows
            if not self._verify or seal == self._sealer.seal_revision(record.id, stamp, content)
        ]

    def attachment(self, record: Record, sha256: str) -> bytes:
        row = self.connection.execute(
            "SELECT content FROM visible_attachments WHERE record = ? AND sha256 = ?",
            (record.id, sha256),
        ).fetchone()
        if row is None or hashlib.sha256(row[0]).hexdigest() != sha256:
            raise VaultError(
                "not_found", f"An attachment of {record.id} is missing. Run `memvault check`."
            )
        return bytes(row[0])


def _reusable(query: str) -> str:
    """SQLite plans a statement anew for each value of a bare `?` in a LIMIT or an indexed test.

    Through the views and their authorizer, planning costs ten times what most of our queries do.
    """
    return query.replace("?", "+?")


def not_found(record_id: str) -> VaultError:
    """The same words for a record that is erased, out of scope, or never existed."""
    return VaultError(
        "not_found", f"No record has the id {one_line(record_id, 40)!r}. Find ids with recall."
    )
