"""What every agent uses: remember, recall, get, context, update and forget."""

import base64
from collections.abc import Iterable
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from memvault.types import Briefing, Record, Written
from vault.model import limits
from vault.model.draft import Draft, not_secret
from vault.model.errors import VaultError
from vault.model.presentation import present
from vault.model.record import Kind, Origin, Sensitivity, Status
from vault.model.scope import Scope
from vault.model.times import parse_when
from vault.model.triggers import Enforce, TriggerEdit
from vault.protocol.memory import (
    ATTACHMENT_GET,
    CONTEXT,
    FORGET,
    GET,
    RECALL,
    REMEMBER,
    REMEMBER_MANY,
    UPDATE,
    AttachmentContent,
    Forgotten,
    Ids,
    OwnerForgot,
    Recalled,
)
from vault.recall.search.periods import period_called
from vault.server.params import Label, Params, Text, decode_base64, without_nulls
from vault.server.registry import Api, Call
from vault.service.access.projects import relink_notice
from vault.service.conversations.private_words import without_private_words
from vault.service.deciding.edit import update_as_owner
from vault.service.forgetting import forget
from vault.service.forgetting.forget_request import request_forget
from vault.service.reading import context, search
from vault.service.reading.timeline import Span
from vault.service.settings import zone_named
from vault.service.writing import remember, update

API = Api()


class File(Params):
    name: Label
    content: str
    """Base64."""


class TriggerParams(Params):
    on_path: list[str] | None = None
    on_command: list[str] | None = None
    enforce: Enforce | None = None
    reads: bool | None = None
    approval: str | None = None

    @property
    def trigger(self) -> TriggerEdit:
        return TriggerEdit(
            on_path=None if self.on_path is None else tuple(self.on_path),
            on_command=None if self.on_command is None else tuple(self.on_command),
            enforce=self.enforce,
            reads=self.reads,
            approval=self.approval,
        )


class Remember(TriggerParams):
    text: str
    kind: Kind | None = None
    origin: Origin = "inferred"
    key: str | None = None
    replaces: Label | None = None
    quote: str | None = None
    scope: Scope | None = None
    confidence: float | None = None
    sensitivity: Sensitivity | None = None
    expires_at: Label | None = None
    occurred_at: Label | None = None
    speaker: str | None = None
    conversation: str | None = None
    derived_from: list[Label] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    for_agent: str | None = None
    attachments: list[File] = Field(default_factory=list, max_length=16)
    request_id: Label | None = None
    not_secret: bool = False

    def __repr_args__(self) -> Iterable[tuple[str | None, Any]]:
        """A retry is recognised by its `repr`, which a parameter added later must not change."""
        return [
            (name, value)
            for name, value in self
            if name in _FIRST_PARAMETERS or name in self.model_fields_set
        ]


_FIRST_PARAMETERS = (
    "text", "kind", "origin", "key", "replaces", "quote", "scope", "confidence", "sensitivity",
    "expires_at", "occurred_at", "speaker", "conversation", "derived_from", "tags", "for_agent",
    "attachments", "request_id",
)  # fmt: skip


class RememberMany(Params):
    items: list[Annotated[Remember, BeforeValidator(without_nulls)]] = Field(
        max_length=limits.BATCH_ITEMS
    )
    request_id: Label | None = None


class Recall(Params):
    query: Text
    limit: int = Field(10, ge=1)
    kinds: list[Kind] = Field(default_factory=list)
    since: Label | None = None
    until: Label | None = None
    as_of: Label | None = None
    history: bool = False
    timezone: Label | None = None


class Get(Params):
    id: Label


class GetAttachment(Get):
    name: Label


class Context(Params):
    query: Text | None = None
    action: Label | None = None
    since: Label | None = None
    until: Label | None = None
    format: Literal["briefing", "agents-md"] = "briefing"
    budget: int = Field(context.DEFAULT_BUDGET, ge=1, le=1_000_000)


class Update(Get):
    text: str | None = None
    status: Status | None = None
    expires_at: Label | None = None
    quote: str | None = None


class Forget(Get):
    quote: str | None = None


@API.for_anyone(REMEMBER)
def remember_one(call: Call, params: Remember) -> Written:
    return remember.remember(call.vault, call.caller, _item(call, params))


@API.for_anyone(REMEMBER_MANY)
def remember_many(call: Call, params: RememberMany) -> Ids:
    items = [_item(call, each) for each in params.items]
    return remember.remember_many(call.vault, call.caller, items, params.request_id)


