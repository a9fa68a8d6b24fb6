"""Where a vault's files are. Every client imports this, so it stays quick to load."""

import os
import sys
from pathlib import Path

from memvault.errors import VaultError

# macOS allows 103 bytes in a socket's path, and Linux 107.
_LONGEST_SOCKET_PATH = 100


class Home:
    def __init__(self, folder: "str | os.PathLike[str] | None" = None) -> None:
        chosen = folder or os.environ.get("MEMVAULT_HOME")
        self.folder = (
            Path(chosen).expanduser() if chosen else _data_folder(os.environ.get("XDG_DATA_HOME"))
        ).resolve()
        self.database = self.folder / "vault.db"
        self.keys = self.folder / "keys.json"
        self.log = self.folder / "daemon.log"
        self.daemon_lock = self.folder / "daemon.lock"
        self.start_lock = self.folder / "start.lock"
        self.locked_marker = self.folder / "locked"
        self.owner_token_file = self.folder / "owner.token"
        self.tokens = self.folder / "agents"
        self.originals = self.folder / "before-repair"

    @property
    def is_default(self) -> bool:
        """Whether a process with a scrubbed environment would find this folder by itself."""
        return self.folder == _data_folder(None).resolve()

    @property
    def has_vault(self) -> bool:
        return self.keys.exists() or self.database.exists()

    @property
    def socket(self) -> Path:
        """Derived from the folder alone: agent clients pass on almost no environment."""
        inside = self.folder / "vault.sock"
        if len(os.fsencode(inside)) <= _LONGEST_SOCKET_PATH:
            return inside
        import hashlib

        name = hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:24]
        return Path(f"/tmp/memvault-{os.getuid()}/{name}.sock")

    def require_vault(self) -> None:
        if not self.has_vault:
            raise VaultError(
                "unavailable",
                f"There is no vault in {self.folder}. Create one with `memvault init`.",
                "no_vault",
            )

    def agent_token_file(self, name: str) -> Path:
        return self.tokens / f"{name}.token"

    def agent_token(self, name: str) -> str | None:
        return None if "/" in name or "\0" in name else _read_token(self.agent_token_file(name))

    def owner_token(self) -> str | None:
        return _read_token(self.owner_token_file)


def _read_token(path: Path) -> str | None:
    try:
        return path.read_bytes().decode().strip() or None
    except (OSError, UnicodeError):
        return None


def _data_folder(xdg_data_home: str | None) -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "memvault"
    return Path(xdg_data_home or Path.home() / ".local" / "share") / "memvault"
