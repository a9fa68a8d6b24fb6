"""Records on their way out: those that the owner chose, or those in an agent's scope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sync.bundle.contents import FORMAT
from sync.bundle.daemon import documents
from sync.bundle.protocol import DocumentsPage, Page
from sync.state import snapshot
from sync.state.fields import validated
from sync.state.records import Entry, dump_record
from sync.state.shapes import ProjectIdentity, dump_event
from vault.model import limits
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.times import format_time
from vault.service.caller import Caller
from vault.service.reading.search import note_shown
from vault.service.vault import Vault
from vault.store import events, exports
from vault.store.cipher import Row
from vault.store.reader import IN_LIST, TRAVELS, Reader, as_list

_STATE_VERSION = 1
"""Of `state.export`, which has only records. Their shape is that of the first bundles."""
_PAGE_RECORDS = 500
_PAGE_BYTES = 1024 * 1024
# A record whose history was tampered with would pass for sound in the vault that imports it.
_SOUND = f"id {IN_LIST} AND id NOT IN quarantine ORDER BY number"


@dataclass(frozen=True)
class Choice:
    projects: list[str] | None
    """None is the whole vault."""
    with_global: bool

    def covers(self, project: str | None) -> bool:
        if project is None:
            return self.with_global
        return self.projects is None or project in self.projects

    @property
    def condition(self) -> str:
        return f"{TRAVELS} AND (? OR project {IN_LIST} OR (project IS NULL AND ?))"

    @property
    def values(self) -> tuple[object, ...]:
        return self.projects is None, as_list(self.projects or ()), self.with_global


WHOLE_VAULT = Choice(None, with_global=True)


def visible_page(vault: Vault, caller: Caller, cursor: str) -> Json:
    """By id, because row numbers would tell an agent how much it cannot see."""
    now = vault.now()
    with vault.reading(caller.viewer) as visible:
        page = f"{TRAVELS} AND id > ? ORDER BY id LIMIT {_PAGE_RECORDS + 1}"
        ids, has_more = _first_page(exports.sizes(visible, page, cursor))
        records = visible.by_ids(ids)
    note_shown(vault, caller, "state.export", records)
    # An earlier revision may have had a narrower scope, or words that the owner took out.
    entries = (Entry(replace(record, status=record.status_at(now))) for record in records)
    return {
        "format": FORMAT,
        "version": _STATE_VERSION,
        "records": [dump_record(entry) for entry in entries],
        "cursor": ids[-1] if has_more else None,
    }


@dataclass(frozen=True)
class VaultSource:
    """What `write_bundle` reads, inside the daemon. Each call is a short transaction of its own."""

    vault: Vault
    choice: Choice = WHOLE_VAULT

    def records(self, cursor: int) -> Json:
        choice = self.choice
        with self.vault.snapshot() as reader:
            page = f"number > ? AND {choice.condition} ORDER BY number LIMIT {_PAGE_RECORDS + 1}"
            rows = exports.sizes(reader, page, cursor, *choice.values)
            ids, has_more = _first_page(rows)
            records = _dumped(reader, ids)
            return {
                "records": records,
                "damaged": sorted({*ids} - {record["id"] for record in records}),
                "cursor": rows[len(ids) - 1][2] if has_more else None,
                "total": None if cursor else reader.count(choice.condition, *choice.values),
                "last_event": exports.last_event(reader.connection),
            }

    def catch_up(self, after: int, *, with_tombstones: bool = False) -> Json:
        """What changed since the event `after`, and `vault.json`, as of one moment."""
        choice = self.choice
        with self.vault.snapshot() as reader:
            connection = reader.connection
            changed = exports.changed_since(connection, after)
            among = f"id {IN_LIST} AND {choice.condition}"
            chosen = exports.sizes(reader, among, as_list(changed), *choice.values)
            records = _dumped(reader, [row[0] for row in chosen])
            stones = snapshot.tombstones(connection) if with_tombstones else []
            return {
                "records": records,
                "gone": sorted(changed - {record["id"] for record in records}),
                "projects": choice.projects,
                "tombstones": [stone.model_dump() for stone in stones],
                "vault": _facts(self.vault, reader, choice.projects),
                "last_event": exports.last_event(connection),
                "now": format_time(self.vault.now()),
            }

    def tombstones(self, cursor: str) -> Page:
        with self.vault.database.read() as connection:
            ids = exports.tombstones_after(connection, cursor, limits.BATCH_ITEMS)
            stones = [stone.model_dump() for stone in snapshot.tombstones(connection, ids)]
        return {"items": stones, "cursor": ids[-1] if len(ids) == limits.BATCH_ITEMS else None}

    def documents(self, cursor: list[int] | None) -> DocumentsPage:
        return documents.export_page(self.vault, self.choice.covers, cursor)

    def events(self, after: int, until: int) -> Json:
        end = min(until, after + limits.BATCH_ITEMS)
        with self.vault.database.read() as connection:
            between = "number > ? AND number <= ? ORDER BY number"
            found = events.where(connection, between, after, end)
        return {"events": [dump_event(event) for event in found], "cursor": end}

    def attachment(self, record_id: str, sha256: str) -> bytes:
        with self.vault.snapshot() as reader:
            record = reader.find(record_id)
            if record is None:
                raise VaultError(
                    "not_found", "A record was forgotten meanwhile. Export again.", "forgotten"
                )
            return reader.attachment(record, sha256)


def _first_page(rows: Sequence[Row]) -> tuple[list[str], bool]:
    ids, size = [], 0
    for row in rows[:_PAGE_RECORDS]:
        ids.append(row[0])
        if (size := size + row[1]) >= _PAGE_BYTES:
            break
    return ids, len(ids) < len(rows)


def _dumped(reader: Reader, ids: list[str]) -> list[Json]:
    records = reader.where(_SOUND, as_list(ids))
    return [dump_record(entry) for entry in snapshot.entries_of(reader, records)]


def _is_portable(link: ProjectIdentity) -> bool:
    """A remote's address can be anything, and one that no import reads must not cost the bundle."""
    try:
        validated(ProjectIdentity, link.model_dump())
    except VaultError:
        return False
    return True


def _facts(vault: Vault, reader: Reader, projects: list[str] | None) -> Json:
    """Whoever has the fingerprints and their keys can test a guess, so only a backup gets them."""
    connection, is_whole = reader.connection, projects is None
    chosen = set(vault.directory.projects if projects is None else projects)
    parts = {
        "devices": snapshot.device_keys(connection),
        "identities": [
            link
            for link in snapshot.identities(connection)
            if link.project in chosen and _is_portable(link)
        ],
        "fingerprint_keys": snapshot.fingerprint_keys(vault, connection) if is_whole else [],
        "fingerprints": snapshot.fingerprints(connection) if is_whole else [],
    }
    excluded = sorted(name for name in chosen if vault.directory.is_excluded(name))
    return {
        **{name: [item.model_dump() for item in listed] for name, listed in parts.items()},  # type: ignore[attr-defined]
        "excluded_projects": excluded,
    }
