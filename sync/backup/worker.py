"""Backups inside the daemon: a thread that makes one when it is due, and after a forget."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress

from sync.backup import catalog, forgetting
from sync.backup.catalog import Catalog, Generation
from sync.backup.folder import BackupFolder, missing, unwritable
from sync.backup.protocol import BackupInfo, BackupStatus
from vault.bug_log import log_bug
from vault.model.errors import VaultError
from vault.model.record import RecordView
from vault.model.text import count_of
from vault.model.times import HOUR, format_time
from vault.protocol.daemon import ReplicaStatus
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.vault import Vault

_FIRST_LOOK_SECONDS = 5
_LOOK_SECONDS = 30
_FORGET_WAITS_SECONDS = 20
_STOP_WAITS_SECONDS = 15
_RETRY_AFTER = HOUR
"""A failed attempt can fill the disk for a while, so it is not repeated at every look."""

log = logging.getLogger(__name__)


class Backups:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._folder = BackupFolder(vault)
        self._working = threading.Lock()
        """Always taken before the database's writer lock."""
        self._stopping = threading.Event()
        self._failure: VaultError | None = None
        self._failed_at = 0

    def start(self) -> None:
        threading.Thread(target=self._run, name="backup", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        # A write to a dead network drive may never return.
        if self._working.acquire(timeout=_STOP_WAITS_SECONDS):
            self._working.release()

    def set_folder(self, caller: Caller, folder: str | None) -> None:
        """None turns backups off. Those that were made stay where they are."""
        with self._vault.change(caller) as change, catalog.editing(change.connection) as listed:
            listed.folder = folder
            change.note("configure", "backups")
        self._failure = None

    def back_up(self, caller: Caller) -> BackupInfo:
        with self._working:
            made = self._round(caller, always=True)
        assert made is not None
        return _describe(made)

    def keep_up(self) -> None:
        """Make a backup if one is due. What goes wrong is kept for `status`."""
        with self._working, suppress(VaultError):
            if not self._stopping.is_set():
                self._round(THE_VAULT, always=False)

    def report(self) -> BackupStatus:
        listed = self._folder.catalog()
        finished = [each for each in listed.in_folder() if each.last_event is not None]
        return {
            "enabled": listed.folder is not None,
            "folder": listed.folder,
            "last_backup_at": format_time(finished[-1].made_at) if finished else None,
            "changed": not finished or finished[-1].version != self._folder.version(),
            "items": [_describe(each) for each in reversed(listed.on_disk())],
            "problems": self._problems(listed),
        }

    def committed(self, change: Change) -> None:
        """`forgetting.mark_stale` has noted, inside the transaction, all that matters."""

    @property
    def is_in_reach(self) -> bool:
        listed = self._folder.catalog()
        return listed.folder is not None and not missing(listed.folder) and not _stale(listed)

    def copies(self, records: Sequence[RecordView]) -> list[str]:
        listed = self._folder.catalog()
        if not listed.in_folder() or (records and all(r.kind == "scratch" for r in records)):
            return []
        return [f"The backups that are now in {listed.folder}, which a new one replaces."]

    def remove_copies(self, change: Change) -> list[str]:
        """Only the owner waits. Any other erasure is seen to at the next look."""
        if not (change.caller.is_owner and forgetting.is_forgetting(change)):
            return []
        listed, lines = self._folder.catalog(), []
        if listed.folder is not None and listed.in_folder():
            self._failure = None
            replacing = threading.Thread(target=self._look, name="backup", daemon=True)
            replacing.start()
            replacing.join(_FORGET_WAITS_SECONDS)
            if not self.is_in_reach:
                causes = self._problems(self._folder.catalog())
                cause = causes[0] if causes else "It is under way; see `memvault backup status`."
                lines.append(f"The backups in {listed.folder} were not replaced yet. {cause}")
        return lines + forgetting.not_reached(self._folder.catalog(), change.now)

    def status(self) -> ReplicaStatus:
        listed = self._folder.catalog()
        return {"backup_folder": listed.folder, "warnings": self._problems(listed)}

    def _problems(self, listed: Catalog) -> list[str]:
        if listed.folder is None:
            return []
        faults = [fault.message for fault in [missing(listed.folder) or self._failure] if fault]
        present = listed.on_disk()
        if present and present[-1].left_out:
            faults.append(
                f"The newest backup lacks {count_of(present[-1].left_out, 'damaged record')}, so "
                "the last whole one is kept. Run `memvault check`."
            )
        if faults and _stale(listed):
            faults.append("Until that is mended, the backups hold something that was forgotten.")
        return faults

    def _run(self) -> None:
        pause = _FIRST_LOOK_SECONDS
        while not self._stopping.wait(pause):
            pause = _LOOK_SECONDS
            self._look()

    def _look(self) -> None:
        try:
            self.keep_up()
        except Exception as error:
            log_bug(log, "a backup", error)

    def _round(self, caller: Caller, *, always: bool) -> Generation | None:
        folder = self._folder.catalog().folder
        if folder is None:
            raise VaultError(
                "invalid",
                "There is no backup folder. Choose one with `memvault backup set DIR`.",
                "no_backup_folder",
            )
        if absence := missing(folder):
            self._failure = None
            raise absence
        if self._failure and not always and abs(self._vault.now() - self._failed_at) < _RETRY_AFTER:
            return None
        try:
            made = self._add_and_prune(caller, always)
        except Exception as error:
            self._failure, self._failed_at = _explained(folder, error), self._vault.now()
            if isinstance(error, OSError):
                raise self._failure from None
            raise
        self._failure = None
        return made

    def _add_and_prune(self, caller: Caller, always: bool) -> Generation | None:
        self._folder.prune()  # What a crash left may take up the room that is needed.
        if not (always or self._failure or self._folder.is_due()):
            return None
        try:
            made = self._folder.add(caller)
        except VaultError as error:
            if error.reason != "forgotten":
                raise
            made = self._folder.add(caller)  # A record went while its attachment was being read.
        self._folder.prune()
        return made


def _explained(folder: str, error: Exception) -> VaultError:
    if isinstance(error, OSError):
        return unwritable(folder, error)
    cause = error.message if isinstance(error, VaultError) else "This is a bug; see daemon.log."
    return VaultError("unavailable", f"The last backup failed. {cause}")


def _stale(listed: Catalog) -> bool:
    """An unfinished file counts: age opens the part that was written."""
    stale = (each for each in listed.in_folder() if each.stale_since is not None)
    is_away = listed.folder is not None and missing(listed.folder) is not None
    return any(is_away or each.path.is_file() or each.unfinished_path.is_file() for each in stale)


def _describe(generation: Generation) -> BackupInfo:
    return {
        "file": generation.file,
        "made_at": format_time(generation.made_at),
        "records": generation.records,
        "documents": generation.documents,
        "bytes": generation.bytes,
        "left_out": generation.left_out,
    }
