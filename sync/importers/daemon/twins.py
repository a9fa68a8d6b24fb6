"""One file, imported on two devices that then sync, must not give each of its lines twice.

The later copy is superseded by the earlier. Every device picks the same one, since neither time
nor id ever changes, and forgetting either reaches both.
"""

from dataclasses import replace

from sync.importers.daemon.offer import IN_SLOT, provenance_of
from vault.model.record import Record
from vault.model.triggers import Trigger
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.store.reader import LIVE
from vault.store.rows import text_hash


def fold_twins(change: Change) -> None:
    arrived = [
        pair.after.id
        for pair in change.touched.values()
        if pair.after and not pair.before and provenance_of(pair.after)
        and change.vault.ledger.device not in pair.after.revision
    ]  # fmt: skip
    for record_id in arrived:
        twins = _with_its_twins(change, change.records.get(record_id))
        twins.sort(key=lambda twin: (twin.created_at, twin.id))
        for copy in twins[1:]:
            twins[0] = _fold(change, copy, twins[0])


def _with_its_twins(change: Change, record: Record) -> list[Record]:
    provenance = provenance_of(record)
    values: list[object]
    if record.is_state:
        where, values = "kind != 'turn' AND text_hash = ?", [text_hash(record.text)]
    else:  # The same thing can be said, or happen, more than once.
        where, values = IN_SLOT, [provenance.get("series"), provenance.get("slot")]
    found = change.records.where(
        f"{where} AND origin = 'imported' AND {LIVE} AND NOT hidden", *values
    )
    return [other for other in found if _meaning(other) == _meaning(record)]


def _meaning(record: Record) -> object:
    scope = record.project, record.for_agent, record.isolated, Trigger.in_details(record.details)
    return record.text, record.kind, record.key, record.expires_at, scope


def _fold(change: Change, copy: Record, first: Record) -> Record:
    """What the owner decided about the copy holds for the record that stays."""
    if copy.batch == first.batch or (first.held and first.supersedes and not copy.held):
        return first
    with change.acting_as(replace(THE_VAULT, party="owner")):
        if copy.sensitivity == "sensitive" != first.sensitivity:
            first = change.revise(first, sensitivity="sensitive")
        if copy.confirmed and not first.confirmed:
            first = change.move(first, "confirm")
        change.move(copy, "supersede", superseded_by=first.id, ended_at=copy.occurred_at)
    return first
