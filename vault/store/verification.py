"""Compare the rows with the ledger, and the ledger with its own signatures."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault.model.record import RecordView
from vault.store.cipher import Connection, StorageError
from vault.store.ledger import EVENT_COLUMNS, GENESIS, Event, Ledger, device_id
from vault.store.rows import SEALED_COLUMNS, Sealer, row_digest, to_record

REPAIR = "repair"
CUT = "cut"
"""The action that erases a record's earlier revisions."""

_FIRST_ACTIONS = ("create", "merge", "salvage", "erase")


class Discrepancy(NamedTuple):
    code: str
    message: str
    record: str | None = None
    row: int | None = None
    """The rowid of an event or a revision that is not genuine."""


def damaged_pages(connection: Connection) -> list[str]:
    """The first pragma checks each page's MAC and the second the trees: neither does both."""
    try:
        found = [line for (line,) in connection.execute("PRAGMA cipher_integrity_check")]
        return found or [
            line for (line,) in connection.execute("PRAGMA main.integrity_check") if line != "ok"
        ]
    except StorageError as error:
        return [str(error)]


def verify_ledger(connection: Connection, ledger: Ledger, sealer: Sealer) -> list[Discrepancy]:
    latest: dict[str, bytes | None] = {}
    revisions: dict[str, set[str]] = defaultdict(set)
    findings = list(_walk_chains(connection, ledger, latest, revisions))
    findings += _compare_rows(connection, sealer, latest, revisions)
    findings += _compare_revisions(connection, sealer, latest, revisions)
    return findings


def quarantine(connection: Connection, ids: Iterable[str]) -> None:
    connection.executemany("INSERT OR IGNORE INTO quarantine VALUES (?)", zip(ids))


def _walk_chains(
    connection: Connection,
    ledger: Ledger,
    latest: dict[str, bytes | None],
    revisions: dict[str, set[str]],
) -> Iterator[Discrepancy]:
    """Fills `latest` with each record's last digest here, which is None once it is erased."""
    keys = {device_id(key): key for (key,) in connection.execute("SELECT public_key FROM devices")}
    keys[ledger.device] = ledger.public_key
    repaired_at = _last_repair(connection, ledger)
    ends: dict[str, tuple[int, bytes]] = {}
    query = f"SELECT rowid, {EVENT_COLUMNS} FROM events ORDER BY device, sequence"
    for rowid, *values in connection.execute(query):
        event = Event(*values)
        place = f"Event {event.sequence} of device {event.device}"
        if not event.is_signed_by(keys.get(event.device, b"")):
            yield Discrepancy(
                "forged_event", f"{place} was edited or inserted.", event.record, rowid
            )
            continue
        is_ours = event.device == ledger.device
        if is_ours and event.sequence < repaired_at:
            continue
        if is_ours and event.sequence == repaired_at:
            ends[event.device] = (event.sequence - 1, event.previous)
        sequence, previous = ends.get(event.device, (0, GENESIS))
        is_next = event.sequence == sequence + 1
        # Another device's events may still be on their way, so only ours must have no gap.
        # Its own repair may have begun its chain again.
        is_linked = event.previous == previous or event.action == REPAIR
        if (is_next and not is_linked) or (is_ours and not is_next):
            yield Discrepancy("broken_chain", f"{place} does not follow the event before it.")
        ends[event.device] = (event.sequence, event.hash())
        if is_ours and event.record and (event.digest or event.action == "erase"):
            if event.record not in latest and event.action not in _FIRST_ACTIONS:
                message = f"The start of the history of {event.record} was removed."
                yield Discrepancy("missing_event", message, event.record)
            latest[event.record] = event.digest
            if event.action == CUT:
                revisions[event.record].clear()
            if event.revision:
                revisions[event.record].add(event.revision)
    head = ledger.stored_head(connection)
    if head is None or ends.get(ledger.device, (0, GENESIS)) != (head.sequence, head.hash):
        yield Discrepancy("broken_chain", "The ledger's last events were removed or changed.")


def _last_repair(connection: Connection, ledger: Ledger) -> int:
    """A repair vouches for every record afresh, so the chain must be whole only from there on."""
    rows = connection.execute(
        f"SELECT {EVENT_COLUMNS} FROM events WHERE device = ? AND action = ?",
        (ledger.device, REPAIR),
    )
    events = (Event(*row) for row in rows.fetchall())
    return max((e.sequence for e in events if e.is_signed_by(ledger.public_key)), default=0)


def _compare_rows(
    connection: Connection,
    sealer: Sealer,
    latest: dict[str, bytes | None],
    revisions: dict[str, set[str]],
) -> Iterator[Discrepancy]:
    missing = {record for record, digest in latest.items() if digest}
    files = {
        (record, name): hashlib.sha256(content if isinstance(content, bytes) else b"").hexdigest()
        for record, name, content in connection.execute("SELECT * FROM attachments")
    }
    columns = ", ".join(SEALED_COLUMNS)
    for row in connection.execute(f"SELECT {columns}, number, salt, seal, 0 FROM records"):
        record_id = str(row[0])
        missing.discard(record_id)
        if record_id not in latest:
            yield Discrepancy("unknown_row", f"Record {record_id} is not in the ledger.", record_id)
        elif not sealer.is_intact(row) or row_digest(row) != latest[record_id]:
            yield Discrepancy(
                "edited_row", f"Record {record_id} differs from the ledger.", record_id
            )
        else:
            record = to_record(row, RecordView)
            revisions[record_id].discard(record.revision)
            if any(files.get((record_id, a.sha256)) != a.sha256 for a in record.attachments):
                message = f"An attachment of {record_id} was changed or removed."
                yield Discrepancy("edited_attachment", message, record_id)
            continue
        latest[record_id] = None
    for record_id in sorted(missing):
        latest[record_id] = None
        yield Discrepancy(
            "missing_row", f"Record {record_id} was removed, not forgotten.", record_id
        )


def _compare_revisions(
    connection: Connection,
    sealer: Sealer,
    latest: dict[str, bytes | None],
    revisions: dict[str, set[str]],
) -> Iterator[Discrepancy]:
    for rowid, record_id, stamp, seal, content in connection.execute(
        "SELECT rowid, * FROM revisions"
    ):
        revisions[record_id].discard(stamp)
        if seal != sealer.seal_revision(record_id, stamp, content):
            message = f"A revision of {record_id} was changed."
            yield Discrepancy("edited_revision", message, record_id, rowid)
    for record_id in sorted(name for name, lost in revisions.items() if lost and latest[name]):
        yield Discrepancy("missing_revision", f"A revision of {record_id} was removed.", record_id)
