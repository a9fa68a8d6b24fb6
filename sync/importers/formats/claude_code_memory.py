"""Claude Code's instruction files, and the folder of notes that it keeps for each project."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sync.importers.formats import markdown, rule_files
from sync.importers.formats.chats import project_at
from sync.importers.formats.kinds import guess_kind
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item, Skip, Unreadable
from sync.importers.reading.documents import Document
from sync.importers.reading.json_file import JsonFile
from sync.importers.reading.json_values import as_object, as_text
from sync.importers.reading.walk import on_disk
from vault.model.record import Kind

_KIND_OF_TYPE: dict[str, Kind] = {"feedback": "correction", "project": "fact", "reference": "fact"}
_INDEX_LINE = re.compile(r"\[[^\]]*\]\([^)]+\.md\)")


def claims(source: Source) -> bool:
    document = source.document
    if _is_instructions(document) or _is_topic(source):
        return True
    if document.name == "memory.md" and any(_INDEX_LINE.match(b.text) for b in source.note.blocks):
        return True
    return document.suffix == ".md" and _is_in_memory_folder(document)


def read(source: Source) -> Iterator[Finding]:
    document, note = source.document, source.note
    if _is_instructions(document):
        yield from rule_files.read(source)
        return
    project = _project_of_memory_folder(document)
    if _is_topic(source):
        # One item, because the reasons in a topic's file belong to the statement above them.
        sort = as_text(note.front.get("type") or as_object(note.front.get("metadata")).get("type"))
        text = note.body.strip() or as_text(note.front.get("description"))
        yield Item(
            text=text,
            kind=_KIND_OF_TYPE.get(sort.lower())
            or guess_kind(text, default="personal" if sort.lower() == "user" else "fact"),
            place=f"line {note.first_line}",
            slot="topic",
            project=None if sort.lower() == "user" else project,
            # Claude Code loads it only in one project, and a note on the user holds in all.
            rule_file=None if sort.lower() == "user" else rule_files.from_home(document),
        )
        return
    for item in markdown.items_of(b for b in note.blocks if not _INDEX_LINE.match(b.text)):
        yield replace(item, project=project, rule_file=rule_files.from_home(document))
    if any(_INDEX_LINE.match(block.text) for block in note.blocks):
        yield Skip("", "is an index. The memories are in the files beside it: import the folder.")


def _is_instructions(document: Document) -> bool:
    is_rule = document.suffix == ".md" and "/.claude/rules/" in document.path.as_posix()
    return is_rule or document.name in ("claude.md", "claude.local.md")


def _is_topic(source: Source) -> bool:
    is_other = rule_files.is_rule_file(source.document) or markdown.is_in_obsidian(source.document)
    return {"name", "description"} <= source.note.front.keys() and not is_other


def _is_in_memory_folder(document: Document) -> bool:
    parts = document.path.parts
    return len(parts) > 3 and (parts[-4], parts[-2]) == ("projects", "memory")


def _project_of_memory_folder(document: Document) -> str | None:
    """The folder's name is a path that cannot be turned back, but a transcript beside it knows."""
    if not _is_in_memory_folder(document):
        return None
    folder = Path(document.path.parents[1])
    for path in islice(sorted(folder.glob("*.jsonl")) if document.on_disk else (), 5):
        try:
            records = JsonFile(on_disk(path, path.name)).samples
        except (Unreadable, OSError):
            continue
        if found := next(filter(None, (as_text(record.get("cwd")) for record in records)), None):
            return project_at(found)
    return folder.name.strip("-") or None


FORMAT = Format("claude-code-memory", claims, read)
