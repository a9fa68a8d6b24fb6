"""The owner's methods for records: browsing, deciding, reviewing and erasing."""

from typing import Literal, NotRequired, TypedDict

from memvault.types import Kind, Record
from vault.model.transitions import Action
from vault.protocol import Internal, Items, Rpc
from vault.protocol.documents import ForgottenDocuments


class RecordPage(Items[Record]):
    total: int | None
    """Counted only for the first page."""
    cursor: int | None


class ReadBy(TypedDict):
    agent: str
    at: str


class Described(Record):
    intact: bool
    revised_on: dict[str, str]
    """For it and what it replaces, the id of the device that wrote the last revision."""
    sources: list[Record]
    derived: list[Record]
    proposed_changes: list[Record]
    replaces: Record | None
    read_by: list[ReadBy]


class AuditEvent(TypedDict):
    type: Literal["read", "write"]
    at: str
    agent: str
    action: str
    record: str | None
    status: NotRequired[str | None]
    note: NotRequired[str | None]
    device: NotRequired[str]


class History(Items[Record]):
    events: list[AuditEvent]


class DayActivity(TypedDict):
    date: str
    writes: int
    reads: int


class Undoable(TypedDict):
    undo: str


class Decided(Items[Record], Undoable):
    pass


class Edited(Record, Undoable):
    pass


class LookAlikes(TypedDict):
    older: Record
    newer: Record
    similarity: float


class LikelyChange(TypedDict):
    older: Record
    newer: Record
    """A record, or the turn of the user's or of an assistant's that puts the older in doubt."""
    said: str
    """The newer record's text, or the sentence of that turn."""


class Suggested(TypedDict):
    number: int
    text: str
    kind: Kind
    project: str | None
    turn: Record


class Dismissed(TypedDict):
    dismissed: int


class Questions(TypedDict):
    changes: list[LikelyChange]
    suggestions: list[Suggested]


class Review(Questions):
    look_alikes: list[LookAlikes]
    stale: list[Record]
    expiring: list[Record]


class Receipt(TypedDict):
    erased: list[str]
    count: int
    reasons: dict[str, str]
    attachments: int
    documents: list[ForgottenDocuments]
    copies: list[str]
    out_of_reach: list[str]
    cut: list[str]
    """Records that lost some sentences, and stay. `count` leaves them out."""
    owed: str | None
    """Why old pages could not be cleared yet. It is also in `out_of_reach`."""
    related: list[str]
    """What lies near a subject, and was left."""
    searched: bool
    """Whether the vault was searched for what still mentions it. Not for a whole project, say."""
    still_mentioned: list[str]
    mentions: list[Record]
    """The first of `still_mentioned`."""


class Marked(TypedDict):
    marked: list[str]
    count: int


class CutPreview(Record):
    removed: list[str]


class WithReason(Record):
    why: str


class ErasePreview(Receipt):
    would_erase: list[str]
    items: list[WithReason]
    look_alikes: list[Record]
    supported: list[Record]
    would_cut: list[str]
    cuts: list[CutPreview]
    related_items: list[Record]
    warning: str | None
    """If set, ask a second time, and erase with `broad`."""
    token: str
    """Give it as `previewed`, and nothing is erased that this preview did not show."""


class Counted(Items[Record]):
    total: int
    more: bool
    """Whether counting stopped at `total`."""


class Overview(TypedDict):
    rules: Counted
    profile: Counted
    facts: Counted
    work: Counted
    changed: Counted


class Proposals(TypedDict):
    waiting: Counted
    unconfirmed: Counted


class InboxLists(Proposals, Questions):
    pass


class Trail(Items[AuditEvent]):
    records: dict[str, Record]


class LastVisit(TypedDict):
    previous: str | None


_ACTIONS: tuple[Action, ...] = ("confirm", "reject", "revoke", "complete", "expire", "restore")
DECISIONS = {action: Rpc[Decided](action) for action in _ACTIONS}
LIST = Rpc[RecordPage]("list")
SHOW = Rpc[Described]("show")
HISTORY = Rpc[History]("history")
AUDIT = Rpc[Items[AuditEvent]]("audit")
ACTIVITY = Rpc[Items[DayActivity]]("activity")
UNDO = Rpc[Items[Record]]("undo")
EDIT = Rpc[Edited]("edit")
ERASE = Rpc[Receipt]("erase")
ERASE_PREVIEW = Rpc[ErasePreview]("erase")
"""The same method, called with `dry_run`."""
REVIEW = Rpc[Review]("review")
REVIEW_KEEP_BOTH = Rpc[Items[Record]]("review.keep_both")
REVIEW_ACCEPT = Internal[Record]("review.accept")
REVIEW_DISMISS = Internal[Dismissed]("review.dismiss")
REVIEW_SUPERSEDE = Rpc[Decided]("review.supersede")
WEB_PROFILE = Rpc[Items[Record]]("web_profile")
VISIT = Rpc[LastVisit]("visit")
OVERVIEW = Rpc[Overview]("overview")
OVERVIEW_INBOX = Rpc[InboxLists]("overview.inbox")
OVERVIEW_TURNS = Rpc[Items[Record]]("overview.turns")
OVERVIEW_TRAIL = Rpc[Trail]("overview.trail")
MARK = Internal[Marked]("mark")
