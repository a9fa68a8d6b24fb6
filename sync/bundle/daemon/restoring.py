"""A bundle that the owner accepts as their own: a merge, as with another of their devices."""

from collections.abc import Sequence

from sync.bundle.contents import VaultFacts
from sync.bundle.daemon.tally import Tally
from sync.state.merge import Files, State, merge
from sync.state.records import Entry
from sync.state.shapes import Tombstone
from vault.service.change import Change
from vault.store.ledger import Event


def restore(
    change: Change,
    entries: Sequence[Entry],
    tombstones: Sequence[Tombstone],
    events: Sequence[Event],
    facts: VaultFacts,
    files: Files,
) -> Tally:
    # Only for a project that is new here: the owner may have included it again since.
    for project in facts.excluded_projects:
        change.connection.execute("INSERT OR IGNORE INTO projects VALUES (?, TRUE)", (project,))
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
    waiting = {e.record.id for e in entries if e.record.held and e.record.status == "proposed"}
    tally = Tally(erased=outcome.erased, relinked=outcome.relinked)
    tally.fates.update("held" if each in waiting else "added" for each in outcome.added)
    tally.fates.update("updated" for _ in outcome.updated)
    tally.fates.update(why for _, why in outcome.skipped)
    return tally
