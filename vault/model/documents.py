"""Documents: values that a framework stores under a namespace and a key, and gets back exactly."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from memvault import limits
from vault.model.errors import VaultError

_OVERHEAD_BYTES = 512
"""Counted for each document: about what its row, and its line in a bundle, add."""
_JSON_ESCAPES = re.compile(r'(?:\\+(?:u[0-9a-fA-F]{4}|[bfnrt"/]))+')


@dataclass(frozen=True, kw_only=True)
class Namespace:
    id: str
    agent: str
    project: str | None
    labels: tuple[str, ...]
    is_series: bool
    """Its documents make sense only together, as a thread's checkpoints or a session's items do."""
    changed_at: int
    """Grows with every write, so it is also the namespace's version."""
    number: int = 0
    documents: int = 0
    bytes: int = 0


@dataclass(frozen=True, kw_only=True)
class Document:
    key: str
    value: bytes
    format: str
    """`text`, `json` and `msgpack` are understood. Any other is the writer's own."""
    metadata: str = ""
    search_text: str = ""
    """What a search by meaning compares. Empty for a document that is not indexed."""
    created_at: int = 0
    updated_at: int = 0
    id: str | None = None
    """Stays through edits and moves, so that a tombstone also names the copies in backups."""
    number: int = 0

    def size_in(self, namespace: Namespace) -> int:
        texts = "".join((self.key, self.metadata, self.search_text, *namespace.labels))
        return len(self.value) + len(texts.encode()) + _OVERHEAD_BYTES


def require_limits(document: Document) -> None:
    if len(document.value) > limits.DOCUMENT_BYTES:
        raise limits.document_too_large()
    for name, text, most in (
        ("key", document.key, limits.DOCUMENT_KEY_BYTES),
        ("metadata", document.metadata, limits.DOCUMENT_METADATA_BYTES),
    ):
        if len(text.encode()) > most:
            raise VaultError(
                "too_large",
                f"Nothing was stored: a document's {name} is over the limit of {most:,} bytes. "
                "Shorten it.",
            )


def readable(document: Document) -> str:
    """The value as text for the owner. MessagePack gives its strings and numbers, one a line."""
    if document.format == "msgpack":
        with suppress(ValueError, TypeError, RecursionError):
            return "\n".join(_strings(_unpacked(document.value)))
    return document.value.decode(errors="replace")


def wording(document: Document) -> str:
    """All its words, for forgetting. JSON inside JSON, as in a tool call, is unescaped too."""
    parts = (document.key, document.metadata, document.search_text, readable(document))
    text = "\n".join(parts)
    # Both spellings: in a path such as C:\temp, the backslash is no escape.
    return f"{text}\n{_JSON_ESCAPES.sub(_unescaped, text)}" if "\\" in text else text


def _unescaped(escapes: re.Match[str]) -> str:
    return str(json.loads('"' + re.sub(r"\\+", r"\\", escapes[0]) + '"'))


def _unpacked(value: bytes) -> object:
    import msgpack

    return msgpack.unpackb(
        value,
        unicode_errors="replace",
        strict_map_key=False,
        object_pairs_hook=list,
        ext_hook=lambda _code, content: _extension(content),
    )


def _extension(content: bytes) -> object:
    """LangGraph packs each message and model as MessagePack inside an extension."""
    try:
        return _unpacked(content)
    except ValueError:
        return content


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, bytes):
        yield value.decode(errors="replace")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield str(value)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _strings(part)
