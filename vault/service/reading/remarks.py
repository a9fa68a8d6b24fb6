"""What the user said in passing: clauses that triage was unsure of, and that nobody has settled.

They are no records, so they are only ever shown as history, in the words of their turn.
"""

from dataclasses import replace
from typing import NamedTuple

from vault.model.briefing import Entry
from vault.model.history.answers import remark_around
from vault.model.history.prompts import postpones
from vault.model.history.subjects import is_same, subject_of
from vault.model.record import Kind, Record
from vault.store import suggestions
from vault.store.cipher import Connection
from vault.store.reader import Reader

LIKELY = 0.45
"""Under this score, a clause is more often a request or a complaint than something lasting."""

_CONSIDERED = 40
_SHOWN = 6


class Remark(NamedTuple):
    row: suggestions.Row
    turn: Record

    @property
    def text(self) -> str:
        return remark_around(self.turn.text, self.turn.text[self.row.start : self.row.stop])

    @property
    def is_put_off(self) -> bool:
        return postpones(self.turn.text[self.row.start : self.row.stop])

    def as_record(self, kind: Kind) -> Record:
        return replace(self.turn, text=self.text, kind=kind)


def unsettled(connection: Connection, visible: Reader, now: int) -> list[Remark]:
    """The likely ones of the viewer's own project, newest first."""
    rows = suggestions.latest_in(connection, visible.viewer.project, LIKELY, now, _CONSIDERED)
    turns = {turn.id: turn for turn in visible.by_ids(row.turn for row in rows)}
    return [
        Remark(row, turn) for row in rows if (turn := turns.get(row.turn)) and turn.is_current(now)
    ]


def for_briefing(remarks: list[Remark], briefed: list[Entry]) -> list[Entry]:
    """Work that was put off and then the likeliest, less what the briefing says already."""
    said = [subject_of(entry.text) for entry in briefed if entry.part != "rules"] if remarks else []
    entries: list[Entry] = []
    for remark in sorted(remarks, key=lambda remark: (not remark.is_put_off, -remark.row.score)):
        # An appointment or a relative that came up is none of a project's business.
        if remark.turn.project and remark.row.kind in ("goal", "relationship"):
            continue
        subject = subject_of(text := remark.text)
        is_said = any(is_same(subject, other) and len(subject - other) < 2 for other in said)
        if len(subject) > 1 and not is_said and len(entries) < _SHOWN:
            said.append(subject)
            entries.append(Entry("remarks", remark.turn, text))
    return entries
