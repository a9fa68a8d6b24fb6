"""basic-memory's notes: Markdown with observations and relations among the prose."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from sync.importers.formats import markdown
from sync.importers.formats.kinds import guess_kind
from sync.importers.formats.source import Format, Places, Source
from sync.importers.items import Finding, Item
from sync.importers.reading.documents import NOTE_SUFFIXES
from sync.importers.reading.markdown import Block
from vault.model.record import LAYER_OF, Kind

_OBSERVATION = re.compile(r"\[([^\W\d][^\[\]()\n]{0,60})\]\s+(?![-–—] )(.+)", re.DOTALL)
_RELATION = re.compile(r'(\w+|"[^"\n]+")\s+\[\[([^\]]+)\]\](\s*\(.*\))?')
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")


def claims(source: Source) -> bool:
    if "permalink" in source.note.front:
        return True
    if source.document.suffix not in NOTE_SUFFIXES and not source.note.front:
        return False
    bullets = [block.text for block in source.note.blocks if block.style == "bullet"]
    return any(_OBSERVATION.match(text) or _RELATION.fullmatch(text) for text in bullets)


def read(source: Source) -> Iterator[Finding]:
    title, blocks = markdown.title_of(source), markdown.statements(source.note.blocks)
    return markdown.with_note_fields(source, (item_of(block, title=title) for block in blocks))


def item_of(block: Block, default: Kind = "fact", title: str = "") -> Item:
    item = markdown.item_of(block, default, title)
    if block.style == "bullet" and block.done is None:
        if observation := _OBSERVATION.match(block.text):
            category, text = observation[1].replace("_", " "), observation[2]
            kind = default if LAYER_OF[default] == "episode" else guess_kind(text, (category,))
            tags = ("observation", *_TAG.findall(text))
            item = replace(item, text=f"{category}: {text}", kind=kind, tags=tags)
        elif relation := _RELATION.fullmatch(block.text):
            verb = relation[1].strip('"').replace("_", " ")
            text = f"{verb} {relation[2]}{relation[3] or ''}"
            item = replace(item, text=text, tags=("relation",))
    return replace(item, text=markdown.unlinked(item.text))


def places(home: Path, environment: Mapping[str, str]) -> Places:
    yield "basic-memory", "notes", [home / "basic-memory"]


FORMAT = Format("basic-memory", claims, read, places=places)
