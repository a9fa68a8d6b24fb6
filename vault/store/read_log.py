"""Which agent was shown which records: a bounded log."""

import json
import logging
import threading
from collections import deque
from collections.abc import Iterable, Set
from typing import NamedTuple

from vault.model.errors import VaultError
from vault.store.cipher import Row
from vault.store.database import Database

KEPT_READS = 10_000
_FLUSH_SECONDS = 2.0


class Read(NamedTuple):
    at: int
    agent: str
    method: str
    records: list[str]


def _read(at: int, agent: str, method: str, records: str) -> Read:
    return Read(at, agent, method, json.loads(records))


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

    def latest(self, agent: str | None, since: int, limit: int) -> list[Read]:
        self.flush()
        condition = "(?1 IS NULL OR agent = ?1) AND at >= ?2 ORDER BY number DESC LIMIT ?3"
        return [_read(*row) for row in self._saved(condition, agent, since, limit)]

    def readers_of(self, ids: Set[str]) -> dict[str, int]:
        """Each agent that was shown any of these records, and when it last was. Writes nothing."""
        hint = next(iter(ids)) if len(ids) == 1 else ""
        with self._lock:
            unsaved = list(self._unsaved)
        reads = (_read(*row) for row in (*self._saved("instr(records, ?)", hint), *unsaved))
        return {read.agent: read.at for read in sorted(reads) if not ids.isdisjoint(read.records)}

    def _saved(self, condition: str, *values: object) -> list[Row]:
        query = f"SELECT at, agent, method, records FROM reads WHERE {condition}"
        with self._database.read() as connection:
            return list(connection.execute(query, values))

    def flush(self) -> None:
        with self._database.writer_lock:
            with self._lock:
                if self._timer is not None:
                    self._timer.cancel()
                self._timer = None
                reads = list(self._unsaved)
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
            else:
                with self._lock:
                    for _ in reads:
                        self._unsaved.popleft()
