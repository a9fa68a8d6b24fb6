"""Noticing a wrong clock. It loses nothing, but decides which concurrent edit is current."""

from sync.folder.link import Link
from vault.model.times import SECOND

_TOLERANCE = 600 * SECOND


def last_written(link: Link) -> dict[str, int]:
    """By member, what its own clock said at its latest segment, or else at its card."""
    latest = {card.member: card.written_at for card in link.cards.values()}
    by_age = sorted(link.segments(), key=lambda each: each.generation)
    return latest | {each.member: each.written_at for each in by_age}


def members_ahead(link: Link) -> list[str]:
    """A file from the past may only be late, so each device can see only who is ahead of it."""
    latest, limit = last_written(link), link.vault.now() + _TOLERANCE
    others = link.roster.active.keys() - {link.membership.member}
    return sorted(member for member in others if latest.get(member, 0) > limit)
