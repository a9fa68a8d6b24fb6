"""The internal socket methods of exports."""

from typing import Any, TypedDict

from vault.protocol import Internal


class Page(TypedDict):
    items: list[dict[str, Any]]
    cursor: str | None
    """Null on the last page."""


EXPORT_TOMBSTONES: Internal[Page] = Internal("export.tombstones")
