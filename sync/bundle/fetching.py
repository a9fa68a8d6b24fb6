"""Get a vault's state as of one moment, a page at a time, without holding up its writers."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from sync.bundle.contents import LINE_BYTES, PortableDocument, to_json
from sync.bundle.protocol import EXPORT_DOCUMENTS, EXPORT_TOMBSTONES, DocumentsPage, Page
from sync.bundle.spool import Block, Spool
from sync.progress import OnProgress, Progress
from sync.state.fields import validated
from sync.state.records import load_record
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.times import parse_time
from vault.server.client import Client

_DAMAGED = "It fails its integrity check."


class Source(Protocol):
    """The chosen part of a vault: `SocketSource` in a client, `VaultSource` in the daemon."""

    def records(self, cursor: int) -> Json: ...

    def catch_up(self, after: int) -> Json: ...

    def tombstones(self, cursor: str) -> Page: ...

    def documents(self, cursor: list[int] | None) -> DocumentsPage: ...

    def events(self, after: int, until: int) -> Json: ...

    def attachment(self, record_id: str, sha256: str) -> bytes: ...


class SocketSource:
    def __init__(self, client: Client, projects: Sequence[str], with_global: bool) -> None:
        self._call = client.call
        is_whole = not projects and not with_global
        self._scope = {} if is_whole else {"projects": list(projects), "with_global": with_global}

    def records(self, cursor: int) -> Json:
        page: Json = self._call("export.records", cursor=cursor, **self._scope)
        return page

    def catch_up(self, after: int) -> Json:
        rest: Json = self._call("export.catch_up", after=after, tombstones=False, **self._scope)
        return rest

    def tombstones(self, cursor: str) -> Page:
        page: Page = self._call(EXPORT_TOMBSTONES, cursor=cursor)
        return page

    def documents(self, cursor: list[int] | None) -> DocumentsPage:
        page: DocumentsPage = self._call(EXPORT_DOCUMENTS, cursor=cursor, **self._scope)
        return page

    def events(self, after: int, until: int) -> Json:
        page: Json = self._call("export.events", after=after, until=until)
        return page

    def attachment(self, record_id: str, sha256: str) -> bytes:
        reply = self._call("export.attachment", id=record_id, sha256=sha256)
        return base64.b64decode(reply["content"])


class Snapshot:
    """Pages through the records into `spool`, then asks once for all that changed meanwhile."""

    def __init__(self, source: Source, spool: Spool, on_progress: OnProgress) -> None:
        self.attachments: dict[str, set[str]] = {}
        """The SHA-256 of each file, by the id of its record."""
        self.left_out: dict[str, str] = {}
        """Why each of these records is missing, by its id."""
        self._spool = spool
        self._pages: list[Block] = []

        page = first = source.records(0)
        done = 0
        while True:
            lines = self._checked(page["records"])
            self._pages.append(spool.add(b"".join(map(_with_id, lines.items()))))
            self.left_out |= dict.fromkeys(page["damaged"], _DAMAGED)
            done += len(page["records"])
            on_progress(Progress("Reading records", done, first["total"]))
            if page["cursor"] is None:
                break
            page = source.records(page["cursor"])

        rest = source.catch_up(first["last_event"])
        self._gone: set[str] = set(rest["gone"])
        self._changed = self._checked(rest["records"])
        for record_id in self._gone:
            self.attachments.pop(record_id, None)
            self.left_out.pop(record_id, None)
        self.projects: list[str] | None = rest["projects"]
        self.facts: Json = rest["vault"]
        self.last_event: int = rest["last_event"]
        self.taken_at = parse_time(rest["now"])

    def lines(self) -> Iterator[tuple[str, bytes]]:
        """Each record's id and line of JSON, in the order in which the vault stored them."""
        return (
            (record_id, line)
            for record_id, line in self._latest()
            if record_id not in self._gone and record_id not in self.left_out
        )

    def _latest(self) -> Iterator[tuple[str, bytes]]:
        changed = dict(self._changed)
        for block in self._pages:
            for entry in self._spool.read(block).splitlines(keepends=True):
                name, _, line = entry.partition(b" ")
                yield name.decode(), changed.pop(name.decode(), line)
        yield from changed.items()

    def _checked(self, records: Iterable[Json]) -> dict[str, bytes]:
        """Read each record as an import will, so that none is counted which would not come back."""
        lines = {}
        for record in records:
            record_id, line = record["id"], f"{to_json(record)}\n".encode()
            self.attachments.pop(record_id, None)
            self.left_out.pop(record_id, None)
            try:
                if len(line) > LINE_BYTES:
                    raise VaultError("too_large", "With its revisions, it is over 64 MiB.")
                current, revisions = load_record(record)
            except VaultError as fault:
                self.left_out[record_id] = fault.message
                continue
            lines[record_id] = line
            versions = (current, *revisions)
            if files := {file.sha256 for version in versions for file in version.attachments}:
                self.attachments[record_id] = files
        return lines


class DocumentLines:
    """Each document's line of JSON. `count` and `left_out` are complete once all were read."""

    def __init__(self, source: Source, on_progress: OnProgress) -> None:
        self.count = 0
        self.left_out: dict[str, str] = {}
        self._source = source
        self._on_progress = on_progress

    def __iter__(self) -> Iterator[bytes]:
        page = self._source.documents(None)
        while True:
            self.left_out |= dict.fromkeys(page["damaged"], _DAMAGED)
            yield from self._checked(page["items"])
            if page["cursor"] is None:
                return
            self._on_progress(Progress("Reading documents", self.count))
            page = self._source.documents(page["cursor"])

    def _checked(self, documents: Iterable[Json]) -> Iterator[bytes]:
        """Read each as an import will, so that none is counted which would not come back."""
        for document in documents:
            try:
                validated(PortableDocument, document).as_document()
            except VaultError as fault:
                self.left_out[document["id"] or document["namespace_id"]] = fault.message
            else:
                self.count += 1
                yield f"{to_json(document)}\n".encode()


def _with_id(entry: tuple[str, bytes]) -> bytes:
    return b"%b %b" % (entry[0].encode(), entry[1])
