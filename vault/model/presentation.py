"""A record as programs receive it. These field names are part of the protocol."""

from typing import Any

from memvault import types
from vault.model.record import RecordView
from vault.model.times import format_optional, format_time

Json = dict[str, Any]


def present(record: RecordView, now: int) -> types.Record:
    return {
        "id": record.id,
        "text": record.text,
        "kind": record.kind,
        "layer": record.layer,
        "status": record.status_at(now),
        "held": record.held,
        "hidden": record.hidden,
        "forget_requested": record.forget_requested,
        "disputed": record.disputed,
        "confirmed": record.confirmed,
        "role": record.role(now),
        "origin": record.origin,
        "source": record.source,
        "project": record.project,
        "for_agent": record.for_agent,
        "key": record.key,
        "confidence": record.confidence,
        "sensitivity": record.sensitivity,
        "tags": list(record.tags),
        "speaker": record.speaker,
        "conversation": record.conversation,
        "quote": record.quote,
        "stated": record.stated,
        "doubted_by": record.doubted_by,
        "created_at": format_time(record.created_at),
        "occurred_at": format_time(record.occurred_at),
        "expires_at": format_optional(record.deadline),
        "ended_at": format_optional(record.ended_at),
        "revised_at": format_time(record.revised_at),
        "revised_by": record.revised_by,
        "policy_version": record.policy_version,
        "supersedes": record.supersedes,
        "superseded_by": record.superseded_by,
        "derived_from": list(record.derived_from),
        "attachments": [
            {"name": each.name, "size": each.size, "sha256": each.sha256}
            for each in record.attachments
        ],
        "batch": record.batch,
        "details": dict(record.details),
    }
