"""Cards: each member's signed copy of the roster. They carry new members and new keys."""

import json
from typing import NamedTuple

from sync.folder import envelope
from sync.folder.envelope import Header, Opened, Unreadable
from sync.folder.files import Files
from sync.folder.membership import Membership
from sync.folder.roster import Roster
from sync.state.fields import validated
from vault.model.errors import VaultError


class Card(NamedTuple):
    member: str
    roster: Roster
    written_at: int
    version: int
    """Of the format. A member that writes a card in a version also reads that version."""


def to_card(opened: Opened) -> Card:
    try:
        roster = validated(Roster, json.loads(opened.lines[0])["roster"])
    except (VaultError, ValueError, LookupError, TypeError, RecursionError):
        raise Unreadable("forged") from None
    if opened.member not in roster.active:
        raise Unreadable("forged")
    header = opened.header
    return Card(opened.member, roster.joined_with(roster), header.written_at, header.version)


def write_card(
    files: Files, membership: Membership, now: int, version: int = envelope.VERSION
) -> tuple[str, Card]:
    roster = membership.roster
    readers = {roster.key.recipient}
    readers |= {each for m in roster.active.values() for each in (m.recipient, m.recovery)}
    sealed = envelope.seal(
        Header.model_construct(
            version=version, kind="card", key=roster.key.id, generation=0, written_at=now
        ),
        [envelope.to_line({"roster": roster.model_dump()})],
        membership.signer,
        sorted(readers),
    )
    return files.write("card", sealed), Card(membership.member, roster, now, version)


def is_trusted(roster: Roster, card: Card) -> bool:
    """A member's card, or that of a newcomer who shows that they have the current code."""
    if card.member in roster.removed:
        return False
    return card.member in roster.active or card.roster.knows(roster.key)


def absorb(roster: Roster, cards: list[Card]) -> Roster:
    # Cards with the latest removals go first, so that a removed member's card never counts.
    waiting = sorted(cards, key=lambda each: -len(each.roster.removed))
    while card := next((each for each in waiting if is_trusted(roster, each)), None):
        waiting.remove(card)
        roster = roster.joined_with(card.roster)
    return roster
