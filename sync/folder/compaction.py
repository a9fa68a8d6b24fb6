"""Replace segments, and delete those that nothing needs. A replacement is always written first."""

from sync.folder import publishing
from sync.folder.link import Link, RoundCounts
from vault.files import sync_folder
from vault.store import sync_index
from vault.store.sync_index import Segment

MOST_SMALL = 6
"""Of one kind. One more, and they are gathered into one."""


def must_go(link: Link, segment: Segment) -> bool:
    """It holds something forgotten, or a removed device can read it."""
    return bool(segment.doomed) or segment.folder_key != link.roster.key.id


def purge(link: Link) -> None:
    # Twice over at most: what is forgotten during the first pass can doom its replacements.
    for _ in range(2):
        if going := [each for each in link.segments() if must_go(link, each)]:
            _replace(link, going)
    for digest, fault in list(link.faults.items()):
        if fault == "removed_member":
            link.files.delete(digest)
            del link.faults[digest]


def compact(link: Link) -> None:
    for kind in ("content", "events"):
        if crowd := _crowd(link, kind):
            _replace(link, crowd)


def sweep(link: Link) -> None:
    """Delete the segments whose every item has a later home."""
    with link.vault.database.read() as connection:
        spent = [
            each
            for each in sync_index.segments(connection)
            if each.kept_because is None
            and each.digest in link.files.whole
            and not sync_index.count_homed(connection, each, most=1)
        ]
    _delete(link, spent)


def _crowd(link: Link, kind: str) -> list[Segment]:
    with link.vault.database.read() as connection:
        fullness = {
            each: _fullness(each, sync_index.count_homed(connection, each))
            for each in sync_index.segments(connection)
            if each.kind == kind and each.kept_because is None and each.digest in link.files.whole
        }
    small = sorted((each for each in fullness if fullness[each] < 0.5), key=fullness.__getitem__)
    if len(small) <= MOST_SMALL:
        return []
    # One that dwarfs the rest waits, so that each item is rewritten only a few times in all.
    while len(small) > 3 and fullness[small[-1]] > 2 * sum(fullness[each] for each in small[:-1]):
        small.pop()
    return small


def _fullness(segment: Segment, homed: int) -> float:
    # Text packs to about a quarter of its size.
    share = max(segment.items / publishing.MOST_ITEMS, 4 * segment.size / publishing.FULL_BYTES)
    return min(share, 1) * homed / max(segment.items, 1)


def _replace(link: Link, old: list[Segment]) -> None:
    with link.vault.database.write() as connection:
        sync_index.vacate(connection, old)
    publishing.publish(link, RoundCounts())
    _delete(link, old)


def _delete(link: Link, old: list[Segment]) -> None:
    if not old:
        return
    for each in old:
        link.files.delete(each.digest)
    sync_folder(link.files.path)
    with link.vault.database.write() as connection:
        sync_index.drop(connection, old)
