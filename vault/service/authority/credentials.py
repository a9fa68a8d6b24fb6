"""Credentials: a name in the database, and a value in the OS keyring and nowhere else."""

import re
import secrets
from contextlib import suppress

from vault.model.draft import refuse_secrets
from vault.model.errors import VaultError
from vault.service.caller import Caller
from vault.service.vault import Vault
from vault.store import credentials as table

VALUE_BYTES = 8 * 1024

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def require_name(name: str, field: str = "name") -> str:
    """Names go into the ledger for good, so a value pasted in a name's place is refused."""
    refuse_secrets(name, field)
    if not _NAME.fullmatch(name):
        raise VaultError(
            "invalid",
            f"`{field}` must be 1 to 64 letters, digits, dots, dashes or underscores, and start "
            "with a letter or digit. Choose another.",
        )
    return name


def set_credential(vault: Vault, owner: Caller, name: str, value: str) -> bool:
    """Returns whether it replaced a value. Its allowed uses stay as they are."""
    require_name(name)
    if not value.strip():
        raise VaultError("invalid", "The value is empty. Give it at the prompt or on stdin.")
    if len(value.encode()) > VALUE_BYTES:
        raise VaultError("too_large", "The value is over the limit of 8 KiB. Nothing was stored.")
    keyring = vault.key_file.keyring
    with vault.keyring_lock:
        old = _entry_of(vault, name)
        if old is not None and _has_uses(vault, name):
            owner.require_gate("Replacing a credential that agents may use")
        # A new entry each time, so that a failure on the way leaves the old value whole.
        entry = f"credential/{name}/{secrets.token_hex(4)}"
        keyring.set(entry, value)
        try:
            with vault.change(owner) as change:
                table.save(change.connection, name, entry, change.now)
                change.note("set_secret", name)
        except VaultError:
            with suppress(VaultError):
                keyring.delete(entry)
            raise
        if old is not None:
            _delete_replaced(vault, old)
    return old is not None


def remove_credential(vault: Vault, owner: Caller, name: str, *, force: bool) -> bool:
    """Returns whether the value is gone too. With `force`, a keyring out of reach is passed by."""
    with vault.keyring_lock:
        entry, value_removed = require_entry(vault, name), True
        try:
            vault.key_file.keyring.delete(entry)
        except VaultError as error:
            if not force:
                hint = "Nothing was removed; --force removes the name and leaves the value."
                raise VaultError(error.code, f"{error.message} {hint}", error.reason) from None
            value_removed = False
        with vault.change(owner) as change:
            table.delete(change.connection, name)
            change.note("remove_secret", name)
    return value_removed


def read_value(vault: Vault, name: str) -> str:
    value = vault.key_file.keyring.get(require_entry(vault, name))
    if value is None:
        raise VaultError(
            "unavailable",
            f"The OS keyring no longer holds {name}. The owner can store it again with "
            f"`memvault secret set {name}`.",
            "keyring_entry_missing",
        )
    return value


def require_entry(vault: Vault, name: str) -> str:
    entry = _entry_of(vault, name)
    if entry is None:
        raise VaultError("not_found", "There is no such credential. See `memvault secret list`.")
    return entry


def is_known(vault: Vault, name: str) -> bool:
    return _entry_of(vault, name) is not None


def _entry_of(vault: Vault, name: str) -> str | None:
    with vault.database.read() as connection:
        return table.keyring_entry(connection, name)


def _has_uses(vault: Vault, name: str) -> bool:
    with vault.database.read() as connection:
        return bool(table.uses(connection, name))


def _delete_replaced(vault: Vault, entry: str) -> None:
    try:
        vault.key_file.keyring.delete(entry)
    except VaultError as error:
        raise VaultError(
            error.code,
            f"The new value is stored, but the old one is still in the OS keyring. Delete the "
            f"entry that ends in {entry} in your password manager.",
            error.reason,
        ) from None
