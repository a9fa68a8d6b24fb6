"""Records as rows, and the seal that shows whether a row is as the vault wrote it."""

import hashlib
import hmac
import json
from dataclasses import asdict, replace
from typing import Any

from vault.model.record import CONTENT_FIELDS, STANDING_FIELDS, AnyRecord, Attachment, Record
from vault.model.text import loose_form
from vault.store.cipher import Row

SEALED_COLUMNS = ("id", *CONTENT_FIELDS, *STANDING_FIELDS)
"""Seals cover these in this order. A migration that changes them must seal every row again."""
SELECTED = ", ".join((*SEALED_COLUMNS, "number", "salt", "seal", "doubted_by", "disputed"))

_FLAGS = ("isolated", "held", "hidden", "forget_requested", "confirmed")
_SEALED = len(SEALED_COLUMNS)
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


def to_columns(record: Record) -> dict[str, Any]:
    columns = {name: getattr(record, name) for name in SEALED_COLUMNS}
    for flag in _FLAGS:
        columns[flag] = int(columns[flag])
    columns["confidence"] = abs(float(record.confidence))
    columns["tags"] = _to_json(record.tags) if record.tags else "[]"
    columns["derived_from"] = _to_json(record.derived_from) if record.derived_from else "[]"
    columns["attachments"] = _to_json([asdict(each) for each in record.attachments])
    columns["details"] = _to_json(dict(record.details)) if record.details else "{}"
    return columns


def to_record(row: Row, record_class: type[AnyRecord]) -> AnyRecord:
    """Read a row of the `SELECTED` columns."""
    values = _decode(dict(zip(SEALED_COLUMNS, row, strict=False)))
    return record_class(**values, number=row[_SEALED], doubted_by=row[-2], disputed=bool(row[-1]))


def content_json(record: Record) -> str:
    columns = to_columns(record)
    return _to_json({name: columns[name] for name in CONTENT_FIELDS})


def with_content(record: AnyRecord, content: str) -> AnyRecord:
    """The record as it read in the revision that `content_json` wrote."""
    return replace(record, **_decode(json.loads(content)))


def text_hash(text: str) -> int:
    digest = hashlib.blake2b(loose_form(text).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def digest_of(salt: bytes, values: Row) -> bytes:
    return hashlib.sha256(salt + _to_json(values).encode()).digest()


def row_digest(row: Row) -> bytes:
    return digest_of(row[_SEALED + 1], row[:_SEALED])


class Sealer:
    """Its key is not in the database, so holding the database key is not enough to forge a row."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def seal(self, message: bytes) -> bytes:
        return hmac.digest(self._key, message, "sha256")[:16]

    def seal_revision(self, record_id: str, stamp: str, content: str) -> bytes:
        return self.seal(f"revision\n{record_id}\n{stamp}\n{content}".encode())

    def is_intact(self, row: Row) -> bool:
        try:
            return hmac.compare_digest(self.seal(row_digest(row)), row[_SEALED + 2])
        except TypeError:
            return False


def _decode(values: dict[str, Any]) -> dict[str, Any]:
    for flag in _FLAGS:
        if flag in values:
            values[flag] = bool(values[flag])
    for name in ("tags", "derived_from"):
        values[name] = () if values[name] == "[]" else tuple(json.loads(values[name]))
    files, details = values["attachments"], values["details"]
    values["attachments"] = (
        () if files == "[]" else tuple(Attachment(**each) for each in json.loads(files))
    )
    values["details"] = {} if details == "{}" else json.loads(details)
    return values
