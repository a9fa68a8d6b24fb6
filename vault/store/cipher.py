"""Open one SQLCipher connection, with the settings that durability and erasure rest on."""

import re
from pathlib import Path
from typing import Any, TypeAlias

import sqlcipher3

from vault.model.errors import VaultError

Connection: TypeAlias = Any
"""A `sqlcipher3.Connection`. The binding ships no types."""
Row: TypeAlias = tuple[Any, ...]
StorageError: type[Exception] = sqlcipher3.Error

_PRAGMAS = (
    "temp_store = MEMORY",
    "secure_delete = ON",
    "synchronous = FULL",
    "fullfsync = ON",
    "journal_size_limit = 16777216",
)


def connect(path: Path, key: str, cache_kib: int = 8192) -> Connection:
    """Open a file that exists. Only `init` makes one, so a lost vault is never replaced."""
    if not re.fullmatch("[0-9a-f]{64}", key):
        # SQLCipher would silently take anything else as a passphrase.
        raise ValueError("the database key must be 64 hex digits")
    connection = sqlcipher3.connect(
        f"{path.as_uri()}?mode=rw",
        uri=True,
        timeout=10,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=256,
    )
    try:
        connection.execute(f"PRAGMA key = \"x'{key}'\"")
        connection.execute("PRAGMA cipher_log_level = NONE")
        if connection.execute("PRAGMA cipher_status").fetchone() != ("1",):
            raise VaultError("unavailable", "SQLCipher is not encrypting. Reinstall memvault.")
        for pragma in (*_PRAGMAS, f"cache_size = -{cache_kib}"):
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


def explain(error: Exception) -> VaultError:
    """Say what a storage failure means to the person, and what to do about it."""
    name = getattr(error, "sqlite_errorname", "") or ""
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")):
        cause, reason = "The disk is full or refuses writes. Free some space", "disk_full"
    elif name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        cause, reason = "The vault's files cannot be written. Check the folder's mode", "read_only"
    elif name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        cause, reason = "Another program has vault.db open. Close it", "busy"
    elif name.startswith("SQLITE_IOERR"):
        cause, reason = "The disk reported an error. Check it with `memvault doctor`", "io_error"
    else:
        cause, reason = "The database may be damaged. Run `memvault check --repair`", "damaged"
    return VaultError(
        "unavailable", f"Nothing was changed. {cause}, then try again. ({error})", reason
    )
