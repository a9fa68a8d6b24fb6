"""An unlocked vault: the store, the index and the features, wired together."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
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
from vault.store.database import Database
from vault.store.ledger import Ledger
from vault.store.read_log import ReadLog
from vault.store.reader import Reader
from vault.store.rows import Sealer
from vault.store.tombstones import Fingerprints

AnyFeature = TypeVar("AnyFeature", bound=Feature)

log = logging.getLogger(__name__)


def wall_clock() -> int:
    return time.time_ns() // 1000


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
        self.sealer = Sealer(keys.derive("row seals"))
        self.ledger = Ledger(keys.derive("ledger signatures"), self.sealer)
        self.fingerprints = Fingerprints(keys.derive("fingerprints"))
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
            self._empty_log_at_start()
            self.read_log = ReadLog(self.database)
            opened.callback(self.read_log.flush)
            self.index = opened.enter_context(
                closing(RecallIndex(self.database, self.settings.model))
            )
            self.index.start()
            self.features = [make(self) for make in features]
            for feature in self.features:
                feature.start()
                opened.callback(feature.stop)
            self._opened = opened.pop_all()

    def close(self) -> None:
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
                directory = load_directory(connection) if change.directory_changed else None
            self.directory = directory or self.directory
            self.index.committed(touched)
            for callback in change.on_commit:
                callback()
            for feature in self.features:
                feature.committed(change)
            self._on_change()
            if change.erased:
                self._scrub()

    def _scrub(self) -> None:
        try:
            done = self.database.empty_log()
        except VaultError:
            done = False
        if not done:
            raise VaultError(
                "unavailable",
                "The records are erased, but their old pages are still in the database's log, "
                "because the disk is full or another program has vault.db open. Fix that, then "
                "run `memvault stop`: the next start clears the log.",
                "log_not_cleared",
            )

    def _empty_log_at_start(self) -> None:
        try:
            self.database.empty_log()
        except VaultError as error:
            log.warning("the log could not be emptied at start: %s", error.reason)
