"""One writer, and pools of readers that never wait for it."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from vault.model.errors import VaultError
from vault.model.scope import EVERYTHING, Viewer
from vault.store import directory
from vault.store.cipher import Connection, StorageError, connect, explain
from vault.store.migrations import format_version, migrate, refuse_newer
from vault.store.placement import Placement
from vault.store.row_security import NOBODY, ScopedConnection

_IDLE_READERS = 3


class Database:
    def __init__(self, path: Path, key: str, clock: Callable[[], int]) -> None:
        self.path = path
        self.writer_lock = threading.RLock()
        self.directory_writes = 0
        """Counts the writes to agents, projects and settings."""
        self._key = key
        self._clock = clock
        self._idle: dict[bool, list[ScopedConnection]] = {True: [], False: []}
        self._closed = False
        if not path.exists() or path.stat().st_size == 0:
            raise VaultError(
                "unavailable",
                f"{path} is missing or empty. Put it back from a backup, or restore an export "
                "into a new vault with `memvault import --own`.",
                "missing_database",
            )
        with explained():
            connection = connect(path, key, cache_kib=32768)
            try:
                refuse_newer(format_version(connection))
                migrate(connection)
                self.writer = ScopedConnection(connection, confined=False)
                directory.watch(connection, self._note_directory_write)
                self.placement = Placement(path)
            except BaseException:
                connection.close()
                raise

    @staticmethod
    def create(path: Path, key: str, version: int | None = None) -> None:
        # SQLite gives its log files the mode of the database.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        with explained(), closing(connect(path, key)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            migrate(connection, version)

    @contextmanager
    def write(self, *, commit: bool = True) -> Iterator[Connection]:
        """One transaction, durable when the block ends."""
        with self.writer_lock, explained():
            self._require_open()
            connection = self.writer.connection
            if connection.in_transaction:
                raise RuntimeError("write transactions do not nest")
            self.writer.viewer, self.writer.now = EVERYTHING, self._clock()
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                if commit:
                    connection.execute("COMMIT")
                    self.placement.require_intact()
            finally:
                self.writer.loan += 1
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A private connection that sees every table. Never fetch text for an agent on it."""
        with self.borrow(EVERYTHING, confined=False) as scoped:
            yield scoped.connection

    @contextmanager
    def outside_transaction(self) -> Iterator[Connection]:
        """The writer, for maintenance that SQLite does not allow in a transaction."""
        with self.writer_lock, explained():
            self._require_open()
            yield self.writer.connection

    def copy_to(self, path: Path) -> None:
        """All that is committed, even if the files have lost their names."""
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        with self.writer_lock, explained(), closing(connect(path, self._key)) as copy:
            self.writer.connection.backup(copy)

    def close(self) -> None:
        with self.writer_lock:
            if not self.placement.is_intact:  # SQLite would leave the log as it is.
                with suppress(StorageError):
                    self.writer.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self._closed = True
            for pool in self._idle.values():
                while pool:
                    pool.pop().connection.close()
            self.writer.connection.close()

    @contextmanager
    def borrow(self, viewer: Viewer, *, confined: bool) -> Iterator[ScopedConnection]:
        """A pooled connection. If `confined`, it can read only the views of `row_security`."""
        self._require_open()
        pool = self._idle[confined]
        with explained():
            try:
                scoped = pool.pop()
            except IndexError:
                scoped = ScopedConnection(connect(self.path, self._key), confined=confined)
            scoped.viewer, scoped.now = viewer, self._clock()
            reusable = False
            try:
                yield scoped
                reusable = True
            except VaultError:
                reusable = True
                raise
            finally:
                scoped.viewer = NOBODY
                scoped.loan += 1
                if scoped.connection.in_transaction:
                    scoped.connection.execute("ROLLBACK")
                if reusable and len(pool) < _IDLE_READERS and not self._closed:
                    pool.append(scoped)
                else:
                    scoped.connection.close()

    def _note_directory_write(self) -> None:
        self.directory_writes += 1

    def _require_open(self) -> None:
        if self._closed:
            raise VaultError("locked", "The vault is locked. Run `memvault unlock`.")
        self.placement.require_intact()


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        raise explain(error) from error
