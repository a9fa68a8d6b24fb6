"""The owner's socket methods for imports. `sync.importers.run` is their client."""

from pydantic import Field

from sync.importers.daemon import intake, undo
from sync.importers.daemon.offer import Offer, provenance_of
from sync.importers.protocol import IMPORT_LIST, IMPORT_UNDO, ImportInfo, UndoStep
from vault.model import limits
from vault.model.presentation import Json
from vault.protocol import Items, Rpc
from vault.server.params import Label, Params
from vault.server.registry import Api, Call

API = Api()

_LINES_PER_PAGE = 2000
_COMPARED_CHARS = 1000


class Preview(Params):
    items: list[Offer] = Field(max_length=limits.BATCH_ITEMS)


class Add(Preview):
    id: Label
    """The import's id, which its client chooses and every record of it carries as `batch`."""
    confirm: bool = False


class Lines(Params):
    series: Label
    project: str | None = None
    cursor: int = Field(default=0, ge=0, lt=2**63)


class Undo(Params):
    id: Label


@API.for_owner(Rpc[Json]("import.preview"))
def preview(call: Call, params: Preview) -> Json:
    return {
        "items": [
            result.as_json() for result in intake.take(call.vault, call.caller, params.items, None)
        ]
    }


@API.for_owner(Rpc[Json]("import.add"))
def add(call: Call, params: Add) -> Json:
    results = intake.take(call.vault, call.caller, params.items, params.id, params.confirm)
    return {"items": [result.as_json() for result in results]}


@API.for_owner(Rpc[Json]("import.lines"))
def lines(call: Call, params: Lines) -> Json:
    page = intake.lines_of(
        call.vault, params.series, params.project, params.cursor, _LINES_PER_PAGE
    )
    items = [
        {
            **provenance_of(record),
            "id": record.id,
            "text": record.text[:_COMPARED_CHARS],
            "supersedes": record.supersedes,
        }
        for record in page
    ]
    return {"items": items, "cursor": page[-1].number if len(page) == _LINES_PER_PAGE else None}


@API.for_owner(IMPORT_LIST)
def list_imports(call: Call, params: Params) -> Items[ImportInfo]:
    return {"items": undo.list_imports(call.vault)}


@API.for_owner(IMPORT_UNDO)
def undo_import(call: Call, params: Undo) -> UndoStep:
    return undo.undo(call.vault, call.caller, params.id)
