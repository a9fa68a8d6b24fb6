"""Any Markdown: each bullet, paragraph and table row is a memory. Other formats build on this."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from sync.importers.formats.kinds import guess_kind, kind_of_label
from sync.importers.formats.source import Format, Source
from sync.importers.items import Finding, Item
from sync.importers.reading.documents import NOTE_SUFFIXES, Document, Listing
from sync.importers.reading.json_values import as_text
from sync.importers.reading.markdown import Block, Note
from vault.model.record import LAYER_OF, Kind

_SAYS_NOTHING = re.compile(
    r"((my|long.term|saved|key|general|important|other|daily|user) )*"
    r"(memor(y|ies)( index)?|notes?|context|observations|relations|misc|general|overview|summary"
    r"|promoted from short-term memory.*|details|background|log|top of mind|brief history)"
    r"|\S+\.md\b.*|[\d\W]+(\w+day)?"
    r"|(\S+ ){4,}\S+\.",  # A whole sentence after a # is a comment.
    re.IGNORECASE,
)
_STANDS_ALONE = re.compile(r"[^a-z].*[.!?。]|\W{0,2}[^\W\d][\w /]{0,30}:\W{0,2} .+")
_GOES_WITH_ABOVE = re.compile(r"\W*(why|how to apply)\W*:", re.IGNORECASE)
_CONTEXT_CHARS = 200
_FILES_OF_A_COLLECTION = 5
# Embeds, images, comments, template code, callout and block marks, and a promotion's score.
_DEBRIS = re.compile(
    r"!\[\[[^\[\]\n]*+\]\]|\[?!\[[^\[\]\n]*+\]\([^()\n]*+\)(?:\]\([^()\n]*+\))?"
    r"|%%[^%]*+%%|<%[^%]*+%>|^\[![\w-]++\][+-]?| \^[\w-]{4,}+$|\[score=[^\[\]\n]*+\]"
)
_LINK = re.compile(r"\[\[(?:[^\[\]|\n]*+\|)?([^\[\]\n]++)\]\]")
_CODE_SPAN = re.compile(r"(`[^`\n]*+`)")
_QUERY = re.compile(r"[`~]++(dataview\w*|base|query|tasks|compressed-json)\n")
_CANDIDATE_FIELD = re.compile(r"\bconfidence: [01]\.\d")


def claims(source: Source) -> bool:
    return source.document.suffix in NOTE_SUFFIXES or bool(source.note.front)


def read(source: Source) -> Iterator[Finding]:
    title = title_of(source) if is_in_collection(source) else ""
    return with_note_fields(
        source, (item_of(block, title=title) for block in statements(source.note.blocks))
    )


def is_in_obsidian(document: Document) -> bool:
    return any(".obsidian" in document.names_in(folder) for folder in document.path.parents)


def is_in_collection(source: Source) -> bool:
    """One file is a list of memories. A folder of notes is a library, too large to be briefed."""
    return source.context.note_files >= _FILES_OF_A_COLLECTION or is_in_obsidian(source.document)


def title_of(source: Source) -> str:
    return as_text(source.note.front.get("title")) or source.document.path.stem.strip("-")


def with_note_fields(source: Source, items: Iterable[Item]) -> Iterator[Item]:
    occurred_at, tags, is_note = time_of(source), tags_of(source.note), is_in_collection(source)
    for item in items:
        # A recipe's "Never boil it" is no rule for an agent, and a shopping list no open work.
        kind = "fact" if is_note else item.kind
        yield replace(
            item, kind=kind, occurred_at=occurred_at, tags=(*tags, *item.tags), is_note=is_note
        )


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
    for block in _without_debris(list(blocks)):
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


def _without_debris(blocks: list[Block]) -> Iterator[Block]:
    """Leave out what Obsidian would render, and the candidates that OpenClaw has only weighed."""
    candidates = {
        text
        for block in blocks
        if _CANDIDATE_FIELD.search(block.text)
        for text in (block.text, *block.parents)
        if "Candidate:" in text
    }
    for block in blocks:
        if block.style == "code":
            yield from () if _QUERY.match(block.text) else [block]
        elif candidates.isdisjoint((block.text, *block.parents)):
            text = _outside_code(_DEBRIS, "", block.text)
            if text == block.text or re.search(r"\w", text):
                yield replace(
                    block,
                    text=text,
                    parents=tuple(_outside_code(_DEBRIS, "", up) for up in block.parents),
                )


def _outside_code(pattern: re.Pattern[str], replacement: str, text: str) -> str:
    if "```" in text:
        return text
    parts = _CODE_SPAN.split(text)
    parts[::2] = [pattern.sub(replacement, part) for part in parts[::2]]
    return "".join(parts).strip()


def unlinked(text: str) -> str:
    return _outside_code(_LINK, r"\1", text)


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
        text=unlinked(f"{text} (done)" if block.done else text),
        kind=kind,
        place=f"line {block.line}",
        subject=unlinked(_subject(block, title)),
    )


def names_something(heading: str) -> bool:
    heading = heading[:_CONTEXT_CHARS]
    return not _SAYS_NOTHING.fullmatch(heading) and kind_of_label(heading) is None


def _subject(block: Block, title: str) -> str:
    """The nearest heading that names something, and the bullets above a nested one."""
    heading = next(filter(names_something, reversed(block.headings)), "")
    if heading.casefold() in block.text[: len(heading) + 4].casefold():
        heading = ""
    parts = (title, heading, *block.parents)
    short = (part.partition("\n")[0].replace("**", "").rstrip(":. ") for part in parts)
    return " / ".join(dict.fromkeys(part[:_CONTEXT_CHARS] for part in short if part))


def opens(path: PurePosixPath, names_in: Listing) -> bool | None:
    is_template = path.name.lower() == "templates" and ".obsidian" in names_in(path.parent)
    return False if is_template or path.name.endswith(".excalidraw.md") else None


FORMAT = Format("markdown", claims, read, opens=opens)
