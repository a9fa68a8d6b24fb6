"""The owner's methods for backups."""

import os
import tempfile
from pathlib import Path

from sync.backup.protocol import (
    BACKUP_NOW,
    BACKUP_OFF,
    BACKUP_SET,
    BACKUP_STATUS,
    BackupInfo,
    BackupStatus,
)
from sync.backup.worker import Backups
from vault.model.errors import VaultError
from vault.server.params import Params, Text
from vault.server.registry import Api, Call
from vault.service.vault import Vault

API = Api()


class Choose(Params):
    folder: Text


@API.for_owner(BACKUP_SET, gate="Choosing where backups go")
def set_folder(call: Call, params: Choose) -> BackupStatus:
    backups = call.vault.replica(Backups)
    backups.set_folder(call.caller, str(_prepared(call.vault, params.folder)))
    return backups.report()


@API.for_owner(BACKUP_OFF, gate="Turning backups off")
def turn_off(call: Call, params: Params) -> BackupStatus:
    backups = call.vault.replica(Backups)
    backups.set_folder(call.caller, None)
    return backups.report()


@API.for_owner(BACKUP_NOW)
def back_up(call: Call, params: Params) -> BackupInfo:
    return call.vault.replica(Backups).back_up(call.caller)


@API.for_owner(BACKUP_STATUS)
def status(call: Call, params: Params) -> BackupStatus:
    return call.vault.replica(Backups).report()


def _prepared(vault: Vault, given: str) -> Path:
    if not os.path.isabs(given):
        raise VaultError("invalid", "`folder` must be an absolute path.")
    folder = Path(os.path.realpath(given))
    if folder.is_relative_to(vault.home.folder):
        problem = "is inside the vault's own folder, and would be lost with it"
    elif os.path.exists(folder) and not os.path.isdir(folder):
        problem = "is a file"
    else:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            problem = f"cannot be written in ({error.strerror})"
        else:
            return folder
    raise VaultError("invalid", f"Nothing was changed: {folder} {problem}. Choose another folder.")
