"""What the vault notes about a conversation, beside its records. None of it is memory text."""

from collections.abc import Sequence
from dataclasses import dataclass

from vault.model.times import DAY
from vault.store.cipher import Connection
from vault.store.reader import IN_LIST, as_list

_NEWEST = 500
LONGEST_IDLE = DAY
LONGEST_LIFE = 7 * DAY

_COLUMNS = (
    "number, id, source, nullif(project, ''), opened_at, active_at, closed_at, proposals, "
    "summary, handoff, followed"
)


@dataclass
class Conversation:
    number: int
    id: str
    source: str
    project: str | None
    opened_at: int
    active_at: int
    closed_at: int | None
    proposals: int
    summary: str | None
    handoff: str | None
    followed: int
    """The number of the last turn that was read for lessons and open steps."""

    def is_overdue(self, now: int) -> bool:
        deadline = min(self.active_at + LONGEST_IDLE, self.opened_at + LONGEST_LIFE)
        return self.closed_at is None and deadline <= now


def where(connection: Connection, condition: str, *values: object) -> list[Conversation]:
    rows = connection.execute(f"SELECT {_COLUMNS} FROM conversations WHERE {condition}", values)
    return [Conversation(*row) for row in rows.fetchall()]


def find(
    connection: Connection, name: str, source: str, project: str | None
) -> Conversation | None:
    condition = "id = ? AND source = ? AND project = ?"
    found = where(connection, condition, name, source, project or "")
    return found[0] if found else None


def begin(
    connection: Connection, name: str, source: str, project: str | None, now: int
) -> Conversation:
    """Takes the place of an earlier conversation with the same id."""
    (row,) = connection.execute(
        "INSERT OR REPLACE INTO conversations (id, source, project, opened_at, active_at) "
        f"VALUES (?, ?, ?, ?, ?) RETURNING {_COLUMNS}",
        (name, source, project or "", now, now),
    ).fetchall()
    return Conversation(*row)


def note(connection: Connection, conversation: Conversation, **values: object) -> None:
    vars(conversation).update(values)
    connection.execute(
        f"UPDATE conversations SET {', '.join(f'{name} = ?' for name in values)} WHERE number = ?",
        (*values.values(), conversation.number),
    )


def add_extraction(connection: Connection, conversation: Conversation, record_id: str) -> None:
    connection.execute("INSERT INTO extractions VALUES (?, ?)", (record_id, conversation.number))
    note(connection, conversation, proposals=conversation.proposals + 1)


def is_extraction(connection: Connection, record_id: str) -> bool:
    query = "SELECT 1 FROM extractions WHERE record = ?"
    return connection.execute(query, (record_id,)).fetchone() is not None


def drop_traces(connection: Connection, erased: Sequence[str], names: Sequence[str]) -> None:
    """Forget what was noted about erased records, and about conversations that are now empty."""
    ids = (as_list(erased),)
    connection.execute(f"DELETE FROM extractions WHERE record {IN_LIST}", ids)
    connection.execute(
        f"DELETE FROM conversations WHERE id {IN_LIST} AND NOT EXISTS (SELECT 1 FROM records AS r "
        "WHERE r.conversation = conversations.id AND r.source = conversations.source)",
        (as_list(names),),
    )


def newest_holding(
    connection: Connection,
    condition: str,
    values: tuple[object, ...],
    needles: Sequence[Sequence[str]],
) -> dict[int, str]:
    """By number, the wording of recent short records that hold one needle of each group."""
    holds_each = "".join(f" AND ({' OR '.join(['wording LIKE ?'] * len(g))})" for g in needles)
    rows = connection.execute(
        "SELECT * FROM (SELECT number, text || coalesce(quote, '') AS wording FROM records "
        f"WHERE {condition} ORDER BY number DESC LIMIT {_NEWEST}) "
        f"WHERE length(wording) < 2000{holds_each}",
        (*values, *(f"%{needle}%" for group in needles for needle in group)),
    )
    return dict(rows.fetchall())
