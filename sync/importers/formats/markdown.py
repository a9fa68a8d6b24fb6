"""Any Markdown: each bullet, paragraph and table row is a memory. Other formats build on this."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sync.importers.formats.kinds import guess_kind, kind_of_label
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item
from sync.importers.reading.documents import NOTE_SUFFIXES
from sync.importers.reading.markdown import Block, Note
from vault.model.record import LAYER_OF, Kind

_SAYS_NOTHING = re.compile(
    r"((my|long.term|saved|key|general|important|other|daily|user) )*"
    r"(memor(y|ies)( index)?|notes?|context|observations|relations|misc|general|overview|summary"
    r"|details|background|log|top of mind|brief history)|\S+\.md\b.*|[\d\W]+(\w+day)?"
    r"|(\S+ ){4,}\S+\.",  # A whole sentence after a # is a comment.
    re.IGNORECASE,
)
_STANDS_ALONE = re.compile(r"[^a-z].*[.!?。]|\W{0,2}[^\W\d][\w /]{0,30}:\W{0,2} .+")
_GOES_WITH_ABOVE = re.compile(r"\W*(why|how to apply)\W*:", re.IGNORECASE)
_CONTEXT_CHARS = 200


def claims(source: Source) -> bool:
    return source.document.suffix in NOTE_SUFFIXES or bool(source.note.front)


def read(source: Source) -> Iterator[Finding]:
    occurred_at, tags = time_of(source), tags_of(source.note)
    for item in items_of(source.note.blocks):
        yield replace(item, occurred_at=occurred_at, tags=tags)


def time_of(source: Source) -> int | None:
    dates = map(source.note.front.get, ("created", "date", "modified", "updated"))
    return next(filter(None, (source.time(date, 1) for date in dates)), None)


def tags_of(note: Note) -> tuple[str, ...]:
    tags = note.front.get("tags", [])
    words = tags.split(",") if isinstance(tags, str) else tags
    return tuple(word.strip("#[] ") for word in words if isinstance(word, str))


def items_of(blocks: Iterable[Block], default: Kind = "fact") -> Iterator[Item]:
    return (item_of(block, default) for block in statements(blocks))


def statements(blocks: Iterable[Block]) -> Iterator[Block]:
    """Blocks, regrouped so that each can be read by itself."""
    grouped: list[Block] = []
    lead_in = None
    for block in blocks:
        last = grouped[-1] if grouped and grouped[-1].headings == block.headings else None
        if last and (block.style == "code" or _GOES_WITH_ABOVE.match(block.text)):
            grouped[-1] = replace(last, text=f"{last.text}\n{block.text}")
            continue
        if block.style != "bullet" or (lead_in and lead_in.headings != block.headings):
            lead_in = None
        elif last and last.style == "paragraph" and _leads_in(last.text):
            lead_in = grouped.pop()
        if lead_in:
            block = replace(block, parents=(lead_in.text, *block.parents))
        if not (block.has_children and _leads_in(block.text)):
            grouped += _separate_lines(block)
    yield from grouped


def _leads_in(text: str) -> bool:
    return text.rstrip("*_").endswith(":") and len(text) <= _CONTEXT_CHARS


def _separate_lines(block: Block) -> list[Block]:
    """A paragraph of which every line is a whole statement is a list without bullets."""
    lines = block.text.split("\n")
    is_list = all(
        _STANDS_ALONE.fullmatch(line) and not _GOES_WITH_ABOVE.match(line) for line in lines
    )
    if block.style != "paragraph" or not is_list:
        return [block]
    return [replace(block, text=text, line=block.line + n) for n, text in enumerate(lines)]


def item_of(block: Block, default: Kind = "fact", title: str = "") -> Item:
    """`default` is the kind of the file as a whole. Only `fact` and `personal` give way."""
    kind, text = default, block.text
    if LAYER_OF[default] in ("profile", "project"):
        opening = block.parents[0] if block.parents else ""
        rule = guess_kind(opening)  # What stands under "Never:" is a rule too.
        kind = rule if LAYER_OF[rule] == "policy" else guess_kind(text, block.headings, default)
        if block.done is not None and LAYER_OF[kind] != "policy":
            kind = "milestone" if block.done else "task"
    elif default == "instruction" and guess_kind(text, block.headings) == "constraint":
        kind = "constraint"
    return Item(
        text=f"{text} (done)" if block.done else text,
        kind=kind,
        place=f"line {block.line}",
        subject=_subject(block, title),
    )


def names_something(heading: str) -> bool:
    return not _SAYS_NOTHING.fullmatch(heading) and kind_of_label(heading) is None


def _subject(block: Block, title: str) -> str:
    """The nearest heading that names something, and the bullets above a nested one."""
    heading = next(filter(names_something, reversed(block.headings)), "")
    if heading.casefold() in block.text[: len(heading) + 4].casefold():
        heading = ""
    parts = (title, heading, *block.parents)
    short = (part.partition("\n")[0].replace("**", "").rstrip(":. ") for part in parts)
    return " / ".join(dict.fromkeys(part[:_CONTEXT_CHARS] for part in short if part))


FORMAT = Format("markdown", claims, read)
