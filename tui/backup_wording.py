"""What the CLI and the TUI both say about backups."""

from pathlib import Path

from sync.backup.protocol import BackupInfo
from vault.home import Home
from vault.model.text import count_of

SUGGESTED_FOLDER = "~/memvault-backups"
HOW_BACKUPS_GO = (
    "A new one is made each day on which anything changed. Only your recovery code opens them, "
    "so be sure that you still have it."
)


def made(backup: BackupInfo) -> str:
    documents = f" and {count_of(backup['documents'], 'document')}" * bool(backup["documents"])
    return f"Backed up {count_of(backup['records'], 'record')}{documents} to {backup['file']}."


def same_disk_caution(folder: Path, home: Home) -> list[str]:
    if folder.stat().st_dev != home.folder.stat().st_dev:
        return []
    return ["That folder is on the vault's own disk. See that something copies it elsewhere."]
