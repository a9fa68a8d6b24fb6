"""A Portable AI Memory 1.0 store.

Inside `memories` there is no null, and `status` and `tags` are always written. The reference SDK
checksums its own serialisation and not the file's, and only then do the two agree.
"""

import json
import re
import unicodedata
import uuid
from collections.abc import Collection, Iterator, Sequence

from sync.pam_hashes import checksum, content_hash
from vault import __version__
from vault.model.presentation import Json
from vault.model.record import Kind, Origin, Record, Status
from vault.model.times import format_optional, format_time

_TYPES: dict[Kind, str] = {
    "fact": "fact",
    "preference": "preference",
    "correction": "preference",
    "relationship": "relationship",
    "personal": "identity",
    "goal": "goal",
    "instruction": "instruction",
    "constraint": "instruction",
    "decision": "project",
    "task": "project",
    "milestone": "project",
    "handoff": "project",
    "event": "context",
    "summary": "context",
    "lesson": "context",
}
_ENDED: dict[Status, str] = {
    "superseded": "superseded",
    "expired": "deprecated",
    "revoked": "retracted",
    "rejected": "retracted",
    "completed": "archived",
}
_METHODS: dict[Origin, str] = {
    "owner": "manual",
    "user_stated": "explicit_user_input",
    "inferred": "llm_inference",
    "tool": "llm_inference",
    "imported": "api_export",
}


def write(records: Sequence[Record], now: int) -> bytes:
    ids = {each.id for each in records}
    memories = [_memory(each, ids, now) for each in records]
    release = re.match(r"\d+\.\d+\.\d+", __version__)
    store = {
        "schema": "portable-ai-memory",
        "schema_version": "1.0",
        "export_id": str(uuid.uuid4()),
        "export_date": format_time(now),
        "exported_by": release and f"memvault/{release[0]}",
        "export_type": "full",
        "owner": {"id": "owner"},
        "memories": memories,
        "relations": [each for record in records for each in _relations(record, ids)],
        "integrity": {
            "canonicalization": "RFC8785",
            "checksum": checksum(memories),
            "total_memories": len(memories),
        },
    }
    return (json.dumps(_without_nulls(store), ensure_ascii=False, indent=2) + "\n").encode()


def _memory(record: Record, ids: Collection[str], now: int) -> Json:
    status = record.status_at(now)
    # What grants nothing here must not look as if it were in force elsewhere.
    is_inert = (
        record.held
        or record.kind == "approval"
        or (record.layer == "policy" and not record.confirmed)
    )
    was_edited = record.parent_revision is not None and record.revised_at >= record.created_at
    memory = {
        "id": record.id,
        "type": _TYPES.get(record.kind, "custom"),
        "custom_type": None if record.kind in _TYPES else record.kind,
        "status": _ENDED.get(status, "archived" if is_inert else "active"),
        "content": record.text,
        "content_hash": content_hash(record.text),
        "tags": list(dict.fromkeys(filter(None, map(_tag, record.tags)))),
        "confidence": {"initial": record.confidence, "current": record.confidence},
        "temporal": {
            "created_at": format_time(record.created_at),
            "updated_at": format_time(record.revised_at) if was_edited else None,
            "valid_until": format_optional(record.expires_at),
            "superseded_by": record.superseded_by if record.superseded_by in ids else None,
        },
        "provenance": {"platform": "memvault", "extraction_method": _METHODS[record.origin]},
        "metadata": {
            "memvault": {
                "kind": record.kind,
                "status": status,
                "held": record.held,
                "confirmed": record.confirmed,
                "source": record.source,
                "project": record.project,
                "key": record.key,
                "for_agent": record.for_agent,
                "sensitivity": record.sensitivity,
                "speaker": record.speaker,
                "conversation": record.conversation,
                "occurred_at": format_time(record.occurred_at),
                "tags": list(record.tags),
            }
        },
    }
    return _without_nulls(memory)


def _relations(record: Record, ids: Collection[str]) -> Iterator[Json]:
    links = [("derived_from", each) for each in dict.fromkeys(record.derived_from)]
    if record.supersedes and not record.held and record.status != "rejected":
        links.append(("supersedes", record.supersedes))
    for relation, target in links:
        if target in ids:
            yield {
                "id": f"{record.id}-{relation}-{target}",
                "from": record.id,
                "to": target,
                "type": relation,
                "created_at": format_time(record.created_at),
            }


def _tag(tag: str) -> str:
    """PAM allows only lower-case ASCII. The metadata keeps each tag as it was written."""
    plain = unicodedata.normalize("NFKD", tag).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_-]+", "-", plain).strip("-_")


def _without_nulls(fields: Json) -> Json:
    return {
        name: _without_nulls(value) if isinstance(value, dict) else value
        for name, value in fields.items()
        if value is not None
    }
