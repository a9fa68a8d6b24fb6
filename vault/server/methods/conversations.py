"""Closing a conversation and handing its work over, and the owner's weekly review."""

from pydantic import Field

from memvault.types import Closed, Record
from vault.model.presentation import present
from vault.protocol import Items
from vault.protocol.memory import CONVERSATION_CLOSE, CONVERSATION_HANDOFF, Handoff
from vault.protocol.records import (
    REVIEW,
    REVIEW_ACCEPT,
    REVIEW_DISMISS,
    REVIEW_KEEP_BOTH,
    REVIEW_SUPERSEDE,
    Decided,
    Dismissed,
    Review,
)
from vault.server.params import Label, Params
from vault.server.registry import Api, Call
from vault.service.conversations import review, suggestions
from vault.service.conversations.closing import close_conversation
from vault.service.conversations.replies import refresh_handoff

API = Api()


class Named(Params):
    conversation: Label | None = None


class Close(Named):
    summary: str | None = None


class KeepBoth(Params):
    ids: list[Label] = Field(min_length=2, max_length=2)


class Supersede(Params):
    keep: Label
    drop: Label


class Dismiss(Params):
    number: int = Field(ge=1, lt=2**63)


class Accept(Dismiss):
    text: str | None = None


@API.for_anyone(CONVERSATION_CLOSE)
def close(call: Call, params: Close) -> Closed:
    return close_conversation(call.vault, call.caller, params.conversation, params.summary or None)


@API.for_anyone(CONVERSATION_HANDOFF)
def handoff(call: Call, params: Named) -> Handoff:
    return {"handoff": refresh_handoff(call.vault, call.caller, params.conversation)}


@API.for_owner(REVIEW)
def weekly_review(call: Call, params: Params) -> Review:
    return review.review(call.vault, call.caller)


@API.for_owner(REVIEW_KEEP_BOTH)
def keep_both(call: Call, params: KeepBoth) -> Items[Record]:
    return review.keep_both(call.vault, call.caller, params.ids)


@API.for_owner(REVIEW_SUPERSEDE)
def supersede(call: Call, params: Supersede) -> Decided:
    return review.supersede(call.vault, call.caller, params.keep, params.drop)


@API.for_owner(REVIEW_ACCEPT)
def accept(call: Call, params: Accept) -> Record:
    saved = suggestions.accept(call.vault, call.caller, params.number, params.text)
    return present(saved, call.vault.now())


@API.for_owner(REVIEW_DISMISS)
def dismiss(call: Call, params: Dismiss) -> Dismissed:
    suggestions.dismiss(call.vault, call.caller, params.number)
    return {"dismissed": params.number}
