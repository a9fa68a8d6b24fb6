"""What every transaction does so that vaults with the same records agree on everything else."""

from sync.state import edit_conflicts, snapshot, tombstones
from sync.state.join import is_copy
from sync.state.key_conflicts import settle_key_conflicts
from sync.state.merge import HAS_MERGED
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.store import directory
from vault.store.meta import get_value
from vault.store.reader import IN_LIST, as_list


def keep_mergeable(change: Change) -> None:
    if change.directory_changed:
        _stamp_identities(change)
    if not change.touched:
        return
    if get_value(change.connection, HAS_MERGED):
        with change.acting_as(THE_VAULT):
            _settle(change)
    for record in change.erased_records:
        tombstones.note_reach(change, record)


def _settle(change: Change) -> None:
    if erased := [each.id for each in change.erased_records]:
        for held in change.records.where(f"supersedes {IN_LIST} AND held", as_list(erased)):
            if is_copy(held):
                change.erase(held, fingerprint=False)
    versions = [each for t in change.touched.values() for each in (t.before, t.after) if each]
    suspects = {each.supersedes for each in versions if is_copy(each) and each.supersedes}
    records = change.records.by_ids(suspects) if suspects else []
    records += [t.after for t in change.touched.values() if t.after and t.after.id not in suspects]
    for entry in snapshot.entries_of(change.records, records):
        edit_conflicts.settle_fork(change, entry)
    settle_key_conflicts(change, versions)


def _stamp_identities(change: Change) -> None:
    for identity, (project, stamp) in directory.portable_identities(change.connection).items():
        if stamp is None:
            directory.stamp_identity(change.connection, identity, project, change.chain.stamp())
