"""The two hashes of Portable AI Memory 1.0, for whoever reads or writes it."""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import rfc8785


def content_hash(content: str) -> str:
    normal = " ".join(unicodedata.normalize("NFC", content.strip().lower()).split())
    return f"sha256:{hashlib.sha256(normal.encode(errors='replace')).hexdigest()}"


def checksum(memories: Iterable[Mapping[str, Any]]) -> str:
    """Raises ValueError for a value that has no canonical form."""
    canonical = sorted((str(memory.get("id")), rfc8785.dumps(dict(memory))) for memory in memories)
    array = b"[" + b",".join(entry for _, entry in canonical) + b"]"
    return f"sha256:{hashlib.sha256(array).hexdigest()}"
