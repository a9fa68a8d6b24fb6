"""Copy every row that can still be read from a damaged database into a sound one."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vault.model.errors import VaultError
from vault.model.record import KINDS, LIVE_STATUSES, STATUSES, Record
from vault.store import writer
from vault.store.cipher import Connection, Row, StorageError, connect
from vault.store.database import Database, explained
from vault.store.ledger import Chain, Head, Ledger, add_device
from vault.store.migrations import format_version, refuse_newer
from vault.store.rows import SEALED_COLUMNS, Sealer, row_digest, to_record
from vault.store.verification import REPAIR, verify_ledger

_DERIVED = ("sqlite_", "recall_", "tallies")
# When damage hides where a table ends, give up after a page's worth of unreadable rows.
_ROWS_ON_A_PAGE = 300


def salvage(damaged: Path, fresh: Path, key: str) -> list[str]:
    """Make `fresh`, in the same format version. Returns the tables that were not read whole."""
    source = _Source(damaged, key)
    try:
        Database.create(fresh, key, source.version)
        with explained(), closing(connect(fresh, key)) as target:
            target.execute("BEGIN IMMEDIATE")
            _copy(source, target)
            target.execute("COMMIT")
    finally:
        source.connection.close()
    return sorted(source.incomplete)


def _copy(source: "_Source", target: Connection) -> None:
    tables = target.execute(
        "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND type = 'table'"
    ).fetchall()
    # Copying is not writing: a trigger must not take it for news.
    triggers = target.execute(
        "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'"
    ).fetchall()
    for name, _ in triggers:
        target.execute(f"DROP TRIGGER {name}")
    for table, without_rowid in tables:
        if table.startswith(_DERIVED):
            continue
        info = target.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
        columns = ", ".join(f'"{name}"' for name, _ in info)
        key_columns = [f'"{name}"' for name, pk in sorted(info, key=lambda c: c[1]) if pk]
        rows = (
            source.from_both_ends(table, columns, key_columns)
            if without_rowid
            else source.around_the_gaps(table, columns)
        )
        marks = ", ".join("?" * len(info))
        target.executemany(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})", rows)
    for _, definition in triggers:
        target.execute(definition)


class _Source:
    def __init__(self, path: Path, key: str) -> None:
        self._path, self._key = path, key
        self.incomplete: set[str] = set()
        try:
            self.connection = connect(path, key)
            self.connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
        except StorageError:
            raise VaultError(
                "unavailable",
                "The database's first pages are unreadable, so nothing can be salvaged, and it "
                "was left as it is. Restore an export into a new folder with `memvault import "
                "FILE --own --home NEW`, or join your sync folder from one.",
                "beyond_repair",
            ) from None
        self.version = format_version(self.connection)
        refuse_newer(self.version)

    def around_the_gaps(self, table: str, columns: str) -> Iterator[Row]:
        """Read on from each damaged page at the first row number that lies past it."""
        query = f"SELECT rowid, {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid"
        ends = self._attempt(table, f"SELECT max(rowid) FROM {table}")
        last = (ends[0][0] or 0) if ends else 0
        start, misses = 0, 0
        while start <= last or misses < _ROWS_ON_A_PAGE:
            try:
                for row in self.connection.execute(query, (start,)):
                    start, misses = row[0] + 1, 0
                    yield row[1:]
                return
            except StorageError:
                self._recover(table)
            if misses == 0:
                # The driver reads one row ahead, and so drops the last one before a bad page.
                one = f"SELECT {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
                yield from self._attempt(table, one, start)
            start, misses = start + 1, misses + 1

    def from_both_ends(self, table: str, columns: str, key_columns: list[str]) -> Iterator[Row]:
        for direction in ("ASC", "DESC"):
            order = ", ".join(f"{name} {direction}" for name in key_columns)
            try:
                yield from self.connection.execute(
                    f"SELECT {columns} FROM {table} ORDER BY {order}"
                )
                return
            except StorageError:
                self._recover(table)

    def _attempt(self, table: str, query: str, *values: int) -> list[Row]:
        try:
            return list(self.connection.execute(query, values))
        except StorageError:
            self._recover(table)
            return []

    def _recover(self, table: str) -> None:
        # SQLCipher refuses all further work on a connection that met a bad page.
        self.incomplete.add(table)
        self.connection.close()
        self.connection = connect(self._path, self._key)


class Resealed(NamedTuple):
    kept: int
    held: list[str]
    lost: list[str]


def reseal(connection: Connection, sealer: Sealer, ledger: Ledger, now: int) -> Resealed:
    """Sign every surviving record anew. One that was altered is kept, but held for the owner."""
    add_device(connection, ledger.public_key)
    findings = verify_ledger(connection, ledger, sealer)
    altered = {found.record for found in findings if found.code == "edited_row"}
    lost = [found.record for found in findings if found.record and found.code == "missing_row"]
    for found in findings:
        if found.row is not None:
            table = "events" if found.code == "forged_event" else "revisions"
            connection.execute(f"DELETE FROM {table} WHERE rowid = ?", (found.row,))
    without_files = {found.record for found in findings if found.code == "edited_attachment"}
    connection.execute("DELETE FROM quarantine")

    chain = Chain(ledger, connection, now)
    chain.append(chain.stamp(), "owner", REPAIR)
    held, kept = [], 0
    columns = ", ".join(SEALED_COLUMNS)
    for row in connection.execute(
        f"SELECT {columns}, number, salt, seal, 0 FROM records"
    ).fetchall():
        record = _readable(row)
        if record is None:
            connection.execute("DELETE FROM records WHERE number = ?", (row[len(SEALED_COLUMNS)],))
            lost.append(str(row[0]))
            continue
        if record.id in without_files:
            record = replace(record, attachments=())
        if record.id in altered or not sealer.is_intact(row):
            record = _held_for_review(record, chain.stamp())
            held.append(record.id)
        record, digest = writer.save_record(connection, sealer, record, record)
        chain.append(
            chain.stamp(), "owner", "salvage",
            record=record.id, status=record.status, revision=record.revision, digest=digest,
        )  # fmt: skip
        kept += 1
    chain.finish()
    # What belonged to a lost record could never be forgotten.
    for table in ("revisions", "attachments", "derivations"):
        connection.execute(f"DELETE FROM {table} WHERE record NOT IN (SELECT id FROM records)")
    return Resealed(kept, held, lost)


def begin_new_chain(connection: Connection, ledger: Ledger, now: int) -> None:
    """Have a new device vouch for each row, as it would had the row come from another."""
    add_device(connection, ledger.public_key)
    ledger.save_head(connection, Head(tick=(ledger.stored_head(connection) or Head()).tick))
    chain = Chain(ledger, connection, now)
    columns = ", ".join(SEALED_COLUMNS)
    for row in connection.execute(f"SELECT {columns}, number, salt, seal, 0 FROM records"):
        record = to_record(row, Record)
        chain.append(
            chain.stamp(), "owner", "merge",
            record=record.id, status=record.status, revision=record.revision,
            digest=row_digest(row),
        )  # fmt: skip
    chain.finish()


def _readable(row: Row) -> Record | None:
    with suppress(TypeError, ValueError):
        record = to_record(row, Record)
        times = (record.created_at, record.occurred_at, record.revised_at, record.deadline or 0)
        if (
            record.kind in KINDS
            and record.status in STATUSES
            and isinstance(record.text, str)
            and all(isinstance(time, int) for time in times)
        ):
            return record
    return None


def _held_for_review(record: Record, stamp: str) -> Record:
    status = "proposed" if record.status in LIVE_STATUSES else record.status
    return replace(record, status=status, held=True, confirmed=False, standing_stamp=stamp)
