"""What every agent calls. Most of the shapes are public, in `memvault.types`."""

from typing import NotRequired, TypedDict

from memvault.types import Briefing, Browsed, Closed, Found, Record, Written
from vault.protocol import Internal, Items, Rpc
from vault.protocol.records import Receipt


class Ids(TypedDict):
    ids: list[str]


class Recalled(Items[Found]):
    notice: NotRequired[str]


class AttachmentContent(TypedDict):
    name: str
    content: str


class Forgotten(TypedDict):
    outcome: str
    message: str


class OwnerForgot(Forgotten, Receipt):
    pass


class Handoff(TypedDict):
    handoff: str | None


class Excerpts(TypedDict):
    texts: dict[str, str]
    """By id. An erased record is absent."""


EXCERPTS = Internal[Excerpts]("excerpts")
REMEMBER = Rpc[Written]("remember")
REMEMBER_MANY = Rpc[Ids]("remember_many")
RECALL = Rpc[Recalled]("recall")
BROWSE = Rpc[Browsed]("browse")
GET = Rpc[Record]("get")
ATTACHMENT_GET = Rpc[AttachmentContent]("attachment.get")
CONTEXT = Rpc[Briefing]("context")
UPDATE = Rpc[Written]("update")
FORGET = Rpc[Forgotten]("forget")
CONVERSATION_CLOSE = Rpc[Closed]("conversation.close")
CONVERSATION_HANDOFF = Rpc[Handoff]("conversation.handoff")
