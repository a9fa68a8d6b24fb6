"""Everything that a file, zip, folder or pasted text holds, as items that are ready to store."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from sync.bundle.envelope import is_age_file
from sync.importers.formats.registry import ENTRY_KEYS, detect, is_wanted
from sync.importers.formats.rule_files import is_code_project, is_rule_file
from sync.importers.formats.source import Source
from sync.importers.items import Context, DateOrder, Finding, Item, Notice, Skip, Unreadable
from sync.importers.reading import walk
from sync.importers.reading.documents import NOTE_SUFFIXES, Document
from sync.importers.reading.text import split_text, storable
from vault.model.errors import VaultError
from vault.model.limits import LABEL_CHARS, TAGS, TEXT_BYTES
from vault.model.secrets import mask_secrets
from vault.model.text import count_of, printable

PASTED_BYTES = 128 * 1024 * 1024
"""A pipe is held in memory: it has to be read twice, and memories never go to temporary files."""

NAMELESS_AGENT = "imported-agent"

Origin = Path | bytes


def origin_of(path: Path) -> Origin:
    """The path itself, or the content of what can be read only once. `-` is standard input."""
    try:
        if str(path) == "-":
            return _drain(sys.stdin.buffer)
        path = Path(os.path.expanduser(path))
        if path.is_file() or path.is_dir():
            return path.resolve()
        with path.open("rb") as stream:
            return _drain(stream)
    except OSError as error:
        raise VaultError("invalid", f"{path} {walk.reason_for(error)}") from None


def is_bundle(origin: Origin) -> bool:
    """A bundle is an age file. It is not read here, but by `sync.bundle`."""
    if isinstance(origin, Path):
        origin = walk.on_disk(origin, "").head_bytes if origin.is_file() else b""
    return is_age_file(origin[:1024])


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

    def __init__(
        self, origin: Origin, date_order: DateOrder | None = None, encoding: str | None = None
    ) -> None:
        self._origin = origin
        self._context = Context(date_order, encoding)
        self._finished_bytes = 0
        self._current: Document | None = None
        self.name = storable(origin.name) if isinstance(origin, Path) else "standard input"
        self._total_bytes = 0
        self.formats: list[str] = []
        """The format of each file that was recognised."""

    @property
    def share(self) -> float:
        done = self._finished_bytes + (self._current.position if self._current else 0)
        return min(1.0, done / (self._total_bytes or 1))

    def __iter__(self) -> Iterator[Finding]:
        """A lone file that cannot be read is refused. In a folder or zip it is only skipped."""
        with ExitStack() as stack:
            try:
                yield from self._findings(walk.Walker(stack, is_wanted))
            except (Unreadable, *walk.READ_ERRORS) as error:
                message = f"{self.name} {walk.reason_for(error)}"
                raise VaultError("invalid", message, "unreadable") from None

    def _findings(self, walker: walk.Walker) -> Iterator[Finding]:
        origin = self._origin
        if isinstance(origin, Path) and origin.is_dir():
            found = list(walker.folder(origin))
            rules = [file for file in found if isinstance(file, Document) and is_rule_file(file)]
            if rules and is_code_project(rules[0].names_in(PurePosixPath(origin.as_posix()))):
                if others := len(found) - len(rules):
                    yield Notice(
                        f"{self.name} is a code project, so only its rule files were read. "
                        f"Name any of its {count_of(others, 'other file')} to import it."
                    )
                found = [*sorted(rules, key=lambda file: len(file.path.parts))]
        else:
            top = (
                walk.on_disk(origin, self.name) if isinstance(origin, Path) else walk.pasted(origin)
            )
            if not walk.is_zip(top):
                self._total_bytes = top.size
                yield from self._read(top)
                return
            found = list(walker.zip(top))
        if not found:
            raise Unreadable("holds no export, Markdown, CSV or text file.")
        self._total_bytes = sum(file.size for file in found if isinstance(file, Document))
        self._context.note_files = sum(
            isinstance(file, Document) and file.suffix in NOTE_SUFFIXES for file in found
        )
        found.reverse()
        while found:  # Popping lets go of what each document has cached.
            file = found.pop()
            if isinstance(file, Skip):
                yield file
                continue
            try:
                yield from self._read(file)
            except (Unreadable, *walk.READ_ERRORS) as error:
                yield Skip("", walk.reason_for(error), damaged=file.size > 0, file=file.label)

    def _read(self, document: Document) -> Iterator[Finding]:
        label, size = _label(document.label, 1000), document.size
        try:
            self._current = document = walk.decompressed(document)
            document.chosen_encoding = self._context.encoding
            source = Source(document, self._context, ENTRY_KEYS)
            reader = detect(source)
            self.formats.append(reader.name)
            is_empty = True
            for finding in reader.findings(source):
                is_empty = False
                if isinstance(finding, Item):
                    yield from _ready(finding, reader.name, document, label)
                elif isinstance(finding, Skip):
                    yield replace(finding, file=label, place=_label(finding.place, 300))
                else:
                    yield Notice(f"{label} {finding.message}")
            if is_empty:
                yield Notice(f"{label} holds no memory and no visible message.")
            yield from (Notice(f"{label} {remark}") for remark in _remarks_on(source))
        finally:
            self._current = None
            self._finished_bytes += size


def _remarks_on(source: Source) -> Iterator[str]:
    encoding = source.document.encoding
    if not codecs.lookup(encoding).name.startswith("utf-8"):
        yield f"was read as {encoding}. If its letters look wrong, name another with `--encoding`."
    elif source.document.chosen_encoding and "\ufffd" in source.document.head:
        yield f"has bytes that are not {encoding}. Name another encoding with `--encoding`."
    if source.unread_dates:
        line, date = source.unread_dates[0]
        yield (
            f"has {count_of(len(source.unread_dates), 'date')} that cannot be read, first on line "
            f"{line}: {_label(mask_secrets(date), 40)}. Such an entry gets the time of the file. "
            "Write it as 2031-04-19 10:00, with any zone as an offset such as +09:00."
        )


def _label(text: str, limit: int = LABEL_CHARS) -> str:
    return printable(" ".join(storable(text).split()))[:limit].strip()


def _optional_label(text: str | None, limit: int = LABEL_CHARS) -> str | None:
    return (text and _label(text, limit)) or None


def _agent_name(name: str) -> str:
    """The nearest name that an agent can have."""
    plain = re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("._-")[:64]
    return NAMELESS_AGENT if plain.lower() in ("", "owner", "vault") else plain


def _identity(item: Item, document: Document) -> tuple[str, str]:
    """Its series and location. Plain lines go by their file's name, so that the file can move."""
    if item.slot is not None:
        return item.series or f"file:{document.path}", ""
    if item.series:
        return item.series, item.series
    return f"file:{document.name}", "" if document.name == "-" else str(document.path)


