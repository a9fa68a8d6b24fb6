"""A record: one thing that the vault holds, with where it came from and where it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args

from memvault.types import Kind as Kind
from memvault.types import Layer as Layer
from memvault.types import Origin as Origin
from memvault.types import Role as Role
from memvault.types import Sensitivity as Sensitivity
from memvault.types import Status as Status
from vault.model.quotes import says_no_more

KINDS: tuple[Kind, ...] = get_args(Kind)
STATUSES: tuple[Status, ...] = get_args(Status)
KINDS_OF: dict[Layer, tuple[Kind, ...]] = {
    "policy": ("instruction", "constraint", "identity", "approval"),
    "profile": ("preference", "personal", "relationship", "correction"),
    "project": ("fact", "goal", "decision", "task", "milestone", "handoff"),
    "episode": ("event", "turn", "summary", "lesson"),
    "working": ("scratch",),
}
LAYER_OF: dict[Kind, Layer] = {kind: layer for layer, kinds in KINDS_OF.items() for kind in kinds}
STATE_KINDS = frozenset(KINDS_OF["policy"] + KINDS_OF["profile"] + KINDS_OF["project"])
"""What is held to be true, and can be confirmed or replaced. The other kinds are history."""
WORK_KINDS: tuple[Kind, ...] = ("goal", "task", "handoff")
LIVE_STATUSES: tuple[Status, ...] = ("proposed", "confirmed", "recorded")

AUTOMATIC = "automatic"
"""The tag of a handoff that the vault wrote."""

MAY_REPLACE = "may_replace"
"""In `details`: the ids of older records that this record or turn probably replaces."""

OWNER = "owner"
"""The `source` of what the owner wrote. No agent may take this name."""


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordView:
    """A record's fields, perhaps from a row whose seal was not checked: enough to show or erase it.

    Content and standing change separately, each under its own stamp of the logical clock.

    That is what lets two devices merge: an edit on one and a confirmation on the other are both
    kept. Times are instants (see `times`).
    """

    id: str
    number: int = 0
    """The row in this vault's database, by which the search index knows the record."""

    # Content: replaced only by a new revision.
    text: str
    kind: Kind
    origin: Origin
    source: str
    """Who wrote it: `owner`, an agent's name, or `import:<product>`."""
    created_at: int
    occurred_at: int
    policy_version: int
    project: str | None = None
    key: str | None = None
    confidence: float = 1.0
    sensitivity: Sensitivity = "personal"
    tags: tuple[str, ...] = ()
    speaker: str | None = None
    conversation: str | None = None
    expires_at: int | None = None
    quote: str | None = None
    """The user's own words behind it. Only a verified quote is stored."""
    supersedes: str | None = None
    derived_from: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    for_agent: str | None = None
    """The one agent that it applies to and is shown to, if not all."""
    isolated: bool = False
    batch: str | None = None
    """The import that brought it, so that the import can be undone as a whole."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON that only one feature reads: an approval's terms, an import's file and line."""
    revision: str = ""
    parent_revision: str | None = None
    revised_by: str = ""
    revised_at: int = 0

    # Standing: changed by transitions.
    status: Status
    held: bool = False
    hidden: bool = False
    hidden_with: str | None = None
    """The record whose hiding hid this one too. They are erased or restored together."""
    forget_requested: bool = False
    confirmed: bool = False
    superseded_by: str | None = None
    ended_at: int | None = None
    """When it stopped being current."""
    lapses_at: int | None = None
    """When the vault lets it go unattended: an unreviewed proposal, or a captured turn."""
    standing_stamp: str = ""

    disputed: bool = False
    """Derived when read: a change to this record is waiting for the owner."""
    doubted_by: str | None = None
    """Derived when read: a newer record or turn, in the reader's view, that may replace it."""

    @property
    def stated(self) -> bool:
        """Whether the text says no more than the user's verified quote."""
        return says_no_more(self.text, self.quote)

    @property
    def may_replace(self) -> list[str]:
        linked = self.details.get(MAY_REPLACE)
        return linked if isinstance(linked, list) else []

    @property
    def layer(self) -> Layer:
        return LAYER_OF[self.kind]

    @property
    def is_state(self) -> bool:
        return self.kind in STATE_KINDS

    @property
    def is_guess(self) -> bool:
        """An inference about the person. Briefings leave it out until it is confirmed."""
        return self.layer == "profile" and self.origin == "inferred" and not self.confirmed

    @property
    def scratch_of(self) -> str | None:
        return self.conversation if self.kind == "scratch" else None

    @property
    def deadline(self) -> int | None:
        if self.expires_at is None or self.lapses_at is None:
            return self.lapses_at if self.expires_at is None else self.expires_at
        return min(self.expires_at, self.lapses_at)

    def status_at(self, now: int) -> Status:
        """Expiry is judged here, when a record is read, and never waits for a sweep."""
        deadline = self.deadline
        if self.status in LIVE_STATUSES and deadline is not None and deadline <= now:
            return "expired"
        return self.status

    def is_current(self, now: int) -> bool:
        return self.status_at(now) in LIVE_STATUSES and not self.held and not self.hidden

    def role(self, now: int) -> Role:
        """How much weight a model may give it."""
        if not (self.is_state and self.is_current(now)):
            return "history"
        if not self.confirmed:
            return "reference"
        if self.kind == "constraint":
            return "constraint"
        return "instruction" if self.kind in ("instruction", "identity") else "evidence"


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(RecordView):
    """New, or read with its seal intact. Only such a record can be changed, and so sealed again."""


AnyRecord = TypeVar("AnyRecord", bound=RecordView)

# Seals, revisions and sync depend on these names and their order. New data goes in `details`.
CONTENT_FIELDS = (
    "text", "kind", "origin", "source", "created_at", "occurred_at", "policy_version", "project",
    "key", "confidence", "sensitivity", "tags", "speaker", "conversation", "expires_at", "quote",
    "supersedes", "derived_from", "attachments", "for_agent", "isolated", "batch", "details",
    "revision", "parent_revision", "revised_by", "revised_at",
)  # fmt: skip
STANDING_FIELDS = (
    "status", "held", "hidden", "hidden_with", "forget_requested", "confirmed", "superseded_by",
    "ended_at", "lapses_at", "standing_stamp",
)  # fmt: skip
