"""What every transaction does so that vaults with the same records agree on everything else."""

from sync.state import burial, forks, snapshot
from sync.state.join import is_copy
from sync.state.merge import HAS_MERGED
from sync.state.rivals import settle_rivals
from vault.service.caller import THE_VAULT
from vault.service.change import Change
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
        burial.note_reach(change, record)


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
        forks.settle_fork(change, entry)
    settle_rivals(change, versions)


def _stamp_identities(change: Change) -> None:
    unstamped = change.connection.execute(
        "SELECT identity, project FROM project_identities WHERE identity NOT LIKE 'path:%' "
        "EXCEPT SELECT identity, project FROM identity_stamps"
    ).fetchall()
    for identity, project in unstamped:
        change.connection.execute(
            "INSERT OR REPLACE INTO identity_stamps VALUES (?, ?, ?)",
            (identity, project, change.chain.stamp()),
        )
