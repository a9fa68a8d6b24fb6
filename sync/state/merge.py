"""Merge another vault's state into this one. Neither order nor repetition changes the result."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sync.state import edit_conflicts, snapshot, tombstones
from sync.state.join import is_same, join
from sync.state.key_conflicts import as_written
from sync.state.records import Entry
from sync.state.shapes import DeviceKey, Fingerprint, FingerprintKey, ProjectIdentity, Tombstone
from vault.model.cuts import cuts_of
from vault.model.draft import screened
from vault.model.record import Record
from vault.model.secrets import find_secrets
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.service.forgetting.forget import forget_again, forget_retellings
from vault.store import directory, events
from vault.store.ledger import Event, add_device, device_keys, insert_event
from vault.store.meta import set_value
from vault.store.reader import IN_LIST, as_list

HAS_MERGED = "has_merged"
"""A meta value. Until it is set, no record here can be in conflict with another device's."""

Skip = Literal["unchanged", "forgotten", "scratch", "secret", "missing_attachment", "damaged_here"]
Files = Callable[[str], bytes | None]
"""An attachment's content by its SHA-256, or None."""


@dataclass
class State:
    """Any part of a vault's state. A large one may come in several, with tombstones first."""

    tombstones: Sequence[Tombstone] = ()
    fingerprint_keys: Sequence[FingerprintKey] = ()
    fingerprints: Sequence[Fingerprint] = ()
    identities: Sequence[ProjectIdentity] = ()
    entries: Sequence[Entry] = ()
    devices: Sequence[DeviceKey] = ()
    events: Sequence[Event] = ()


@dataclass
class MergeResult:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    skipped: list[tuple[str, Skip]] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)
    """Records that were here."""
    relinked: list[tuple[str, ProjectIdentity]] = field(default_factory=list)
    """Projects that lost an identity. After the commit, give them to `follow_projects`."""
    forged_events: int = 0
    uncut: list[tuple[Record, bool]] = field(default_factory=list)
    """Versions that lacked a cut which the other side had, and whether each was ours."""


def merge(change: Change, state: State, files: Files = lambda _: None) -> MergeResult:
    """Take `state` as the owner's own, with its confirmations and its tombstones.

    Conflicts are settled as the transaction commits (see `upkeep`).
    """
    outcome = MergeResult()
    set_value(change.connection, HAS_MERGED, True)
    with change.acting_as(replace(THE_VAULT, name=change.caller.name)):
        for tombstone in state.tombstones:
            outcome.erased += tombstones.apply_tombstone(change, tombstone)
        _merge_fingerprints(change, state)
        for identity in state.identities:
            _merge_identity(change, identity, outcome)
        _merge_entries(change, state.entries, files, outcome)
        _follow_cuts(change, outcome)
        forget_again(change, outcome.added)
        _merge_events(change, state, outcome)
    return outcome


def _merge_fingerprints(change: Change, state: State) -> None:
    prints = change.vault.fingerprints
    for key in state.fingerprint_keys:
        prints.adopt_key(change.connection, bytes.fromhex(key.key))
    for each in state.fingerprints:
        prints.adopt(change.connection, bytes.fromhex(each.fingerprint), by_owner=each.by_owner)
    change.marks.reload()


def _merge_identity(change: Change, theirs: ProjectIdentity, outcome: MergeResult) -> None:
    ours = directory.stamped_link(change.connection, theirs.identity)
    if ours is not None and ours >= (theirs.stamp, theirs.project):
        return
    change.chain.observe(theirs.stamp)
    directory.link_identity(change.connection, theirs.identity, theirs.project)
    directory.stamp_identity(change.connection, theirs.identity, theirs.project, theirs.stamp)
    change.ensure_project(theirs.project)
    # A rename leaves a marker with the old name, which then stands for the new project.
    old = ours[1] if ours is not None else theirs.identity.removeprefix("marker:")
    if old not in (theirs.project, theirs.identity):
        outcome.relinked.append((old, theirs))


