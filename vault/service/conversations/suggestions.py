"""Clauses that triage was unsure of. The agent or the owner settles one, or else it lapses.

A suggestion is not a record: no briefing gives it as true, and it stays on this device.
"""

from dataclasses import replace
from typing import NamedTuple

from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.history.prompts import postpones
from vault.model.record import Kind, Record
from vault.model.trust import UNREVIEWED_LIFETIME
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.reading.remarks import LIKELY
from vault.service.vault import Vault
from vault.service.writing.write_path import write
from vault.store import suggestions as table
from vault.store.reader import CURRENT
from vault.triage import Clause
from vault.triage.note import note

LIFETIME = UNREVIEWED_LIFETIME

_CONSIDERED = 1000


class Suggestion(NamedTuple):
    number: int
    text: str
    kind: Kind
    project: str | None
    """Where it would be saved."""
    turn: Record


def suggest(change: Change, conversation: int, turn: Record, clause: Clause) -> None:
    start = turn.text.index(clause.text)
    if clause.lasts < LIKELY and postpones(clause.text):
        clause = replace(clause, kind="task", is_global=False, lasts=LIKELY)
    row = table.Row(
        turn=turn.id,
        conversation=conversation,
        start=start,
        stop=start + len(clause.text),
        kind=clause.kind,
        is_global=clause.is_global,
        score=clause.lasts,
        lapses_at=change.now + LIFETIME,
    )
    table.add(change.connection, row)


def note_on(change: Change, turn_id: str) -> str:
    """What the prompt hook tells the conversation's model about the turn just stored."""
    return note(
        is_unsaved=table.has_any(change.connection, turn_id),
        may_replace=_may_replace(change, turn_id),
    )


def unsettled_turns(change: Change, conversation: int) -> list[str]:
    """The turns of a conversation that may hold something lasting, and led to no record."""
    turns = dict.fromkeys(
        row.turn for row in table.of_conversation(change.connection, conversation)
    )
    return [
        turn.id
        for turn in change.records.by_ids(turns)
        if not turn.hidden and not any(record.is_state for record in _derived(change, turn))
    ]


def for_review(vault: Vault, project: str | None = None, limit: int = 20) -> list[Suggestion]:
    """The likeliest first. The owner's."""
    now = vault.now()
    with vault.database.read() as connection:
        rows = table.likeliest(connection, now, _CONSIDERED)
    with vault.reading() as records:
        turns = {turn.id: turn for turn in records.by_ids(row.turn for row in rows)}
    found: dict[tuple[str, str | None], Suggestion] = {}
    for row in rows:
        turn = turns.get(row.turn)
        if turn and turn.is_current(now) and project in (None, turn.project):
            suggestion = _suggestion(row, turn)
            found.setdefault((suggestion.text.casefold(), suggestion.project), suggestion)
    return list(found.values())[:limit]


def accept(vault: Vault, owner: Caller, number: int, text: str | None = None) -> Record:
    """Save it as the owner's own record, in their words if they give others."""
    with vault.change(owner) as change:
        suggestion = _take(change, number)
        turn = suggestion.turn
        draft = Draft(
            text=text or suggestion.text,
            kind=suggestion.kind,
            scope="project" if suggestion.project else "global",
            sensitivity="sensitive" if turn.sensitivity == "sensitive" else None,
            occurred_at=turn.occurred_at,
            derived_from=(turn.id,),
            for_agent=turn.for_agent or (turn.source if turn.isolated else None),
        )
        return write(change, owner.in_project(turn.project), draft).record


def dismiss(vault: Vault, owner: Caller, number: int) -> None:
    with vault.change(owner) as change:
        _take(change, number)


def settle(change: Change, record: Record) -> None:
    """An agent that saved something from a turn has judged all of that turn."""
    if record.derived_from:
        table.drop_of_turns(change.connection, record.derived_from)


def drop_of_changed_turns(change: Change) -> None:
    """Offsets and digests are of a turn's words as they were, so they go with those words."""
    changed = [
        turn.id
        for touch in change.touched.values()
        if (turn := touch.before) and turn.kind == "turn"
        if touch.after is None or touch.after.text != turn.text
    ]
    if changed:
        table.drop_of_turns(change.connection, changed)
        table.drop_statements(change.connection, changed)


def drop_lapsed(vault: Vault) -> None:
    with vault.database.write() as connection:
        table.drop_lapsed(connection, vault.now())


def _may_replace(change: Change, turn_id: str) -> list[str]:
    """The ids of the current records that a turn, or a record made from it, may replace."""
    doubted = change.records.where(
        "id IN (SELECT older FROM doubts WHERE newer IN "
        f"(SELECT record FROM derivations WHERE source = ?1 UNION SELECT ?1)) AND {CURRENT}",
        turn_id,
    )
    return [record.id for record in doubted]


def _take(change: Change, number: int) -> Suggestion:
    row = table.find(change.connection, number)
    turn = change.records.find(row.turn) if row else None
    if row is None or turn is None or turn.hidden:
        raise VaultError(
            "not_found",
            f"There is no suggestion {number}: it was settled, or it lapsed. "
            "`memvault review` lists the open ones.",
        )
    table.drop(change.connection, number)
    return _suggestion(row, turn)


def _suggestion(row: table.Row, turn: Record) -> Suggestion:
    project = None if row.is_global else turn.project
    return Suggestion(row.number or 0, turn.text[row.start : row.stop], row.kind, project, turn)


def _derived(change: Change, turn: Record) -> list[Record]:
    condition = "id IN (SELECT record FROM derivations WHERE source = ?) AND kind != 'handoff'"
    return change.records.where(condition, turn.id)
