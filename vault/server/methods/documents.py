"""`documents.*`: exact storage for an agent's framework, and the owner's view of it."""

from typing import Annotated, Literal

from pydantic import Field

from memvault import limits
from memvault.types import DocumentMatches, DocumentPage
from vault.model.documents import Document
from vault.model.errors import VaultError
from vault.model.limits import BATCH_ITEMS
from vault.protocol import Items
from vault.protocol import documents as shapes
from vault.server.params import Label, Params, Text, decode_base64
from vault.server.registry import Api, Call
from vault.service.access.projects import require_project
from vault.service.documents import forgetting, owner, reading, search, writing

API = Api()

Prefix = Annotated[
    list[Annotated[Text, Field(max_length=limits.NAMESPACE_LABEL_CHARS)]],
    Field(max_length=limits.NAMESPACE_LABELS),
]
Labels = Annotated[Prefix, Field(min_length=1)]
Limit = Annotated[int, Field(ge=1, le=BATCH_ITEMS)]


class Step(Params):
    namespace: Labels


class Put(Step):
    op: Literal["put"]
    key: Text | None = None
    value: str = ""
    upload: Label | None = None
    format: Label = "bytes"
    metadata: Text = ""
    search_text: Text = Field("", max_length=limits.SEARCH_TEXT_CHARS)
    series: bool = False
    overwrite: bool = True


class Delete(Step):
    op: Literal["delete"]
    key: Text


class Move(Step):
    op: Literal["move"]
    key: Text
    to: Text


class Clear(Step):
    op: Literal["clear"]


class Expect(Step):
    op: Literal["expect"]
    version: int


AnyStep = Annotated[Put | Delete | Move | Clear | Expect, Field(discriminator="op")]


class Write(Params):
    changes: list[AnyStep] = Field(max_length=limits.CHANGES_AT_ONCE)


class Upload(Params):
    upload: Label
    content: str


class Read(Params):
    namespace: Labels
    key: Text | None = None
    prefix: Text = ""
    after: Text | None = None
    reverse: bool = False
    until_suffix: Text | None = None
    values: bool = True
    limit: Limit = BATCH_ITEMS


class Under(Params):
    prefix: Prefix = Field(default_factory=list)


class Search(Under):
    query: Text | None = None
    offset: int = Field(0, ge=0, lt=2**63)
    limit: Limit = 10


class Whose(Params):
    agent: Label | None = None
    project: Text | None = None


class Show(Params):
    id: Label
    limit: Limit = 20


class Forget(Params):
    id: Label
    keys: list[Text] = Field(default_factory=list, max_length=BATCH_ITEMS)
    dry_run: bool = False


@API.for_anyone(shapes.WRITE)
def write_documents(call: Call, params: Write) -> shapes.Done:
    # Taken first, so that a refusal leaves none of them waiting in memory.
    uploads = {
        change.upload: call.vault.uploads.take(_uploader(call), change.upload)
        for change in params.changes
        if isinstance(change, Put) and change.upload
    }
    steps = [(tuple(change.namespace), _step(change, uploads)) for change in params.changes]
    writing.write(call.vault, call.caller, steps)
    return {}


@API.for_anyone(shapes.UPLOAD)
def upload_part(call: Call, params: Upload) -> shapes.Done:
    call.caller.require_write()
    content = decode_base64(params.content, "content")
    call.vault.uploads.stage(_uploader(call), params.upload, content)
    return {}


@API.for_anyone(shapes.READ)
def read_documents(call: Call, params: Read) -> DocumentPage:
    keys = reading.KeyRange(
        key=params.key,
        prefix=params.prefix,
        after=params.after,
        reverse=params.reverse,
        until_suffix=params.until_suffix,
    )
    return reading.read(
        call.vault, call.caller, params.namespace, keys, params.limit, values=params.values
    )


@API.for_anyone(shapes.SEARCH)
def search_documents(call: Call, params: Search) -> DocumentMatches:
    return search.search(
        call.vault, call.caller, params.prefix, params.query, params.offset, params.limit
    )


@API.for_anyone(shapes.NAMESPACES)
def list_own_namespaces(call: Call, params: Under) -> Items[list[str]]:
    return {"items": reading.list_namespaces(call.vault, call.caller, params.prefix)}


@API.for_owner(shapes.DOCUMENTS_LIST)
def list_namespaces(call: Call, params: Whose) -> Items[shapes.NamespaceInfo]:
    project = None if params.project is None else require_project(call.vault, params.project)
    return {"items": owner.list_namespaces(call.vault, params.agent, project)}


# Documents are not screened for secrets, and an agent with a shell can run the owner's commands.
@API.for_owner(shapes.DOCUMENTS_SHOW, gate="Reading an agent's documents")
def show_namespace(call: Call, params: Show) -> shapes.NamespaceContents:
    return owner.show(call.vault, params.id, params.limit)


@API.for_owner(shapes.DOCUMENTS_FORGET)
def forget_namespace(call: Call, params: Forget) -> shapes.ForgottenDocuments:
    return forgetting.forget_namespace(
        call.vault, call.caller, params.id, params.keys, dry_run=params.dry_run
    )


def _step(change: AnyStep, uploads: dict[str, bytes | None]) -> writing.Step:
    match change:
        case Delete():
            return writing.Delete(change.key)
        case Move():
            return writing.Move(change.key, change.to)
        case Clear():
            return writing.Clear()
        case Expect():
            return writing.Expect(change.version)
    value = uploads[change.upload] if change.upload else decode_base64(change.value, "value")
    if value is None:
        raise VaultError(
            "not_found",
            "Nothing was stored: an upload is gone, because the daemon restarted or ten minutes "
            "passed. Send it again.",
        )
    document = Document(
        key=change.key or "",
        value=value,
        format=change.format,
        metadata=change.metadata,
        search_text=change.search_text,
    )
    return writing.Put(document, change.series, change.overwrite, append=change.key is None)


def _uploader(call: Call) -> str:
    """A conversation's name has no line break, so this is never one."""
    return f"documents\n{call.caller.name}"