def _ready(item: Item, product: str, document: Document, label: str) -> Iterator[Item | Skip]:
    """The item within every limit of a record. Long text becomes several items."""
    if not storable(item.text):
        yield Skip(item.place, "has no text", file=label)
        return
    # The vault masks credentials too, but it could not find one that had been split in two, and
    # no digest that identifies an item may be that of a credential.
    text = mask_secrets(storable(f"{item.subject}: {item.text}" if item.subject else item.text))
    series, location = _identity(item, document)
    ready = replace(
        item,
        product=product,
        file=label,
        place=_label(item.place),
        series=series,
        location=location,
        slot=item.slot and item.slot.replace(item.text, text),
        occurred_at=item.occurred_at or document.modified_at,
        exported_id=_optional_label(item.exported_id),
        speaker=_optional_label(item.speaker),
        conversation=_optional_label(item.conversation),
        session=_optional_label(item.session),
        rule_file=_optional_label(item.rule_file, 1000),
        project=_optional_label(
            item.project, 4096 if Path(item.project or "").is_absolute() else 100
        ),
        for_agent=item.for_agent and _agent_name(item.for_agent),
        tags=tuple(dict.fromkeys(filter(None, map(_label, item.tags))))[:TAGS],
    )
    first, *more = split_text(text, TEXT_BYTES)
    yield replace(ready, text=first)
    for number, part in enumerate(more, 2):
        slot = ready.slot and f"{ready.slot} part {number}"
        yield replace(ready, text=part, slot=slot, place=f"{ready.place}, part {number}")
