"""Where a record stands in a briefing, and how its line reads.

Every stored text is one JSON string on one line, so it cannot close the block, start a section
or pass for a line that the vault wrote.
"""

import json
import re
from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from vault.model.history.subjects import subject_of
from vault.model.record import WORK_KINDS, Record
from vault.model.text import one_line, printable
from vault.model.times import DAY, format_time, local_date
from vault.model.triggers import Trigger

Part = Literal[
    "rules", "said", "user", "facts", "claims", "unfinished", "remarks", "last_time", "lessons",
    "history", "allowed",
]  # fmt: skip

SHORT_ID = 8
LONGEST_EXCERPT = 500

_TAG_NAME = re.compile("(memvault)-(briefing)", re.IGNORECASE)
_GUIDING_KINDS = ("instruction", "constraint", "identity", "preference", "correction")
_FRESH = 7 * DAY


@dataclass(frozen=True)
class Entry:
    """One line. Several may come from one record, such as the steps of a handoff."""

    part: Part
    record: Record | None = None
    excerpt: str | None = None
    """Stored words to show in place of the record's whole text."""
    label: str = ""
    """The vault's word for what the excerpt is, such as "did"."""
    note: str = ""
    """The vault's own remark, such as what remains of an approval."""
    newer: "Entry | None" = None
    """What may have replaced it. It is never shown without."""

    @property
    def text(self) -> str:
        return self.excerpt or (self.record.text if self.record else "")

    @property
    def identity(self) -> tuple[str, str]:
        return (self.record.id if self.record else "", self.text)


def entries_for(record: Record, excerpt: str | None = None) -> list[Entry]:
    """An agent's rule or preference that goes beyond its quote takes two: the user's, and its."""
    part = _part_of(record)
    if part == "rules":
        return [Entry(part, record)]
    if part != "claims" or record.quote is None or record.kind not in _GUIDING_KINDS:
        return [Entry(part, record, excerpt)]
    if len(subject_of(record.quote)) < 2:
        return [Entry(part, record, excerpt, note=f"the user said only {quoted(record.quote)}")]
    return [Entry("said", record, record.quote), Entry(part, record, excerpt)]


def quoted(text: str) -> str:
    return json.dumps(_TAG_NAME.sub(r"\1 \2", printable(text)), ensure_ascii=False)


def line_of(entry: Entry, now: int, zone: tzinfo, *, dated: bool) -> str:
    """Its text, what sets it apart from the others under its heading, and its id."""
    record = entry.record
    text = entry.text if entry.part == "rules" else entry.text[:LONGEST_EXCERPT]
    start = f"- {entry.label}: {quoted(text)}" if entry.label else f"- {quoted(text)}"
    if record is None:
        return start
    is_cut = len(text) < len(entry.text) or (not entry.label and _is_passage(entry, record))
    about = [
        f"key {quoted(record.key)}" if record.key else "",
        quoted(trigger.describe()) if (trigger := Trigger.of(record)) else "",
        local_date(record.occurred_at, zone) if dated or _age_matters(entry, record, now) else "",
        f"until {format_time(record.expires_at)[:16]}Z" if record.expires_at else "",
        "disputed" if record.disputed else "",
        _standing(entry, record, now),
        entry.note,
        "excerpt, get has the rest" if is_cut else "",
    ]
    remarks = ", ".join(filter(None, about))
    return f"{start}{f' ({remarks})' if remarks else ''} #{record.id[:SHORT_ID]}"


def index_label(record: Record) -> str:
    return one_line(record.key or record.text, 28)


def _part_of(record: Record) -> Part:
    if not record.is_state:
        return "lessons" if record.kind == "lesson" else "history"
    if record.kind in WORK_KINDS:
        return "unfinished"
    if not (record.confirmed or record.stated):
        return "claims"
    if record.layer == "policy" and record.confirmed:
        return "rules"
    if record.kind in _GUIDING_KINDS:
        return "said"
    is_a_colleague = record.kind == "relationship" and record.project is not None
    return "user" if record.layer == "profile" and not is_a_colleague else "facts"


def _standing(entry: Entry, record: Record, now: int) -> str:
    """The only place that writes the word "outdated", which programs look for."""
    if not record.is_current(now):
        return f"outdated: {record.status_at(now)}"
    if entry.newer and entry.newer.record:
        return f"outdated? see #{entry.newer.record.id[:SHORT_ID]}"
    return ""


def _is_passage(entry: Entry, record: Record) -> bool:
    return (
        entry.part not in ("said", "remarks")
        and record.kind != "handoff"
        and entry.text != record.text
    )


def _age_matters(entry: Entry, record: Record, now: int) -> bool:
    if entry.newer or not record.is_state:
        return record.kind != "scratch"
    age = now - record.occurred_at
    if entry.part == "unfinished" or record.kind == "milestone":
        return age > DAY
    return entry.part in ("facts", "claims") and not record.confirmed and age > _FRESH
