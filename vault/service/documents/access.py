"""Who may use documents."""

from contextlib import AbstractContextManager

from vault.model.errors import VaultError
from vault.service.caller import Caller
from vault.service.vault import Vault
from vault.store import own_documents
from vault.store.own_documents import OwnDocuments


def require_private(caller: Caller) -> None:
    """A refusal, because an empty answer would make a framework start its thread afresh."""
    if caller.viewer.shared or caller.viewer.temporary:
        raise VaultError(
            "forbidden",
            "A temporary or shared conversation cannot use documents. Give the adapter a client "
            "of its own, or use the framework's in-memory class.",
            "temporary" if caller.viewer.temporary else "shared",
        )


def reading(vault: Vault, caller: Caller) -> AbstractContextManager[OwnDocuments]:
    require_private(caller)
    return own_documents.reading(vault.database, vault.sealer, caller.viewer)
