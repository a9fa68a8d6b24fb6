"""Make a retry safe: a request with a known `request_id` gets its first answer again."""

import json

from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.text import require_label
from vault.service.change import Change


class Retry:
    def __init__(self, change: Change, request_id: str | None, request: object) -> None:
        self._change = change
        self._id = request_id and require_label(request_id, "request_id")
        if self._id:
            described = repr((change.caller.project, request)).encode(errors="replace")
            self._mac = change.vault.sealer.seal(described)

    def earlier_reply(self) -> Json | None:
        if not self._id:
            return None
        row = self._change.connection.execute(
            "SELECT request_mac, reply FROM replies WHERE caller = ? AND request_id = ?",
            (self._change.caller.name, self._id),
        ).fetchone()
        if row is not None and row[0] != self._mac:
            raise VaultError(
                "invalid",
                "This `request_id` was used before with other parameters, so nothing was done. "
                "Use a new one for a new request.",
            )
        return None if row is None else dict(json.loads(row[1]))

    def keep(self, reply: Json) -> None:
        """`reply` outlives an erasure, so it must hold no text of a record."""
        if self._id:
            change = self._change
            change.connection.execute(
                "INSERT INTO replies VALUES (?, ?, ?, ?, ?)",
                (change.caller.name, self._id, self._mac, change.now, json.dumps(reply)),
            )
