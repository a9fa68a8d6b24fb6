"""The records of one conversation, for its summary, its handoff and its closing."""

from collections.abc import Iterable
from typing import NamedTuple

from vault.model.record import OWNER, Record
from vault.store.reader import CURRENT, IN_LIST, Reader, as_list

_WITHIN = (
    "conversation = ? AND source IN (?, ?) AND (project IS NULL OR project IS ?) "
    f"AND created_at >= ? AND {CURRENT}"
)


class Bounds(NamedTuple):
    """Two agents may pick one id, and an agent may use it again after a week."""

    conversation: str
    source: str
    proposer: str
    """Who triage writes as."""
    project: str | None
    opened_at: int


def latest_turns(visible: Reader, bounds: Bounds, before: int, most: int) -> list[Record]:
    return _latest(visible, bounds, "+kind = 'turn'", before, most)


def latest_state(visible: Reader, bounds: Bounds, before: int, most: int) -> list[Record]:
    return _latest(visible, bounds, "status != 'recorded'", before, most)


def count_turns_after(visible: Reader, bounds: Bounds, number: int, most: int) -> int:
    return visible.count(f"{_WITHIN} AND +kind = 'turn' AND number > ?", *bounds, number, most=most)


def open_tasks(visible: Reader, bounds: Bounds, most: int) -> list[Record]:
    """A model's tools share no conversation id with its hooks, so their tasks count too."""
    return visible.where(
        "shelf = 'work' AND project IS ? AND confirmed IN (0, 1) AND +kind IN ('task', 'goal') "
        f"AND source IN (?, ?) AND created_at >= ? AND {CURRENT} AND (conversation = ? OR NOT "
        "EXISTS (SELECT 1 FROM records AS t WHERE t.conversation = visible.conversation "
        "AND t.kind = 'turn')) ORDER BY number DESC LIMIT ?",
        bounds.project,
        bounds.source,
        bounds.proposer,
        bounds.opened_at,
        bounds.conversation,
        most,
    )[::-1]


def scratch(everything: Reader, bounds: Bounds, before: int) -> list[Record]:
    return everything.where(
        "conversation = ? AND kind = 'scratch' AND source IN (?, ?) AND project IS ? "
        "AND number < ?",
        bounds.conversation,
        bounds.source,
        OWNER,
        bounds.project,
        before,
    )


def withdrawn_turns(everything: Reader, bounds: Bounds) -> list[Record]:
    condition = "conversation = ? AND source = ? AND hidden AND kind = 'turn' AND speaker = 'user'"
    return everything.where(condition, bounds.conversation, bounds.source)


def extracted(everything: Reader, conversation_number: int) -> list[Record]:
    return everything.where(
        "id IN (SELECT record FROM extractions WHERE conversation = ?) AND NOT hidden "
        "ORDER BY number",
        conversation_number,
    )


def handoffs_listing(everything: Reader, tasks: Iterable[str]) -> list[Record]:
    """Only this device's own: another's would be edited on both sides of a sync."""
    return everything.where(
        f"id IN (SELECT record FROM derivations WHERE source {IN_LIST}) "
        "AND EXISTS (SELECT 1 FROM conversations WHERE handoff = visible.id)",
        as_list(tasks),
    )


def _latest(visible: Reader, bounds: Bounds, sort: str, before: int, most: int) -> list[Record]:
    """Oldest first."""
    condition = f"{_WITHIN} AND {sort} AND number < ? ORDER BY number DESC LIMIT ?"
    return visible.where(condition, *bounds, before, most)[::-1]
