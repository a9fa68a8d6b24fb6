"""The owner's decisions about a record: confirm, reject, revoke, complete, expire and restore."""

from vault.model.errors import VaultError
from vault.model.quotes import repeats
from vault.model.record import LIVE_STATUSES, Record, RecordView
from vault.model.transitions import TRANSITIONS, Action
from vault.service.change import Change
from vault.service.writing import conflicts
from vault.service.writing.update import ASKED_ACTION, require_completable


def apply(change: Change, record: Record, action: Action) -> Record:
    if action == "restore":
        return _restore(change, record)
    target = TRANSITIONS[action].target
    if record.status_at(change.now) == target:
        return record
    if action == "confirm":
        return _confirm(change, record)
    if action == "complete":
        require_completable(record)
    if record.layer == "policy" and not record.held:
        change.caller.require_gate("Removing a rule")
    ended = change.move(record, action, forget_requested=False)
    if action == "reject":
        reinstate_predecessors(change, record)
        withhold_digests(change, ended)
    return ended


def take_key(change: Change, record: Record) -> None:
    """Supersede whatever else holds this record's key."""
    _displace(change, conflicts.key_holders(change.records, change.caller, record), record)


def _confirm(change: Change, record: Record) -> Record:
    if record.held or record.layer == "policy":
        change.caller.require_gate("Confirming a held record or a rule")
    if not record.held:
        return change.move(record, "confirm")
    original = conflicts.current_version(change.records, record.supersedes)
    asked = record.details.get(ASKED_ACTION)
    if asked in ("complete", "revoke", "expire", "reopen") and original is not None:
        return _grant_request(change, record, original, asked)
    confirmed = change.move(record, "confirm")
    _take_over(change, confirmed, original)
    return confirmed


def _grant_request(change: Change, request: Record, original: Record, action: Action) -> Record:
    """The original takes the change, and the request becomes part of its history."""
    content = {
        name: getattr(request, name)
        for name in ("text", "expires_at", "sensitivity")
        if getattr(request, name) != getattr(original, name) and original.id == request.supersedes
    }
    if content:
        original = change.revise(original, **content)
    change.move(request, "supersede", superseded_by=original.id)
    return apply(change, original, "restore" if action == "reopen" else action)


def _restore(change: Change, record: Record) -> Record:
    """Bring a record back: from hiding, from a request to forget it, or from having ended."""
    if record.hidden or record.forget_requested:
        for companion in change.records.where("hidden_with = ?", record.id):
            change.move(companion, "keep", hidden=False, hidden_with=None)
        record = change.move(record, "keep", hidden=False, hidden_with=None, forget_requested=False)
        if record.superseded_by is None or change.records.find(record.superseded_by):
            return record
    if record.status_at(change.now) in LIVE_STATUSES:
        raise VaultError("invalid", f"{record.id} has not ended, so there is nothing to restore.")
    if record.held or record.layer == "policy":
        change.caller.require_gate("Restoring a held record or a rule")
    if record.expires_at is not None and record.expires_at <= change.now:
        if record.kind == "approval":
            raise VaultError("invalid", "That approval has expired. Run `memvault approve` again.")
        restored = _revive(change, record)
        restored = change.revise(restored, expires_at=None)
    else:
        restored = _revive(change, record)
    rival = record.superseded_by or (record.supersedes if record.held else None)
    _take_over(change, restored, conflicts.current_version(change.records, rival))
    return restored


def _revive(change: Change, record: Record) -> Record:
    if record.is_state:
        return change.move(record, "restore")
    return change.move(
        record, "reinstate", status="recorded", ended_at=None, superseded_by=None, lapses_at=None
    )


def _take_over(change: Change, record: Record, rival: Record | None) -> None:
    if rival is not None and rival.id != record.id and rival.is_current(change.now):
        _displace(change, [rival], record)
    take_key(change, record)


def _displace(change: Change, old: list[Record], new: Record) -> None:
    if any(each.layer == "policy" for each in old):
        change.caller.require_gate("Replacing a rule")
    conflicts.supersede(change, old, new, since=change.now)


def reinstate_predecessors(change: Change, false_memory: RecordView) -> None:
    """What a false memory had pushed aside is true again, as trusted as it was before."""
    for old in change.records.where("superseded_by = ? AND status = 'superseded'", false_memory.id):
        if not old.held:
            trusted = "confirmed" if old.confirmed else "proposed"
            status = trusted if old.is_state else "recorded"
            change.move(old, "reinstate", status=status, ended_at=None, superseded_by=None)


def withhold_digests(change: Change, record: Record) -> None:
    """Hide the summaries and handoffs that repeat a record which agents may no longer see."""
    for digest in change.records.derived_from([record.id]):
        # A handoff follows a rejected task by itself, but its old wording stays readable.
        kinds = ("summary",) if record.status == "rejected" else ("summary", "handoff")
        is_copy = digest.kind in kinds and not (digest.confirmed or digest.hidden)
        if is_copy and repeats(digest.text, record.text):
            change.move(digest, "hide", hidden=True, hidden_with=record.id)
