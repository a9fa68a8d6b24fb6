"""Put a vault's state into a bundle."""

import base64
import hashlib
from collections.abc import Iterable, Iterator

from sync.bundle import archive, contents, envelope
from sync.bundle.fetching import Snapshot
from sync.progress import OnProgress, Progress
from vault import __version__
from vault.model.errors import VaultError
from vault.model.times import SECOND, format_time
from vault.server.client import Client


def make_bundle(
    client: Client, snapshot: Snapshot, lock: envelope.Lock, on_progress: OnProgress
) -> bytes:
    """Returns the age file."""
    plaintext = _tar(client, snapshot, on_progress)
    on_progress(Progress("Encrypting"))
    return envelope.encrypt(plaintext, lock)


def _tar(client: Client, snapshot: Snapshot, on_progress: OnProgress) -> bytes:
    members = {
        contents.MEMORIES: _joined(snapshot.lines.values()),
        contents.EVENTS: _joined(_events(client, snapshot, on_progress)),
        contents.TOMBSTONES: _joined(map(contents.to_json, snapshot.tombstones)),
        contents.VAULT: _joined([contents.to_json(snapshot.facts)]),
    }
    holders = {file: each for each, files in snapshot.attachments.items() for file in files}
    _require_readable(sum(map(len, members.values())), [size for _, size in holders])
    for done, ((sha256, _), record_id) in enumerate(sorted(holders.items())):
        on_progress(Progress("Reading attachments", done, len(holders)))
        reply = client.call("export.attachment", id=record_id, sha256=sha256)
        members[contents.ATTACHMENTS + sha256] = base64.b64decode(reply["content"])
    manifest = {
        "format": contents.FORMAT,
        "version": contents.VERSION,
        "created_at": format_time(snapshot.taken_at),
        "generator": f"memvault/{__version__}",
        "projects": snapshot.projects,
        "records": len(snapshot.lines),
        "files": {
            name: {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
            for name, content in members.items()
        },
    }
    first = {contents.MANIFEST: _joined([contents.to_json(manifest)])}
    return archive.pack(first | members, snapshot.taken_at // SECOND)


def _events(client: Client, snapshot: Snapshot, on_progress: OnProgress) -> Iterator[str]:
    cursor = 0
    while cursor < snapshot.last_event:
        on_progress(Progress("Reading the ledger", cursor, snapshot.last_event))
        page = client.call("export.events", after=cursor, until=snapshot.last_event)
        for event in page["events"]:
            if snapshot.projects is None or event["record"] in snapshot.lines:
                yield contents.to_json(event)
        cursor = page["cursor"]


def _require_readable(text_bytes: int, attachment_sizes: list[int]) -> None:
    """A backup that no import would take is worse than a refusal."""
    # A file costs a tar header, padding and a manifest entry. age adds 16 bytes to each 64 KiB.
    total = text_bytes + sum(size + 2048 for size in attachment_sizes)
    if total * 1.001 > archive.BUNDLE_BYTES or len(attachment_sizes) > archive.MEMBERS - 10:
        raise VaultError(
            "too_large",
            f"A bundle holds at most 2 GiB in {archive.MEMBERS:,} files. Export a few projects at "
            "a time with --project, and the rest with --global.",
        )


def _joined(lines: Iterable[str]) -> bytes:
    return b"".join(f"{line}\n".encode() for line in lines)
