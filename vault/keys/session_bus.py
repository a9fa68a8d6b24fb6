"""Finding the owner's D-Bus session, which a scrubbed environment does not name.

MCP clients start their servers with a handful of variables, and the daemon inherits that. So the
address at which the keyring was last reached is kept in the vault's folder. It is no secret.
"""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from memvault.system.folders import runtime_folder
from vault.files import write_atomically

_VARIABLE = "DBUS_SESSION_BUS_ADDRESS"
_FILE_NAME = "session-bus"


def bus_addresses(folder: Path | None) -> list[str]:
    """Where to look, in order: the environment, the remembered address, the per-user bus."""
    candidates = (os.environ.get(_VARIABLE), folder and _remembered(folder), _per_user_bus())
    return list(dict.fromkeys(address for address in candidates if address))


def remember_bus(folder: Path, address: str | None = None) -> None:
    """Note `address`, or else this process's own bus, for processes that were not told one."""
    address = address or os.environ.get(_VARIABLE)
    if address and address != _remembered(folder):
        # Only a hint: a full disk must not stop the vault from unlocking.
        with suppress(OSError):
            write_atomically(folder / _FILE_NAME, os.fsencode(address))


def _remembered(folder: Path) -> str | None:
    try:
        return os.fsdecode((folder / _FILE_NAME).read_bytes()).strip()
    except OSError:
        return None


def _per_user_bus() -> str | None:
    folder = runtime_folder()
    path = f"{folder}/bus"
    return f"unix:path={quote(path)}" if folder and os.path.exists(path) else None
