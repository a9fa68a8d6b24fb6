"""One Markdown document for a person to read: what is current first, by scope and layer."""

import re
from collections.abc import Sequence
from itertools import groupby

from vault.model.patterns import pattern
from vault.model.record import KINDS, Record
from vault.model.text import printable
from vault.model.times import format_time

_SECTIONS = {
    "policy": "Rules",
    "profile": "Profile",
    "project": "State",
    "episode": "Episodes",
    "held": "Waiting for review",
    "ended": "No longer current",
}
_ORDER = list(_SECTIONS)
_STARTS_A_BLOCK = pattern(r"^([ \t]*)(?=[#>`~=_*+-])", re.MULTILINE)
# Raw HTML and images would make a viewer run or fetch something.
_ACTIVE = pattern(r"(?<!\\)(\\*+)(<(?=[A-Za-z/!?])|(?<=!)\[)")
_ESCAPED = pattern(r"(?<!\\)\\++(?=<[A-Za-z/!?])|(?<=!)\\(?=\[)")
_BLOCK_ESCAPE = pattern(r"^([ \t]*)\\(?=[#>`~=_*+-])", re.MULTILINE)

NOTES = pattern(
    rf" _\((?P<kind>{'|'.join(KINDS)}), (?P<status>\w+), (?P<sensitive>sensitive, )?"
    r"(?:for (?P<agent>[^\s,]+), )?from (?P<source>.{1,400}?), (?P<time>[\d:.T-]+Z), "
    r"(?:expires (?P<expiry>[\d:.T-]+Z), )?(?:tags: (?P<tags>.{1,20000}?), )?"
    r"id (?P<id>[^\s,]{1,200})\)_[ \t]*$",
    re.MULTILINE,
)
"""What follows each text, as the importer reads it back."""


def write(records: Sequence[Record], now: int) -> bytes:
    def place(record: Record) -> tuple[str, int]:
        return record.project or "", _ORDER.index(_section(record, now))

    lines = ["# Memories"]
    ordered = sorted(records, key=lambda each: (place(each), each.occurred_at, each.id))
    for project, in_project in groupby(ordered, key=lambda each: each.project):
        lines += ["", "## Global" if project is None else f"## Project: {_as_text(project)}"]
        for section, listed in groupby(in_project, key=lambda each: _section(each, now)):
            lines += ["", f"### {_SECTIONS[section]}", "", *(_item(each, now) for each in listed)]
    return ("\n".join(lines) + "\n").encode()


def _section(record: Record, now: int) -> str:
    if record.is_current(now):
        return record.layer
    return "held" if record.status_at(now) == "proposed" else "ended"


def _item(record: Record, now: int) -> str:
    notes = [
        record.kind,
        record.status_at(now),
        "sensitive" if record.sensitivity == "sensitive" else None,
        record.for_agent and f"for {record.for_agent}",
        f"from {record.speaker or record.source}",
        format_time(record.occurred_at),
        record.expires_at and f"expires {format_time(record.expires_at)}",
        record.tags and f"tags: {' '.join(record.tags)}",
        f"id {record.id}",
    ]
    text = _as_text(record.text.strip()).replace("\n", "\n  ")
    return f"- {text} _({_as_text(', '.join(str(each) for each in notes if each))})_"


def _as_text(text: str) -> str:
    inert = _ACTIVE.sub(lambda found: f"{found[1] * 2}\\{found[2]}", printable(text))
    return _STARTS_A_BLOCK.sub(r"\1\\", inert)


def as_typed(written: str) -> str:
    """A text without the backslashes that the export put into it."""
    text = _BLOCK_ESCAPE.sub(r"\1", written)
    return _ESCAPED.sub(lambda found: found[0][: len(found[0]) // 2], text)
