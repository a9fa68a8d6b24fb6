"""Which agent was shown which records: a bounded log."""

import json
import logging
import threading
from collections import deque
from collections.abc import Iterable

from vault.model.errors import VaultError
from vault.store.database import Database

KEPT_READS = 10_000
_FLUSH_SECONDS = 2.0


class ReadLog:
    """Writes in batches, because a commit for each read would make every read wait for the disk."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: deque[tuple[int, str, str, str]] = deque(maxlen=KEPT_READS)
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def note(self, at: int, agent: str, method: str, ids: Iterable[str]) -> None:
        shown = list(ids)
        if not shown:
            return
        with self._lock:
            self._unsaved.append((at, agent, method, json.dumps(shown)))
            if self._timer is None:
                self._timer = threading.Timer(_FLUSH_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._database.writer_lock:
            with self._lock:
                if self._timer is not None:
                    self._timer.cancel()
                self._timer = None
                reads = list(self._unsaved)
                self._unsaved.clear()
            if not reads:
                return
            try:
                with self._database.write() as connection:
                    connection.executemany("INSERT INTO reads VALUES (NULL, ?, ?, ?, ?)", reads)
                    connection.execute(
                        "DELETE FROM reads WHERE number <= (SELECT max(number) FROM reads) - ?",
                        (KEPT_READS,),
                    )
            except VaultError as error:
                logging.getLogger(__name__).warning("read log not saved: %s", error.reason)
                with self._lock:
                    self._unsaved.extendleft(reversed(reads))
