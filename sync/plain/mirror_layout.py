"""A page as Markdown, one line for each record, and the lines of a page that someone edited."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sync.plain.mirror_pages import Page
from vault.model.patterns import pattern
from vault.model.record import WORK_KINDS, Kind, Record
from vault.model.text import exact_form, printable

_NOTICE = "<!-- Kept by memvault. Not encrypted. A line that you change becomes a proposal. -->"
_TITLES = {"user": "User", "memory": "Memory", "heartbeat": "Open work"}
_HEADINGS: dict[Kind, str] = {
    "constraint": "Constraints",
    "instruction": "Instructions",
    "identity": "Identity",
    "personal": "Personal",
    "relationship": "Relationships",
    "correction": "Corrections",
    "preference": "Preferences",
    "decision": "Decisions",
    "milestone": "Milestones",
    "fact": "Facts",
}
_KIND_UNDER = {heading.casefold(): kind for kind, heading in _HEADINGS.items()}
_USUAL_KIND: dict[str, Kind] = {"user": "preference", "heartbeat": "task", "log": "event"}
_EVERYWHERE, _PROJECT = "Everywhere", "Project: "
_BREAK = " ⏎ "
_LABELS = ("unconfirmed", "change proposed", "removal proposed")

_MARKER = pattern(r"<!--\s*memvault:(\S{1,200}?)\s*-->")
_WHOLE_COMMENT = pattern(r"<!--(?:(?!-->).)*-->")
_LABEL = pattern(rf"[_*]\((?:(?:{'|'.join(_LABELS)})(?:, )?)+\)[_*]")
# One label's closing mark can open the next, so each is found by its first character alone.
_LABEL_START = pattern(rf"(?={_LABEL.pattern}).")
_DAY = pattern(r"\d{4}-\d\d-\d\d")
_HEADING = pattern(r"(#{1,6})\s+(.*)")
_BULLET = pattern(r"(?:[-*+•–—]|\d{1,4}[.)])(?:\s+|$)")
_CHECKBOX = pattern(r"\[([ xX])\](?:\s+|$)")
_NOT_CONTENT = pattern(r"(?:<{7}|>{7}|\|{7}) .*|```\w*|[-=*_~` ]*")


@dataclass(frozen=True, kw_only=True)
class Line:
    number: int
    text: str
    id: str | None
    done: bool
    kind: Kind
    """With `project` and `tag`: what the headings above say of a line that is new."""
    project: str | None
    tag: str | None


def render(page: Page, records: Sequence[Record], *, with_global: bool) -> bytes:
    """The same records always give the same bytes."""
    sections: dict[str, list[str]] = defaultdict(list)
    for record in records:
        sections[_heading_of(page, record)].append(_line(page, record))
    if page.topic in ("heartbeat", "log"):
        last = _EVERYWHERE if with_global else None
        order = sorted(sections)
    else:
        last = _HEADINGS[_USUAL_KIND.get(page.topic, "fact")]
        order = [heading for heading in _HEADINGS.values() if heading in sections]
    # The usual section always ends the file, so a line that is appended lands in it.
    order = [heading for heading in order if heading != last] + ([last] if last else [])
    blocks = [f"# {_TITLES.get(page.topic) or _shown(page.name)}", _NOTICE]
    for heading in order:
        blocks += [f"## {heading}", *(["\n".join(sections[heading])] if sections[heading] else [])]
    return ("\n\n".join(blocks) + "\n").encode()


def page_titled(title: str, *, in_projects: bool) -> Page:
    """The page that a file shows, for a reader that did not write it."""
    standing = (Page("user"), Page("memory"), Page("heartbeat"))
    known = {_TITLES[page.topic]: page for page in standing}
    if not in_projects and _DAY.fullmatch(title):
        return Page("log", title)
    return (not in_projects and known.get(title)) or Page("project", _as_typed(title))


def parse(page: Page, content: str) -> Iterator[Line]:
    home = Line(
        number=0,
        text="",
        id=None,
        done=False,
        kind=_USUAL_KIND.get(page.topic, "fact"),
        project=page.name if page.topic == "project" else None,
        tag=None,
    )
    section = home
    for number, written in _unwrapped(content.split("\n")):
        marker = _MARKER.search(written)
        if not marker and (heading := _HEADING.fullmatch(written)):
            section = _section(page, section if len(heading[1]) > 2 else home, heading)
            continue
        text = _LABEL.sub("", _MARKER.sub("", written)).strip()
        text = text[bullet.end() :] if (bullet := _BULLET.match(text)) else text
        box = _CHECKBOX.match(text) if page.topic == "heartbeat" else None
        text = text[box.end() :] if box else text
        if text and (marker or not (_NOT_CONTENT.fullmatch(text) or _is_comment(written))):
            yield replace(
                section,
                number=number,
                text=_as_typed(text),
                id=marker[1] if marker else None,
                done=box is not None and box[1] != " ",
            )


def reads_as(line: Line, text: str) -> bool:
    """Whether `line` is how `text` is shown, apart from spacing."""
    return exact_form(line.text) == wording_of(text)


def wording_of(text: str) -> str:
    """The exact form of the line that shows `text`, once it has been read back."""
    return exact_form(_as_typed(_shown(text)))


def _heading_of(page: Page, record: Record) -> str:
    if page.topic not in ("heartbeat", "log"):
        return _HEADINGS[record.kind]
    return _EVERYWHERE if record.project is None else _PROJECT + _shown(record.project)


def _line(page: Page, record: Record) -> str:
    flags = (record.status == "proposed", record.disputed, record.forget_requested)
    labels = ", ".join(label for label, flag in zip(_LABELS, flags, strict=True) if flag)
    box = "[ ] " if record.kind in WORK_KINDS else ""
    label = f" _({labels})_" if labels else ""
    return f"- {box}{_shown(record.text)}{label} <!-- memvault:{record.id} -->"


def _shown(text: str) -> str:
    """One line, which cannot pass for a heading, a label or another record's marker."""
    line = printable(text.strip()).replace("\n", _BREAK).replace("<!--", r"<\!--")
    return _LABEL_START.sub(r"\g<0>\\", line)


def _as_typed(shown: str) -> str:
    return shown.replace(_BREAK, "\n").replace(r"<\!--", "<!--")


def _is_comment(line: str) -> bool:
    return _WHOLE_COMMENT.fullmatch(line) is not None


def _unwrapped(lines: Iterable[str]) -> list[tuple[int, str]]:
    """A formatter may have wrapped a long item onto indented lines."""
    joined: list[tuple[int, list[str]]] = []
    in_item = False
    for number, line in enumerate(lines, 1):
        bare = line.strip()
        if in_item and bare and line[0].isspace() and not _BULLET.match(bare):
            joined[-1][1].append(bare)
        else:
            joined.append((number, [bare]))
            in_item = _BULLET.match(bare) is not None
    return [(number, " ".join(parts)) for number, parts in joined]


def _section(page: Page, outer: Line, heading: re.Match[str]) -> Line:
    title = heading[2].strip()
    if page.topic in ("heartbeat", "log"):
        if title.startswith(_PROJECT):
            return replace(outer, project=_as_typed(title.removeprefix(_PROJECT)))
    elif len(heading[1]) > 1 and (kind := _KIND_UNDER.get(title.casefold())):
        return replace(outer, kind=kind)
    is_ours = len(heading[1]) == 1 or title == _EVERYWHERE
    return outer if is_ours else replace(outer, tag=printable(title)[:100] or None)
