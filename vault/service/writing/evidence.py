"""Verified quotes: the user's own words, found in a turn that no model could have written."""

from vault.model.quotes import is_quoted_in
from vault.model.record import Record
from vault.model.secrets import mask_secrets
from vault.model.sensitivity import is_sensitive
from vault.model.times import DAY, HOUR
from vault.store.reader import CURRENT, Reader

RECENT = DAY
_RECENT_TURNS = 200


def recent_user_turns(visible: Reader, now: int) -> list[Record]:
    """Newest first. A hook and an MCP bridge share no conversation id, so any counts.

    A group chat does not: there, `user` may be anyone.
    """
    return visible.where(
        f"kind = 'turn' AND speaker = 'user' AND occurred_at BETWEEN ? AND ? AND {CURRENT} "
        "AND origin != 'imported' AND json_extract(details, '$.audience') IS NULL "
        "ORDER BY occurred_at DESC, number DESC LIMIT ?",
        now - RECENT,
        now + HOUR,
        _RECENT_TURNS,
    )


def was_marked_sensitive(turn: Record) -> bool:
    """A writer's mark covers the whole turn. The rules judge each sentence for themselves."""
    return turn.sensitivity == "sensitive" and not is_sensitive(turn.text)


def find_quoted_turn(visible: Reader, quote: str | None, now: int) -> Record | None:
    if quote is None:
        return None
    quote = mask_secrets(quote)
    return next((t for t in recent_user_turns(visible, now) if is_quoted_in(quote, t.text)), None)
