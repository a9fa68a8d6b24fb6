"""Deciding on several records at once, and taking a decision back."""

from collections.abc import Callable, Sequence

from memvault import types
from vault.model.errors import VaultError
from vault.model.presentation import present
from vault.model.record import STANDING_FIELDS, Record, RecordView
from vault.protocol import Items
from vault.protocol.records import Decided
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.vault import Vault

_KEPT_DECISIONS = 200
_EDITABLE = (
    "text", "quote", "kind", "project", "key", "sensitivity", "tags", "expires_at", "for_agent",
    "details",
)  # fmt: skip


def _log_for_undo(change: Change) -> str:
    log, token = change.vault.undo_log, new_id()
    log[token] = [(t.before, t.after) for t in change.touched.values() if t.before and t.after]
    if len(log) > _KEPT_DECISIONS:
        del log[next(iter(log))]
    return token


def drop_undo_of_erased(change: Change) -> None:
    if erased := {*change.erased, *change.rewritten}:
        for token, pairs in list(change.vault.undo_log.items()):
            if any(before.id in erased for before, _ in pairs):
                del change.vault.undo_log[token]


def decide(
    vault: Vault, caller: Caller, ids: Sequence[str], decision: Callable[[Change, Record], Record]
) -> Decided:
    """Apply `decision` to every record, or to none."""
    with vault.change(caller) as change:
        whole_ids = dict.fromkeys(change.records.get(each).id for each in ids)
        decided = [decision(change, change.records.get(each)).id for each in whole_ids]
        items = [present(change.records.get(each), change.now) for each in decided]
        token = _log_for_undo(change)
    return {"items": items, "undo": token}


def undo(vault: Vault, caller: Caller, token: str) -> Items[types.Record]:
    log = vault.undo_log
    with vault.change(caller) as change:
        if token not in log:
            raise VaultError("not_found", "That is too old to undo. Use restore or edit instead.")
        items = [_take_back(change, before, after) for before, after in log[token]]
        change.on_commit.append(lambda: log.__delitem__(token))
    return {"items": [present(each, change.now) for each in items]}


def _take_back(change: Change, before: RecordView, after: Record) -> Record:
    record = change.records.get(after.id)
    if _undoable_part(record) != _undoable_part(after):
        raise VaultError("invalid", f"{record.id} has changed since, so nothing was undone.")
    if "policy" in (before.layer, after.layer) and not (before.held and after.held):
        change.caller.require_gate("Changing a rule")
    if before.revision != after.revision:
        record = change.revise(record, **{name: getattr(before, name) for name in _EDITABLE})
    return change.move(record, "undo", **{name: getattr(before, name) for name in _UNDONE_STANDING})


_UNDONE_STANDING = tuple(name for name in STANDING_FIELDS if name != "standing_stamp")


def _undoable_part(record: RecordView) -> list[object]:
    return [getattr(record, name) for name in (*_EDITABLE, *_UNDONE_STANDING)]
