"""`export`, in every format. It runs in the client's process, never in the daemon's."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Literal

from sync.bundle.contents import from_json
from sync.bundle.envelope import Lock
from sync.bundle.fetching import DocumentLines, Snapshot, SocketSource, Source
from sync.bundle.spool import spool_in
from sync.bundle.writing import Written, write_bundle
from sync.plain import markdown, pam, table
from sync.progress import OnProgress, Progress, unwatched
from sync.state.records import load_record
from vault.files import replacing
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import Record
from vault.server.client import Client

Format = Literal["bundle", "pam", "markdown", "csv"]

PLAIN_WARNING = (
    "Warning: this export is not encrypted. Whoever can read the file can read these memories, "
    "sensitive ones included, and forgetting will not reach it."
)

_WRITERS: dict[Format, Callable[[Sequence[Record], int], bytes]] = {
    "pam": pam.write,
    "markdown": markdown.write,
    "csv": table.write,
}


def export(
    client: Client,
    path: Path,
    format: Format = "bundle",
    *,
    lock: Lock | None = None,
    projects: Sequence[str] = (),
    with_global: bool = False,
    overwrite: bool = False,
    on_progress: OnProgress = unwatched,
) -> Json:
    """The whole vault, unless `projects` or `with_global` chooses scopes.

    The file appears whole or not at all.
    """
    path = check_destination(path, client.home.folder, overwrite=overwrite)
    if format == "bundle":
        lock = lock or Lock()
        lock.check()
    elif lock is not None:
        raise VaultError("invalid", f"A {format} export cannot be encrypted. Export a bundle.")
    source = SocketSource(client, projects, with_global)
    with _replacing(path) as file:
        if lock is not None:
            written = write_bundle(source, file, lock, path.parent, on_progress)
        else:
            written = _write_plain(source, file, format, path.parent, on_progress)
        on_progress(Progress("Writing"))
        size = file.tell()
        check_destination(path, client.home.folder, overwrite=overwrite)
    is_backup = format == "bundle" and written.projects is None
    client.call("export.done", format=format, records=written.records, is_backup=is_backup)
    return {
        "records": written.records,
        "documents": written.documents,
        "path": str(path),
        "format": format,
        "encrypted": format == "bundle",
        "bytes": size,
        "projects": written.projects,
        "damaged": sorted(written.left_out),
        "left_out": written.left_out,
    }


def export_documents(client: Client, path: Path, project: str | None, *, overwrite: bool) -> Json:
    """What a bundle has as `documents.jsonl`, in the clear."""
    path = check_destination(path, client.home.folder, overwrite=overwrite)
    lines = DocumentLines(SocketSource(client, [project] if project else [], False), unwatched)
    with _replacing(path) as file:
        file.writelines(lines)
    client.call("export.done", format="documents", records=lines.count)
    return {"documents": lines.count, "path": str(path), "left_out": lines.left_out}


def check_destination(path: Path, vault_folder: Path, *, overwrite: bool) -> Path:
    """Returns the real path: a link is written through, not replaced."""
    path = Path(os.path.realpath(path))
    if path.is_relative_to(vault_folder.resolve()):
        problem = "is inside the vault's own folder. Export to another place"
    elif path.exists() and not path.is_file():
        problem = "is a folder or a device. Name a file"
    elif not path.parent.is_dir():
        problem = "is in a folder that does not exist. Create the folder first"
    elif not os.access(path.parent, os.W_OK | os.X_OK):
        problem = "is in a folder that you cannot write in. Export to another place"
    elif path.exists() and path.stat().st_size and not overwrite:  # `mktemp` leaves an empty one.
        raise VaultError(
            "invalid",
            f"Nothing was exported: {path} already exists. Choose another name, or add --force.",
            "file_exists",
        )
    else:
        return path
    raise VaultError("invalid", f"Nothing was exported: {path} {problem}.")


def _with_its_agent(record: Record) -> Record:
    """A plain format cannot say "isolated", but it can name the one agent that may read it."""
    return (
        replace(record, for_agent=record.for_agent or record.source) if record.isolated else record
    )


def _write_plain(
    source: Source, file: BinaryIO, format: Format, scratch_folder: Path, on_progress: OnProgress
) -> Written:
    with spool_in(scratch_folder) as spool:
        snapshot = Snapshot(source, spool, on_progress)
        stored = (load_record(from_json(line)).record for _, line in snapshot.lines())
        # No plain format can say that a record was asked to be forgotten, so those stay out.
        records = [_with_its_agent(record) for record in stored if not record.hidden]
    file.write(_WRITERS[format](records, snapshot.taken_at))
    return Written(len(records), snapshot.projects, snapshot.left_out)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    try:
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise VaultError(
            "unavailable",
            f"Nothing was exported: writing {path} failed ({error.strerror}). Free some space, or "
            "export to another place.",
        ) from None
