"""The keyword index: FTS5 keeps the postings, and scoring happens elsewhere.

FTS5's `bm25()` takes its statistics from the whole table, which would let one project's words
move another's scores. So postings are read out, and the recently used ones are kept in memory:
every commit empties the readers' page caches, and an encrypted page is costly to read again.
"""

import json
import threading
import zlib
from array import array
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault.recall import terms
from vault.recall.contents.traits import traits_of
from vault.recall.database import Connection, Database

_CACHE_BYTES = 24_000_000
_BYTES_PER_TERM = 500


class IndexedWords(NamedTuple):
    """A record as the keyword index knows it."""

    tokens: list[str]
    length: int
    """In content words."""
    traits: int

    @property
    def checksum(self) -> int:
        return zlib.crc32("".join(self.tokens).encode())


class Postings(NamedTuple):
    numbers: NDArray[np.int32]
    """The records that hold a term, in ascending order."""
    counts: NDArray[np.float32]


def entry_of(text: str, tags: Sequence[str], key: str | None) -> IndexedWords:
    found = terms.terms_of(" ".join([text, *tags, key or ""]))
    length = sum([term.is_content for term in found])
    return IndexedWords([term.token for term in found], length, traits_of(text))


def insert(connection: Connection, entries: Sequence[tuple[int, IndexedWords]]) -> None:
    connection.executemany(
        "INSERT INTO recall_words (rowid, terms) VALUES (?, ?)",
        [(number, " ".join(entry.tokens)) for number, entry in entries],
    )
    connection.executemany(
        "INSERT OR REPLACE INTO recall_entries VALUES (?, ?, ?, ?)",
        [(number, entry.length, entry.traits, entry.checksum) for number, entry in entries],
    )


def delete(connection: Connection, number: int, entry: IndexedWords) -> bool:
    """False if `entry` is not what was indexed. Then only `rebuild` removes the record's tokens."""
    if not connection.execute(
        "DELETE FROM recall_entries WHERE number = ? AND checksum = ?", (number, entry.checksum)
    ).rowcount:
        return False
    connection.execute(
        "INSERT INTO recall_words (recall_words, rowid, terms) VALUES ('delete', ?, ?)",
        (number, " ".join(entry.tokens)),
    )
    return True


def is_up_to_date(connection: Connection) -> bool:
    row = connection.execute("SELECT value FROM recall_state WHERE name = 'terms'").fetchone()
    return row is not None and row[0] == terms.VERSION


def rebuild(connection: Connection) -> None:
    connection.execute("INSERT INTO recall_words (recall_words) VALUES ('delete-all')")
    connection.execute("DELETE FROM recall_entries")
    records = connection.execute(
        "SELECT number, text, tags, key FROM records WHERE status != 'deleted' ORDER BY number"
    )
    while rows := records.fetchmany(1000):
        insert(connection, [(row[0], _entry_of_row(*row[1:])) for row in rows])
    connection.execute("INSERT OR REPLACE INTO recall_state VALUES ('terms', ?)", (terms.VERSION,))


def _entry_of_row(text: object, tags: str, key: object) -> IndexedWords:
    """A damaged row must not stop the repair."""
    try:
        listed = [str(tag) for tag in json.loads(tags)]
    except (TypeError, ValueError):
        listed = []
    return entry_of(str(text), listed, None if key is None else str(key))


class PostingsCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._cached: OrderedDict[str, Postings] = OrderedDict()
        self._arrived: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        """Occurrences of cached tokens in newer records. They are merged in when next needed."""
        self._bytes = 0
        self._generation = 0

    def lookup(self, tokens: Sequence[str]) -> list[Postings]:
        with self._lock:
            generation = self._generation
            found = {token: kept for token in tokens if (kept := self._take(token))}
        missing = [token for token in tokens if token not in found]
        if missing:
            found |= self._read(missing)
            with self._lock:
                if generation == self._generation:  # Else a commit may have overtaken the read.
                    for token in missing:
                        if len(found[token].numbers):  # Typos and ids would only fill the cache.
                            self._put(token, found[token])
        return [found[token] for token in tokens]

    def update(
        self, added: Sequence[tuple[int, IndexedWords]], removed: Sequence[IndexedWords]
    ) -> None:
        """Follow a commit. New records extend what is cached, so a save costs searches nothing."""
        with self._lock:
            self._generation += 1
            for entry in removed:
                for token in entry.tokens:
                    self._drop(token)
            for number, entry in added:
                for token in filter(self._cached.__contains__, entry.tokens):
                    self._arrived[token].append(number)
                    self._bytes += 4
            self._trim()

    def clear(self) -> None:
        with self._lock:
            self._generation += 1
            self._cached.clear()
            self._arrived.clear()
            self._bytes = 0

    def _read(self, tokens: Sequence[str]) -> dict[str, Postings]:
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT value, (SELECT group_concat(doc, ' ') FROM recall_postings"
                " WHERE term = value) FROM json_each(?)",
                (json.dumps(tokens),),
            ).fetchall()
        return {token: _tally(np.fromstring(docs or "", np.int32, sep=" ")) for token, docs in rows}

    def _take(self, token: str) -> Postings | None:
        old = self._cached.get(token)
        if old is None or token not in self._arrived:
            if old:
                self._cached.move_to_end(token)
            return old
        new = _tally(np.array(self._arrived[token], np.int32))
        if len(old.numbers) and old.numbers[-1] >= new.numbers[0]:
            self._drop(token)  # An edit, or a commit that was read before it was announced.
            return None
        merged = Postings(np.append(old.numbers, new.numbers), np.append(old.counts, new.counts))
        self._put(token, merged)
        return merged

    def _put(self, token: str, postings: Postings) -> None:
        self._drop(token)
        self._cached[token] = postings
        self._bytes += _size(postings)
        self._trim()

    def _trim(self) -> None:
        while self._bytes > _CACHE_BYTES:
            self._drop(next(iter(self._cached)))

    def _drop(self, token: str) -> None:
        if token in self._cached:
            self._bytes -= _size(self._cached.pop(token)) + 4 * len(self._arrived.pop(token, ()))


def _tally(occurrences: NDArray[np.int32]) -> Postings:
    numbers, counts = np.unique(occurrences, return_counts=True)
    return Postings(numbers, counts.astype(np.float32))


def _size(postings: Postings) -> int:
    return _BYTES_PER_TERM + postings.numbers.nbytes + postings.counts.nbytes
