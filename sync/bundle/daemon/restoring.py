"""A bundle that the owner accepts as their own: a merge, as with another of their devices."""

from collections.abc import Sequence

from sync.bundle.contents import VaultFacts
from sync.bundle.daemon.counts import ImportCounts
from sync.state.merge import Files, State, merge
from sync.state.records import Entry
from sync.state.shapes import Tombstone
from vault.service.change import Change
from vault.service.privacy.spreading import mark_arrived_replies
from vault.store import directory
from vault.store.ledger import Event


def restore(
    change: Change,
    entries: Sequence[Entry],
    tombstones: Sequence[Tombstone],
    events: Sequence[Event],
    facts: VaultFacts,
    files: Files,
    version: int,
) -> ImportCounts:
    # Only for a project that is new here: the owner may have included it again since.
    for project in facts.excluded_projects:
        directory.add_project(change.connection, project, excluded=True)
    state = State(
        tombstones=tombstones,
        fingerprint_keys=facts.fingerprint_keys,
        fingerprints=facts.fingerprints,
        identities=facts.identities,
        entries=entries,
        devices=facts.devices,
        events=events,
    )
    outcome = merge(change, state, files)
    if version == 1:
        mark_arrived_replies(change, outcome.added)
    counts = ImportCounts(erased=outcome.erased, relinked=outcome.relinked)
    added = set(outcome.added)
    counts.outcomes.update(counts.created(new.record) for new in entries if new.record.id in added)
    counts.outcomes.update("updated" for _ in outcome.updated)
    counts.outcomes.update(why for _, why in outcome.skipped)
    return counts
