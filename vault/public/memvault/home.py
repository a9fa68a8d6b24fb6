"""Where a vault's files are.

A hook loads this before every tool call, and `pathlib` takes as long to import as the rest of the
hook. So what a hook needs works on plain strings, and a `Path` is made only when asked for.
"""

from __future__ import annotations

import os

from memvault.errors import VaultError
from memvault.system.folders import data_folder, real_path
from memvault.system.transport import socket_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


class _Inside:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, home: Home, _owner: object) -> Path:
        return _as_path(home.path, self._name)


class Home:
    folder = _Inside("")
    database = _Inside("vault.db")
    keys = _Inside("keys.json")
    log = _Inside("daemon.log")
    daemon_lock = _Inside("daemon.lock")
    start_lock = _Inside("start.lock")
    old_daemon_marker = _Inside("old-daemon")
    locked_marker = _Inside("locked")
    owner_token_file = _Inside("owner.token")
    tokens = _Inside("agents")
    repairing = _Inside("repairing.db")
    originals = _Inside("before-repair")

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        chosen = folder or os.environ.get("MEMVAULT_HOME")
        self.path = real_path(os.path.expanduser(chosen or f"{data_folder()}/memvault"))

    @property
    def is_default(self) -> bool:
        """Whether a process with a scrubbed environment would find this folder by itself."""
        return self.path == real_path(f"{data_folder(use_environment=False)}/memvault")

    @property
    def has_vault(self) -> bool:
        return any(os.path.exists(f"{self.path}/{name}") for name in ("keys.json", "vault.db"))

    @property
    def socket(self) -> Path:
        """There while a daemon listens, and after one has died."""
        return _as_path(socket_file(self.path))

    def require_vault(self) -> None:
        if not self.has_vault:
            if os.path.isdir(self.path):
                os.listdir(self.path)  # Raises if it is another user's, and may well hold a vault.
            raise VaultError(
                "unavailable",
                f"There is no vault in {self.path}. Create one with `memvault init`.",
                "no_vault",
            )

    def agent_token_file(self, name: str) -> Path:
        return self.tokens / f"{name}.token"

    def agent_token(self, name: str) -> str | None:
        is_plain = os.path.basename(name) == name and "\0" not in name
        return _read_token(f"{self.path}/agents/{name}.token") if is_plain else None

    def owner_token(self) -> str | None:
        return _read_token(self.owner_token_file)


def _as_path(*parts: str) -> Path:
    from pathlib import Path

    return Path(*parts)


def _read_token(path: str | Path) -> str | None:
    try:
        with open(path, "rb") as file:
            return file.read().decode().strip() or None
    except (OSError, UnicodeError):
        return None
