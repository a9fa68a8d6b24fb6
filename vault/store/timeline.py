"""Conversations and changes in order of time, as far as a reader may see them.

They are read from the records, so that imported and synced conversations count, and nothing is
left to erase when one is forgotten. Every query follows an index and stops early.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from vault.model.record import Record
from vault.store.reader import CURRENT, Reader

_TALK = f"kind IN ('turn', 'summary') AND conversation IS NOT NULL AND {CURRENT}"
# The plus keeps SQLite on the index of conversations, which is the narrower one.
_OF_THREAD = f"conversation = ? AND +project IS ? AND {CURRENT}"
_WORTH_TELLING = (
    "NOT held AND NOT hidden AND status != 'rejected' "
    "AND NOT (kind = 'handoff' AND tags = '[\"automatic\"]')"
)
_CHANGES = {
    "occurred_at": f"kind NOT IN ('turn', 'summary', 'scratch') AND {_WORTH_TELLING}",
    "ended_at": f"ended_at IS NOT NULL AND +kind NOT IN ('turn', 'summary') AND {_WORTH_TELLING}",
}

_FIRST_BATCH = 16

ChangeTime = Literal["occurred_at", "ended_at"]
EARLIEST, LATEST = -(2**62), 2**62


class Position(NamedTuple):
    """A record's place in time. The number orders records of one instant."""

    at: int
    number: int = 0


class Thread(NamedTuple):
    """One conversation in one project."""

    conversation: str
    project: str | None


class Extent(NamedTuple):
    first_at: int
    last_at: int
    turns: int


@dataclass(frozen=True)
class Chronicle:
    """The history of one project, which may be none, or with `everywhere` of them all."""

    visible: Reader
    project: str | None
    everywhere: bool = False

    def threads(self, since: int, before: Position) -> Iterator[tuple[Thread, Position]]:
        """Each conversation with its last word in that time, latest first."""
        seen: set[Thread] = set()
        place, values = self._place()
        query = (
            f"SELECT conversation, project, occurred_at, number FROM visible WHERE {_TALK} "
            f"AND {place} AND occurred_at BETWEEN ? AND ? AND (+occurred_at, +number) < (?, ?) "
            "ORDER BY occurred_at DESC, number DESC LIMIT ?"
        )
        batch = _FIRST_BATCH
        while rows := self.visible.rows(query, *values, since, before.at, *before, batch):
            for conversation, project, at, number in rows:
                if (thread := Thread(conversation, project)) not in seen:
                    seen.add(thread)
                    yield thread, Position(at, number)
            before, batch = Position(*rows[-1][2:]), batch * 4

    def last_talk_at(self, since: int, before: int) -> int | None:
        return next((last.at for _, last in self.threads(since, Position(before))), None)

    def goes_on_after(self, thread: Thread, position: Position) -> bool:
        later = "+kind IN ('turn', 'summary') AND (+occurred_at, +number) > (?, ?)"
        return self.visible.count(f"{_OF_THREAD} AND {later}", *thread, *position, most=1) > 0

    def extent(self, thread: Thread) -> Extent:
        query = (
            "SELECT min(occurred_at), max(occurred_at), sum(kind = 'turn') FROM visible "
            f"WHERE {_OF_THREAD} AND +kind IN ('turn', 'summary')"
        )
        return Extent(*self.visible.rows(query, *thread)[0])

    def first_turns(self, thread: Thread, most: int, since: int = EARLIEST) -> list[Record]:
        return self.visible.where(
            f"{_OF_THREAD} AND +kind = 'turn' AND +occurred_at >= ? ORDER BY number LIMIT ?",
            *thread,
            since,
            most,
        )

    def last_turns(
        self, thread: Thread, most: int, since: int = EARLIEST, before: int = LATEST
    ) -> list[Record]:
        """Oldest first."""
        return self.visible.where(
            f"{_OF_THREAD} AND +kind = 'turn' AND +occurred_at BETWEEN ? AND ? "
            "ORDER BY number DESC LIMIT ?",
            *thread,
            since,
            before - 1,
            most,
        )[::-1]

    def summary(self, thread: Thread) -> Record | None:
        condition = f"{_OF_THREAD} AND +kind = 'summary' ORDER BY number DESC LIMIT 1"
        return next(iter(self.visible.where(condition, *thread)), None)

    def changes(self, time: ChangeTime, since: int, before: int, most: int) -> list[Record]:
        """What began or, by `ended_at`, what ended in that time. Latest first."""
        place, values = self._place()
        return self.visible.where(
            f"{_CHANGES[time]} AND +{place} AND {time} >= ? AND {time} < ? "
            f"ORDER BY {time} DESC LIMIT ?",
            *values,
            since,
            before,
            most,
        )

    def _place(self) -> tuple[str, tuple[str | None, ...]]:
        return ("TRUE", ()) if self.everywhere else ("project IS ?", (self.project,))


def records_of_conversation(visible: Reader, name: str, after: Position, most: int) -> list[Record]:
    """Of every kind and standing, oldest first."""
    return visible.where(
        "number IN (SELECT number FROM visible WHERE conversation = ? "
        "AND (+occurred_at, +number) > (?, ?) ORDER BY +occurred_at, number LIMIT ?) "
        "ORDER BY +occurred_at, number",
        name,
        *after,
        most,
    )


def count_in_conversation(visible: Reader, name: str) -> int:
    return visible.count("conversation = ?", name)


def conversations_starting_with(visible: Reader, prefix: str, most: int) -> list[str]:
    query = (
        "SELECT DISTINCT conversation FROM visible WHERE conversation >= ? AND conversation < ? "
        "ORDER BY conversation LIMIT ?"
    )
    return [name for (name,) in visible.rows(query, prefix, prefix + "\U0010ffff", most)]


def turns_beside(visible: Reader, turn: Record, most: int, *, later: bool) -> list[Record]:
    """The turns just before or after it, nearest first."""
    side = "number > ? ORDER BY number" if later else "number < ? ORDER BY number DESC"
    return visible.where(
        f"{_OF_THREAD} AND source = ? AND +kind = 'turn' AND {side} LIMIT ?",
        turn.conversation,
        turn.project,
        turn.source,
        turn.number,
        most,
    )


def latest_ids(visible: Reader, thread: Thread, most: int) -> list[str]:
    """Of its turns, and of whatever else of its own is as it was first saved."""
    query = (
        f"SELECT id FROM visible WHERE {_OF_THREAD} AND parent_revision IS NULL "
        "ORDER BY number DESC LIMIT ?"
    )
    return [record_id for (record_id,) in visible.rows(query, *thread, most)]
