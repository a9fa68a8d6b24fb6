"""One round of sync: look, receive, publish, and tidy up."""

from sync.folder import cards, compaction, publishing, receiving
from sync.folder.clocks import members_ahead
from sync.folder.envelope import FIRST_VERSION, VERSION
from sync.folder.link import Link, RoundCounts
from vault.model.errors import VaultError
from vault.store import credentials, sync_index

_OWN_CARD = "our card"


def run_round(link: Link, *, asked: bool = False) -> RoundCounts:
    """If the owner `asked`, it waits for no missing file, and fills an empty folder again."""
    counts = RoundCounts()
    try:
        _look(link, asked)
        receiving.read_segments(link, counts)
        _update_own_entry(link)
        _mend(link, asked)
        was_due = publishing.publish(link, counts)
        compaction.purge(link)
        # While a file is missing, an older one may be all that the folder has of its items.
        if not link.missing():
            compaction.sweep(link)
            if was_due or asked:
                compaction.compact(link)
    except OSError as error:
        raise _unusable(link, error) from None
    return counts


def _look(link: Link, asked: bool) -> None:
    link.scan()
    link.faults = {d: why for d, why in link.faults.items() if why != "unreadable" and not asked}
    receiving.read_cards(link)
    folder = link.membership.folder
    is_shut_out = link.has_foreign_card() and not link.cards
    if is_shut_out or link.membership.member in link.roster.removed:
        raise VaultError(
            "forbidden",
            f"{folder} has a key that this device was not given: the device was removed, or the "
            "folder was replaced. Every memory here is kept. To pair again, run `memvault sync "
            "join` with the code that `memvault sync code` shows on another device.",
            "removed",
        )
    if not link.files.whole and link.segments():
        # It may be a mount point whose disk is away, so only the owner says to write there.
        if not asked:
            raise VaultError(
                "unavailable",
                f"The sync folder {folder} is empty. Every memory here is kept. If it is the "
                "right folder, `memvault sync now` fills it again.",
                "folder_emptied",
            )
        link.update(refilled_at=link.vault.now())


def _update_own_entry(link: Link) -> None:
    with link.vault.database.read() as connection:
        names = [name for name, *_ in credentials.listed(connection)]
    me = link.membership.me
    news = {"credentials": names, "sees_ahead": members_ahead(link)}
    if me.model_copy(update=news) != me:
        me = me.model_copy(update={**news, "version": me.version + 1})
        link.update(roster=link.roster.with_member(me))


def _mend(link: Link, asked: bool) -> None:
    """Keep our card up to date, and publish again what the folder has lost."""
    ours = {d: card for d, card in link.cards.items() if card.member == link.membership.member}
    missing = link.missing()
    names = [each.digest for each in missing] + ([] if ours else [_OWN_CARD])
    overdue = set(names) if asked else link.long_missed(names)
    if link.has_foreign_card() and not asked:
        overdue.clear()

    has_new_key = any(card.roster.key != link.roster.key for card in link.cards.values())
    if ours or has_new_key or _OWN_CARD in overdue:
        _renew_cards(link, ours)

    with link.vault.database.read() as connection:
        lost = [
            e
            for e in missing
            if e.digest in overdue or not sync_index.count_homed(connection, e, 1)
        ]
    # Its remains stay known for as long as they are there, so that forgetting can reach them.
    gone = [
        each
        for each in link.segments()
        if (each in lost or each.kept_because == "lost") and not link.files.remains_of(each.digest)
    ]
    if lost or gone:
        with link.vault.database.write() as connection:
            sync_index.note_lost(connection, lost)
            sync_index.drop(connection, gone)


def _renew_cards(link: Link, ours: dict[str, cards.Card]) -> None:
    roster = link.roster
    # An older release learns of new keys from one card, and that it is behind from the other.
    versions = (VERSION, FIRST_VERSION) if link.members_behind else (VERSION,)
    for version in versions:
        if not any((card.roster, card.version) == (roster, version) for card in ours.values()):
            digest, card = cards.write_card(link.files, link.membership, link.vault.now(), version)
            link.cards[digest] = card
    for digest, card in list(link.cards.items()):
        has_old_key = card.roster.key != roster.key and roster.knows(card.roster.key)
        if (
            has_old_key
            or card.member in roster.removed
            or (digest in ours and (card.roster != roster or card.version not in versions))
        ):
            link.files.delete(digest)
            del link.cards[digest]


def _unusable(link: Link, error: OSError) -> VaultError:
    folder = link.membership.folder
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return VaultError(
            "unavailable",
            f"The sync folder {folder} is missing. Every memory here is kept, and sync goes on "
            "when it is back. If it has moved, run `memvault sync join` with its new place.",
            "folder_missing",
        )
    return VaultError(
        "unavailable",
        f"The sync folder {folder} cannot be used: {error.strerror}. Every memory here is kept. "
        "Fix that, then run `memvault sync now`.",
        "folder_unusable",
    )
