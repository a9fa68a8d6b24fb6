"""Who is asking, for the length of one request."""

from dataclasses import dataclass, replace

from vault.model.errors import VaultError
from vault.model.record import OWNER
from vault.model.scope import EVERYTHING, Grant, Viewer
from vault.model.transitions import Party


@dataclass(frozen=True, kw_only=True)
class Caller:
    name: str
    """The `source` of what it writes, and the actor in the ledger."""
    party: Party
    viewer: Viewer = EVERYTHING
    grant: Grant = Grant()  # noqa: RUF009 - frozen
    passed_gate: bool = False

    @property
    def project(self) -> str | None:
        return self.viewer.project

    @property
    def is_owner(self) -> bool:
        return self.party == "owner"

    @property
    def reach(self) -> Viewer:
        """What it can name by id. For the owner, a project narrows searches but hides nothing."""
        if self.viewer.agent is None and not (self.viewer.shared or self.viewer.temporary):
            return EVERYTHING
        return self.viewer

    def in_project(self, project: str | None) -> "Caller":
        """Only for callers that may work in every project: the owner and imports."""
        return replace(self, viewer=replace(self.viewer, project=project))

    def require_gate(self, what: str) -> None:
        """An agent with a shell can run the owner's commands, but does not know the passphrase."""
        if not self.passed_gate:
            raise VaultError(
                "forbidden",
                f"{what} needs the vault's passphrase. Run this in a terminal, or set "
                "MEMVAULT_PASSPHRASE.",
                "passphrase_required",
            )

    def require_write(self) -> None:
        if self.viewer.temporary:
            raise VaultError(
                "forbidden",
                "Nothing was stored: this conversation is temporary. Carry on without memory.",
                "temporary",
            )
        if not self.grant.write:
            raise VaultError(
                "forbidden",
                f"The agent {self.name} is read-only. The owner can change that with "
                f"`memvault agent edit {self.name} --write`.",
                "read_only",
            )


THE_OWNER = Caller(name=OWNER, party="owner")
THE_VAULT = Caller(name="vault", party="vault")
"""The vault's own housekeeping."""


def importer(product: str, project: str | None = None) -> Caller:
    """Writes with origin `imported`, under the trust table's row for imports."""
    return Caller(name=f"import:{product}", party="import", viewer=Viewer(project=project))
