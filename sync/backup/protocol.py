"""The `backup.*` methods, and what they return."""

from typing import TypedDict

from vault.protocol import Rpc


class BackupInfo(TypedDict):
    file: str
    made_at: str
    records: int
    documents: int
    bytes: int
    left_out: int
    """How many damaged records and documents it lacks."""


class BackupStatus(TypedDict):
    enabled: bool
    folder: str | None
    last_backup_at: str | None
    changed: bool
    """Whether the vault has changed since the newest backup."""
    items: list[BackupInfo]
    """The backups that are in the folder, newest first."""
    problems: list[str]


BACKUP_SET = Rpc[BackupStatus]("backup.set")
BACKUP_OFF = Rpc[BackupStatus]("backup.off")
BACKUP_NOW = Rpc[BackupInfo]("backup.now")
BACKUP_STATUS = Rpc[BackupStatus]("backup.status")
