"""Finds the older records and remarks that a statement bears on.

It runs inside a turn's transaction, so every search here is bounded.
"""

from itertools import islice

from vault.model.changes import Finding, Statement, compare, search_hints
from vault.model.record import STATE_KINDS, Kind, Record
from vault.recall.selection import Selection
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.conversations.lookup import hinted_at
from vault.service.look_alikes import InUse
from vault.service.reading.remarks import Remark, unsettled
from vault.store.reader import CURRENT

WORK: frozenset[Kind] = frozenset({"task", "goal"})
LONGEST_COMPARED = 600

_VALUES = STATE_KINDS - {"identity", "approval", "task", "milestone", "handoff"}
_EITHER: tuple[Kind, ...] = ("fact", "task")
_RECORDS_COMPARED = 32
_NEAREST = 3
# Cosines under the default model. The weaker the sign of a change, the closer the two must be.
_ALIKE, _CLOSE, _RELATED = 0.6, 0.5, 0.3


def findings(
    change: Change, caller: Caller, turn: Record, statement: Statement, *shelves: str
) -> list[tuple[Record, Finding]]:
    """By their words. The strongest first, and of equals the newest."""
    hints = search_hints(statement)
    records = hinted_at(change, caller, hints, shelves) if hints else ()
    older = islice((record for record in records if _is_older(record, turn)), _RECORDS_COMPARED)
    found = [(old, finding) for old in older if (finding := compare(statement, old))]
    return sorted(found, key=lambda pair: (pair[1].strength, pair[0].number), reverse=True)


def nearest(change: Change, caller: Caller, turn: Record, statement: Statement) -> Record | None:
    """If a change names its subject in other words, it likely means one of the nearest records."""
    signals = statement.signals
    is_sure = max(signals.changes, signals.ends, signals.finishes) >= 0.5
    said = ", ".join(statement.parts)
    gives_a_value = statement.says_changed and bool(statement.terms.values or statement.may_last)
    if not (said and (is_sure or gives_a_value)) or statement.is_temporary:
        return None
    is_work = signals.finishes > signals.changes + signals.ends
    kinds = _VALUES | WORK if is_work else _VALUES
    selection = Selection(InUse(caller.viewer, kinds), unexpired_at=change.now)
    visible = change.records.seen_by(caller.viewer)
    for number, similarity in change.vault.index.nearest(said, selection, _NEAREST):
        for old in visible.where(f"number = ? AND {CURRENT}", number):
            is_close = is_sure and similarity >= _CLOSE - 0.05 * (signals.changes >= 0.8)
            is_close |= statement.says_changed and signals.lasts >= 0.5 and similarity >= _ALIKE
            is_close &= not is_work or old.kind in WORK
            is_related = similarity >= _RELATED and old.kind != "task"
            is_meant = is_close or (is_related and statement.displaces_a_value_of(old.text))
            if is_meant and _is_older(old, turn) and statement.could_replace(old.text):
                return old
    return None


def remarks_before(change: Change, caller: Caller, turn: Record) -> list[Remark]:
    visible = change.records.seen_by(caller.viewer)
    remarks = unsettled(change.connection, visible, change.now)
    return [remark for remark in remarks if remark.turn.number < turn.number]


def overtaken(remarks: list[Remark], statement: Statement) -> list[Remark]:
    """A remark is only history, so any sign of a change is enough to stop showing it."""
    hints = search_hints(statement)

    def is_overtaken(remark: Remark) -> bool:
        lowered = remark.turn.text[:LONGEST_COMPARED].lower()
        if not (any(hint in lowered for hint in hints) and (text := remark.text)):
            return False
        # Triage was unsure of its kind too.
        return any(compare(statement, remark.as_record(kind)) for kind in _EITHER) or (
            statement.says_changed and statement.displaces_a_value_of(text)
        )

    return list(filter(is_overtaken, remarks))


def _is_older(record: Record, turn: Record) -> bool:
    return (
        record.kind in _VALUES | WORK
        and turn.id not in record.derived_from
        and min(record.occurred_at, record.created_at) <= turn.occurred_at
        and len(record.text) <= LONGEST_COMPARED
    )
