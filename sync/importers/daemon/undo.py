"""Listing imports, and taking one back as a whole."""

from sync.importers.protocol import ImportInfo, UndoStep
from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.text import one_line
from vault.model.times import format_time
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.vault import Vault
from vault.store import batches
from vault.store.reader import CURRENT

_AT_ONCE = 2000
"""Records erased in one transaction, so that a huge import never locks other writers out."""
_RULES = "kind IN ('instruction', 'constraint', 'identity')"


def list_imports(vault: Vault) -> list[ImportInfo]:
    """Newest first. An import is nothing but its records, so it is listed on every device."""
    with vault.inspecting() as records:
        rows = batches.listed(records.connection)
        firsts = records.by_numbers([number for _, _, number in rows])
    return [
        {
            "id": batch,
            "records": count,
            "at": format_time(firsts[number].created_at),
            "source": firsts[number].source,
            "file": firsts[number].details.get("file"),
        }
        for batch, count, number in rows
        if number in firsts
    ]


def undo(vault: Vault, caller: Caller, prefix: str) -> UndoStep:
    """Erase some of an import's records, newest first. Call again while any are `remaining`.

    Unlike forgetting, this leaves no fingerprint, so the same file can be imported again, and
    what the import had superseded is current again.
    """
    with vault.change(caller) as change:
        batch = _batch(change, prefix)
        if change.records.count(f"batch = ? AND {_RULES} AND {CURRENT}", batch, most=1):
            caller.require_gate("Removing a rule")
        newest = change.records.numbers("batch = ? ORDER BY number DESC LIMIT ?", batch, _AT_ONCE)
        restored: set[str] = set()
        for number in newest:
            # Read afresh: taking back its successor may just have changed it.
            if record := change.records.by_numbers([number]).get(number):
                restored |= _hand_back(change, record)
                change.erase(record, fingerprint=False)
        if not change.erased:
            raise VaultError("unavailable", "Its records are damaged. Run `memvault check`.")
        remaining = change.records.count("batch = ?", batch)
    return {
        "id": batch,
        "erased": len(change.erased),
        "restored": len(restored),
        "remaining": remaining,
        "out_of_reach": change.out_of_reach,
    }


def _batch(change: Change, prefix: str) -> str:
    if (found := batches.named(change.connection, prefix)) is None:
        raise VaultError(
            "not_found",
            f"{one_line(prefix, 40)!r} names no single import. See `memvault import --list`.",
        )
    return found


def _hand_back(change: Change, record: Record) -> set[str]:
    """Give what `record` superseded its place back, or pass it on to a later successor."""
    restored = set()
    for old in change.records.where("superseded_by = ? AND status = 'superseded'", record.id):
        if record.superseded_by:
            change.move(old, "undo", superseded_by=record.superseded_by)
            continue
        if old.layer == "policy" and not old.held:
            change.caller.require_gate("Restoring a rule")
        live = "proposed" if old.is_state else "recorded"
        status = "confirmed" if old.confirmed else live
        change.move(old, "reinstate", status=status, ended_at=None, superseded_by=None)
        if old.batch != record.batch:
            restored.add(old.id)
    return restored
