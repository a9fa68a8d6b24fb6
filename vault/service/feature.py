"""How optional parts, such as triage or sync, take part in the life of an open vault."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from vault.model.presentation import Json
from vault.model.record import Record
from vault.service.caller import Caller

if TYPE_CHECKING:
    from vault.service.change import Change
    from vault.service.vault import Vault


class Problem(NamedTuple):
    """A finding of `check` or `doctor`. It never holds a memory's text."""

    code: str
    message: str
    fix: str
    record: str | None = None


class Feature:
    """Made when the vault is unlocked and dropped when it locks. Override what you need."""

    def __init__(self, vault: "Vault") -> None:
        self.vault = vault

    def start(self) -> None:
        """Begin background work. Return quickly."""

    def stop(self) -> None:
        """End background work, and wait for it."""

    def stored(self, change: "Change", caller: Caller, record: Record) -> None:
        """A draft became a new record. Still inside its transaction."""

    def committing(self, change: "Change") -> None:
        """Last in every transaction. `change.touched` has each record before and after."""

    def committed(self, change: "Change") -> None:
        """After every commit, under the writer's lock: only take note, or wake a thread."""

    def project_moved(self, change: "Change", old: str, new: str) -> None:
        """A project was renamed, or merged into another."""

    def copies(self, records: Sequence[Record]) -> list[str]:
        """For the preview and receipt of forgetting: where else these records are kept."""
        return []

    def erased(self, ids: Sequence[str]) -> list[str]:
        """Remove the copies of erased records now. Returns, in words, what was out of reach."""
        return []

    def tidy(self) -> None:
        """Housekeeping, soon after unlocking and every ten minutes."""

    def status(self) -> Json:
        """Fields for `status`. Lists under `warnings` are joined."""
        return {}

    def problems(self) -> list[Problem]:
        """Findings for `check` and `doctor`."""
        return []
