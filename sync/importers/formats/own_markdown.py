"""memvault's own Markdown: a plain export, or a file of a mirror.

Read as any Markdown, their labels would become part of each text. Every memory would then be new,
a forgotten one too, and would lose its project.
"""

import re
from collections.abc import Iterator

from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item, Skip
from sync.importers.reading.dates import human_time, machine_time
from sync.plain.markdown import NOTES, as_typed
from vault.model.record import KINDS, LIVE_STATUSES

NAME = "memvault-markdown"

_EXPORT = re.compile(r"\s*+# Memories\s++## (?:Global|Project: .*+)\s++### .*+\s++- ")
_MIRROR = re.compile(r"\s*+# (.++)\s++<!-- Kept by memvault\.")
_BLOCK = re.compile(r"^(?:(#{1,3}) (.*)|- (.*(?:\n+  .*)*)|\S.*)", re.MULTILINE)


def claims(source: Source) -> bool:
    head = source.document.head
    return bool(_MIRROR.match(head) or (_EXPORT.match(head) and NOTES.search(source.text)))


def read(source: Source) -> Iterator[Finding]:
    titled = _MIRROR.match(source.text)
    return _mirror(source, titled[1].strip()) if titled else _export(source.text)


def _export(text: str) -> Iterator[Finding]:
    project, section, line, position = None, "", 1, 0
    for block in _BLOCK.finditer(text):
        line, position = line + text.count("\n", position, block.start()), block.start()
        if block[1] == "##":
            name = block[2].strip()
            project = None if name == "Global" else as_typed(name.removeprefix("Project: "))
        elif block[1]:
            section = block[2].strip()
        elif section == "Waiting for review":
            yield Skip(f"line {line}", "is a proposal that was never accepted")
        else:
            yield _exported((block[3] or block[0]).replace("\n  ", "\n"), f"line {line}", project)


def _exported(written: str, place: str, project: str | None) -> Item | Skip:
    notes = NOTES.search(written)
    if notes is None:  # Someone added it to the file.
        return Item(text=written, kind="fact", place=place, project=project)
    kind = next(kind for kind in KINDS if kind == notes["kind"])
    if notes["status"] not in LIVE_STATUSES:
        return Skip(place, f"is {notes['status']}")
    if kind in ("approval", "scratch"):
        return Skip(place, "is an approval or a scratch note, which no import brings")
    return Item(
        text=as_typed(written[: notes.start()]),
        kind=kind,
        place=place,
        series=NAME,
        slot=notes["id"],
        exported_id=notes["id"],
        occurred_at=machine_time(notes["time"]),
        expires_at=machine_time(notes["expiry"]),
        speaker=as_typed(notes["source"]) if kind == "turn" else None,
        project=project,
        for_agent=notes["agent"],
        tags=tuple(as_typed(notes["tags"] or "").split()),
        sensitivity="sensitive" if notes["sensitive"] else None,
    )


def _mirror(source: Source, title: str) -> Iterator[Item]:
    from sync.plain import mirror_layout as layout  # It loads the store.

    page = layout.page_titled(title, in_projects=source.document.path.parent.name == "projects")
    day = human_time(f"{page.name} 12:00") if page.topic == "log" else None
    for line in layout.parse(page, source.text):
        yield Item(
            text=line.text,
            kind="milestone" if line.done else line.kind,
            place=f"line {line.number}",
            series=NAME if line.id else "",
            slot=line.id,
            exported_id=line.id,
            occurred_at=day,
            project=line.project,
        )


FORMAT = Format(NAME, claims, read)
