"""A copy of a vault's folder signs in the original's name, until it gets one of its own."""

import secrets

from vault.model.errors import VaultError
from vault.service.vault import DEVICE_SALT, Vault, signers
from vault.store import spending
from vault.store.meta import set_value
from vault.store.salvage import begin_new_chain
from vault.store.verification import verify_ledger


def become_new_device(vault: Vault) -> None:
    """Its records stay as they are. Approvals stay with the original, so none is spent twice."""
    with vault.database.writer_lock:
        with vault.database.write() as connection:
            if verify_ledger(connection, vault.ledger, vault.sealer):
                raise VaultError(
                    "unavailable",
                    "This vault is a copy, and its ledger does not match its records. Run "
                    "`memvault check --repair`, then join again.",
                    "damaged",
                )
            set_value(connection, DEVICE_SALT, secrets.token_hex(16))
            _, ledger = signers(vault.keys, connection)
            begin_new_chain(connection, ledger, vault.now())
            spending.disown_all(connection)
        vault.ledger = ledger
