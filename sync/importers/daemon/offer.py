"""An item as it crosses the socket, and the provenance that its record keeps."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from vault.model.draft import Draft
from vault.model.record import Kind, Record, RecordView, Sensitivity
from vault.model.secrets import mask_secrets
from vault.model.triggers import Trigger
from vault.server.params import Label, Params, Text

# Spelled as in the index, which SQLite uses only for the very same expressions.
IN_SERIES = "origin = 'imported' AND json_extract(details, '$.import.series') = ?"
IN_SLOT = f"{IN_SERIES} AND json_extract(details, '$.import.slot') = ?"

_YEAR_3000 = 32_503_680_000_000_000
Instant = Annotated[int, Field(gt=-_YEAR_3000, lt=_YEAR_3000)]


class Offer(Params):
    """`sync.importers.items.Item` explains the fields. Its identities arrive as digests."""

    text: str
    kind: Kind
    product: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")]
    file: Annotated[Text, Field(max_length=1000)]
    place: Annotated[Text, Field(max_length=1000)]
    series: Label
    slot: Label
    digest: Label
    """Of the text as it was imported, which the owner may have edited since."""
    location: Label | None = None
    position: int | None = None
    """A line's order in its file."""
    subject_length: int = 0
    exported_id: Label | None = None
    replaces: Label | None = None
    is_extracted: bool = False
    """A fact taken from the last turn before it in the same request."""
    occurred_at: Instant | None = None
    changed_at: Instant | None = None
    expires_at: Instant | None = None
    speaker: str | None = None
    conversation: str | None = None
    session: str | None = None
    rule_file: Annotated[Text, Field(max_length=1000)] | None = None
    on_path: list[str] = Field(default_factory=list)
    is_note: bool = False
    project: str | None = None
    for_agent: str | None = None
    tags: list[str] = Field(default_factory=list)
    sensitivity: Sensitivity | None = None
    confidence: float | None = None

    def is_older_than(self, record: Record) -> bool:
        theirs = provenance_of(record).get("changed_at")
        return self.changed_at is not None and isinstance(theirs, int) and self.changed_at < theirs

    def is_from_the_file_of(self, record: Record) -> bool:
        """A project's rule files may share a name and a line, which then holds for other paths."""
        theirs = provenance_of(record)
        if "rule_file" in theirs:
            return bool(theirs["rule_file"] == self.rule_file)
        return not self.on_path or theirs.get("location") == self.location

    def has_the_paths_of(self, record: Record) -> bool:
        """As they were imported: the owner may have changed them since."""
        return bool(provenance_of(record).get("on_path", []) == self.on_path)

    def as_draft(self, batch: str) -> Draft:
        traces = {"series", "slot", "digest", "location", "position", "changed_at"}
        traces |= {
            name for name in ("subject_length", "rule_file", "on_path") if getattr(self, name)
        }
        details: dict[str, Any] = {
            "file": mask_secrets(self.file),
            "place": mask_secrets(self.place),
            "import": self.model_dump(include=traces, exclude_none=True),
        }
        details |= {"rule_file": self.rule_file} if self.rule_file else {}
        details |= {"note": True} if self.is_note else {}
        details |= (
            Trigger(on_path=tuple(self.on_path)).checked().as_details() if self.on_path else {}
        )
        return Draft(
            text=self.text,
            kind=self.kind,
            scope="project",  # That of the importing caller, which may be none.
            confidence=self.confidence,
            sensitivity=self.sensitivity,
            expires_at=self.expires_at,
            occurred_at=self.occurred_at,
            speaker=self.speaker,
            conversation=self.conversation,
            tags=tuple(self.tags),
            for_agent=self.for_agent,
            batch=batch,
            details=details,
        )


def provenance_of(record: RecordView) -> Mapping[str, Any]:
    provenance = record.details.get("import")
    return provenance if isinstance(provenance, dict) else {}
