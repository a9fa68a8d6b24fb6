"""A session of the OpenAI Agents SDK, in the vault. Install with `memvault[openai-agents]`."""

import asyncio
import json
from itertools import islice

from memvault.client import Client
from memvault.documents import (
    Documents,
    clear,
    delete,
    expect,
    json_text,
    put,
    retrying,
    to_completion,
    value_of,
)
from memvault.extras import requiring

with requiring("openai-agents"):
    from agents import SessionSettings, TResponseInputItem
    from agents.memory import SessionABC

__all__ = ["MemvaultSession"]


class MemvaultSession(SessionABC):
    """A transcript: items come back unchanged and in order. Brief an agent in its instructions."""

    def __init__(
        self, client: Client, session_id: str, *, session_settings: SessionSettings | None = None
    ) -> None:
        self.session_id = session_id
        self.session_settings = session_settings or SessionSettings()
        self._documents = Documents(client)

    @property
    def _namespace(self) -> tuple[str, str]:
        return "openai-session", self.session_id

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The last `limit` items, oldest first."""
        if limit is None and self.session_settings is not None:
            limit = self.session_settings.limit
        return await asyncio.to_thread(self._latest, None if limit is None or limit < 0 else limit)

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        values = (json_text(item).encode() for item in items)
        changes = [put(self._namespace, None, value, "json", series=True) for value in values]
        await to_completion(self._documents.write, changes)

    async def pop_item(self) -> TResponseInputItem | None:
        return await to_completion(retrying, self._pop)

    async def clear_session(self) -> None:
        await to_completion(self._documents.write, [clear(self._namespace)])

    def _latest(self, limit: int | None) -> list[TResponseInputItem]:
        page_size = min(limit, 1000) if limit else None
        newest_first = self._documents.scan(self._namespace, reverse=True, limit=page_size)
        return [json.loads(value_of(document)) for document in islice(newest_first, limit)][::-1]

    def _pop(self) -> TResponseInputItem | None:
        namespace = self._namespace
        page = self._documents.read(namespace, reverse=True, limit=1)
        if not page["items"]:
            return None
        last = page["items"][0]
        self._documents.write([expect(namespace, page["version"]), delete(namespace, last["key"])])
        item: TResponseInputItem = json.loads(value_of(last))
        return item
