"""Closing a conversation and handing its work over, and the owner's weekly review."""

from pydantic import Field

from vault.model.presentation import Json
from vault.server.params import Label, Params
from vault.server.registry import Api, Call
from vault.service.conversations.closing import close_conversation
from vault.service.conversations.replies import refresh_handoff
from vault.service.deciding import review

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


@API.for_anyone("conversation.close")
def close(call: Call, params: Close) -> Json:
    return close_conversation(call.vault, call.caller, params.conversation, params.summary or None)


@API.for_anyone("conversation.handoff")
def handoff(call: Call, params: Named) -> Json:
    return {"handoff": refresh_handoff(call.vault, call.caller, params.conversation)}


@API.for_owner("review")
def weekly_review(call: Call, params: Params) -> Json:
    return review.review(call.vault, call.caller)


@API.for_owner("review.keep_both")
def keep_both(call: Call, params: KeepBoth) -> Json:
    return review.keep_both(call.vault, call.caller, params.ids)


@API.for_owner("review.supersede")
def supersede(call: Call, params: Supersede) -> Json:
    return review.supersede(call.vault, call.caller, params.keep, params.drop)
