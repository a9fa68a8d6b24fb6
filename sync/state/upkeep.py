"""What every transaction does so that vaults with the same records agree on everything else."""

from sync.state import burial, forks, snapshot
from sync.state.join import is_copy
from sync.state.merge import HAS_MERGED
from sync.state.rivals import settle_rivals
from vault.model.record import Record
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.service.feature import Feature
from vault.store.meta import get_value


class MergeUpkeep(Feature):
    def committing(self, change: Change) -> None:
        if change.directory_changed:
            _stamp_identities(change)
        if not change.touched:
            return
        erased = [t.before for t in change.touched.values() if t.before and t.after is None]
        if change.caller.is_owner:
            for record in erased:
                burial.note_reach(change, record)
        if get_value(change.connection, HAS_MERGED):
            with change.acting_as(THE_VAULT):
                _settle(change, erased)


def _settle(change: Change, erased: list[Record]) -> None:
    for record in erased:
        for held in change.records.where("supersedes = ? AND held", record.id):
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
