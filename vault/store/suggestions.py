"""What triage noted about turns: clauses that it was unsure of, and how often each was said."""

from collections.abc import Iterable
from typing import NamedTuple

from vault.model.record import Kind
from vault.store.cipher import Connection
from vault.store.reader import IN_LIST, as_list


class Row(NamedTuple):
    turn: str
    conversation: int
    start: int
    stop: int
    kind: Kind
    is_global: bool
    score: float
    lapses_at: int
    number: int | None = None


_COLUMNS = ", ".join(Row._fields)


def add(connection: Connection, row: Row) -> None:
    marks = ", ".join("?" * len(row))
    connection.execute(f"INSERT INTO suggestions ({_COLUMNS}) VALUES ({marks})", row)


def find(connection: Connection, number: int) -> Row | None:
    return next(iter(_where(connection, "number = ?", number)), None)


def has_any(connection: Connection, turn: str) -> bool:
    return bool(_where(connection, "turn = ? LIMIT 1", turn))


def likeliest(connection: Connection, now: int, limit: int) -> list[Row]:
    return _where(connection, "lapses_at > ? ORDER BY score DESC, number DESC LIMIT ?", now, limit)


def latest_in(
    connection: Connection, project: str | None, least_score: float, now: int, limit: int
) -> list[Row]:
    condition = (
        "score >= ? AND lapses_at > ? AND "
        "EXISTS (SELECT 1 FROM records WHERE id = turn AND +project IS ?)"
    )
    return _where(
        connection, f"{condition} ORDER BY number DESC LIMIT ?", least_score, now, project, limit
    )


def of_conversation(connection: Connection, conversation: int) -> list[Row]:
    return _where(connection, "conversation = ? ORDER BY number", conversation)


def of_turns(connection: Connection, turns: Iterable[str]) -> list[Row]:
    return _where(connection, f"turn {IN_LIST}", as_list(turns))


def drop(connection: Connection, number: int) -> None:
    connection.execute("DELETE FROM suggestions WHERE number = ?", (number,))


def drop_of_turns(connection: Connection, turns: Iterable[str]) -> None:
    connection.execute(f"DELETE FROM suggestions WHERE turn {IN_LIST}", (as_list(turns),))


def drop_lapsed(connection: Connection, now: int) -> None:
    connection.execute("DELETE FROM suggestions WHERE lapses_at <= ?", (now,))


def note_statement(connection: Connection, digest: bytes, turn: str) -> None:
    connection.execute("INSERT OR IGNORE INTO statements VALUES (?, ?)", (digest, turn))


def drop_statements(connection: Connection, turns: Iterable[str]) -> None:
    connection.execute(f"DELETE FROM statements WHERE turn {IN_LIST}", (as_list(turns),))


def _where(connection: Connection, condition: str, *values: object) -> list[Row]:
    rows = connection.execute(f"SELECT {_COLUMNS} FROM suggestions WHERE {condition}", values)
    return [Row(*row) for row in rows.fetchall()]