def _merge_entries(
    change: Change, entries: Sequence[Entry], files: Files, outcome: MergeResult
) -> None:
    ids = [entry.record.id for entry in entries]
    present = change.unverified.ids(f"id {IN_LIST}", as_list(ids))
    buried = {stone.id for stone in snapshot.tombstones(change.connection, ids)}
    for theirs in change.vault.index.priority.paced(entries):
        record_id = theirs.record.id
        erasures = len(change.erased)
        result: Skip | Literal["added", "updated"]
        if record_id in buried:
            result = "forgotten"
        elif theirs.record.kind == "scratch":
            result = "scratch"
        else:
            result = _merge_entry(change, theirs, record_id in present, files, outcome)
        buried.update(change.erased[erasures:])
        if result == "added":
            present.add(record_id)
            outcome.added.append(record_id)
        elif result == "updated":
            outcome.updated.append(record_id)
        else:
            outcome.skipped.append((record_id, result))


def _merge_entry(
    change: Change, theirs: Entry, is_present: bool, files: Files, outcome: MergeResult
) -> Skip | Literal["added", "updated"]:
    ours = None
    if is_present:
        stored = change.records.find(theirs.record.id)
        if stored is None:
            return "damaged_here"
        ours = snapshot.entries_of(change.records, [stored])[0]
        if is_same(ours, theirs):
            return "unchanged"
    joined = join(ours, theirs) if ours else Entry(as_written(theirs.record), theirs.revisions)
    joined = Entry(screened(joined.record), tuple(map(screened, joined.revisions)))
    joined = edit_conflicts.without_forgotten(change.connection, joined)
    for side in (ours, theirs):
        if side and cuts_of(joined.record) - cuts_of(side.record):
            outcome.uncut.append((side.record, side is ours))
    if ours is not None and is_same(ours, joined):
        return "unchanged"
    if inherited := tombstones.inherited_tombstone(change, joined):
        outcome.erased += tombstones.apply_tombstone(change, inherited)
        return "forgotten"

    contents = []
    for digest in _attached(joined) - (_attached(ours) if ours else set()):
        content = files(digest)
        if content is None or hashlib.sha256(content).hexdigest() != digest:
            return "missing_attachment"
        if b"\0" not in content[:1024] and find_secrets(content.decode(errors="replace")):
            return "secret"
        contents.append(content)
    edit_conflicts.store(change, ours, joined, contents)
    return "added" if ours is None else "updated"


def _follow_cuts(change: Change, outcome: MergeResult) -> None:
    """The side that lacked a cut may have summarised the sentences meanwhile."""
    added = set(outcome.added)
    while outcome.uncut:
        version, is_ours = outcome.uncut.pop()
        if cut := change.unverified.find(version.id):
            derived = {each.id for each in change.unverified.derived_from([cut.id])}
            from_that_side = derived - added if is_ours else derived & added
            outcome.erased += forget_retellings(change, version.text, cut, from_that_side)


def _attached(entry: Entry) -> set[str]:
    return {file.sha256 for each in (entry.record, *entry.revisions) for file in each.attachments}


def _merge_events(change: Change, state: State, outcome: MergeResult) -> None:
    """Other devices' events are kept for the audit. Only our own chain vouches for our rows."""
    for device in state.devices:
        add_device(change.connection, bytes.fromhex(device.public_key))
    keys = device_keys(change.connection)
    for event in state.events:
        if event.device == change.vault.ledger.device:
            continue
        condition = "device = ? AND sequence BETWEEN ?2 - 1 AND ?2 + 1"
        found = events.where(change.connection, condition, event.device, event.sequence)
        near = {each.sequence - event.sequence: each for each in found}
        if 0 in near:
            continue
        # A vault that was put back from an old copy signs a second history. The first one stays.
        fits = (-1 not in near or near[-1].hash() == event.previous) and (
            1 not in near or near[1].previous == event.hash()
        )
        if not event.is_signed_by(keys.get(event.device, b"")):
            outcome.forged_events += 1
        elif fits:
            insert_event(change.connection, event)
