"""The owner's methods for records: browsing, deciding, editing and erasing."""

from typing import Literal

from pydantic import Field

from memvault.types import Browsed, Record
from vault.model import limits
from vault.model.record import Kind, Layer, Sensitivity, Status
from vault.model.text import one_line
from vault.model.transitions import Action
from vault.protocol import Items
from vault.protocol.memory import BROWSE, EXCERPTS, Excerpts
from vault.protocol.records import (
    ACTIVITY,
    AUDIT,
    DECISIONS,
    EDIT,
    ERASE,
    HISTORY,
    LIST,
    MARK,
    SHOW,
    UNDO,
    AuditEvent,
    DayActivity,
    Decided,
    Described,
    Edited,
    History,
    Marked,
    Receipt,
    RecordPage,
)
from vault.server.methods.memory import Get, TriggerParams, checked_query, instant, zone_of
from vault.server.params import Ids, Label, Params, Text
from vault.server.registry import Api, Call
from vault.service.access.projects import enter_project, match_project
from vault.service.deciding import decisions, inbox
from vault.service.deciding.edit import Edit, apply_edit
from vault.service.forgetting import forget
from vault.service.privacy import subjects
from vault.service.reading import audit, browse

API = Api()


class Filtered(Params):
    status: Status | None = None
    kind: Kind | None = None
    layer: Layer | None = None
    project: Text | None = None
    global_only: bool = False
    agent: Label | None = None
    conversation: Label | None = None
    batch: Label | None = None
    held: bool | None = None
    private: bool | None = None
    tag: Label | None = None
    inbox: bool = False
    since: Label | None = None
    until: Label | None = None
    as_of: Label | None = None
    changed_since: Label | None = None
    timezone: Label | None = None
    limit: int | None = Field(None, ge=1, le=2**31)


class List(Filtered):
    query: Text | None = None
    cursor: int | None = Field(None, ge=0, le=2**62)


class Browse(Params):
    kind: Kind | None = None
    status: Status | None = None
    tag: Label | None = None
    limit: int = Field(50, ge=1, le=limits.RECALL_RESULTS)
    cursor: int | None = Field(None, ge=0, le=2**62)


class Decide(Params):
    ids: Ids


class Undo(Params):
    undo: Label


class EditRecord(Get, TriggerParams):
    text: str | None = None
    kind: Kind | None = None
    project: Text | None = None
    key: str | None = None
    sensitivity: Sensitivity | None = None
    tags: list[str] | None = None
    expires_at: Label | None = None
    for_agent: str | None = None
    clear: list[Literal["project", "key", "expires_at", "for_agent"]] = Field(default_factory=list)


class Erase(Params):
    ids: list[Label] = Field(default_factory=list, max_length=100 * limits.BATCH_ITEMS)
    conversation: Text | None = None
    project: Text | None = None
    agent: Text | None = None
    batch: Text | None = None
    about: Text | None = None
    keep_sources: bool = False
    dry_run: bool = False
    previewed: Label | None = None
    broad: bool = False


class Mark(Params):
    about: Text | None = None
    conversation: Text | None = None
    sensitive: bool = True
    dry_run: bool = False


class Excerpted(Params):
    ids: list[Label]


class Audit(Params):
    agent: Label | None = None
    since: Label | None = None
    limit: int = Field(1000, ge=1, le=2**31)


class Activity(Params):
    days: int = Field(30, ge=1, le=366)


def filter_of(call: Call, params: Filtered) -> browse.Filter:
    zone = zone_of(call, params.timezone)
    plain = ("status", "kind", "layer", "global_only", "agent", "conversation", "batch", "held")
    return browse.Filter(
        **params.model_dump(include={*plain, "private", "tag", "inbox"}),
        project=match_project(call.vault.directory, params.project).name or call.caller.project,
        since=instant(call, params.since, zone, past=True),
        until=instant(call, params.until, zone, past=True, end_of_day=True),
        as_of=instant(call, params.as_of, zone, past=True, end_of_day=True),
        changed_since=instant(call, params.changed_since, zone, past=True),
    )


@API.for_anyone(BROWSE)
def browse_visible(call: Call, params: Browse) -> Browsed:
    wanted = browse.Filter(kind=params.kind, status=params.status, tag=params.tag)
    return browse.list_visible(call.vault, call.caller, wanted, params.limit, params.cursor)


@API.for_owner(LIST)
def list_records(call: Call, params: List) -> RecordPage:
    wanted, query = filter_of(call, params), params.query and checked_query(params.query)
    return browse.list_records(call.vault, wanted, query, params.limit, params.cursor)


@API.for_owner(SHOW)
def show(call: Call, params: Get) -> Described:
    return browse.describe(call.vault, params.id)


@API.for_owner(HISTORY)
def history(call: Call, params: Get) -> History:
    return browse.history(call.vault, params.id)


@API.for_owner(AUDIT)
def audit_trail(call: Call, params: Audit) -> Items[AuditEvent]:
    since = instant(call, params.since, past=True)
    return audit.audit(call.vault, params.agent, params.limit, since)


@API.for_owner(EXCERPTS)
def excerpts(call: Call, params: Excerpted) -> Excerpts:
    with call.vault.inspecting() as everything:
        return {"texts": {r.id: one_line(r.text, 160) for r in everything.by_ids(params.ids)}}


@API.for_owner(ACTIVITY)
def activity(call: Call, params: Activity) -> Items[DayActivity]:
    return audit.activity(call.vault, params.days)


def _add_decision(action: Action) -> None:
    @API.for_owner(DECISIONS[action])
    def decide(call: Call, params: Decide) -> Decided:
        return inbox.decide(
            call.vault,
            call.caller,
            params.ids,
            lambda change, record: decisions.apply(change, record, action),
        )


for _action in DECISIONS:
    _add_decision(_action)


@API.for_owner(UNDO)
def undo(call: Call, params: Undo) -> Items[Record]:
    return inbox.undo(call.vault, call.caller, params.undo)


@API.for_owner(EDIT)
def edit(call: Call, params: EditRecord) -> Edited:
    wanted = Edit(
        **params.model_dump(include={"text", "kind", "key", "sensitivity", "for_agent"}),
        project=enter_project(call.vault, params.project).name,
        tags=None if params.tags is None else tuple(dict.fromkeys(params.tags)),
        expires_at=instant(call, params.expires_at, end_of_day=True),
        clear=tuple(params.clear),
        trigger=params.trigger,
    )
    done = inbox.decide(
        call.vault,
        call.caller,
        [params.id],
        lambda change, record: apply_edit(change, record, wanted),
    )
    return {**done["items"][0], "undo": done["undo"]}


@API.for_owner(ERASE)
def erase(call: Call, params: Erase) -> Receipt:
    selector = forget.Selector(
        **params.model_dump(exclude={"ids", "dry_run", "previewed", "broad"}), ids=tuple(params.ids)
    )
    if params.dry_run:
        return forget.preview(call.vault, selector)
    return forget.forget(
        call.vault, call.caller, selector, previewed=params.previewed, broad=params.broad
    )


@API.for_owner(MARK)
def mark(call: Call, params: Mark) -> Marked:
    return subjects.mark(call.vault, call.caller, **params.model_dump())
