"""An unlocked vault: its database, its search index and its transactions."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Protocol, TypeVar

from vault.home import Home
from vault.keys.slots import KeyFile, VaultKeys
from vault.model.errors import VaultError
from vault.model.record import Record, RecordView
from vault.model.scope import EVERYTHING, Viewer
from vault.protocol.daemon import ReplicaStatus
from vault.recall.model_cache import usual_cache
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.directory import load_directory
from vault.service.settings import Settings
from vault.store import erasure
from vault.store.cipher import Connection
from vault.store.database import Database
from vault.store.ledger import Ledger
from vault.store.meta import get_value, set_value
from vault.store.read_log import ReadLog
from vault.store.reader import Reader, UnverifiedReader
from vault.store.rows import Sealer
from vault.store.tombstones import Fingerprints
from vault.triage import Clause

if TYPE_CHECKING:
    from vault.recall.index import RecallIndex

INDEX_DUE = "index_rebuild_due"
DEVICE_SALT = "device_salt"
"""Set in a copy of a vault that has become a device of its own."""
CREDENTIAL_RUNS_AT_ONCE = 8


class Replica(Protocol):
    """Keeps copies of records outside the database: the sync folder, the mirrors, the backups."""

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def committed(self, change: Change) -> None:
        """Called under the writer's lock, so only take note or wake a thread."""

    @property
    def is_in_reach(self) -> bool: ...

    def copies(self, records: Sequence[RecordView]) -> list[str]:
        """Say where it holds these records, for the preview and receipt of forgetting."""

    def remove_copies(self, change: Change) -> list[str]:
        """Remove erased words now. Returns, in words, what was out of reach."""

    def status(self) -> ReplicaStatus:
        """Fields for `status`. Lists under `warnings` are joined."""


AnyReplica = TypeVar("AnyReplica", bound=Replica)


def wall_clock() -> int:
    return time.time_ns() // 1000


def signers(keys: VaultKeys, connection: Connection) -> tuple[Sealer, Ledger]:
    sealer, salt = Sealer(keys.derive("row seals")), get_value(connection, DEVICE_SALT, "")
    return sealer, Ledger(keys.derive(f"ledger signatures{salt}"), sealer)


