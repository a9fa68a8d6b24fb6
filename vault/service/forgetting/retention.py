"""Captured turns are erased when the retention period has passed."""

from vault.model.errors import VaultError
from vault.model.history.digest import OPENING_LABEL
from vault.model.text import count_of
from vault.model.times import DAY
from vault.service.caller import THE_VAULT
from vault.service.change import Change
from vault.service.forgetting.forget import cut_or_erase
from vault.service.privacy.cutting import Cut
from vault.service.vault import Vault
from vault.store import events
from vault.store.cipher import Connection

_CLOCK_SLACK = 7 * DAY
_AT_ONCE = 20_000
_CAPTURED = "kind = 'turn' AND lapses_at NOT NULL"
_LAPSED = "kind = 'turn' AND lapses_at <= ?"
_ARRIVED_SINCE = "EXISTS (SELECT 1 FROM events WHERE record = id AND action = 'merge' AND +at > ?)"


def erase_lapsed_turns(vault: Vault) -> None:
    with vault.inspecting() as everything:
        lapsed, values = _surely_lapsed(vault, everything.connection)
        if not everything.count(lapsed, *values, most=1):
            return
    with vault.change(THE_VAULT) as change:
        _erase_turns(change, f"{lapsed} LIMIT {_AT_ONCE}", *values)


def _surely_lapsed(vault: Vault, connection: Connection) -> tuple[str, list[int]]:
    """Erasing is for good and reaches every device, so it never rests on one look at a clock."""
    now = vault.now()
    # After a forward jump, retention waits for 100 more events.
    trusted = min((event.at for event in events.latest(connection, 100)), default=0)
    # Whole days, so that a large vault is rewritten at most once a day.
    horizon = min(now, trusted + _CLOCK_SLACK) // DAY * DAY
    # Another device's events, which tell its time, may arrive after its turns.
    condition, values = f"{_LAPSED} AND NOT {_ARRIVED_SINCE}", [horizon, now - DAY]
    for its_time, heard_at in events.last_words_of_others(connection, vault.ledger.device):
        # What is older than a device's last event must also have lapsed by that device's clock.
        condition += " AND (created_at > ? OR lapses_at <= ?)"
        values += [its_time, its_time + max(horizon - (heard_at or now), 0) + _CLOCK_SLACK]
    return condition, values


def apply_period(change: Change, days: int, *, may_erase: bool) -> None:
    """Give the turns that are stored the new period, and erase those that are past it."""
    overdue, began = f"{_CAPTURED} AND created_at <= ?", change.now - days * DAY
    if not may_erase and (count := change.records.count(overdue, began)):
        raise VaultError(
            "invalid",
            f"Keeping turns for {count_of(days, 'day')} would erase {count_of(count, 'turn')} for "
            "good, so nothing was changed. To go on, run `memvault config set turn_retention_days "
            f"{days} --yes`.",
            "would_erase",
        )
    _erase_turns(change, overdue, began)
    for turn in change.vault.index.priority.paced(change.records.where(_CAPTURED)):
        change.move(turn, "retain", lapses_at=turn.created_at + days * DAY)


def _erase_turns(change: Change, condition: str, *values: int) -> None:
    """A summary outlives its turns, but not the line in which it quotes the first prompt."""
    turns = change.unverified.where(condition, *values)
    summaries = change.unverified.derived_from(turn.id for turn in turns if turn.speaker == "user")
    for turn in turns:
        change.erase(turn, fingerprint=False)
    for summary in summaries:
        cut = Cut(summary)
        said = enumerate(cut.sentences)
        cut.take([at for at, sentence in said if sentence.text.startswith(f"{OPENING_LABEL}: ")])
        if cut.positions and "extractive" in summary.tags:
            cut_or_erase(change, cut)
