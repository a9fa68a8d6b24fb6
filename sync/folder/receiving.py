"""Take in what other devices wrote: their cards first, then their segments."""

from sync.folder import cards, payload
from sync.folder.envelope import FIRST_VERSION, Opened, Unreadable
from sync.folder.link import Link, RoundCounts
from sync.folder.payload import Payload
from sync.state.merge import MergeResult, merge
from sync.state.projects import follow_projects
from sync.state.records import Entry
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.privacy.spreading import mark_arrived_replies
from vault.store import sync_index
from vault.store.ledger import Event

SYNC = Caller(name="sync:folder", party="vault")
_NOT_STORED = ("secret", "missing_attachment", "damaged_here")


def read_cards(link: Link) -> None:
    known = {each.digest for each in link.segments()}
    while True:
        for digest in link.files.cards():
            if digest not in known and digest not in link.cards and digest not in link.faults:
                _read_card(link, digest)
        roster = cards.absorb(link.roster, list(link.cards.values())).without()
        if roster == link.roster:
            return
        link.update(roster=roster)
        link.faults.clear()  # A new key or a new member may explain them.


def _read_card(link: Link, digest: str) -> None:
    if (opened := link.open(digest)) and opened.header.kind == "card":
        try:
            link.cards[digest] = cards.to_card(opened)
        except Unreadable as error:
            link.faults[digest] = error.fault


def read_segments(link: Link, counts: RoundCounts) -> None:
    done = {
        each.digest
        for each in link.segments()
        if each.kept_because is None
        or (each.kept_because != "lost" and each.digest in link.tried_again)
    }
    done |= link.cards.keys() | link.faults.keys()
    new = [digest for digest in link.files.whole if digest not in done]
    if len(new) > 1:
        # Any order gives the same state. This one keeps a conversation's turns in theirs.
        headers = {digest: opened.header for digest in new if (opened := link.open(digest))}
        new = sorted(headers, key=lambda d: (headers[d].kind, headers[d].generation))
    relinked = []
    try:
        for digest in new:
            if (opened := link.open(digest)) is None or not _is_welcome(link, digest, opened):
                continue
            outcome = _merge_segment(link, digest, opened)
            link.tried_again.add(digest)
            counts.added += len(outcome.added)
            counts.updated += len(outcome.updated)
            counts.erased += len(outcome.erased)
            relinked += outcome.relinked
    finally:
        follow_projects(link.vault, SYNC, relinked)


def _is_welcome(link: Link, digest: str, opened: Opened) -> bool:
    if opened.member in link.roster.removed:
        link.faults[digest] = "removed_member"
    elif opened.header.kind == "card":
        link.faults[digest] = "forged"
    elif opened.member not in link.roster.active:
        link.faults[digest] = "unknown_member"
    return digest not in link.faults


def _merge_segment(link: Link, digest: str, opened: Opened) -> MergeResult:
    theirs = payload.parse(opened.lines)
    with link.vault.change(SYNC) as change:
        outcome = merge(change, theirs.state(), theirs.files.get)
        equal, kept_because = _compare(change, theirs, outcome)
        refused = {name for name, why in outcome.skipped if why in _NOT_STORED}
        number = sync_index.add_segment(
            change.connection,
            digest,
            opened.member,
            opened.header,
            link.files.stat_of(digest),
            now=change.now,
            items=len(theirs.values),
            mentions=theirs.mentions | dict.fromkeys(refused, 0),
            kept_because="not_merged" if refused or theirs.not_understood else kept_because,
        )
        sync_index.note_found(change.connection, number, equal)
        if opened.header.version == FIRST_VERSION and opened.member in link.members_behind:
            mark_arrived_replies(change, outcome.added)
    return outcome


def _compare(
    change: Change, theirs: Payload, outcome: MergeResult
) -> tuple[list[sync_index.SyncItem], str | None]:
    """The items that the vault now has just as the segment does, and any reason to keep it."""
    added = set(outcome.added) - {*change.erased, *change.rewritten}
    equal, doubtful = [], []
    for value in theirs.values:
        if isinstance(value, Entry) and value.record.id in added and not value.revisions:
            equal.append(payload.item_of(value))
        else:
            doubtful.append(value)
    ours = payload.values_of(change.vault, change.records, map(payload.item_of, doubtful))
    other_histories = set()
    for value in doubtful:
        item = payload.item_of(value)
        if payload.is_equal(ours.get(item), value):
            equal.append(item)
        elif isinstance(value, Event):
            other_histories.add(value.device)
    if change.vault.ledger.device in other_histories:
        return equal, "copied_vault"
    return equal, "other_history" if other_histories else None
