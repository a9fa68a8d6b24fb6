"""Codex's instruction files, and the folder of memories that its model writes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sync.importers.formats import markdown, rule_files
from sync.importers.formats.chats import project_at
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding
from sync.importers.reading.markdown import Block

_GROUP = re.compile(r"^# Task Group:", re.IGNORECASE | re.MULTILINE)
_POINTERS = re.compile(r"task \d.*|what['’]s in memory", re.IGNORECASE)
_SECTION = re.compile(r"reusable knowledge|general tips|failures and how.*", re.IGNORECASE)
_TASK_TAG = re.compile(r"\s*\[Task \d[\w ,]*\]", re.IGNORECASE)
_GROUP_FIELD = re.compile(r"(scope|applies_to):|v\d+$")
_FOLDER = re.compile(r"applies_to:.*?cwd=([^;,\s]+)")


def claims(source: Source) -> bool:
    if source.document.name in ("agents.md", "agents.override.md", "memory_summary.md"):
        return True
    return _GROUP.search(source.document.head) is not None


def read(source: Source) -> Iterator[Finding]:
    if rule_files.is_rule_file(source.document):
        yield from rule_files.read(source)
        return
    own_file = rule_files.from_home(source.document)
    folders: dict[tuple[str, ...], str | None] = {}
    for block in markdown.statements(source.note.blocks):
        if _GROUP_FIELD.match(block.text):
            if folder := _FOLDER.search(block.text):
                folders[block.headings[:1]] = project_at(folder[1].strip("`"))
        elif not any(map(_POINTERS.fullmatch, block.headings)):
            item = markdown.item_of(_plain(block))
            yield replace(item, project=folders.get(block.headings[:1]), rule_file=own_file)


def _plain(block: Block) -> Block:
    headings = (_GROUP.sub("", f"# {heading}").strip("# ") for heading in block.headings)
    return replace(
        block,
        text=_TASK_TAG.sub("", block.text),
        headings=tuple(heading for heading in headings if not _SECTION.fullmatch(heading)),
    )


FORMAT = Format("codex-memory", claims, read)