@API.for_anyone(RECALL)
def recall(call: Call, params: Recall) -> Recalled:
    if params.limit > limits.RECALL_RESULTS:
        raise VaultError("invalid", f"`limit` is at most {limits.RECALL_RESULTS}. Lower it.")
    zone = zone_of(call, params.timezone)
    query = search.Query(
        text=checked_query(params.query),
        limit=params.limit,
        kinds=frozenset(params.kinds) or None,
        since=instant(call, params.since, zone, past=True),
        until=instant(call, params.until, zone, past=True, end_of_day=True),
        as_of=instant(call, params.as_of, zone, past=True, end_of_day=True),
        history=params.history,
        zone=zone,
    )
    if not query.text.strip():
        raise VaultError("invalid", "`query` is empty. Give words to look for, or call context.")
    is_narrowed = params.kinds or params.since or params.until or params.as_of or params.history
    recap = (
        []
        if is_narrowed
        else context.recall_recap(call.vault, call.caller, query.text, query.limit)
    )
    return {"items": recap} if recap else search.recall(call.vault, call.caller, query)


@API.for_anyone(GET)
def get(call: Call, params: Get) -> Record:
    return present(search.get(call.vault, call.caller, params.id), call.vault.now())


@API.for_anyone(ATTACHMENT_GET)
def get_attachment(call: Call, params: GetAttachment) -> AttachmentContent:
    record = search.get(call.vault, call.caller, params.id)
    for each in record.attachments:
        if each.name == params.name:
            with call.vault.reading(call.caller.reach) as visible:
                content = visible.attachment(record, each.sha256)
            return {"name": each.name, "content": base64.b64encode(content).decode()}
    raise VaultError("not_found", f"{record.id} has no such attachment. `get` lists their names.")


@API.for_anyone(CONTEXT)
def get_context(call: Call, params: Context) -> Briefing:
    if params.format == "agents-md":
        return context.rule_file(call.vault, call.caller)
    notice = call.handshake.match and relink_notice(call.handshake.match)
    request = replace(
        request_of(call, params, call.handshake.folder), notes=[notice] if notice else []
    )
    return context.context(call.vault, call.caller, request)


@API.for_anyone(UPDATE)
def update_one(call: Call, params: Update) -> Written:
    asked = update.Update(
        id=params.id,
        text=params.text,
        status=params.status,
        expires_at=instant(call, params.expires_at, end_of_day=True),
        quote=params.quote,
    )
    apply_as = update_as_owner if call.caller.is_owner else remember.update
    return apply_as(call.vault, call.caller, asked)


@API.for_anyone(FORGET)
def forget_one(call: Call, params: Forget) -> Forgotten:
    if not call.caller.is_owner:
        return request_forget(call.vault, call.caller, params.id, params.quote)
    receipt = forget.forget(call.vault, call.caller, forget.Selector(ids=(params.id,)))
    erased: OwnerForgot = {"outcome": "erased", "message": "Erased.", **receipt}
    return erased


def request_of(call: Call, params: Context, folder: Path | None) -> context.Request:
    since = instant(call, params.since, past=True)
    until = instant(call, params.until, past=True, end_of_day=True)
    return context.Request(
        query=params.query and checked_query(params.query),
        action=params.action,
        budget=params.budget,
        span=Span.between(since, until) if params.since or params.until else None,
        folder=folder,
    )


def zone_of(call: Call, name: str | None) -> tzinfo:
    return call.vault.settings.zone if name is None else zone_named(name)


def instant(
    call: Call,
    text: str | None,
    zone: tzinfo | None = None,
    *,
    past: bool = False,
    end_of_day: bool = False,
) -> int | None:
    """A time, a date in the owner's zone, a span from now or, in the past, words like "May"."""
    if text is None:
        return None
    zone = zone or call.vault.settings.zone
    if past and (period := period_called(text, call.vault.now(), zone)):
        return period.end - 1 if end_of_day else period.start
    return parse_when(text, call.vault.now(), zone, past=past, end_of_day=end_of_day)


def checked_query(query: str) -> str:
    if len(query.encode()) > limits.TEXT_BYTES:
        raise VaultError("too_large", "`query` is over the limit of 64 KiB. Shorten it.")
    return query


def _item(call: Call, params: Remember) -> remember.Item:
    draft = Draft(
        text=params.text,
        kind=params.kind,
        origin=params.origin,
        key=params.key,
        replaces=params.replaces,
        quote=params.quote or None,
        scope=params.scope,
        confidence=params.confidence,
        sensitivity=params.sensitivity,
        expires_at=instant(call, params.expires_at, end_of_day=True),
        occurred_at=instant(call, params.occurred_at, past=True),
        speaker=params.speaker,
        conversation=params.conversation,
        derived_from=tuple(params.derived_from),
        tags=tuple(params.tags),
        for_agent=params.for_agent,
        trigger=params.trigger,
        details=not_secret(call.caller.is_owner, params.text) if params.not_secret else {},
        files=tuple((f.name, decode_base64(f.content, "attachments")) for f in params.attachments),
    )
    draft = without_private_words(call.vault, call.caller, draft)
    return remember.Item(draft, params.request_id, params)
