"""Records on their way out: those that the owner chose, or those in an agent's scope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sync.bundle.contents import FORMAT, VERSION
from sync.state import snapshot
from sync.state.records import Entry, dump_record
from sync.state.shapes import dump_event
from vault.model import limits
from vault.model.presentation import Json
from vault.model.times import format_time
from vault.service.caller import Caller
from vault.service.reading.search import note_shown
from vault.service.vault import Vault
from vault.store.reader import IN_LIST, Reader, as_list

_PAGE_RECORDS = 500
_PAGE_BYTES = 1024 * 1024
_SIZE = "octet_length(text) + coalesce(octet_length(quote), 0) + octet_length(details)"
# A record whose history was tampered with would pass for sound in the vault that imports it.
_SOUND = f"id {IN_LIST} AND id NOT IN quarantine ORDER BY number"


@dataclass(frozen=True)
class Choice:
    projects: list[str] | None
    """None is the whole vault."""
    with_global: bool

    @property
    def condition(self) -> str:
        return f"{snapshot.TRAVELS} AND (? OR project {IN_LIST} OR (project IS NULL AND ?))"

    @property
    def values(self) -> tuple[object, ...]:
        return self.projects is None, as_list(self.projects or ()), self.with_global


def visible_page(vault: Vault, caller: Caller, cursor: str) -> Json:
    """By id, because row numbers would tell an agent how much it cannot see."""
    now = vault.now()
    with vault.reading(caller.viewer) as visible:
        query = f"SELECT id, {_SIZE} FROM visible WHERE {snapshot.TRAVELS} AND id > ? ORDER BY id"
        rows = visible.connection.execute(f"{query} LIMIT {_PAGE_RECORDS + 1}", (cursor,))
        ids, has_more = _first_page(rows.fetchall())
        records = visible.by_ids(ids)
    note_shown(vault, caller, "state.export", records)
    # An earlier revision may have had a narrower scope, or words that the owner took out.
    entries = (Entry(replace(each, status=each.status_at(now))) for each in records)
    return {
        "format": FORMAT,
        "version": VERSION,
        "records": [dump_record(each) for each in entries],
        "cursor": ids[-1] if has_more else None,
    }


def chosen_page(vault: Vault, choice: Choice, cursor: int) -> Json:
    with vault.snapshot() as reader:
        rows = reader.connection.execute(
            f"SELECT id, {_SIZE}, number FROM records WHERE number > ? AND {choice.condition} "
            f"ORDER BY number LIMIT {_PAGE_RECORDS + 1}",
            (cursor, *choice.values),
        ).fetchall()
        ids, has_more = _first_page(rows)
        records = _dumped(reader, ids)
        return {
            "records": records,
            "damaged": sorted({*ids} - {each["id"] for each in records}),
            "cursor": rows[len(ids) - 1][2] if has_more else None,
            "total": None if cursor else reader.count(choice.condition, *choice.values),
            "last_event": _last_event(reader),
        }


def catch_up(vault: Vault, choice: Choice, after: int) -> Json:
    """What changed since the event `after`, and all that is not a record, as of one moment."""
    with vault.snapshot() as reader:
        connection = reader.connection
        query = "SELECT DISTINCT +record FROM events WHERE number > ? AND +record IS NOT NULL"
        changed = {each for (each,) in connection.execute(query, (after,))}
        query = f"SELECT id FROM records WHERE id {IN_LIST} AND {choice.condition}"
        chosen = connection.execute(query, (as_list(changed), *choice.values)).fetchall()
        records = _dumped(reader, [each for (each,) in chosen])
        return {
            "records": records,
            "gone": sorted(changed - {each["id"] for each in records}),
            "projects": choice.projects,
            "tombstones": [each.model_dump() for each in snapshot.tombstones(connection)],
            "vault": _facts(vault, reader, choice.projects),
            "last_event": _last_event(reader),
            "now": format_time(vault.now()),
        }


def events_page(vault: Vault, after: int, until: int) -> Json:
    end = min(until, after + limits.BATCH_ITEMS)
    with vault.database.read() as connection:
        found = snapshot.events(
            connection, "number > ? AND number <= ? ORDER BY number", after, end
        )
    return {"events": [dump_event(each) for each in found], "cursor": end}


def _first_page(rows: Sequence[tuple[str, int]]) -> tuple[list[str], bool]:
    ids, size = [], 0
    for row in rows[:_PAGE_RECORDS]:
        ids.append(row[0])
        if (size := size + row[1]) >= _PAGE_BYTES:
            break
    return ids, len(ids) < len(rows)


def _dumped(reader: Reader, ids: list[str]) -> list[Json]:
    records = reader.where(_SOUND, as_list(ids))
    return [dump_record(each) for each in snapshot.entries_of(reader, records)]


def _last_event(reader: Reader) -> int:
    query = "SELECT coalesce(max(number), 0) FROM events"
    return int(reader.connection.execute(query).fetchone()[0])


def _facts(vault: Vault, reader: Reader, projects: list[str] | None) -> Json:
    """Whoever has the fingerprints and their keys can test a guess, so only a backup gets them."""
    connection, is_whole = reader.connection, projects is None
    chosen = set(vault.directory.excluded if projects is None else projects)
    parts = {
        "devices": snapshot.device_keys(connection),
        "identities": [each for each in snapshot.identities(connection) if each.project in chosen],
        "fingerprint_keys": snapshot.fingerprint_keys(vault, connection) if is_whole else [],
        "fingerprints": snapshot.fingerprints(connection) if is_whole else [],
    }
    excluded = sorted(name for name in chosen if vault.directory.excluded.get(name))
    return {
        **{name: [each.model_dump() for each in listed] for name, listed in parts.items()},  # type: ignore[attr-defined]
        "excluded_projects": excluded,
    }
