"""The internal socket methods of exporting and restoring."""

from typing import Any, TypedDict

from vault.protocol import Internal


class Page(TypedDict):
    items: list[dict[str, Any]]
    cursor: str | None
    """Null on the last page."""


class DocumentsPage(TypedDict):
    items: list[dict[str, Any]]
    damaged: list[str]
    cursor: list[int] | None


class Restored(TypedDict):
    restored: int
    forgotten: int


RESTORE_DOCUMENTS: Internal[Restored] = Internal("bundle.restore_documents")
EXPORT_DOCUMENTS: Internal[DocumentsPage] = Internal("export.documents")
EXPORT_TOMBSTONES: Internal[Page] = Internal("export.tombstones")
