"""Two devices gave one key, or one record, a new value each. One stays in use, and one is held.

Conflict holds are derived state: each device recomputes them, and lifts one when its cause goes.
So a hold keeps the standing's stamp, and appends the real status to it as a suffix.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sync.state.fields import FIRST_REAL_STAMP
from vault.model.record import AnyRecord, Record, RecordView
from vault.model.text import exact_form
from vault.service.change import Change
from vault.store import lineage
from vault.store.lineage import IN_LINE

HELD_BY_KEY_CONFLICT = "instr(standing_stamp, '/')"
"""The SQL condition for it."""

_CONTENDING = (
    f"status IN ('proposed', 'confirmed') AND NOT hidden AND (NOT held OR {HELD_BY_KEY_CONFLICT})"
)


def as_written(record: AnyRecord) -> AnyRecord:
    """The record without a hold that this module put on it."""
    stamp, _, status = record.standing_stamp.partition("/")
    if not status:
        return record
    confirmed = status == "confirmed"
    return replace(
        record,
        status="confirmed" if confirmed else "proposed",
        confirmed=confirmed,
        held=False,
        standing_stamp=stamp,
    )


def settle_key_conflicts(change: Change, versions: Iterable[RecordView]) -> None:
    """Look again at every contest that `versions` are in, or were in before they changed."""
    for contenders in _contests(change, [each for each in versions if each.is_state]):
        if len(contenders) == 1 and not contenders[0].held:
            continue
        born = {each.id: _first_stamp(change, each) for each in contenders}
        in_use: list[Record] = []
        for stored in sorted(
            contenders, key=lambda r: (as_written(r).confirmed, born[r.id], r.id), reverse=True
        ):
            record = as_written(stored)
            if any(_clash(each, record) for each in in_use):
                record = _held(record)
            else:
                in_use.append(record)
            if record.standing_stamp != stored.standing_stamp:
                change.adopt(stored, record)


def _contests(change: Change, versions: list[RecordView]) -> Iterator[list[Record]]:
    keys = {(r.key, r.project, r.for_agent, r.isolated) for r in versions if r.key is not None}
    for key in keys:
        condition = (
            f"key = ? AND project IS ? AND for_agent IS ? AND isolated = ? AND {_CONTENDING}"
        )
        yield [each for each in change.records.where(condition, *key) if each.is_state]

    connection = change.connection
    starts = set()
    for record in versions:
        if record.supersedes is not None:
            starts.add(record.supersedes)
        if lineage.has_successor(connection, record.id):
            starts.add(record.id)
    for first in {lineage.first_of_line(connection, each) for each in starts}:
        found = change.records.where(f"{IN_LINE} AND key IS NULL AND {_CONTENDING}", first)
        # On one device, two versions in use are the owner's own doing, by `restore`.
        is_shared = len(found) > 1 and lineage.count_devices(connection, first) > 1
        found = [each for each in found if each.is_state]
        yield from [found] if is_shared else ([each] for each in found)


def _first_stamp(change: Change, record: Record) -> str:
    return lineage.first_revision(change.connection, record.id, FIRST_REAL_STAMP) or record.revision


def _clash(one: Record, other: Record) -> bool:
    """Whether the later would have replaced the earlier, had one vault seen both."""
    if "approval" in (one.kind, other.kind) or exact_form(one.text) == exact_form(other.text):
        return False
    if _ended_before(one, other) or _ended_before(other, one):
        return False
    # An agent writes beside a record that it may not see, and must not learn of it.
    is_private = "sensitive" in (one.sensitivity, other.sensitivity) or (
        (one.layer == "profile") != (other.layer == "profile")
    )
    return not is_private or one.source == other.source or (one.confirmed and other.confirmed)


def _ended_before(one: Record, other: Record) -> bool:
    return one.deadline is not None and one.deadline <= other.created_at


def _held(record: Record) -> Record:
    stamp = f"{record.standing_stamp}/{record.status}"
    return replace(record, status="proposed", confirmed=False, held=True, standing_stamp=stamp)
