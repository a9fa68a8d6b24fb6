"""Everything that a file, zip, folder or pasted text holds, as items that are ready to store."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO

from sync.importers.formats.registry import detect
from sync.importers.formats.source import Source
from sync.importers.items import Context, DateOrder, Finding, Item, Notice, Skip, Unreadable
from sync.importers.reading import walk
from sync.importers.reading.documents import Document
from sync.importers.reading.text import split_text, storable
from vault.model.errors import VaultError
from vault.model.limits import LABEL_CHARS, TAGS, TEXT_BYTES
from vault.model.secrets import mask_secrets

PASTED_BYTES = 128 * 1024 * 1024
"""A pipe is held in memory: it has to be read twice, and memories never go to temporary files."""

Origin = Path | bytes
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def origin_of(path: Path) -> Origin:
    """The path itself, or the content of what can be read only once. `-` is standard input."""
    try:
        if str(path) == "-":
            return _drain(sys.stdin.buffer)
        path = path.expanduser()
        if path.is_file() or path.is_dir():
            return path.resolve()
        with path.open("rb") as stream:
            return _drain(stream)
    except OSError as error:
        raise VaultError("invalid", f"{path} {walk.reason_for(error)}") from None


def _drain(stream: IO[bytes]) -> bytes:
    data = stream.read(PASTED_BYTES + 1)
    if len(data) > PASTED_BYTES:
        raise VaultError(
            "too_large",
            f"The input is over the limit of {PASTED_BYTES >> 20} MiB for a pipe. "
            "Name the file instead: a file may have any size.",
        )
    return data


class Scan:
    """Iterate over it for the findings. Its attributes say how far it has come."""

    def __init__(self, origin: Origin, date_order: DateOrder | None = None) -> None:
        self._origin = origin
        self._context = Context(date_order)
        self._finished_bytes = 0
        self._current: Document | None = None
        self.name = storable(origin.name) if isinstance(origin, Path) else "standard input"
        self.total_bytes = 0
        self.formats: list[str] = []
        """The format of each file that was recognised."""

    @property
    def read_bytes(self) -> int:
        return self._finished_bytes + (self._current.position if self._current else 0)

    def __iter__(self) -> Iterator[Finding]:
        """A lone file that cannot be read is refused. In a folder or zip it is only skipped."""
        with ExitStack() as stack:
            try:
                yield from self._findings(walk.Walker(stack))
            except (Unreadable, *walk.READ_ERRORS) as error:
                raise VaultError("invalid", f"{self.name} {walk.reason_for(error)}") from None

    def _findings(self, walker: walk.Walker) -> Iterator[Finding]:
        origin = self._origin
        if isinstance(origin, Path) and origin.is_dir():
            found = list(walker.folder(origin))
        else:
            top = (
                walk.on_disk(origin, self.name) if isinstance(origin, Path) else walk.pasted(origin)
            )
            if not walk.is_zip(top):
                self.total_bytes = top.size
                yield from self._read(top)
                return
            found = list(walker.zip(top))
        if not found:
            raise Unreadable("holds no export, Markdown, CSV or text file.")
        self.total_bytes = sum(each.size for each in found if isinstance(each, Document))
        found.reverse()
        while found:  # Popping lets go of what each document has cached.
            each = found.pop()
            try:
                yield from [each] if isinstance(each, Skip) else self._read(each)
            except (Unreadable, *walk.READ_ERRORS) as error:
                assert isinstance(each, Document)
                yield Skip("", walk.reason_for(error), damaged=each.size > 0, file=each.label)

    def _read(self, document: Document) -> Iterator[Finding]:
        self._current, label = document, _label(document.label, 1000)
        try:
            source = Source(document, self._context)
            reader = detect(source)
            self.formats.append(reader.NAME)
            is_empty = True
            for finding in reader.read(source):
                is_empty = False
                if isinstance(finding, Item):
                    yield from _ready(finding, reader.NAME, document, label)
                elif isinstance(finding, Skip):
                    yield replace(finding, file=label, place=_label(finding.place, 300))
                else:
                    yield Notice(f"{label} {finding.message}")
            if is_empty:
                yield Notice(f"{label} holds no memory and no visible message.")
        finally:
            self._current = None
            self._finished_bytes += document.size


def _label(text: str, limit: int = LABEL_CHARS) -> str:
    return _CONTROL.sub(" ", storable(text)).strip()[:limit]


def _optional_label(text: str | None, limit: int = LABEL_CHARS) -> str | None:
    return (text and _label(text, limit)) or None


def _ready(item: Item, product: str, document: Document, label: str) -> Iterator[Item | Skip]:
    """The item within every limit of a record. Long text becomes several items."""
    text = storable(f"{item.subject}: {item.text}" if item.subject else item.text)
    if not storable(item.text):
        yield Skip(item.place, "has no text", file=label)
        return
    item = replace(
        item,
        product=product,
        file=label,
        place=_label(item.place),
        series=item.series or f"file:{document.path}",
        occurred_at=item.occurred_at or document.modified_at,
        speaker=_optional_label(item.speaker),
        conversation=_optional_label(item.conversation),
        title=item.title and _label(mask_secrets(item.title)),
        project=_optional_label(item.project, 4096 if (item.project or "")[:1] == "/" else 100),
        tags=tuple(dict.fromkeys(filter(None, map(_label, item.tags))))[: TAGS - 1],
        text=text,
    )
    # The vault masks credentials as it stores them, but could not find one that was split in two.
    # A mask can also be longer than what it hides.
    if len(text.encode()) <= TEXT_BYTES // 2:
        yield item
        return
    for number, part in enumerate(split_text(mask_secrets(text), TEXT_BYTES), 1):
        slot = item.slot and number > 1 and f"{item.slot} part {number}"
        place = f"{item.place}, part {number}" if number > 1 else item.place
        yield replace(item, text=part, slot=slot or item.slot, place=place)
