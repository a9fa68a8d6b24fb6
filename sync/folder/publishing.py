"""Write every item that is due into new segments."""

from collections import defaultdict
from dataclasses import dataclass, field

from sync.folder import envelope, payload
from sync.folder.envelope import FIRST_VERSION, VERSION, Header, Kind
from sync.folder.link import Link, RoundCounts
from sync.state import snapshot
from sync.state.records import Entry
from vault.model.cuts import cuts_of
from vault.model.errors import VaultError
from vault.store import sync_index
from vault.store.sync_index import CONTENT_KINDS, ItemKind, SyncItem

# Small enough that merging one, or replacing one to forget a record, is over in a moment.
MOST_ITEMS = 2000
FULL_BYTES = 4 * 1024 * 1024

_CARRIES: dict[Kind, tuple[ItemKind, ...]] = {"content": CONTENT_KINDS, "events": ("event",)}


@dataclass
class _Contents:
    lines: list[bytes] = field(default_factory=list)
    items: dict[SyncItem, int] = field(default_factory=dict)
    """Each with its count of changes."""
    mentions: dict[str, int] = field(default_factory=dict)


def publish(link: Link, counts: RoundCounts) -> bool:
    """Returns whether anything was due."""
    was_due = False
    for kind, carried in _CARRIES.items():
        with link.vault.database.read() as connection:
            # Counted first, so that a vault which is being written to all the time gets done.
            remaining = sync_index.count_due(connection, carried)
        while remaining > 0 and (handled := _write_segments(link, kind, counts)):
            link.require_open()
            remaining -= handled
            was_due = True
    return was_due


def _write_segments(link: Link, kind: Kind, counts: RoundCounts) -> int:
    """Write what fills one segment. It makes two if an older release can read only a part."""
    by_version: dict[int, _Contents] = defaultdict(_Contents)
    has_older_reader = bool(link.members_behind)
    with link.vault.snapshot() as reader:
        due = sync_index.due(reader.connection, _CARRIES[kind], MOST_ITEMS)
        values = payload.values_of(link.vault, reader, due)
        # What was tampered with here is left as the folder has it.
        unfit = {item: changes for item, changes in due.items() if item not in values}
        devices = snapshot.device_keys(reader.connection) if kind == "events" else []
        opening = [line for device in devices for line in payload.lines_of(reader, device)]
        size = 0
        for item, value in values.items():
            try:
                more = list(payload.lines_of(reader, value))
            except VaultError:
                unfit[item] = due[item]
                continue
            contents = by_version[_lowest_version(value) if has_older_reader else VERSION]
            contents.lines += more
            contents.items[item] = due[item]
            if isinstance(value, Entry):
                contents.mentions[item.name] = payload.blanks_in(value)
            if (size := size + sum(map(len, more))) >= FULL_BYTES:
                break
        generation = sync_index.next_generation(reader.connection)

    if unfit:
        with link.vault.database.write() as connection:
            sync_index.note_published(connection, None, unfit)
    for version, contents in by_version.items():
        header = Header.model_construct(
            version=version,
            kind=kind,
            key=link.roster.key.id,
            generation=generation,
            written_at=link.vault.now(),
        )
        contents.lines[:0] = opening
        _write_file(link, header, contents)
        counts.sent += sum(item.kind == "record" for item in contents.items)
    return len(unfit) + sum(len(contents.items) for contents in by_version.values())


def _lowest_version(value: payload.Value) -> int:
    """The first release knows no lesson, and would answer a cut with a copy of the uncut text."""
    versions = (value.record, *value.revisions) if isinstance(value, Entry) else ()
    is_new = any(each.kind == "lesson" or cuts_of(each) for each in versions)
    return VERSION if is_new else FIRST_VERSION


def _write_file(link: Link, header: Header, contents: _Contents) -> None:
    membership = link.membership
    sealed = envelope.seal(header, contents.lines, membership.signer, [link.roster.key.recipient])
    digest = link.files.write(header.kind, sealed)
    # After a crash here, the file is read like any other device's, and the items are found in it.
    with link.vault.database.write() as connection:
        number = sync_index.add_segment(
            connection,
            digest,
            membership.member,
            header,
            link.files.stat_of(digest),
            now=link.vault.now(),
            items=len(contents.items),
            mentions=contents.mentions,
        )
        sync_index.note_published(connection, number, contents.items)
