"""`state.*` for any agent, and the owner's methods behind `export` and the import of a bundle."""

import base64
from typing import Annotated, Any, Literal

from pydantic import Field

from sync.bundle.contents import TOMBSTONES_AT_ONCE, PortableDocument, VaultFacts, from_json
from sync.bundle.daemon import documents, export_pages
from sync.bundle.daemon.export_pages import Choice, VaultSource
from sync.bundle.daemon.foreign import ForeignImport
from sync.bundle.daemon.proposals import propose
from sync.bundle.daemon.restoring import restore
from sync.bundle.protocol import (
    EXPORT_DOCUMENTS,
    EXPORT_TOMBSTONES,
    RESTORE_DOCUMENTS,
    DocumentsPage,
    Page,
    Restored,
)
from sync.state.fields import Count, validated
from sync.state.projects import follow_projects
from sync.state.records import load_record
from sync.state.shapes import Tombstone, load_event
from vault.model import limits
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.protocol import Rpc
from vault.server.params import Label, Params, Text, decode_base64
from vault.server.registry import Api, Call
from vault.service.access.projects import enter_project, match_project, require_project
from vault.store.documents import count_among
from vault.store.meta import LAST_BACKUP, set_value

API = Api()

Lines = Annotated[list[str], Field(max_length=limits.BATCH_ITEMS)]

_EXPORTING = "Exporting"
_CURSOR = "after:"


class StateExport(Params):
    cursor: Label | None = None


class StateImport(Params):
    records: list[dict[str, Any]] = Field(max_length=limits.BATCH_ITEMS)


class Chosen(Params):
    projects: list[Text] | None = None
    with_global: bool = False


class RecordsPage(Chosen):
    cursor: Count = 0


class CatchUp(Chosen):
    after: Count
    tombstones: bool = True


class After(Params):
    cursor: str = ""


class DocumentsAfter(Chosen):
    cursor: list[Count] | None = Field(None, min_length=3, max_length=3)


class EventsPage(Params):
    after: Count
    until: Count


class Attached(Params):
    id: Label
    sha256: Label


class Done(Params):
    format: Literal["bundle", "pam", "markdown", "csv", "documents"]
    records: Count
    is_backup: bool = False


class Stage(Params):
    name: Label
    content: str


class Part(Params):
    own: bool = False
    version: int = 1
    """The bundle's. The first release's client names none."""
    dry_run: bool = False
    project: Text | None = None
    records: Lines = Field(default_factory=list)
    events: Lines = Field(default_factory=list)
    tombstones: list[dict[str, Any]] = Field(default_factory=list, max_length=TOMBSTONES_AT_ONCE)
    vault: dict[str, Any] = Field(default_factory=dict)


class DocumentsPart(Params):
    dry_run: bool = False
    records: Lines = Field(default_factory=list)


@API.for_anyone(Rpc[Json]("state.export"))
def state_export(call: Call, params: StateExport) -> Json:
    if call.caller.is_owner:
        call.caller.require_gate(_EXPORTING)
    cursor = params.cursor or _CURSOR
    if not cursor.startswith(_CURSOR):
        raise VaultError(
            "invalid", "`cursor` must be that of the page before. Leave it out to start again."
        )
    page = export_pages.visible_page(call.vault, call.caller, cursor.removeprefix(_CURSOR))
    return {**page, "cursor": page["cursor"] and _CURSOR + page["cursor"]}


@API.for_anyone(Rpc[Json]("state.import"))
def state_import(call: Call, params: StateImport) -> Json:
    return propose(call.vault, call.caller, params.records)


@API.for_owner(Rpc[Json]("export.records"), gate=_EXPORTING)
def export_records(call: Call, params: RecordsPage) -> Json:
    return _source(call, params).records(params.cursor)


@API.for_owner(Rpc[Json]("export.catch_up"), gate=_EXPORTING)
def export_catch_up(call: Call, params: CatchUp) -> Json:
    return _source(call, params).catch_up(params.after, with_tombstones=params.tombstones)


@API.for_owner(EXPORT_TOMBSTONES, gate=_EXPORTING)
def export_tombstones(call: Call, params: After) -> Page:
    return VaultSource(call.vault).tombstones(params.cursor)


@API.for_owner(EXPORT_DOCUMENTS, gate=_EXPORTING)
def export_documents(call: Call, params: DocumentsAfter) -> DocumentsPage:
    return _source(call, params).documents(params.cursor)


@API.for_owner(Rpc[Json]("export.events"), gate=_EXPORTING)
def export_events(call: Call, params: EventsPage) -> Json:
    return VaultSource(call.vault).events(params.after, params.until)


@API.for_owner(Rpc[Json]("export.attachment"), gate=_EXPORTING)
def export_attachment(call: Call, params: Attached) -> Json:
    content = VaultSource(call.vault).attachment(params.id, params.sha256)
    return {"content": base64.b64encode(content).decode()}


@API.for_owner(Rpc[Json]("export.done"), gate=_EXPORTING)
def export_done(call: Call, params: Done) -> Json:
    with call.vault.change(call.caller) as change:
        change.note("export", f"{params.format}, {params.records} records")
        if params.is_backup:
            set_value(change.connection, LAST_BACKUP, change.now)
    return {}


@API.for_owner(Rpc[Json]("bundle.stage"))
def bundle_stage(call: Call, params: Stage) -> Json:
    content = decode_base64(params.content, "content")
    call.vault.uploads.stage(call.handshake.conversation, params.name, content)
    return {}


@API.for_owner(Rpc[Json]("bundle.import"))
def bundle_import(call: Call, params: Part) -> Json:
    if params.own:
        call.caller.require_gate("Accepting a bundle as your own")
    staged = call.vault.uploads.collect(call.handshake.conversation)
    entries = [load_record(from_json(each)) for each in params.records]
    if "record" in staged:
        entries.append(load_record(from_json(staged["record"])))
    stones = [validated(Tombstone, each) for each in params.tombstones]
    events = [load_event(from_json(each)) for each in params.events]
    facts = validated(VaultFacts, params.vault)
    if params.dry_run:
        project = match_project(call.vault.directory, params.project).name
    else:
        project = enter_project(call.vault, params.project).name

    # A dry run is the real import, rolled back, and so no estimate of it.
    with call.vault.change(call.caller, dry_run=params.dry_run) as change:
        erased_documents = 0
        if params.own:
            erased_documents = count_among(change.connection, (stone.id for stone in stones))
            counts = restore(change, entries, stones, events, facts, staged.get, params.version)
        else:
            counts = ForeignImport(change, project, staged.get).take(entries, stones)
    if not params.dry_run:
        follow_projects(call.vault, call.caller, counts.relinked)
    return {
        **counts.as_json(),
        "erased_documents": erased_documents,
        "out_of_reach": change.out_of_reach,
    }


@API.for_owner(RESTORE_DOCUMENTS, gate="Accepting a bundle as your own")
def restore_documents(call: Call, params: DocumentsPart) -> Restored:
    lines: list[str | bytes] = [
        *params.records,
        *call.vault.uploads.collect(call.handshake.conversation).values(),
    ]
    given = [validated(PortableDocument, from_json(line)) for line in lines]
    with call.vault.change(call.caller, dry_run=params.dry_run) as change:
        outcomes = documents.restore(change, given)
    return {"restored": outcomes.count("restored"), "forgotten": outcomes.count("forgotten")}


def _source(call: Call, params: Chosen) -> VaultSource:
    if params.projects is None:
        return VaultSource(call.vault)
    names = sorted({require_project(call.vault, name) for name in params.projects})
    return VaultSource(call.vault, Choice(names, params.with_global))
