"""The backup folder: add a generation to it, and delete those that can go."""

from dataclasses import replace
from pathlib import Path

from memvault.system.files import sync_folder
from sync.backup import catalog
from sync.backup.catalog import Catalog, Generation
from vault.model.errors import VaultError
from vault.model.times import DAY
from vault.service.caller import Caller
from vault.service.vault import Vault
from vault.store import exports
from vault.store.meta import LAST_BACKUP, set_value

_REMEMBERED = 200
"""A file that is gone may be on a disk that comes back, and must be deleted then."""


class BackupFolder:
    """One thread at a time may call `add` and `prune`."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def catalog(self) -> Catalog:
        with self._vault.database.read() as connection:
            return catalog.load(connection)

    def version(self) -> list[int]:
        with self._vault.database.read() as connection:
            return exports.content_version(connection)

    def is_due(self) -> bool:
        present = self.catalog().on_disk()
        if not present or present[-1].stale_since is not None or not present[-1].version:
            return True
        is_recent = 0 <= self._vault.now() - present[-1].made_at < DAY
        return not is_recent and present[-1].version != self.version()

    def add(self, caller: Caller) -> Generation:
        from sync.backup.writing import new_generation, write_backup

        vault = self._vault
        with vault.database.write() as connection, catalog.editing(connection) as listed:
            assert listed.folder is not None
            begun = new_generation(listed.folder, vault.now())
            listed.generations.append(begun)
            version = exports.content_version(connection)
        written = write_backup(vault, begun)
        size = begun.path.stat().st_size
        with vault.change(caller) as change, catalog.editing(change.connection) as listed:
            done = listed.generations[-1] = replace(
                listed.generations[-1],
                last_event=exports.last_event(change.connection),
                version=version,
                records=written.records,
                documents=written.documents,
                bytes=size,
                left_out=len(written.left_out),
            )
            change.note("export", f"backup, {written.records} records")
            set_value(change.connection, LAST_BACKUP, change.now)
        return done

    def prune(self) -> None:
        listed = self.catalog()
        if listed.folder is None or missing(listed.folder):
            return
        unfinished = [each for each in listed.in_folder() if each.last_event is None]
        for each in unfinished:
            each.unfinished_path.unlink(missing_ok=True)
        gone = {each.file for each in unfinished if not each.path.exists()}
        for each in catalog.surplus(listed.on_disk()):
            each.path.unlink()
            gone.add(each.file)
        if gone:
            sync_folder(Path(listed.folder))
            with self._vault.database.write() as connection, catalog.editing(connection) as listed:
                left = [each for each in listed.generations if each.file not in gone]
                listed.generations = left[-_REMEMBERED:]


def missing(folder: str) -> VaultError | None:
    """It is never created again: that would put backups where a disk should be plugged in."""
    if Path(folder).is_dir():
        return None
    return VaultError(
        "unavailable",
        f"The backup folder {folder} is missing, so no backup can be made. Bring it back, or "
        "choose another with `memvault backup set DIR`.",
        "backup_folder_missing",
    )


def unwritable(folder: str, error: OSError) -> VaultError:
    return VaultError(
        "unavailable",
        f"The backup to {folder} failed: {error.strerror}. The earlier ones are untouched. A "
        "backup needs room there and on the vault's disk. Then run `memvault backup now`.",
        "backup_unwritable",
    )
