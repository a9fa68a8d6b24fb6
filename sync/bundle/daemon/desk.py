"""What the daemon keeps between the requests of an import, and what it says of backups."""

import threading

from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.times import HOUR, format_optional
from vault.service.feature import Feature
from vault.service.vault import Vault
from vault.store.meta import get_value

LAST_BACKUP = "last_backup_at"
"""A meta value: when the whole vault was last exported as a bundle."""

_STAGED_BYTES = 512 * 1024 * 1024


class BundleDesk(Feature):
    """Holds, in memory, the parts of a record that are too large for one request."""

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault)
        self._lock = threading.Lock()
        self._staged: dict[str, tuple[int, dict[str, bytearray]]] = {}

    def stage(self, conversation: str, name: str, content: bytes) -> None:
        with self._lock:
            _, parts = self._staged.pop(conversation, (0, {}))
            if len(content) + sum(map(len, parts.values())) > _STAGED_BYTES:
                raise VaultError(
                    "too_large", "One record's attachments are over the limit of 512 MiB."
                )
            parts.setdefault(name, bytearray()).extend(content)
            self._staged[conversation] = (self.vault.now(), parts)

    def collect(self, conversation: str) -> dict[str, bytes]:
        with self._lock:
            _, parts = self._staged.pop(conversation, (0, {}))
        return {name: bytes(content) for name, content in parts.items()}

    def tidy(self) -> None:
        """Drop what an interrupted import left."""
        recently = self.vault.now() - HOUR // 6
        with self._lock:
            self._staged = {who: held for who, held in self._staged.items() if held[0] > recently}

    def status(self) -> Json:
        with self.vault.database.read() as connection:
            return {LAST_BACKUP: format_optional(get_value(connection, LAST_BACKUP))}
