"""Write a bundle. It passes through a spool on disk, so memory does not grow with the vault."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sync.bundle import archive, contents, envelope
from sync.bundle.fetching import DocumentLines, Snapshot, Source
from sync.bundle.protocol import Page
from sync.bundle.spool import Block, Spool, spool_in
from sync.progress import OnProgress, Progress, unwatched
from sync.state.fields import validated
from vault import __version__
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.times import SECOND, format_time

_BLOCK_BYTES = 256 * 1024


@dataclass(frozen=True)
class Written:
    records: int
    projects: list[str] | None
    left_out: dict[str, str]
    """Why each record or document that could not be restored is missing, by its id."""
    documents: int = 0
    sha256: str = ""
    """Of the tar, for whoever reads the file back."""


class _Member(NamedTuple):
    size: int
    sha256: str
    chunks: Callable[[], Iterable[bytes]]


def write_bundle(
    source: Source,
    file: BinaryIO,
    lock: envelope.Lock,
    scratch_folder: Path,
    on_progress: OnProgress = unwatched,
) -> Written:
    """`scratch_folder` needs room for an encrypted copy. Raise in `on_progress` to give up."""
    lock.check()
    with spool_in(scratch_folder) as spool:
        snapshot = Snapshot(source, spool, on_progress)
        attachments = _attachments(source, snapshot, spool, on_progress)
        documents = DocumentLines(source, on_progress)
        members = {
            contents.MEMORIES: _measured(lambda: _in_blocks(line for _, line in snapshot.lines())),
            contents.DOCUMENTS: _spooled(spool, documents),
            contents.EVENTS: _spooled(spool, _jsonl(_events(source, snapshot, on_progress))),
            contents.TOMBSTONES: _spooled(spool, _jsonl(_all_pages(source.tombstones))),
            contents.VAULT: _spooled(spool, _jsonl([snapshot.facts])),
            **attachments,
        }
        _require_readable(members)
        validated(contents.VaultFacts, snapshot.facts)
        count = sum(1 for _ in snapshot.lines())
        manifest = _spooled(spool, _jsonl([_manifest(snapshot, count, documents.count, members)]))
        members = {contents.MANIFEST: manifest, **members}
        tar = archive.pack(
            ((name, member.size, member.chunks()) for name, member in members.items()),
            snapshot.taken_at // SECOND,
        )
        total = sum(member.size for member in members.values())
        digest = hashlib.sha256()
        envelope.encrypt(_passing(tar, digest.update, total, on_progress), file, lock)
    left_out = snapshot.left_out | documents.left_out
    return Written(count, snapshot.projects, left_out, documents.count, digest.hexdigest())


def _manifest(snapshot: Snapshot, count: int, documents: int, members: dict[str, _Member]) -> Json:
    return {
        "format": contents.FORMAT,
        "version": contents.VERSION,
        "created_at": format_time(snapshot.taken_at),
        "generator": f"memvault/{__version__}",
        "projects": snapshot.projects,
        "records": count,
        "documents": documents,
        "files": {name: {"size": size, "sha256": sha} for name, (size, sha, _) in members.items()},
    }


def _attachments(
    source: Source, snapshot: Snapshot, spool: Spool, on_progress: OnProgress
) -> dict[str, _Member]:
    """A record whose attachment cannot be read is left out of `snapshot`."""
    fetched: dict[str, _Member] = {}
    used: set[str] = set()
    for done, (record_id, files) in enumerate(snapshot.attachments.items()):
        on_progress(Progress("Reading attachments", done, len(snapshot.attachments)))
        try:
            for sha256 in files - fetched.keys():
                fetched[sha256] = _spooled(spool, [source.attachment(record_id, sha256)])
        except VaultError as fault:
            if fault.code != "not_found" or fault.reason == "forgotten":
                raise
            snapshot.left_out[record_id] = "An attachment of it is missing."
        else:
            used |= files
    return {contents.ATTACHMENTS + sha256: fetched[sha256] for sha256 in sorted(used)}


def _events(source: Source, snapshot: Snapshot, on_progress: OnProgress) -> Iterator[Json]:
    chosen = None if snapshot.projects is None else {name for name, _ in snapshot.lines()}
    cursor = 0
    while cursor < snapshot.last_event:
        on_progress(Progress("Reading the ledger", cursor, snapshot.last_event))
        page = source.events(cursor, snapshot.last_event)
        yield from (
            event for event in page["events"] if chosen is None or event["record"] in chosen
        )
        cursor = page["cursor"]


def _all_pages(fetch: Callable[[str], Page]) -> Iterator[Json]:
    cursor: str | None = ""
    while cursor is not None:
        page = fetch(cursor)
        yield from page["items"]
        cursor = page["cursor"]


def _require_readable(members: dict[str, _Member]) -> None:
    """A backup that no import would take is worse than a refusal."""
    # A file costs a tar header, padding and a manifest entry. age adds 16 bytes to each 64 KiB.
    total = sum(member.size + 2048 for member in members.values())
    if (
        total * 1.001 > archive.BUNDLE_BYTES
        or len(members) >= archive.MEMBERS
        or members[contents.VAULT].size > contents.LINE_BYTES
    ):
        raise VaultError(
            "too_large",
            f"A bundle holds at most 2 GiB in {archive.MEMBERS:,} files. Export a few projects at "
            "a time with --project, and the rest with --global.",
        )


def _spooled(spool: Spool, parts: Iterable[bytes]) -> _Member:
    blocks: list[Block] = [spool.add(block) for block in _in_blocks(parts)]
    return _measured(lambda: map(spool.read, blocks))


def _measured(chunks: Callable[[], Iterable[bytes]]) -> _Member:
    size, digest = 0, hashlib.sha256()
    for chunk in chunks():
        size += len(chunk)
        digest.update(chunk)
    return _Member(size, digest.hexdigest(), chunks)


def _in_blocks(parts: Iterable[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for part in parts:
        block += part
        if len(block) >= _BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _jsonl(values: Iterable[Json]) -> Iterator[bytes]:
    return (f"{contents.to_json(value)}\n".encode() for value in values)


def _passing(
    chunks: Iterable[bytes], observe: Callable[[bytes], None], total: int, on_progress: OnProgress
) -> Iterator[bytes]:
    done = 0
    for chunk in chunks:
        on_progress(Progress("Encrypting", min(done, total), total))
        done += len(chunk)
        observe(chunk)
        yield chunk
