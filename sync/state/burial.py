"""Tombstones from elsewhere, and what they take with them that was made in the meantime."""

from collections.abc import Sequence

from sync.state import snapshot
from sync.state.join import is_copy
from sync.state.records import Entry
from sync.state.rivals import as_written
from sync.state.shapes import REACHES, Tombstone
from vault.model.record import RecordView
from vault.service.change import Change
from vault.store.reader import as_list

_DEPENDS_ON = (
    "id IN (SELECT record FROM derivations WHERE source = ?1 "
    "UNION SELECT id FROM records WHERE supersedes = ?1)"
)


def bury(change: Change, tombstone: Tombstone) -> list[str]:
    """Returns the ids of the records that this erased."""
    erased = []
    waiting = [tombstone]
    while waiting:
        stone = waiting.pop()
        known = next(iter(snapshot.tombstones(change.connection, [stone.id])), None)
        if known is not None:
            stone = _joined(known, stone)
            if stone == known:
                continue
        elif record := change.unverified.find(stone.id):
            change.erase(record, fingerprint=False)
            erased.append(record.id)
        else:
            change.bury(stone.id)
        change.connection.execute(
            "UPDATE tombstones SET stamp = ? WHERE id = ?", (stone.stamp, stone.id)
        )
        _save_reach(change, stone)
        waiting += _inherited_by_dependents(change, stone)
    return erased


def doom_of(change: Change, entry: Entry) -> Tombstone | None:
    """The tombstone that a record earns by resting on one that was forgotten."""
    record = entry.record
    sources = {source for each in (record, *entry.revisions) for source in each.derived_from}
    if record.supersedes is not None:
        sources.add(record.supersedes)
    stones = snapshot.tombstones(change.connection, sources) if sources else []
    inherited = (_passed_on(stone, record, entry.revisions) for stone in stones)
    return next(filter(None, inherited), None)


def note_reach(change: Change, erased: RecordView) -> None:
    """Say how far an erasure made here reaches, and what within that reach it has kept."""
    connection = change.connection
    if connection.execute("SELECT 1 FROM tombstone_reach WHERE id = ?", (erased.id,)).fetchone():
        return
    stone = Tombstone(id=erased.id)
    # Undoing an import leaves no fingerprint, and is no forgetting.
    prints = change.vault.fingerprints
    if change.caller.is_owner and prints.matches(connection, erased.text, by_owner=True):
        stone.reach = "episodes" if erased.kind == "turn" else "derived"
    stone.spares = sorted(kept.id for kept in _inherited_by_dependents(change, stone))
    if stone != Tombstone(id=erased.id):
        _save_reach(change, stone)


def _joined(one: Tombstone, other: Tombstone) -> Tombstone:
    return Tombstone(
        id=one.id,
        stamp=min(one.stamp, other.stamp),
        reach=max(one.reach, other.reach, key=REACHES.index),
        spares=sorted({*one.spares, *other.spares}),
    )


def _save_reach(change: Change, stone: Tombstone) -> None:
    change.connection.execute(
        "INSERT OR REPLACE INTO tombstone_reach VALUES (?, ?, ?)",
        (stone.id, stone.reach, as_list(stone.spares)),
    )


def _inherited_by_dependents(change: Change, stone: Tombstone) -> list[Tombstone]:
    rows = change.unverified
    inherited = (
        _passed_on(stone, record, rows.revisions(record))
        for record in rows.where(_DEPENDS_ON, stone.id)
    )
    return list(filter(None, inherited))


def _passed_on(
    stone: Tombstone, stored: RecordView, revisions: Sequence[RecordView]
) -> Tombstone | None:
    record = as_written(stored)
    if record.id in stone.spares:
        return None
    is_change = record.supersedes == stone.id and (record.held or record.status == "rejected")
    is_derived = any(stone.id in each.derived_from for each in (record, *revisions))
    goes = {
        "record": False,
        "episodes": is_derived and record.layer == "episode",
        "derived": is_derived or is_change,
    }
    if goes[stone.reach]:
        return Tombstone(id=record.id, stamp=stone.stamp, reach="derived")
    if is_copy(record) and record.supersedes == stone.id:
        return Tombstone(id=record.id, stamp=stone.stamp, reach=stone.reach)
    return None
