"""An agent's reads of its documents, by key and by range."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from memvault.types import DocumentPage, StoredDocument
from vault.model.documents import Document, Namespace
from vault.model.times import format_time
from vault.service.caller import Caller
from vault.service.documents.access import reading
from vault.service.vault import Vault
from vault.store.own_documents import LAST_CHARACTER

PAGE_BYTES = 4 * 1024 * 1024


@dataclass(frozen=True, kw_only=True)
class KeyRange:
    key: str | None
    prefix: str
    after: str | None
    """The last key of the page before."""
    reverse: bool
    until_suffix: str | None
    """The range ends with the first key that ends in this."""

    def bounds(self) -> tuple[str, str]:
        """No key holds a NUL, so a key and a NUL sort just after the key."""
        if self.key is not None:
            return self.key, self.key + "\0"
        first, end = self.prefix, self.prefix + LAST_CHARACTER * 2
        if self.after is None:
            return first, end
        return (
            (first, min(end, self.after)) if self.reverse else (max(first, self.after + "\0"), end)
        )


def read(
    vault: Vault, caller: Caller, labels: Sequence[str], keys: KeyRange, limit: int, *, values: bool
) -> DocumentPage:
    page: DocumentPage = {"items": [], "more": False, "version": 0}
    items, size = page["items"], 0
    with reading(vault, caller) as own:
        if (namespace := own.namespace(labels)) is None:
            return page
        page["version"] = namespace.changed_at
        with own.heads(namespace, *keys.bounds(), reverse=keys.reverse) as heads:
            for number, key, length, metadata in heads:
                if len(items) == limit or size >= PAGE_BYTES:
                    page["more"] = True
                    break
                if values:
                    items.append(present(namespace, own.load(namespace, number)))
                else:
                    items.append({"key": key, "size": length, "metadata": metadata})
                size += len(key) + len(metadata) + length * values
                if keys.until_suffix and key.endswith(keys.until_suffix):
                    break
    return page


def list_namespaces(vault: Vault, caller: Caller, prefix: Sequence[str]) -> list[list[str]]:
    with reading(vault, caller) as own:
        return [list(namespace.labels) for namespace in own.namespaces_under(prefix)]


def present(namespace: Namespace, document: Document) -> StoredDocument:
    return {
        "namespace": list(namespace.labels),
        "key": document.key,
        "size": len(document.value),
        "metadata": document.metadata,
        "format": document.format,
        "value": base64.b64encode(document.value).decode(),
        "created_at": format_time(document.created_at),
        "updated_at": format_time(document.updated_at),
    }
