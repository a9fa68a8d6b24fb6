"""A bundle's tar and its lines, below the encryption and the checksums."""

from contextlib import suppress

from sync.bundle.contents import from_json, to_json
from sync.bundle.reading import verify
from sync.plain import markdown, pam, table
from sync.state.records import dump_record, load_record
from tests.support.bundles import MADE, jsonl, tar_of, with_manifest
from vault.model.errors import VaultError

_RECORD = {
    "id": "r1",
    "text": "The kiln cools for nine hours",
    "kind": "task",
    "created_at": MADE,
    "expires_at": MADE,
    "project": "kite",
    "tags": ["ops"],
    "confidence": 0.5,
    "details": {"file": "notes.md"},
    "revisions": [{"text": "The kiln cools", "created_at": "2020-01-01T00:00:00+02:00"}],
}
SEEDS = [jsonl([_RECORD]), tar_of(with_manifest({"memories.jsonl": jsonl([_RECORD])}))[:3072]]


def run(data):
    for tar in (data, tar_of(with_manifest({"memories.jsonl": data}))):
        with suppress(VaultError):
            for memory in verify(tar).memories:
                # Whatever is let in must be able to leave again.
                entry = load_record(from_json(bytes(memory.line)))
                to_json(dump_record(entry)).encode()
                for plain in (markdown, pam, table):
                    plain.write([entry.record], 0)
