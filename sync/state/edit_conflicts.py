"""Two devices edited one record. The later edit is current, and the other is held beside it.

The held copy follows from the record's revisions alone, so every vault makes the same one.
"""

import base64
import hashlib
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from sync.state.fields import LOWEST_STAMP, is_stand_in
from sync.state.join import CONFLICT, FORGOTTEN_TEXT, content_of, standing_of
from sync.state.records import Entry
from vault.model.cuts import cuts_of
from vault.model.record import Record
from vault.service.change import Change
from vault.store.cipher import Connection
from vault.store.tombstones import is_buried
from vault.store.writer import drop_revisions

_meaning = attrgetter(
    "text", "kind", "project", "key", "sensitivity", "tags", "expires_at", "for_agent"
)


def copy_id(record_id: str, revision: str) -> str:
    digest = hashlib.sha256(f"memvault-conflict-1 {record_id} {revision}".encode()).digest()
    return "c" + base64.b32encode(digest).decode().lower()[:15]


def is_forked(entry: Entry) -> bool:
    versions = (*entry.revisions, entry.record)
    return any(later.parent_revision != earlier.revision for earlier, later in pairwise(versions))


def without_forgotten(connection: Connection, entry: Entry) -> Entry:
    """Forgetting a held copy also takes its words out of the record's history."""
    if not is_forked(entry):
        return entry
    revisions = (
        replace(each, text=FORGOTTEN_TEXT, quote=None, key=None, tags=())
        if is_buried(connection, copy_id(each.id, each.revision))
        else each
        for each in entry.revisions
    )
    return Entry(entry.record, tuple(revisions))


def store(change: Change, before: Entry | None, after: Entry, files: list[bytes]) -> Record:
    """Adopt `after`, and leave exactly its revisions."""
    if before and cuts_of(after.record) - cuts_of(before.record):
        return change.adopt(before.record, after.record, after.revisions, files)
    kept = {each.revision: content_of(each) for each in before.revisions} if before else {}
    new = [each for each in after.revisions if kept.get(each.revision) != content_of(each)]
    drop_revisions(change.connection, (revision for revision in new if revision.revision in kept))
    known = {each.revision for each in (*before.revisions, before.record)} if before else set()
    # Blanking is an erasure too, also when its tombstone came in an earlier transaction.
    change.erased += [
        copy_id(each.id, each.revision)
        for each in new
        if each.text == FORGOTTEN_TEXT and each.revision in known
    ]
    return change.adopt(before.record if before else None, after.record, new, files)


def settle_fork(change: Change, entry: Entry) -> None:
    # A second approval would be a second allowance.
    if not is_forked(entry) or entry.record.kind == "approval":
        return
    scrubbed = without_forgotten(change.connection, entry)
    if scrubbed != entry:
        store(change, entry, scrubbed, [])
    for copy in held_copies(scrubbed):
        if is_buried(change.connection, copy.id):
            continue
        stored = change.records.find(copy.id)
        if stored is None and not change.records.count("id = ?", copy.id):
            files = [change.records.attachment(entry.record, a.sha256) for a in copy.attachments]
            change.adopt(None, copy, files=files)
        elif stored and _is_undecided(stored) and standing_of(stored) != standing_of(copy):
            change.adopt(
                stored,
                replace(
                    stored,
                    status=copy.status,
                    superseded_by=copy.superseded_by,
                    ended_at=copy.ended_at,
                ),
            )


def _is_undecided(copy: Record) -> bool:
    return copy.standing_stamp == LOWEST_STAMP


def held_copies(entry: Entry) -> list[Record]:
    """One for each revision that a greater one overtook without having seen it.

    More revisions never take a copy away. They can only answer it, by building on its revision or
    by saying the same, and then it is superseded.
    """
    versions = (*entry.revisions, entry.record)
    answers: dict[str, Record | None] = {}
    for position, version in enumerate(versions):
        aware, later = {version.revision: version}, versions[position + 1 :]
        for each in later:
            if each.parent_revision in aware or _meaning(each) == _meaning(version):
                aware[each.revision] = each
        if len(aware) <= len(later) and not is_stand_in(version.revision):
            answers[version.revision] = next(iter([*aware.values()][1:]), None)
    return [
        _copy(each, answers[each.revision], answers)
        for each in versions
        if each.revision in answers
    ]


def _copy(version: Record, answer: Record | None, overtaken: dict[str, Record | None]) -> Record:
    successor = None
    if answer is not None:
        has_copy = answer.revision in overtaken
        successor = copy_id(answer.id, answer.revision) if has_copy else answer.id
    return replace(
        version,
        id=copy_id(version.id, version.revision),
        supersedes=version.id,
        parent_revision=None,
        details={**version.details, CONFLICT: {"record": version.id, "revision": version.revision}},
        status="proposed" if answer is None else "superseded",
        held=True,
        hidden=False,
        hidden_with=None,
        forget_requested=False,
        confirmed=False,
        superseded_by=successor,
        ended_at=None if answer is None else answer.revised_at,
        lapses_at=None,
        standing_stamp=LOWEST_STAMP,
        disputed=False,
    )
