"""Open a bundle and verify all of it. Nothing here touches a vault or writes a file."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sync.bundle import archive, contents, envelope
from sync.bundle.archive import refusal
from sync.bundle.contents import Manifest, PortableDocument, VaultFacts
from sync.progress import OnProgress, Progress, unwatched
from sync.state.fields import validated
from sync.state.records import load_record
from sync.state.shapes import Tombstone, load_event
from vault.model import limits
from vault.model.errors import VaultError
from vault.model.text import one_line
from vault.store.ledger import device_id

Loaded = TypeVar("Loaded")

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_REPORT_EVERY = 1000


class Memory(NamedTuple):
    line: memoryview
    attachments: tuple[str, ...]


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    memories: list[Memory]
    documents: list[memoryview]
    events: list[memoryview]
    tombstones: list[Tombstone]
    facts: VaultFacts
    files: Mapping[str, memoryview]
    projects: list[str]
    unreadable: list[str]
    """Why each line that was left out could not be read."""


def open_bundle(
    source: Path | bytes,
    key: envelope.Key,
    on_progress: OnProgress = unwatched,
    *,
    own: bool = False,
) -> Bundle:
    """A fault refuses the whole bundle, but one bad record must not cost an `own` backup."""
    on_progress(Progress("Decrypting"))
    return verify(envelope.decrypt(_ciphertext(source), key), on_progress, own=own)


def verify(tar: bytes, on_progress: OnProgress = unwatched, *, own: bool = False) -> Bundle:
    files = archive.unpack(tar)
    manifest = _manifest(files)
    _check_files(manifest, files)
    facts = _json_file(files, contents.VAULT, partial(validated, VaultFacts)) or VaultFacts()
    lines = _Lines(files, forgiving=own)
    memories, projects = _memories(manifest, lines, on_progress)
    documents = [line for line, _ in lines.read(contents.DOCUMENTS, _check_document)]
    lines.require_count(contents.DOCUMENTS, manifest.documents, "documents")
    if lines.faults and not (memories or documents):
        raise lines.faults[0]
    # Never forgiven: what a tombstone that cannot be read had erased would come back.
    strict = _Lines(files, forgiving=False)
    stones = [stone for _, stone in strict.read(contents.TOMBSTONES, partial(validated, Tombstone))]
    events = _events(lines, facts, on_progress)
    causes = [fault.message.partition(". ")[0] + "." for fault in lines.faults]
    return Bundle(manifest, memories, documents, events, stones, facts, files, projects, causes)


class _Lines:
    """Reads the JSON Lines files. If `forgiving`, a bad line is left out and noted in `faults`."""

    def __init__(self, files: Mapping[str, memoryview], *, forgiving: bool) -> None:
        self.files = files
        self.faults: list[VaultError] = []
        self._forgiving = forgiving
        self._counts: Counter[str] = Counter()

    def read(self, name: str, load: Callable[[Any], Loaded]) -> Iterator[tuple[memoryview, Loaded]]:
        content = self.files.get(name, memoryview(b""))
        for number, found in enumerate(_LINE.finditer(content), 1):
            line = content[found.start() : found.end()]
            if len(line) > 2 or bytes(line).strip():
                self._counts[name] += 1
                try:
                    yield line, _loaded(line, f"line {number} of {name}", load)
                except VaultError as fault:
                    self.refuse(fault)

    def refuse(self, fault: VaultError) -> None:
        if not self._forgiving:
            raise fault
        self.faults.append(fault)

    def require_count(self, name: str, stated: int, what: str) -> None:
        if (found := self._counts[name]) != stated:
            raise refusal(f"has {found:,} {what} where its manifest says {stated:,}")


def _ciphertext(source: Path | bytes) -> bytes:
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    if size > archive.BUNDLE_BYTES:
        raise refusal("is over the limit of 2 GiB", "too_large")
    return source.read_bytes() if isinstance(source, Path) else source


def _manifest(files: Mapping[str, memoryview]) -> Manifest:
    given = _json_file(files, contents.MANIFEST, lambda parsed: parsed)
    if not isinstance(given, dict) or given.get("format") != contents.FORMAT:
        raise refusal(f"has no {contents.MANIFEST} of memvault's format")
    version = given.get("version")
    if isinstance(version, int) and version > contents.VERSION:
        raise VaultError(
            "invalid",
            f"The bundle has format version {version}, and this memvault reads up to "
            f"{contents.VERSION}. Nothing was changed. Upgrade memvault.",
            "newer_format",
        )
    return _loaded(files[contents.MANIFEST], contents.MANIFEST, partial(validated, Manifest))


def _check_files(manifest: Manifest, files: Mapping[str, memoryview]) -> None:
    for name in sorted({*manifest.files, *files, contents.MEMORIES} - {contents.MANIFEST}):
        shown, stated = repr(one_line(name, 80)), manifest.files.get(name)
        if name not in files:
            raise refusal(f"is truncated or was altered: {shown} is missing")
        is_attachment = name.startswith(contents.ATTACHMENTS)
        if is_attachment and len(files[name]) > limits.ATTACHMENT_BYTES:
            raise refusal(f"holds {shown}, which is over the limit of 10 MiB", "too_large")
        if stated is None:
            raise refusal(f"was altered: its manifest does not list {shown}")
        digest = hashlib.sha256(files[name]).hexdigest()
        is_misnamed = is_attachment and name != contents.ATTACHMENTS + digest
        if (stated.size, stated.sha256) != (len(files[name]), digest) or is_misnamed:
            raise refusal(f"was altered: {shown} does not match its checksum")


def _memories(
    manifest: Manifest, lines: _Lines, on_progress: OnProgress
) -> tuple[list[Memory], list[str]]:
    memories: dict[str, Memory] = {}
    projects = set()
    sizes = {name: len(content) for name, content in lines.files.items()}
    for line, (record, revisions) in lines.read(contents.MEMORIES, load_record):
        attached = {file for version in (record, *revisions) for file in version.attachments}
        if record.id in memories:
            lines.refuse(refusal(f"holds the record {record.id} twice"))
        elif any(sizes.get(contents.ATTACHMENTS + file.sha256) != file.size for file in attached):
            lines.refuse(refusal(f"lacks an attachment of the record {record.id}"))
        else:
            memories[record.id] = Memory(line, tuple({file.sha256 for file in attached}))
            projects.add(record.project)
        if len(memories) % _REPORT_EVERY == 0:
            on_progress(Progress("Verifying records", len(memories), manifest.records))
    lines.require_count(contents.MEMORIES, manifest.records, "records")
    return list(memories.values()), sorted(filter(None, projects))


def _check_document(given: Any) -> None:
    validated(PortableDocument, given).as_document()


def _events(lines: _Lines, facts: VaultFacts, on_progress: OnProgress) -> list[memoryview]:
    public_keys = (bytes.fromhex(device.public_key) for device in facts.devices)
    signers = {device_id(key): key for key in public_keys}
    events = []
    for line, event in lines.read(contents.EVENTS, load_event):
        if event.is_signed_by(signers.get(event.device, b"")):
            events.append(line)
        else:
            lines.refuse(
                refusal(
                    f"was altered: event {event.sequence} of the device {event.device} does not "
                    "have that device's signature"
                )
            )
        if len(events) % _REPORT_EVERY == 0:
            on_progress(Progress("Verifying the ledger", len(events)))
    return events


def _json_file(
    files: Mapping[str, memoryview], name: str, load: Callable[[Any], Loaded]
) -> Loaded | None:
    return _loaded(files[name], name, load) if name in files else None


def _loaded(content: memoryview, place: str, load: Callable[[Any], Loaded]) -> Loaded:
    if len(content) > contents.LINE_BYTES:
        raise refusal(f"is over the limit of 64 MiB in {place}", "too_large")
    try:
        return load(contents.from_json(str(content, "utf-8")))
    except UnicodeError:
        raise refusal(f"is not valid UTF-8 in {place}") from None
    except VaultError as error:
        cause = error.message.partition(". ")[0].rstrip(".")
        raise refusal(f"has a fault in {place}: {cause}", error.code) from None
