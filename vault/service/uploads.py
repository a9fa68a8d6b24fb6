"""Holds, in memory, the parts of a record or document that are too large for one request."""

import threading
from collections.abc import Callable

from vault.model.errors import VaultError
from vault.model.times import HOUR

_STAGED_BYTES = 512 * 1024 * 1024


class UploadStaging:
    def __init__(self, clock: Callable[[], int]) -> None:
        self._now = clock
        self._lock = threading.Lock()
        self._staged: dict[str, tuple[int, dict[str, bytearray]]] = {}

    def stage(self, conversation: str, name: str, content: bytes) -> None:
        with self._lock:
            _, parts = self._staged.pop(conversation, (0, {}))
            if len(content) + sum(map(len, parts.values())) > _STAGED_BYTES:
                raise VaultError(
                    "too_large",
                    "The attachments or documents of one write are over the limit of 512 MiB.",
                )
            parts.setdefault(name, bytearray()).extend(content)
            self._staged[conversation] = (self._now(), parts)

    def collect(self, conversation: str) -> dict[str, bytes]:
        with self._lock:
            _, parts = self._staged.pop(conversation, (0, {}))
        return {name: bytes(content) for name, content in parts.items()}

    def take(self, conversation: str, name: str) -> bytes | None:
        with self._lock:
            content = self._staged.get(conversation, (0, {}))[1].pop(name, None)
        return None if content is None else bytes(content)

    def drop_abandoned(self) -> None:
        """Drop what an interrupted import left."""
        recently = self._now() - HOUR // 6
        with self._lock:
            self._staged = {who: held for who, held in self._staged.items() if held[0] > recently}
