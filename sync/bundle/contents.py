"""The files inside a bundle, and the shapes that only a bundle has."""

import json
from typing import Annotated, Any, Literal, NoReturn

from pydantic import BaseModel, Field

from sync.state.fields import Count, Hex32, Label, Portable, Time
from sync.state.records import PortableRecord
from sync.state.shapes import (
    DeviceKey,
    Fingerprint,
    FingerprintKey,
    PortableEvent,
    ProjectIdentity,
    Tombstone,
)
from vault.model.errors import VaultError

FORMAT = "memvault"
VERSION = 1

MANIFEST = "manifest.json"
MEMORIES = "memories.jsonl"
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
    version: Literal[1]
    created_at: Time
    generator: Label | None = Field(None, description="The program that wrote it.")
    projects: list[Label] | None = Field(None, description="Null if it holds the whole vault.")
    records: Annotated[Count, Field(description="The number of records in memories.jsonl.")]
    files: dict[str, Member] = Field(description="Every file but this one, by its path.")


class VaultFacts(Portable):
    """vault.json: what a restored vault needs besides its records."""

    devices: list[DeviceKey] = Field(default_factory=list)
    identities: list[ProjectIdentity] = Field(default_factory=list)
    excluded_projects: list[Label] = Field(default_factory=list)
    fingerprint_keys: list[FingerprintKey] = Field(default_factory=list, max_length=1000)
    fingerprints: list[Fingerprint] = Field(default_factory=list)


SCHEMAS: dict[str, type[BaseModel]] = {
    "manifest": Manifest,
    "record": PortableRecord,
    "event": PortableEvent,
    "tombstone": Tombstone,
    "vault": VaultFacts,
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
