"""A record with its revisions as JSON: the shape in bundles, sync segments and `state.export`.

The values are the stored ones. A record past its `expires_at` or `lapses_at` keeps its status.
"""

import json
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field

from sync.state.fields import (
    LOWEST_STAMP,
    NO_DEVICE,
    STAMP_PATTERN,
    Count,
    Hex32,
    Id,
    Label,
    Portable,
    Stamp,
    Text,
    Time,
    validated,
)
from vault.model import limits
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import (
    CONTENT_FIELDS,
    STANDING_FIELDS,
    Attachment,
    Kind,
    Layer,
    Origin,
    Record,
    Sensitivity,
)
from vault.model.text import require_storable
from vault.model.times import format_optional, format_time


class Entry(NamedTuple):
    record: Record
    revisions: tuple[Record, ...] = ()
    """Every revision but the current one, oldest first. Only their content counts."""


def _file_name(name: str) -> str:
    if "/" in name or name in (".", ".."):
        raise ValueError("it must be a file name, not a path")
    return name


def _storable_details(details: dict[str, Any]) -> dict[str, Any]:
    if not details:
        return details
    level: list[Any] = [details]
    for _ in range(limits.NESTING_LEVELS // 2):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for values in inside for each in values if isinstance(each, dict | list)]
    if level:
        raise ValueError(f"it nests more than {limits.NESTING_LEVELS // 2} levels deep")
    written = json.dumps(details, ensure_ascii=False, allow_nan=False)
    if len(require_storable(written, "details").encode()) > limits.TEXT_BYTES:
        raise VaultError("too_large", "`details` is over the limit of 64 KiB.")
    return details


class PortableAttachment(Portable):
    name: Annotated[Label, AfterValidator(_file_name)]
    size: Annotated[int, Field(ge=0, le=limits.ATTACHMENT_BYTES)]
    sha256: Hex32


class PortableRevision(Portable):
    """What a record said at one time."""

    text: Text
    kind: Kind = "fact"
    origin: Origin = "imported"
    source: Label = Field("import:bundle", description="`owner`, an agent, or `import:<product>`.")
    created_at: Time
    occurred_at: Time | None = Field(None, description="`created_at` if left out.")
    expires_at: Time | None = None
    project: Label | None = Field(None, description="Null for a global record.")
    for_agent: Label | None = None
    isolated: bool = Field(False, description="Shown only to the agent that wrote it.")
    key: Label | None = None
    confidence: Annotated[float, Field(ge=0, le=1)] = 1.0
    sensitivity: Sensitivity = "personal"
    tags: list[Label] = Field(default_factory=list, max_length=limits.TAGS)
    speaker: Label | None = None
    conversation: Label | None = None
    quote: Text | None = Field(None, description="The user's own words behind it.")
    supersedes: Id | None = None
    derived_from: list[Id] = Field(default_factory=list, max_length=10 * limits.BATCH_ITEMS)
    attachments: list[PortableAttachment] = Field(
        default_factory=list, max_length=limits.BATCH_ITEMS
    )
    policy_version: Count = 1
    batch: Label | None = Field(None, description="The import that brought it.")
    details: Annotated[dict[str, Any], AfterValidator(_storable_details)] = Field(
        default_factory=dict, description="Data of one feature. Keep it as it is."
    )
    revision: Stamp | None = Field(
        None, description="The greatest is current. Made from `revised_at` if left out."
    )
    parent_revision: Stamp | None = Field(None, description="The revision that this one edited.")
    revised_by: Label | None = Field(None, description="`source` if left out.")
    revised_at: Time | None = Field(None, description="`created_at` if left out.")


class PortableRecord(PortableRevision):
    """A record: its current revision, its standing, and its other revisions."""

    id: Id
    layer: Layer | None = Field(None, description="Follows from `kind`. Readers ignore it.")
    status: Literal[
        "proposed", "confirmed", "recorded", "completed",
        "superseded", "expired", "revoked", "rejected",
    ] = "proposed"  # fmt: skip
    held: bool = Field(False, description="Waits for the owner. No agent may see it.")
    hidden: bool = Field(False, description="Asked to be forgotten. No agent may see it.")
    hidden_with: Id | None = None
    forget_requested: bool = False
    confirmed: bool = False
    disputed: bool = Field(False, description="A change to it is held. Readers ignore it.")
    superseded_by: Id | None = None
    ended_at: Time | None = None
    lapses_at: Time | None = Field(None, description="When it expires if nobody attends to it.")
    standing_stamp: str = Field(
        LOWEST_STAMP,
        pattern=f"^{STAMP_PATTERN}(/confirmed|/proposed)?$",
        description="Of `status` and the fields after it. The greatest wins.",
    )
    revisions: list[PortableRevision] = Field(default_factory=list)


def load_record(given: Any) -> Entry:
    """Check one parsed JSON value. Raises VaultError, and needs no vault."""
    checked = validated(PortableRecord, given)
    standing = {name: getattr(checked, name) for name in STANDING_FIELDS}
    versions = (_to_record(checked.id, each, standing) for each in (*checked.revisions, checked))
    by_stamp = {each.revision: each for each in versions}
    *earlier, current = (by_stamp[stamp] for stamp in sorted(by_stamp))
    return Entry(current, tuple(earlier))


def dump_record(entry: Entry) -> Json:
    record = entry.record
    return {
        "id": record.id,
        **_dump_content(record),
        "layer": record.layer,
        **{name: getattr(record, name) for name in STANDING_FIELDS},
        "ended_at": format_optional(record.ended_at),
        "lapses_at": format_optional(record.lapses_at),
        "disputed": record.disputed,
        "revisions": [_dump_content(each) for each in entry.revisions],
    }


def _dump_content(record: Record) -> Json:
    return {
        **{name: getattr(record, name) for name in CONTENT_FIELDS},
        "created_at": format_time(record.created_at),
        "occurred_at": format_time(record.occurred_at),
        "expires_at": format_optional(record.expires_at),
        "revised_at": format_time(record.revised_at),
        "tags": list(record.tags),
        "derived_from": list(record.derived_from),
        "attachments": [
            {"name": each.name, "size": each.size, "sha256": each.sha256}
            for each in record.attachments
        ],
        "details": dict(record.details),
    }


def _to_record(record_id: str, given: PortableRevision, standing: dict[str, Any]) -> Record:
    revised_at = given.created_at if given.revised_at is None else given.revised_at
    revision = given.revision or f"{max(revised_at, 1):016x}-{NO_DEVICE}"
    if given.parent_revision is not None and given.parent_revision >= revision:
        raise VaultError("invalid", "`parent_revision` must be less than `revision`.")
    content: dict[str, Any] = {name: getattr(given, name) for name in CONTENT_FIELDS}
    content |= {
        "occurred_at": given.created_at if given.occurred_at is None else given.occurred_at,
        "confidence": abs(float(given.confidence)),
        "tags": tuple(given.tags),
        "derived_from": tuple(given.derived_from),
        "attachments": tuple(Attachment(a.name, a.size, a.sha256) for a in given.attachments),
        "revision": revision,
        "revised_by": given.revised_by or given.source,
        "revised_at": revised_at,
    }
    return Record(id=record_id, **content, **standing)
