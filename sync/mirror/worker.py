"""Keeps every mirror in step with the vault, from one background thread."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from sync.mirror.disk import SETTLE_SECONDS
from sync.mirror.folder import MirroredFolder
from sync.mirror.protocol import MirrorInfo
from sync.plain.mirror_pages import SUBFOLDERS, Page, Scopes, page_of
from sync.watching import Watcher
from vault.bug_log import log_bug
from vault.model.errors import VaultError
from vault.model.record import RecordView
from vault.model.times import SECOND
from vault.protocol.daemon import ReplicaStatus
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.vault import Vault
from vault.store import mirrors as table

_RESCAN_SECONDS = 30
_PATIENCE_SECONDS = 3

log = logging.getLogger(__name__)


class Mirrors:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._mirrors: dict[Path, MirroredFolder] = {}
        self._working = threading.RLock()
        """Held for a whole pass, and always taken before the database's writer lock."""
        self._noting = threading.Lock()
        self._changed: set[Page] = set()
        self._context: object = None
        self._last_erased: list[str] = []
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._refreshing: threading.Thread | None = None

    def start(self) -> None:
        self._mirrors = {
            folder: MirroredFolder(self.vault, folder, scopes)
            for folder, scopes in self._stored().items()
        }
        if self._mirrors:
            self._start_thread()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        if self._thread is not None:
            self._thread.join()

    def add(self, caller: Caller, folder: Path, scopes: Scopes) -> MirrorInfo:
        """Returns when the files are written."""
        with self._working:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.vault.change(caller) as change:
                table.start(change.connection, folder, scopes.projects, scopes.with_global)
                change.note("mirror")
            mirror = MirroredFolder(self.vault, folder, scopes)
            self._mirrors = {**self._mirrors, folder: mirror}
            self._catch_up()
            self._start_thread()
            return _describe(mirror)

    def remove(self, caller: Caller, folder: Path, *, delete_files: bool) -> MirrorInfo:
        with self._working:
            if folder not in self._mirrors:
                raise VaultError(
                    "not_found", f"{folder} is not a mirror. `memvault mirror` lists them."
                )
            self._catch_up()
            mirror = self._mirrors[folder]
            if delete_files:
                mirror.delete_files()
            with self.vault.change(caller) as change:
                table.stop(change.connection, folder)
                change.note("mirror_stop")
            self._mirrors = {path: each for path, each in self._mirrors.items() if path != folder}
            self._wake.set()
            return _describe(mirror)

    def describe(self) -> list[MirrorInfo]:
        with self._working:
            self._catch_up()
            return [_describe(each) for each in self._mirrors.values()]

    def committed(self, change: Change) -> None:
        if not self._mirrors:
            return
        zone = self.vault.settings.zone
        versions = (each for pair in change.touched.values() for each in (pair.before, pair.after))
        pages = {page for each in versions if each and (page := page_of(each, zone))}
        with self._noting:
            self._changed |= pages
        if pages or (change.directory_changed and self._context != self._present_context()):
            self._wake.set()

    @property
    def is_in_reach(self) -> bool:
        """Not while a file that `remove_copies` could not clear still has its line."""
        return not self._holding(self._last_erased)

    def copies(self, records: Sequence[RecordView]) -> list[str]:
        return [
            f"Its line in the mirror {path}." for path in self._holding([r.id for r in records])
        ]

    def remove_copies(self, change: Change) -> list[str]:
        erased, cut = [r.id for r in change.erased_records if r.kind != "scratch"], change.rewritten
        if not (erased or cut):
            return []
        if self._refreshing is threading.current_thread():
            return []  # The erasure came from this very pass, and has scheduled the next.
        with self._working:
            self._catch_up()
            left, self._last_erased = self._holding(erased), erased
        with self.vault.database.read() as connection:
            stopped = table.scopes(connection, running=False)
        for folder in stopped:
            left += MirroredFolder(self.vault, folder, Scopes()).holding([*erased, *cut])
        return [f"The mirror's file {path} still has it. Delete the line there." for path in left]

    def status(self) -> ReplicaStatus:
        problems = [each.problems.copy() for each in self._mirrors.values()]
        return {
            "mirrors": [str(each) for each in self._mirrors],
            "warnings": [message for each in problems for message in each.values()],
        }

    def _holding(self, ids: Sequence[str]) -> list[Path]:
        return [path for mirror in self._mirrors.values() for path in mirror.holding(ids)]

    def _stored(self) -> dict[Path, Scopes]:
        with self.vault.database.read() as connection:
            stored = table.scopes(connection, running=True)
        return {folder: Scopes(*scopes) for folder, scopes in stored.items()}

    def _start_thread(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="mirror", daemon=True)
            self._thread.start()
        self._wake.set()

    def _run(self) -> None:
        watcher = Watcher(self._wake.set, lambda path: path.endswith((".md", *SUBFOLDERS)))
        pause = 0.0
        while not self._stopping.is_set():
            self._wake.wait(pause)
            self._wake.clear()
            began, pause = time.monotonic(), _RESCAN_SECONDS
            try:
                pause = self._until_next_pass() if self._pass() else SETTLE_SECONDS
            except Exception as error:
                log_bug(log, "refreshing a mirror", error)
            # Under a stream of writes, a large mirror takes at most a fifth of the time.
            rest = max(0.05, 4 * (time.monotonic() - began))
            watcher.follow(each / name for each in self._mirrors for name in ("", *SUBFOLDERS))
            self._stopping.wait(min(rest, _RESCAN_SECONDS))
        watcher.close()

    def _catch_up(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (self._pass() and not self._changed) and time.monotonic() < deadline:
            time.sleep(0.05)

    def _pass(self) -> bool:
        with self._working:
            with self._noting:
                changed, self._changed = self._changed, set()
            context, self._context = self._context, self._present_context()
            stored = self._stored() if context != self._context else {}
            for folder, mirror in self._mirrors.items():
                expired = mirror.next_expiry is not None and mirror.next_expiry <= self.vault.now()
                mirror.scopes = stored.get(folder, mirror.scopes)
                mirror.mark(None if stored or expired else changed)
            self._refreshing = threading.current_thread()
            try:
                settled = [mirror.refresh() for mirror in self._mirrors.values()]
            finally:
                self._refreshing = None
            return all(settled)

    def _present_context(self) -> object:
        """What can change a page though no record on it changed."""
        directory = self.vault.directory
        return directory.projects, directory.settings

    def _until_next_pass(self) -> float:
        now = self.vault.now()
        expiries = (each.next_expiry for each in self._mirrors.values())
        return min([_RESCAN_SECONDS, *((at - now) / SECOND for at in expiries if at and at > now)])


def _describe(mirror: MirroredFolder) -> MirrorInfo:
    return {
        "folder": str(mirror.folder),
        "projects": None if mirror.scopes.projects is None else list(mirror.scopes.projects),
        "global": mirror.scopes.with_global,
        "files": sorted(page.path for page in mirror.files),
        "records": sum(len(each.lines) for each in mirror.files.values()),
        "problems": sorted(mirror.problems.values()),
    }
