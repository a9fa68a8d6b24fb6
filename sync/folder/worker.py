"""Sync inside the daemon: one thread that runs the engine when the vault or the folder changes."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from sync.folder.protocol import FolderView, SyncStatus
from sync.state.key_conflicts import HELD_BY_KEY_CONFLICT
from sync.watching import Watcher
from vault.model.errors import VaultError
from vault.model.record import RecordView
from vault.model.text import count_of
from vault.model.times import format_optional
from vault.protocol.daemon import ReplicaStatus, SyncSummary
from vault.service.change import Change
from vault.service.vault import Vault
from vault.store.meta import LAST_BACKUP, get_value
from vault.store.sync_index import count_due

if TYPE_CHECKING:
    from sync.folder.engine import Engine

Result = TypeVar("Result")
Job = tuple[Callable[["Engine"], Any], Future[Any]]

_GATHER_SECONDS = 0.25
"""A burst of writes becomes one segment."""
_RESCAN_SECONDS = 20
_RETRY_SECONDS = 2
_STATUS_WAITS_SECONDS = 3
_FORGET_WAITS_SECONDS = 15
_CONFLICTS = (
    "held AND status = 'proposed' "
    f"AND ({HELD_BY_KEY_CONFLICT} OR details -> 'conflict' IS NOT NULL)"
)
_OFF: FolderView = {
    "enabled": False,
    "folder": None,
    "state": "off",
    "devices": [],
    "last_sync_at": None,
    "segments": 0,
    "problems": [],
}
_NO_SECOND_COPY = (
    "This vault has no backup and no sync, so it is the only copy of your memory. Run `memvault "
    "backup set DIR` or `memvault sync init DIR`."
)


class FolderSync:
    """Until sync is first used, it has no thread and has not loaded the engine."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._engine: Engine | None = None
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._is_due = False
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self._watcher = Watcher(self._wake, lambda path: not path.endswith(".tmp"))

    def start(self) -> None:
        with self.vault.database.read() as connection:
            is_on = get_value(connection, "sync") is not None
        if is_on:
            self._start_thread()
            self._wake()

    def stop(self) -> None:
        with self._starting:
            self._stopping.set()
        self._jobs.put(None)
        if self._thread is not None:
            # A read from a dead network drive may never return.
            self._thread.join(timeout=15)

    def run(self, job: Callable[["Engine"], Result], timeout: float | None = None) -> Result:
        """Have the sync thread do `job`, and wait for it. It goes on after a TimeoutError."""
        done: Future[Result] = Future()
        self._start_thread()
        with self._starting:
            if self._stopping.is_set():
                raise VaultError("locked", "The vault is locked. Run `memvault unlock`.")
            self._jobs.put((job, done))
        return done.result(timeout)

    def report(self, *, fresh: bool = False) -> SyncStatus:
        """With `fresh`, it looks at the folder first, unless a long round is under way."""
        if fresh and self._view:
            with suppress(VaultError, TimeoutError):
                self.run(lambda engine: engine.sync(), _STATUS_WAITS_SECONDS)
        with self.vault.database.read() as connection:
            unpublished = count_due(connection, ("record",))
        with self.vault.reading() as everything:
            conflicts = everything.count(_CONFLICTS)
        view, device = self._view or _OFF, self.vault.ledger.device
        return {**view, "device": device, "unpublished": unpublished, "conflicts": conflicts}

    def committed(self, change: Change) -> None:
        if self._view:
            self._wake()

    @property
    def is_in_reach(self) -> bool:
        engine = self._engine
        return bool(
            engine and engine.link and not engine.failure and engine.link.membership.path.is_dir()
        )

    def copies(self, records: Sequence[RecordView]) -> list[str]:
        if not (view := self._view) or all(each.kind == "scratch" for each in records):
            return []
        return [f"The sync folder {view['folder']}, and through it every paired device."]

    def remove_copies(self, change: Change) -> list[str]:
        was_synced = change.rewritten or self.copies(change.erased_records)
        if not (self._view and was_synced) or threading.current_thread() is self._thread:
            return []
        try:
            return self.run(
                lambda engine: engine.purge(has_cuts=bool(change.rewritten)), _FORGET_WAITS_SECONDS
            )
        except (TimeoutError, VaultError):
            return ["The sync folder is still being cleared. `memvault sync now` waits for that."]

    def status(self) -> ReplicaStatus:
        view = self._view or _OFF
        with self.vault.database.read() as connection:
            last_backup = get_value(connection, LAST_BACKUP)
        warnings = []
        if view["problems"]:
            found = count_of(len(view["problems"]), "problem")
            warnings.append(f"Sync has {found}. See `memvault sync status`.")
        elif not view["enabled"] and last_backup is None:
            warnings.append(_NO_SECOND_COPY)
        summary: SyncSummary = {
            "state": view["state"],
            "folder": view["folder"],
            "last_sync_at": view["last_sync_at"],
            "device_names": {device["id"]: device["name"] for device in view["devices"]},
        }
        return {
            "sync": summary,
            "last_backup_at": format_optional(last_backup),
            "warnings": warnings,
        }

    @property
    def _view(self) -> FolderView | None:
        return None if self._engine is None else self._engine.view

    def _wake(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._jobs.put(None)

    def _start_thread(self) -> None:
        from sync.folder.engine import Engine

        with self._starting:
            if self._thread is None:
                self._engine = Engine(self.vault)
                self._thread = threading.Thread(
                    target=self._serve, args=(self._engine,), name="sync", daemon=True
                )
                self._thread.start()

    def _serve(self, engine: "Engine") -> None:
        next_round = time.monotonic()
        while not self._stopping.is_set():
            self._watcher.follow([engine.link.membership.path] if engine.link else [])
            try:
                wait = max(next_round - time.monotonic(), 0) if engine.link else None
                job = self._jobs.get(timeout=wait)
            except queue.Empty:
                self._is_due = False
                _perform(engine, (lambda _: engine.sync(), Future()))
                is_away = engine.failure is not None and engine.failure.reason == "folder_missing"
                next_round = time.monotonic() + (_RETRY_SECONDS if is_away else _RESCAN_SECONDS)
                continue
            if job is not None:
                _perform(engine, job)
            if self._is_due:
                next_round = min(next_round, time.monotonic() + _GATHER_SECONDS)
        self._watcher.close()
        while not self._jobs.empty():
            if job := self._jobs.get():
                job[1].set_exception(VaultError("locked", "The vault was locked. Unlock it first."))


def _perform(engine: "Engine", job: Job) -> None:
    work, done = job
    try:
        done.set_result(work(engine))
    except Exception as error:
        done.set_exception(error)
