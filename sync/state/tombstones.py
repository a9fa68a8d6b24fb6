"""Apply another vault's tombstones, and pass them on to records derived from the erased ones."""

from collections.abc import Sequence

from sync.state import snapshot
from sync.state.join import is_copy
from sync.state.key_conflicts import as_written
from sync.state.records import Entry
from sync.state.shapes import REACHES, Tombstone
from vault.model.record import RecordView
from vault.service.change import Change
from vault.store import tombstones as table

_DEPENDS_ON = (
    "id IN (SELECT record FROM derivations WHERE source = ?1 "
    "UNION SELECT id FROM records WHERE supersedes = ?1)"
)


def apply_tombstone(change: Change, tombstone: Tombstone) -> list[str]:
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
        table.restamp(change.connection, stone.id, stone.stamp)
        table.save_reach(change.connection, stone.id, stone.reach, stone.spares)
        waiting += _inherited_by_dependents(change, stone)
    return erased


def inherited_tombstone(change: Change, entry: Entry) -> Tombstone | None:
    """Return the tombstone inherited from an erased source, if any."""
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
    if table.has_reach(connection, erased.id):
        return
    stone = Tombstone(id=erased.id)
    # Undoing an import leaves no fingerprint, and is no forgetting.
    prints = change.vault.fingerprints
    if change.caller.is_owner and prints.matches(connection, erased.text, by_owner=True):
        stone.reach = "episodes" if erased.kind == "turn" else "derived"
    stone.spares = sorted(kept.id for kept in _inherited_by_dependents(change, stone))
    if stone != Tombstone(id=erased.id):
        table.save_reach(change.connection, stone.id, stone.reach, stone.spares)


def _joined(one: Tombstone, other: Tombstone) -> Tombstone:
    return Tombstone(
        id=one.id,
        stamp=min(one.stamp, other.stamp),
        reach=max(one.reach, other.reach, key=REACHES.index),
        spares=sorted({*one.spares, *other.spares}),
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
