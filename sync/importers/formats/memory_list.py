"""A list of memories as an assistant prints it: one on each line, perhaps dated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sync.importers.formats.kinds import guess_kind, kind_of_label
from sync.importers.formats.markdown import is_in_obsidian, names_something
from sync.importers.formats.source import Format, Source
from sync.importers.items import DateOrder, Finding, Item, Skip
from sync.importers.reading.dates import date_order, human_time
from sync.importers.reading.documents import NOTE_SUFFIXES
from sync.importers.reading.markdown import BULLETS

_PLAIN_SUFFIX = re.compile(r"|\.(txt|text|list|log|\d+)")
_FENCE = re.compile(r"\s*(```|~~~)[\w ]*")
_BULLET = re.compile(rf"(?:[{BULLETS}]\s*|[-*+>]\s+|\(?\d{{1,3}}[.)]\s+|[a-z]\)\s+)")
_DATE = (
    r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}(?:[T ]\d\d?:\d\d[\d:.]*(?: ?[AP]M)?"
    r"(?: ?(?-i:[A-Z]{1,4})\b)?(?: ?[+-]\d\d?(?::?\d\d)?\b)?)?"
    r"|(?:\d\d?(?:st|nd|rd|th)?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
    r"[ -](?:\d\d?(?:st|nd|rd|th)?,? )?\d{4}"
)
_NO_DATE = r"[^\]]{0,20}(?:unknown|date|n/a|yyyy|\d{4}|\?)[^\]]{0,20}"
_DATED = re.compile(
    rf"\**(?:\[({_DATE}|{_NO_DATE})\]\**\s*[-–—−:.]*|\(?({_DATE})\)?\**(?:\s+[-–—−]+|[–—:\t])"
    r"|\[([^\[\]]{2,30})\]\**\s+[-–—−]+\s)\s*",  # The dash shows that it stands for a date.
    re.IGNORECASE,
)
_HEADING = re.compile(r"#+(?!\d)\s*(.*)|\*\*([^*]{1,60}[^*.])\*\*:?|([^:]{1,60}):")
_ABOUT_THE_LIST = re.compile(r"\b(memories|list|complete|stored|saved)\b", re.IGNORECASE)
_UNDERLINE = re.compile("={3,}")
_RULE = re.compile(r"[\W_]+")
_PAGE_FURNITURE = re.compile(
    r"((saved|manage|my|your|exported|chatgpt|claude) )*memor(y|ies)( export| list)?"
    r"|delete( all)?|copy( code)?|edit",
    re.IGNORECASE,
)


@dataclass(slots=True)
class _Entry:
    line: int
    text: str
    date: str
    heading: str
    parent: str
    indent: int
    marked: bool


def claims(source: Source) -> bool:
    if source.note.front or (
        source.document.suffix in NOTE_SUFFIXES and is_in_obsidian(source.document)
    ):
        return False
    if source.document.suffix not in NOTE_SUFFIXES:
        return _PLAIN_SUFFIX.fullmatch(source.document.suffix) is not None
    entries = list(_entries(source.note.body))
    return sum(bool(entry.date) for entry in entries) * 2 > len(entries)


def read(source: Source) -> Iterator[Finding]:
    yield from findings_of(source.note.body, source.context.date_order, source)
    lines = list(enumerate(source.note.body.split("\n"), 1))
    inside = {number for number, _ in _listed(lines)}
    for number, line in lines:
        if number not in inside and line.strip() and not _FENCE.fullmatch(line):
            yield Skip(f"line {number}", "is outside the code block that holds the list")


def _is_chatter(entry: _Entry, entries: list[_Entry]) -> bool:
    """A bare line about the list itself, above or below a list of bullets or dates."""
    is_at_an_end = entry is entries[0] or entry is entries[-1]
    if entry.marked or not is_at_an_end or not _ABOUT_THE_LIST.search(entry.text):
        return False
    return all(other.marked for other in entries[1:-1]) and any(other.marked for other in entries)


def findings_of(
    text: str, order: DateOrder | None, source: Source | None = None
) -> Iterator[Item | Skip]:
    entries = list(_entries(text))
    order = date_order(((entry.line, entry.date) for entry in entries), order)
    for entry in entries:
        if _is_chatter(entry, entries):
            yield Skip(f"line {entry.line}", "speaks about the list, and is not part of it")
            continue
        time = human_time(entry.date, order)
        if source and time is None and re.search(r"\d{4}", entry.date):
            source.unread_dates.append((entry.line, entry.date))
        yield Item(
            text=entry.text,
            subject=entry.parent,
            kind=guess_kind(entry.text, (entry.heading,)),
            place=f"line {entry.line}",
            occurred_at=time,
        )


def _listed(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Around a code block is the assistant's chatter, not its memory."""
    inside, fenced = [], False
    for number, line in lines:
        if _FENCE.fullmatch(line):
            fenced = not fenced
        elif fenced:
            inside.append((number, line))
    has_list = any(line.strip() for _, line in inside)
    return inside if has_list else [pair for pair in lines if not _FENCE.fullmatch(pair[1])]


def _entries(text: str) -> Iterator[_Entry]:
    entries: list[_Entry] = []
    above: list[_Entry] = []
    heading = lead_in = ""
    # A list inside a JSON string has not been through `Document.read`.
    for number, raw in _listed(list(enumerate(text.replace("\u00a0", " ").split("\n"), 1))):
        line = raw.strip()
        indent = len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip())
        is_underlined = entries and entries[-1].line == number - 1 and not entries[-1].marked
        if is_underlined and _UNDERLINE.fullmatch(line) and len(entries) == 1:
            heading, above = entries.pop().text, []
        if not line or _RULE.fullmatch(line) or _PAGE_FURNITURE.fullmatch(line):
            continue
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line
        dated = _DATED.match(line)
        line = line[dated.end() :] if dated else line
        marked = bool(bullet or dated)
        titled = None if marked else _HEADING.fullmatch(line)
        if not dated and (titled or kind_of_label(line)):
            heading, above = (titled[titled.lastindex or 0] if titled else line), []
            is_short_lead_in = line.endswith(":") and len(heading.split()) <= 3
            lead_in = heading.strip("*: ") if is_short_lead_in and names_something(heading) else ""
        elif not marked and above and above[-1].marked and indent > above[-1].indent:
            above[-1].text += f" {line}"  # A wrapped line.
        elif line:
            above = [entry for entry in above if entry.marked and entry.indent + 1 < indent]
            parent = above[-1].text[:200].rstrip(":.") if above else lead_in
            date = (dated[1] or dated[2] or dated[3]) if dated else ""
            entries.append(_Entry(number, line, date, heading, parent, indent, marked))
            above.append(entries[-1])
    yield from entries


FORMAT = Format("memory-list", claims, read)
