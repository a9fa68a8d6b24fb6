"""Merge another vault's state into this one. Neither order nor repetition changes the result."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sync.state import burial, forks, snapshot
from sync.state.join import is_same, join
from sync.state.records import Entry
from sync.state.rivals import as_written
from sync.state.shapes import DeviceKey, Fingerprint, FingerprintKey, ProjectIdentity, Tombstone
from vault.model.draft import screened
from vault.model.secrets import find_secrets
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.store.ledger import Event, device_id, insert_event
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
class Outcome:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    skipped: list[tuple[str, Skip]] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)
    """Records that were here."""
    relinked: list[tuple[str, ProjectIdentity]] = field(default_factory=list)
    """Projects that lost an identity. After the commit, give them to `follow_projects`."""
    forged_events: int = 0


def merge(change: Change, state: State, files: Files = lambda _: None) -> Outcome:
    """Take `state` as the owner's own, with its confirmations and its tombstones.

    Conflicts are settled as the transaction commits (see `upkeep`).
    """
    outcome = Outcome()
    set_value(change.connection, HAS_MERGED, True)
    with change.acting_as(replace(THE_VAULT, name=change.caller.name)):
        for tombstone in state.tombstones:
            outcome.erased += burial.bury(change, tombstone)
        _merge_fingerprints(change, state)
        for identity in state.identities:
            _merge_identity(change, identity, outcome)
        _merge_entries(change, state.entries, files, outcome)
        _merge_events(change, state, outcome)
    return outcome


def _merge_fingerprints(change: Change, state: State) -> None:
    prints = change.vault.fingerprints
    for key in state.fingerprint_keys:
        prints.adopt_key(change.connection, bytes.fromhex(key.key))
    for each in state.fingerprints:
        prints.adopt(change.connection, bytes.fromhex(each.fingerprint), by_owner=each.by_owner)


def _merge_identity(change: Change, theirs: ProjectIdentity, outcome: Outcome) -> None:
    execute = change.connection.execute
    query = "SELECT stamp, project FROM identity_stamps WHERE identity = ?"
    ours = execute(query, (theirs.identity,)).fetchone()
    if ours is not None and tuple(ours) >= (theirs.stamp, theirs.project):
        return
    change.chain.observe(theirs.stamp)
    link = (theirs.identity, theirs.project)
    execute("INSERT OR REPLACE INTO project_identities VALUES (?, ?)", link)
    execute("INSERT OR REPLACE INTO identity_stamps VALUES (?, ?, ?)", (*link, theirs.stamp))
    change.ensure_project(theirs.project)
    # A rename leaves a marker with the old name, which then stands for the new project.
    old = ours[1] if ours is not None else theirs.identity.removeprefix("marker:")
    if old not in (theirs.project, theirs.identity):
        outcome.relinked.append((old, theirs))


def _merge_entries(
    change: Change, entries: Sequence[Entry], files: Files, outcome: Outcome
) -> None:
    ids = as_list(each.record.id for each in entries)
    present, buried = (
        {each for (each,) in change.connection.execute(query, (ids,))}
        for query in (f"SELECT id FROM {t} WHERE id {IN_LIST}" for t in ("records", "tombstones"))
    )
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
    change: Change, theirs: Entry, is_present: bool, files: Files, outcome: Outcome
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
    joined = forks.without_forgotten(change.connection, joined)
    if ours is not None and is_same(ours, joined):
        return "unchanged"
    if doom := burial.doom_of(change, joined):
        outcome.erased += burial.bury(change, doom)
        return "forgotten"

    contents = []
    for digest in _attached(joined) - (_attached(ours) if ours else set()):
        content = files(digest)
        if content is None or hashlib.sha256(content).hexdigest() != digest:
            return "missing_attachment"
        if b"\0" not in content[:1024] and find_secrets(content.decode(errors="replace")):
            return "secret"
        contents.append(content)
    forks.store(change, ours, joined, contents)
    return "added" if ours is None else "updated"


def _attached(entry: Entry) -> set[str]:
    return {file.sha256 for each in (entry.record, *entry.revisions) for file in each.attachments}


def _merge_events(change: Change, state: State, outcome: Outcome) -> None:
    """Other devices' events are kept for the audit. Only our own chain vouches for our rows."""
    execute = change.connection.execute
    for each in state.devices:
        key = bytes.fromhex(each.public_key)
        execute("INSERT OR IGNORE INTO devices VALUES (?, ?)", (device_id(key), key))
    keys = dict(execute("SELECT id, public_key FROM devices").fetchall())
    for event in state.events:
        if event.device == change.vault.ledger.device:
            continue
        condition = "device = ? AND sequence BETWEEN ?2 - 1 AND ?2 + 1"
        found = snapshot.events(change.connection, condition, event.device, event.sequence)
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
