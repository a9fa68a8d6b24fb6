"""Deleting a vault. Its folder may be one that the owner also keeps other things in."""

from contextlib import suppress

from memvault.system.locks import try_lock
from vault.home import Home
from vault.model.errors import VaultError

# The key comes first: without it, whatever an interruption leaves cannot be read.
_FILES = (
    "keys.json", ".keys.json.*.tmp", "vault.db*", "repairing.db*", "before-repair/*/*",
    "owner.token", "agents/*.token", "clients/*.json", "daemon.log*", "locked", "session-bus",
    "theme", "old-daemon",
)  # fmt: skip
_LOCKS = ("keys.lock", "start.lock", "daemon.lock")
_FOLDERS = ("before-repair/*", "before-repair", "agents", "clients")


def delete_vault(home: Home) -> list[str]:
    """Returns the names in its folder that are not the vault's, and so were left."""
    lock = try_lock(home.daemon_lock, patience=2)
    if lock is None:
        raise VaultError(
            "unavailable", "The vault stays: a client started its daemon again. Quit your clients."
        )
    try:
        for pattern in _FILES:
            for file in home.folder.glob(pattern):
                file.unlink()
        home.socket.unlink(missing_ok=True)
    finally:
        lock.release()
    for name in _LOCKS:
        (home.folder / name).unlink(missing_ok=True)
    for folder in [*(it for pattern in _FOLDERS for it in home.folder.glob(pattern)), home.folder]:
        with suppress(OSError):
            folder.rmdir()
    return sorted(each.name for each in home.folder.glob("*"))
