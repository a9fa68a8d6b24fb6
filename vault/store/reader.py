"""Fetch records through a connection's `visible` view."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, Generic, Self

from vault.model.errors import VaultError
from vault.model.record import AnyRecord, Record, RecordView
from vault.model.scope import EVERYTHING, Viewer
from vault.model.text import one_line
from vault.store.cipher import Connection, Row
from vault.store.row_security import ScopedConnection
from vault.store.rows import SELECTED, Sealer, to_record, with_content

UNEXPIRED = "coalesce(expires_at > now(), TRUE) AND coalesce(lapses_at > now(), TRUE)"
LIVE = f"status IN ('proposed', 'confirmed', 'recorded') AND {UNEXPIRED}"
CURRENT = f"{LIVE} AND NOT held AND NOT hidden"
WAS_IN_USE = """coalesce((
    SELECT status IN ('proposed', 'confirmed', 'recorded') AND note IS NOT 'held' FROM events
    WHERE record = visible.id AND digest NOT NULL AND at <= ? ORDER BY at DESC, number DESC LIMIT 1
), TRUE)"""
"""Whether the ledger has it neither held nor ended at an instant. Not for an agent's connection."""
HAS_TAG = "EXISTS (SELECT 1 FROM json_each(visible.tags) WHERE value = ?)"
TRAVELS = "kind != 'scratch'"
"""The records that may leave the vault."""
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Follow a column's name with this, and bind `as_list(values)`."""


def as_list(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class RecordReader(Generic[AnyRecord]):
    """Every query sees what `viewer` may see, whoever else is using the connection."""

    _record_class: type[AnyRecord]

    def __init__(
        self, scoped: ScopedConnection, sealer: Sealer, viewer: Viewer = EVERYTHING
    ) -> None:
        self._scoped = scoped
        self._loan = scoped.loan
        self._sealer = sealer
        self._verify = self._record_class is Record
        self.viewer = viewer

    @property
    def connection(self) -> Connection:
        """For the other tables, in the same transaction."""
        if self._scoped.loan != self._loan:
            raise RuntimeError("a reader was used after its block had ended")
        return self._scoped.connection

    def seen_by(self, viewer: Viewer) -> Self:
        """A reader for `viewer`, in the same transaction."""
        if self.viewer != EVERYTHING:
            raise RuntimeError("only a reader that sees everything can be narrowed")
        narrowed = copy(self)
        narrowed.viewer = viewer
        return narrowed

    def rows(self, query: str, *values: Any) -> list[Row]:
        """Run our own SQL over the views of `row_security`. No seal is checked."""
        connection = self.connection
        outer, self._scoped.viewer = self._scoped.viewer, self.viewer
        try:
            return list(connection.execute(_reusable(query), values))
        finally:
            self._scoped.viewer = outer

    def where(self, condition: str, *values: Any) -> list[AnyRecord]:
        """`condition` is our own SQL, and may end in ORDER BY or LIMIT. Bind all else."""
        return [
            to_record(row, self._record_class)
            for row in self.rows(f"SELECT {SELECTED} FROM visible WHERE {condition}", *values)
            if not self._verify or self._sealer.is_intact(row)
        ]

    def numbers(self, condition: str, *values: Any) -> list[int]:
        rows = self.rows(f"SELECT number FROM visible WHERE {condition}", *values)
        return [number for (number,) in rows]

    def words_where(self, condition: str, *values: Any) -> dict[int, str]:
        """By number, all that keyword search looks at: the text, the tags and the key."""
        tags = "coalesce((SELECT group_concat(value, ' ') FROM json_each(visible.tags)), '')"
        words = f"text || ' ' || iif(tags = '[]', '', {tags}) || ' ' || coalesce(key, '')"
        return dict(self.rows(f"SELECT number, {words} FROM visible WHERE {condition}", *values))

    def ids(self, condition: str, *values: Any) -> set[str]:
        return {
            found for (found,) in self.rows(f"SELECT id FROM visible WHERE {condition}", *values)
        }

    def count(self, condition: str, *values: Any, most: int = -1) -> int:
        query = f"SELECT count(*) FROM (SELECT 1 FROM visible WHERE {condition} LIMIT ?)"
        return int(self.rows(query, *values, most)[0][0])

    def count_waiting(self) -> int:
        """Count the decisions that wait for the owner, though the viewer may not read them."""
        return int(self.rows("SELECT count(one) FROM waiting")[0][0])

    def find(self, record_id: str) -> AnyRecord | None:
        return next(iter(self.where("id = ?", record_id)), None)

    def by_ids(self, ids: Iterable[str]) -> list[AnyRecord]:
        return self.where(f"id {IN_LIST} ORDER BY number", as_list(ids))

    def by_numbers(self, numbers: Sequence[int]) -> dict[int, AnyRecord]:
        return {found.number: found for found in self.where(f"number {IN_LIST}", as_list(numbers))}

    def get(self, prefix: str) -> AnyRecord:
        """The one visible record whose id starts with `prefix`. Briefings write it `#prefix`."""
        prefix = prefix.removeprefix("#")
        found = self.where("id >= ? AND id < ? ORDER BY id LIMIT 2", prefix, prefix + "\U0010ffff")
        if not found or not prefix:
            raise not_found(prefix)
        if len(found) > 1 and found[0].id != prefix:
            raise VaultError(
                "invalid", f"Several ids start with {one_line(prefix, 40)!r}. Give more of it."
            )
        return found[0]

    def derived_from(self, ids: Iterable[str]) -> list[AnyRecord]:
        """The records that rest on these, or once did. Not for an agent's connection."""
        return self.where(
            f"id IN (SELECT record FROM derivations WHERE source {IN_LIST})", as_list(ids)
        )

    def sources_of(self, ids: Iterable[str]) -> list[AnyRecord]:
        return self.where(
            f"id IN (SELECT source FROM derivations WHERE record {IN_LIST})", as_list(ids)
        )

    def revised_among(self, ids: Iterable[str]) -> set[str]:
        query = f"SELECT DISTINCT record FROM visible_revisions WHERE record {IN_LIST}"
        return {record_id for (record_id,) in self.rows(query, as_list(ids))}

    def revisions(self, record: AnyRecord) -> list[AnyRecord]:
        """The record as it read in each revision but the current one, oldest first."""
        rows = self.rows(
            "SELECT stamp, content, seal FROM visible_revisions WHERE record = ? ORDER BY stamp",
            record.id,
        )
        return [
            with_content(record, content)
            for stamp, content, seal in rows
            if not self._verify or seal == self._sealer.seal_revision(record.id, stamp, content)
        ]

    def attachment(self, record: RecordView, sha256: str) -> bytes:
        query = "SELECT content FROM visible_attachments WHERE record = ? AND sha256 = ?"
        rows = self.rows(query, record.id, sha256)
        if not rows or hashlib.sha256(rows[0][0]).hexdigest() != sha256:
            raise VaultError(
                "not_found", f"An attachment of {record.id} is missing. Run `memvault check`."
            )
        return bytes(rows[0][0])


class Reader(RecordReader[Record]):
    """Leaves out any row whose seal is broken."""

    _record_class = Record


class UnverifiedReader(RecordReader[RecordView]):
    """Takes rows as they are, so that the owner can see and erase one that was tampered with."""

    _record_class = RecordView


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
