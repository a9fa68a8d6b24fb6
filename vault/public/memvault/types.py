"""The shapes that the Python client takes and returns. Times are RFC 3339 strings."""

from typing import Any, Literal, NotRequired, TypedDict

Layer = Literal["policy", "profile", "project", "episode", "working"]
Kind = Literal[
    "instruction", "constraint", "identity", "approval",
    "preference", "personal", "relationship", "correction",
    "fact", "goal", "decision", "task", "milestone", "handoff",
    "event", "turn", "summary", "lesson",
    "scratch",
]  # fmt: skip
Status = Literal[
    "proposed", "confirmed", "recorded", "completed", "superseded",
    "expired", "revoked", "rejected", "deleted",
]  # fmt: skip
Origin = Literal["owner", "user_stated", "inferred", "tool", "imported"]
Sensitivity = Literal["public", "personal", "sensitive"]
Role = Literal["instruction", "constraint", "evidence", "reference", "history"]
Section = Literal["rules", "true", "unfinished", "allowed", "history"]
Scope = Literal["global", "project"]


class Attachment(TypedDict):
    name: str
    size: int
    sha256: str


class Record(TypedDict):
    id: str
    text: str
    kind: Kind
    layer: Layer
    status: Status
    role: Role
    held: bool
    disputed: bool
    confirmed: bool
    origin: Origin
    source: str
    project: str | None
    key: str | None
    confidence: float
    sensitivity: Sensitivity
    tags: list[str]
    speaker: str | None
    conversation: str | None
    quote: str | None
    stated: bool
    """Its text says no more than `quote`, the user's own verified words."""
    doubted_by: str | None
    """The id of a newer record or turn that may replace it."""
    created_at: str
    occurred_at: str
    expires_at: str | None
    policy_version: int
    supersedes: str | None
    superseded_by: str | None
    derived_from: list[str]
    attachments: list[Attachment]
    hidden: bool
    forget_requested: bool
    for_agent: str | None
    ended_at: str | None
    revised_at: str
    revised_by: str
    batch: str | None
    details: dict[str, Any]


class Found(Record):
    score: float
    passage: NotRequired[str]
    outdated: NotRequired[bool]
    """A turn or summary that states a value which has ended or is doubted."""


class Browsed(TypedDict):
    items: list[Record]
    cursor: int | None
    """Give it to `browse` for the next page. None on the last."""


class BrowseOptions(TypedDict, total=False):
    kind: Kind
    status: Status
    tag: str


class RememberFields(TypedDict, total=False):
    kind: Kind
    origin: Literal["inferred", "user_stated", "tool"]
    key: str
    replaces: str
    quote: str
    scope: Scope
    confidence: float
    sensitivity: Sensitivity
    expires_at: str
    occurred_at: str
    speaker: str
    conversation: str
    derived_from: list[str]
    tags: list[str]
    request_id: str


class RecallOptions(TypedDict, total=False):
    limit: int
    kinds: list[Kind]
    since: str
    until: str
    as_of: str
    history: bool
    timezone: str


class UpdateFields(TypedDict, total=False):
    text: str
    status: Status
    expires_at: str
    quote: str


class Written(TypedDict):
    id: str
    status: Status
    held: bool
    outcome: Literal["created", "updated", "duplicate"]
    similar: list[Record]
    message: str


class Briefed(Record):
    section: Section


class Recounted(TypedDict):
    """A line of a briefing's history: words of the record with this id."""

    id: str
    what: str
    text: str


class Briefing(TypedDict):
    text: str
    items: list[Briefed]
    last_time: list[Recounted]
    index: list[dict[str, str]]
    pending: int
    tokens: int
    omitted: int


class Authorization(TypedDict):
    allowed: bool
    reason: str | None
    approval: str | None
    remaining: str | None
    uses_left: int | None
    replayed: bool
    message: str
    requested: NotRequired[str | None]


class CommandOutput(TypedDict):
    name: str
    use: NotRequired[str]
    exit_code: int
    stdout: str
    stderr: str
    truncated: bool
    timed_out: bool


class Closed(TypedDict):
    summary: str | None
    extracted: list[str]
    suggested: list[str]


class StoredDocument(TypedDict, total=False):
    """A read without `values` gives only the key, the size and the metadata."""

    namespace: list[str]
    key: str
    size: int
    metadata: str
    format: str
    value: str
    """In base64."""
    created_at: str
    updated_at: str
    score: float | None
    """Only from a search."""


class DocumentMatches(TypedDict):
    items: list[StoredDocument]
    more: bool


class DocumentPage(DocumentMatches):
    version: int
    """Changes with each write to the namespace. It is 0 while that is empty."""
