"""What happened when: the timeline, and conversations."""

from typing import Literal, TypedDict

from memvault.types import Record
from vault.protocol import Rpc


class Conversation(TypedDict):
    id: str
    source: str
    project: str | None
    started_at: str
    ended_at: str
    """The time of its last turn."""
    turns: int
    private: bool
    """Whether its opening or its summary is sensitive."""
    opening: str
    """The start of its first prompt of any substance, on one line."""
    summary: str | None
    """The text of its summary, once it has closed."""


class Change(TypedDict):
    what: Literal["added", "completed", "superseded", "revoked", "expired"]
    at: str
    record: Record


class Day(TypedDict):
    date: str
    conversations: list[Conversation]
    changes: list[Change]
    more: bool
    """The day has more conversations or changes than are listed."""


class Timeline(TypedDict):
    days: list[Day]
    next: str | None
    """Give it as `until` for the days before these."""


class Conversations(TypedDict):
    items: list[Conversation]
    next: str | None
    """Give it as `cursor` for the next page."""


class ConversationRecords(TypedDict):
    id: str
    items: list[Record]
    total: int
    next: str | None


TIMELINE = Rpc[Timeline]("timeline")
LIST_CONVERSATIONS = Rpc[Conversations]("conversation.list")
SHOW_CONVERSATION = Rpc[ConversationRecords]("conversation.show")
