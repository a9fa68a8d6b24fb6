"""Exact storage: bytes under a namespace and a key, private to one agent in one project.

The framework adapters are built on this, and so can one for another framework be.
"""

import asyncio
import base64
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from memvault import limits
from memvault.client import Client
from memvault.errors import VaultError
from memvault.types import DocumentMatches, DocumentPage, StoredDocument

Labels = Sequence[str]
Change = dict[str, Any]
T = TypeVar("T")

_PART_BYTES = 6 * 1024 * 1024
_PAGE = 1000
_ATTEMPTS = 100


@dataclass(frozen=True)
class Documents:
    client: Client

    def write(self, changes: Sequence[Change]) -> None:
        """Apply all the changes durably, or none. A put's `value` is bytes."""
        sizes = [len(change.get("value", b"")) for change in changes]
        if max(sizes, default=0) > limits.DOCUMENT_BYTES:
            raise limits.document_too_large()
        if sum(sizes) > limits.WRITE_BYTES or len(changes) > limits.CHANGES_AT_ONCE:
            raise VaultError(
                "too_large",
                f"Nothing was stored: one write holds at most {limits.CHANGES_AT_ONCE:,} changes "
                "and 128 MiB. Send it in smaller parts.",
            )
        sent, room = [], _PART_BYTES
        for change in map(dict, changes):
            value = change.pop("value", b"")
            if len(value) > room:
                change["upload"] = self._upload(value)
            elif value:
                change["value"] = base64.b64encode(value).decode()
                room -= len(value)
            sent.append(change)
        if sent:
            self.client.call("documents.write", changes=sent)

    def read(self, namespace: Labels, **options: Any) -> DocumentPage:
        page: DocumentPage = self.client.call("documents.read", namespace=namespace, **options)
        return page

    def scan(self, namespace: Labels, **options: Any) -> Iterator[StoredDocument]:
        """Every page of a `read`."""
        after = None
        while True:
            page = self.read(namespace, after=after, **options)
            yield from page["items"]
            if not page["more"]:
                return
            after = page["items"][-1]["key"]

    def search(
        self, prefix: Labels, query: str | None, offset: int, expected: int
    ) -> Iterator[StoredDocument]:
        """Every document under `prefix`, best first. The first page has `expected` of them."""
        limit = max(1, min(expected, _PAGE))
        while True:
            page: DocumentMatches = self.client.call(
                "documents.search", prefix=prefix, query=query, offset=offset, limit=limit
            )
            yield from page["items"]
            if not page["more"]:
                return
            offset, limit = offset + len(page["items"]), min(limit * 8, _PAGE)

    def namespaces(self, prefix: Labels) -> list[list[str]]:
        return list(self.client.call("documents.namespaces", prefix=prefix)["items"])

    def _upload(self, value: bytes) -> str:
        name = os.urandom(12).hex()
        for start in range(0, len(value), _PART_BYTES):
            part = base64.b64encode(value[start : start + _PART_BYTES]).decode()
            self.client.call("documents.upload", upload=name, content=part)
        return name


def put(namespace: Labels, key: str | None, value: bytes, format: str, **options: Any) -> Change:
    """With no `key`, the document is appended."""
    change = {"op": "put", "namespace": namespace, "value": value, "format": format, **options}
    return change if key is None else change | {"key": key}


def delete(namespace: Labels, key: str) -> Change:
    return {"op": "delete", "namespace": namespace, "key": key}


def move(namespace: Labels, key: str, to: str) -> Change:
    return {"op": "move", "namespace": namespace, "key": key, "to": to}


def clear(namespace: Labels) -> Change:
    return {"op": "clear", "namespace": namespace}


def expect(namespace: Labels, version: int) -> Change:
    """Makes the write fail if the namespace has changed since a read gave `version`."""
    return {"op": "expect", "namespace": namespace, "version": version}


def value_of(document: StoredDocument) -> bytes:
    return base64.b64decode(document["value"])


def json_text(value: object) -> str:
    """With words as they are, so that the owner can read them. Only lone surrogates are escaped."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def retrying(attempt: Callable[[], T]) -> T:
    """Run a read and a write that `expect`s it again, while another writer comes between them."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return attempt()
        except VaultError as error:
            if error.reason != "conflict":
                raise
    return attempt()


async def to_completion(write: Callable[..., T], *arguments: Any) -> T:
    """Run in a thread. A cancelled caller waits for it, or a later write could overtake it."""
    running = asyncio.ensure_future(asyncio.to_thread(write, *arguments))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(asyncio.shield(running), return_exceptions=True)
        raise
