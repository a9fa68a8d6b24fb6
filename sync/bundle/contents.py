"""The files inside a bundle, and the shapes that only a bundle has."""

import json
from typing import Annotated, Any, Literal, NoReturn

from pydantic import AfterValidator, BaseModel, Field

from sync.state.fields import Count, Hex32, Id, Label, Portable, Time
from sync.state.records import PortableRecord
from sync.state.shapes import (
    DeviceKey,
    Fingerprint,
    FingerprintKey,
    PortableEvent,
    ProjectIdentity,
    Tombstone,
)
from vault.model.documents import Document, Namespace, require_limits
from vault.model.errors import VaultError
from vault.model.text import require_storable
from vault.server.params import decode_base64

FORMAT = "memvault"
VERSION = 2

MANIFEST = "manifest.json"
MEMORIES = "memories.jsonl"
DOCUMENTS = "documents.jsonl"
EVENTS = "events.jsonl"
TOMBSTONES = "tombstones.jsonl"
VAULT = "vault.json"
ATTACHMENTS = "attachments/"

LINE_BYTES = 64 * 1024 * 1024
TOMBSTONES_AT_ONCE = 20_000
"""In one request. Many, because each commit that erases also rewrites the database."""

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Member(Portable):
    size: Count
    sha256: Hex32


class Manifest(Portable):
    """manifest.json: what a bundle is, and every other file in it."""

    format: Literal["memvault"]
    version: Literal[1, 2]
    created_at: Time
    generator: Label | None = Field(None, description="The program that wrote it.")
    projects: list[Label] | None = Field(None, description="Null if it holds the whole vault.")
    records: Annotated[Count, Field(description="The number of records in memories.jsonl.")]
    documents: Annotated[Count, Field(description="The number in documents.jsonl.")] = 0
    files: dict[str, Member] = Field(description="Every file but this one, by its path.")


class VaultFacts(Portable):
    """vault.json: what a restored vault needs besides its records."""

    devices: list[DeviceKey] = Field(default_factory=list)
    identities: list[ProjectIdentity] = Field(default_factory=list)
    excluded_projects: list[Label] = Field(default_factory=list)
    fingerprint_keys: list[FingerprintKey] = Field(default_factory=list, max_length=1000)
    fingerprints: list[Fingerprint] = Field(default_factory=list)


Storable = Annotated[str, AfterValidator(lambda text: require_storable(text, "text"))]


class PortableDocument(Portable):
    """A framework's value, with the namespace that it is in."""

    agent: Label
    project: Label | None = None
    namespace: list[Storable] = Field(min_length=1)
    namespace_id: Id
    namespace_changed_at: Time
    series: bool = Field(False, description="The namespace's documents make sense only together.")
    id: Id | None = Field(None, description="Null in a series.")
    key: Storable
    format: Label = "bytes"
    metadata: Storable = ""
    search_text: Storable = ""
    created_at: Time
    updated_at: Time
    value: str = Field(description="The bytes, in base64.")

    def as_namespace(self) -> Namespace:
        return Namespace(
            id=self.namespace_id,
            agent=self.agent,
            project=self.project,
            labels=tuple(self.namespace),
            is_series=self.series,
            changed_at=self.namespace_changed_at,
        )

    def as_document(self) -> Document:
        if self.series == (self.id is not None):
            raise VaultError("invalid", "`id` must be null in a series, and only there.")
        document = Document(
            id=self.id,
            key=self.key,
            value=decode_base64(self.value, "value"),
            format=self.format,
            metadata=self.metadata,
            search_text=self.search_text,
            created_at=self.created_at,
            updated_at=self.updated_at,
        )
        require_limits(document)
        return document


SCHEMAS: dict[str, type[BaseModel]] = {
    "manifest": Manifest,
    "record": PortableRecord,
    "event": PortableEvent,
    "tombstone": Tombstone,
    "vault": VaultFacts,
    "document": PortableDocument,
}
"""Published as assets/schemas/NAME.schema.json."""


def from_json(text: str | bytes) -> Any:
    try:
        return json.loads(text, parse_constant=_not_json)
    except RecursionError:
        raise VaultError("too_large", "It is nested too deeply.") from None
    except ValueError:
        raise VaultError("invalid", "It is not valid JSON in UTF-8.") from None


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)
