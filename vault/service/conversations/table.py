"""What the vault notes about a conversation, beside its records. None of it is memory text."""

from collections.abc import Sequence
from dataclasses import dataclass

from vault.model.times import DAY
from vault.service.caller import Caller
from vault.service.change import Change
from vault.store.cipher import Connection
from vault.store.reader import IN_LIST, as_list

LONGEST_IDLE = DAY
LONGEST_LIFE = 7 * DAY

_COLUMNS = (
    "number, id, source, nullif(project, ''), opened_at, active_at, closed_at, proposals, "
    "summary, handoff"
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

    def is_overdue(self, now: int) -> bool:
        deadline = min(self.active_at + LONGEST_IDLE, self.opened_at + LONGEST_LIFE)
        return self.closed_at is None and deadline <= now


def where(connection: Connection, condition: str, *values: object) -> list[Conversation]:
    rows = connection.execute(f"SELECT {_COLUMNS} FROM conversations WHERE {condition}", values)
    return [Conversation(*row) for row in rows.fetchall()]


def find(change: Change, caller: Caller, name: str) -> Conversation | None:
    condition = "id = ? AND source = ? AND project = ?"
    found = where(change.connection, condition, name, caller.name, caller.project or "")
    return found[0] if found else None


def begin(change: Change, caller: Caller, name: str) -> Conversation:
    """Takes the place of an earlier conversation with the same id."""
    (row,) = change.connection.execute(
        "INSERT OR REPLACE INTO conversations (id, source, project, opened_at, active_at) "
        f"VALUES (?, ?, ?, ?, ?) RETURNING {_COLUMNS}",
        (name, caller.name, caller.project or "", change.now, change.now),
    ).fetchall()
    return Conversation(*row)


def note(change: Change, conversation: Conversation, **values: object) -> None:
    vars(conversation).update(values)
    change.connection.execute(
        f"UPDATE conversations SET {', '.join(f'{name} = ?' for name in values)} WHERE number = ?",
        (*values.values(), conversation.number),
    )


def add_extraction(change: Change, conversation: Conversation, record_id: str) -> None:
    change.connection.execute(
        "INSERT INTO extractions VALUES (?, ?)", (record_id, conversation.number)
    )
    note(change, conversation, proposals=conversation.proposals + 1)


def is_extraction(change: Change, record_id: str) -> bool:
    query = "SELECT 1 FROM extractions WHERE record = ?"
    return change.connection.execute(query, (record_id,)).fetchone() is not None


def drop_traces(change: Change, erased: Sequence[str], names: Sequence[str]) -> None:
    """Forget what was noted about erased records, and about conversations that are now empty."""
    ids = (as_list(erased),)
    change.connection.execute(f"DELETE FROM extractions WHERE record {IN_LIST}", ids)
    change.connection.execute(
        f"DELETE FROM conversations WHERE id {IN_LIST} AND NOT EXISTS (SELECT 1 FROM records AS r "
        "WHERE r.conversation = conversations.id AND r.source = conversations.source)",
        (as_list(names),),
    )
