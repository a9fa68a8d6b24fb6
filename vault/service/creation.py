"""Making a new vault. Nothing else ever makes a key or a database."""

import os
import secrets

from vault.files import make_private_folder, write_atomically
from vault.home import Home
from vault.keys.slots import KeyFile
from vault.model.errors import VaultError
from vault.store.database import Database

_LONGEST_FOLDER = 480


def refuse_existing(home: Home) -> None:
    if home.has_vault:
        raise VaultError(
            "invalid",
            f"There is already a vault in {home.folder}, and it was left alone. For a second "
            "one, choose another folder with --home.",
            "vault_exists",
        )


def create_vault(home: Home, passphrase: str | None, use_keyring: bool) -> str:
    """Returns the recovery code."""
    refuse_existing(home)
    if len(os.fsencode(home.folder)) > _LONGEST_FOLDER:
        raise VaultError(
            "too_large",
            f"SQLite cannot open a database in a folder whose path is over {_LONGEST_FOLDER} "
            "bytes. Choose a shorter one with --home.",
        )
    make_private_folder(home.folder)
    key_file = KeyFile(home.keys)
    keys, recovery_code = key_file.create(passphrase, use_keyring)
    try:
        Database.create(home.database, keys.database_key)
        ensure_owner_token(home)
    except BaseException:
        # Nothing is stored yet, and half a vault would block the next `init`.
        for path in (*home.folder.glob("vault.db*"), home.keys):
            path.unlink(missing_ok=True)
        raise
    return recovery_code


def ensure_owner_token(home: Home) -> str:
    token = home.owner_token()
    if token is None:
        token = f"mvo_{secrets.token_urlsafe(32)}"
        write_atomically(home.owner_token_file, token.encode())
    return token
