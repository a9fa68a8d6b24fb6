"""An unlocked vault: the store, the index and the features, wired together."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TypeVar

from vault.home import Home
from vault.keys.slots import KeyFile, VaultKeys
from vault.model.errors import VaultError
from vault.model.scope import EVERYTHING, Viewer
from vault.recall.index import RecallIndex
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.directory import load_directory
from vault.service.feature import Feature
from vault.service.settings import Settings
from vault.store import erasure
from vault.store.database import Database
from vault.store.ledger import Ledger
from vault.store.meta import get_value, set_value
from vault.store.read_log import ReadLog
from vault.store.reader import Reader
from vault.store.rows import Sealer
from vault.store.tombstones import Fingerprints

INDEX_DUE = "index_rebuild_due"

AnyFeature = TypeVar("AnyFeature", bound=Feature)


def wall_clock() -> int:
    return time.time_ns() // 1000


def signers(keys: VaultKeys) -> tuple[Sealer, Ledger]:
    sealer = Sealer(keys.derive("row seals"))
    return sealer, Ledger(keys.derive("ledger signatures"), sealer)


class Vault:
    def __init__(
        self,
        home: Home,
        key_file: KeyFile,
        keys: VaultKeys,
        features: Sequence[type[Feature]] = (),
        clock: Callable[[], int] = wall_clock,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.home = home
        self.key_file = key_file
        self.keys = keys
        self.now = clock
        self.sealer, self.ledger = signers(keys)
        self.fingerprints = Fingerprints(keys.derive("fingerprints"))
        self.closing = threading.Event()
        """Set when a lock or a stop is waiting: long work should give up."""
        self._on_change = on_change
        with ExitStack() as opened:
            self.database = opened.enter_context(
                closing(Database(home.database, keys.database_key, clock))
            )
            with self.database.write() as connection:
                if not connection.execute("SELECT 1 FROM devices").fetchone():
                    self.ledger.begin(connection)
                self.directory = load_directory(connection)
            # A crash between an erasure's commit and its checkpoint leaves old frames behind.
            with suppress(VaultError):
                erasure.empty_log(self.database)
            self.read_log = ReadLog(self.database)
            opened.callback(self.read_log.flush)
            self.index = opened.enter_context(
                closing(RecallIndex(self.database, self.settings.model))
            )
            self.index.start()
            self._rebuild_index_if_due()
            self.features = [make(self) for make in features]
            for feature in self.features:
                feature.start()
                opened.callback(feature.stop)
            self._opened = opened.pop_all()

    def close(self) -> None:
        self.closing.set()
        self._opened.close()

    @property
    def settings(self) -> Settings:
        return self.directory.settings

    def feature(self, kind: type[AnyFeature]) -> AnyFeature:
        return next(each for each in self.features if isinstance(each, kind))

    @contextmanager
    def reading(self, viewer: Viewer = EVERYTHING, *, verify: bool = True) -> Iterator[Reader]:
        """Records as `viewer` may see them, on a connection that can see nothing else."""
        with self.database.read_as(viewer) as connection:
            yield Reader(connection, self.sealer, verify=verify)

    @contextmanager
    def change(self, caller: Caller) -> Iterator[Change]:
        """Commit the block whole, with its events and index entries, or not at all."""
        with self.database.writer_lock:
            with self.database.write() as connection:
                change = Change(self, connection, caller)
                yield change
                for feature in self.features:
                    feature.committing(change)
                touched = list(change.touched.values())
                self.index.write(connection, touched)
                change.chain.finish()
                if change.erased:
                    erasure.mark_rewrite_due(connection)
                directory = load_directory(connection) if change.directory_changed else None
            self.directory = directory or self.directory
            self.index.committed(touched)
            for callback in change.on_commit:
                callback()
            for feature in self.features:
                feature.committed(change)
            self._on_change()
            if change.erased:
                # The owner's forgetting waits for the rewrite, however large the vault.
                self.scrub(rewrite=caller.is_owner or erasure.is_quick_to_rewrite(self.database))

    def _rebuild_index_if_due(self) -> None:
        with self.database.read() as connection:
            is_due = get_value(connection, INDEX_DUE)
        if is_due:
            self.index.rebuild()
            with self.database.write() as connection:
                set_value(connection, INDEX_DUE, False)

    def scrub(self, *, rewrite: bool) -> None:
        """Remove what erased records left on disk. Housekeeping does a rewrite that is put off."""
        try:
            if rewrite:
                erasure.rewrite(self.database)
            done = erasure.empty_log(self.database)
        except VaultError:
            done = False
        if not done:
            raise VaultError(
                "unavailable",
                "The records are erased, but old pages of theirs are still in the vault's files, "
                "because the disk is full or another program has vault.db open. Fix that, and "
                "memvault clears them within ten minutes.",
                "not_scrubbed",
            )