class Vault(ABC):
    """What the use cases build on. `assembly.OpenVault` adds the steps that need use cases."""

    def __init__(
        self,
        home: Home,
        key_file: KeyFile,
        keys: VaultKeys,
        clock: Callable[[], int] = wall_clock,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.home = home
        self.key_file = key_file
        self.keys = keys
        self.now = clock
        self.fingerprints = Fingerprints(keys.derive("fingerprints"))
        self.closing = threading.Event()
        """Set when a lock or a stop is waiting: long work should give up."""
        self.replicas: Sequence[Replica] = ()
        self.undo_log: dict[str, list[tuple[RecordView, Record]]] = {}
        """The owner's recent decisions by token, as the records before and after."""
        self.keyring_lock = threading.Lock()
        """Keeps credentials and their values in step, so the writer never waits on a keyring."""
        self.credential_runs = threading.BoundedSemaphore(CREDENTIAL_RUNS_AT_ONCE)
        self._on_change = on_change
        self._index: RecallIndex | None = None
        with ExitStack() as opened:
            self.database = opened.enter_context(
                closing(Database(home.database, keys.database_key, clock))
            )
            with self.database.write() as connection:
                self.sealer, self.ledger = signers(keys, connection)
                self.ledger.begin_if_new(connection)
                self.directory = load_directory(connection)
            # A crash between an erasure's commit and its checkpoint leaves old frames behind.
            with suppress(VaultError):
                erasure.empty_log(self.database)
            self.read_log = ReadLog(self.database)
            opened.callback(self.read_log.flush)
            usual_cache(self.database)  # Noted now, since the index may never be opened.
            opened.callback(self._close_index)
            self._start(opened)
            self._opened = opened.pop_all()

    @abstractmethod
    def _start(self, opened: ExitStack) -> None:
        """Start the remaining parts, and push their shutdown onto `opened`."""

    @abstractmethod
    def record_admitted(
        self, change: Change, caller: Caller, record: Record, clauses: Sequence[Clause]
    ) -> None:
        """A draft became a new record. Runs inside its transaction."""

    @abstractmethod
    def _before_commit(self, change: Change) -> None:
        """The last steps of every transaction."""

    @abstractmethod
    def _after_commit(self, change: Change) -> None:
        """Update state kept in memory. Runs under the writer's lock."""

    def close(self) -> None:
        self.closing.set()
        self._opened.close()

    @property
    def settings(self) -> Settings:
        return self.directory.settings

    @property
    def index(self) -> "RecallIndex":
        """Opened on first use: its libraries are slow to load, and a briefing needs none."""
        if self._index is None:
            from vault.recall.index import RecallIndex

            with self.database.writer_lock:
                if self._index is None:
                    self._index = self._started(RecallIndex(self.database, self.settings.model))
        return self._index

    def replica(self, kind: type[AnyReplica]) -> AnyReplica:
        return next(replica for replica in self.replicas if isinstance(replica, kind))

    @contextmanager
    def reading(self, viewer: Viewer = EVERYTHING) -> Iterator[Reader]:
        """Records as `viewer` may see them, on a connection that can see nothing else."""
        with self.database.borrow(viewer, confined=True) as scoped:
            yield Reader(scoped, self.sealer, viewer)

    @contextmanager
    def snapshot(self) -> Iterator[Reader]:
        """Every record and table as of one moment. An erasure cannot clear the log meanwhile."""
        with self.database.borrow(EVERYTHING, confined=False) as scoped:
            scoped.freeze()
            yield Reader(scoped, self.sealer)

    @contextmanager
    def inspecting(self, *, frozen: bool = False) -> Iterator[UnverifiedReader]:
        """Every record and table for the owner, rows with a broken seal included."""
        with self.database.borrow(EVERYTHING, confined=False) as scoped:
            if frozen:
                scoped.freeze()
            yield UnverifiedReader(scoped, self.sealer)

    @contextmanager
    def change(self, caller: Caller, *, dry_run: bool = False) -> Iterator[Change]:
        """Commit the block whole, with its events and index entries, or not at all.

        When the block has ended, what it erased is also gone from the disk and from the replicas.
        A dry run does the same work and rolls it back.
        """
        index = self.index
        with self.database.writer_lock:
            with self.database.write(commit=not dry_run) as connection:
                change = Change(self, connection, caller)
                yield change
                if dry_run:
                    return
                self._before_commit(change)
                touched = list(change.touched.values())
                index.write(connection, touched)
                change.chain.finish()
                if change.erased or change.rewritten:
                    erasure.mark_rewrite_due(connection)
                directory = load_directory(connection) if change.directory_changed else None
            self.directory = directory or self.directory
            index.committed(touched)
            for callback in change.on_commit:
                callback()
            self._after_commit(change)
            for replica in self.replicas:
                replica.committed(change)
            self._on_change()
            if change.erased or change.rewritten:
                # The owner's forgetting waits for the rewrite, however large the vault.
                is_due = caller.is_owner or erasure.is_quick_to_rewrite(self.database)
                change.owed = erasure.scrub(self.database, with_rewrite=is_due)
        # Replicas write too, so this waits until the lock is released.
        if change.erased or change.rewritten:
            for replica in self.replicas:
                change.out_of_reach += replica.remove_copies(change)

    def _started(self, index: "RecallIndex") -> "RecallIndex":
        with self.database.read() as connection:
            is_due = get_value(connection, INDEX_DUE)
        index.start(afresh=bool(is_due))
        if is_due:
            with self.database.write() as connection:
                set_value(connection, INDEX_DUE, False)
        return index

    def _close_index(self) -> None:
        if self._index:
            self._index.close()

    def scrub_if_due(self) -> None:
        """Do a rewrite that was put off."""
        database = self.database
        if erasure.is_rewrite_due(database) and (
            owed := erasure.scrub(database, with_rewrite=True)
        ):
            raise VaultError("unavailable", owed, "not_scrubbed")
