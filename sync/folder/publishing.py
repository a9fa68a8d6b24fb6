"""Write every item that is due into new segments."""

from sync.folder import envelope, payload
from sync.folder.envelope import Header, Kind
from sync.folder.link import Link, RoundCounts
from sync.state import snapshot
from sync.state.records import Entry
from vault.model.errors import VaultError
from vault.store import sync_index
from vault.store.sync_index import CONTENT_KINDS, ItemKind, SyncItem

# Small enough that merging one, or replacing one to forget a record, is over in a moment.
MOST_ITEMS = 2000
FULL_BYTES = 4 * 1024 * 1024

_CARRIES: dict[Kind, tuple[ItemKind, ...]] = {"content": CONTENT_KINDS, "events": ("event",)}


def publish(link: Link, counts: RoundCounts) -> bool:
    """Returns whether anything was due."""
    was_due = False
    for kind, carried in _CARRIES.items():
        with link.vault.database.read() as connection:
            # Counted first, so that a vault which is being written to all the time gets done.
            remaining = sync_index.count_due(connection, carried)
        while remaining > 0 and (handled := _write_segment(link, kind, counts)):
            link.require_open()
            remaining -= handled
            was_due = True
    return was_due


def _write_segment(link: Link, kind: Kind, counts: RoundCounts) -> int:
    vault = link.vault
    lines: list[bytes] = []
    written: dict[SyncItem, int] = {}
    mentions: dict[str, int] = {}
    with vault.snapshot() as reader:
        due = sync_index.due(reader.connection, _CARRIES[kind], MOST_ITEMS)
        values = payload.values_of(vault, reader, due)
        # What was tampered with here is left as the folder has it.
        unfit = {item: changes for item, changes in due.items() if item not in values}
        if kind == "events":
            for device in snapshot.device_keys(reader.connection):
                lines += payload.lines_of(reader, device)
        size = 0
        for item, value in values.items():
            try:
                more = list(payload.lines_of(reader, value))
            except VaultError:
                unfit[item] = due[item]
                continue
            lines += more
            written[item] = due[item]
            if isinstance(value, Entry):
                mentions[item.name] = payload.blanks_in(value)
            if (size := size + sum(map(len, more))) >= FULL_BYTES:
                break
        generation = sync_index.next_generation(reader.connection)

    key = link.roster.key
    header = Header.model_construct(
        kind=kind, key=key.id, generation=generation, written_at=vault.now()
    )
    digest = None
    if written:
        sealed = envelope.seal(header, lines, link.membership.signer, [key.recipient])
        digest = link.files.write(kind, sealed)
    # After a crash here, the file is read like any other device's, and the items are found in it.
    with vault.database.write() as connection:
        sync_index.note_published(connection, None, unfit)
        if digest is not None:
            number = sync_index.add_segment(
                connection,
                digest,
                link.membership.member,
                header,
                link.files.stat_of(digest),
                now=vault.now(),
                items=len(written),
                mentions=mentions,
            )
            sync_index.note_published(connection, number, written)
    counts.sent += sum(item.kind == "record" for item in written)
    return len(written) + len(unfit)
