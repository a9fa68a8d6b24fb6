"""The keyword index: FTS5 keeps the postings, and scoring happens elsewhere.

FTS5's `bm25()` takes its statistics from the whole table, which would let one project's words
move another's scores. So postings are read out, and the recently used ones are kept in memory:
every commit empties the readers' page caches, and an encrypted page is costly to read again.
"""

import json
import threading
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault.recall import terms
from vault.recall.database import Connection, Database
from vault.recall.traits import traits_of

_CACHE_BYTES = 24_000_000
_BYTES_PER_TERM = 500


class Entry(NamedTuple):
    """A record as the keyword index knows it."""

    tokens: list[str]
    length: int
    """In content words."""
    traits: int


class Postings(NamedTuple):
    numbers: NDArray[np.int32]
    """The records that hold a term, in ascending order."""
    counts: NDArray[np.float32]


def entry_of(text: str, tags: Sequence[str], key: str | None) -> Entry:
    found = terms.terms_of(" ".join([text, *tags, key or ""]))
    length = sum([term.is_content for term in found])
    return Entry([term.token for term in found], length, traits_of(text))


def insert(connection: Connection, entries: Sequence[tuple[int, Entry]]) -> None:
    connection.executemany(
        "INSERT INTO recall_words (rowid, terms) VALUES (?, ?)",
        [(number, " ".join(entry.tokens)) for number, entry in entries],
    )
    connection.executemany(
        "INSERT OR REPLACE INTO recall_entries VALUES (?, ?, ?)",
        [(number, entry.length, entry.traits) for number, entry in entries],
    )


def delete(connection: Connection, number: int, entry: Entry) -> None:
    if connection.execute("DELETE FROM recall_entries WHERE number = ?", (number,)).rowcount:
        connection.execute(
            "INSERT INTO recall_words (recall_words, rowid, terms) VALUES ('delete', ?, ?)",
            (number, " ".join(entry.tokens)),
        )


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
        insert(
            connection,
            [(number, entry_of(text, json.loads(tags), key)) for number, text, tags, key in rows],
        )
    connection.execute("INSERT OR REPLACE INTO recall_state VALUES ('terms', ?)", (terms.VERSION,))


class PostingsCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._cached: OrderedDict[str, Postings] = OrderedDict()
        self._bytes = 0
        self._generation = 0

    def lookup(self, tokens: Sequence[str]) -> list[Postings]:
        with self._lock:
            generation = self._generation
            found = {token: self._cached[token] for token in tokens if token in self._cached}
            for token in found:
                self._cached.move_to_end(token)
        if missing := [token for token in tokens if token not in found]:
            fresh = self._read(missing)
            found |= fresh
            with self._lock:
                if generation == self._generation:  # Else a commit may have overtaken the read.
                    for token, postings in fresh.items():
                        self._put(token, postings)
        return [found[token] for token in tokens]

    def update(self, added: Iterable[tuple[int, Entry]], removed: Iterable[Entry]) -> None:
        """Follow a commit. New records extend what is cached, so a save costs searches nothing."""
        with self._lock:
            self._generation += 1
            for entry in removed:
                for token in self._cached.keys() & entry.tokens:
                    self._drop(token)
            holders: defaultdict[str, list[int]] = defaultdict(list)
            for number, entry in added:
                for token in filter(self._cached.__contains__, entry.tokens):
                    holders[token].append(number)
            for token, numbers in holders.items():
                self._extend(token, Counter(sorted(numbers)))

    def clear(self) -> None:
        with self._lock:
            self._generation += 1
            self._cached.clear()
            self._bytes = 0

    def _read(self, tokens: Sequence[str]) -> dict[str, Postings]:
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT value, (SELECT group_concat(doc, ' ') FROM recall_postings"
                " WHERE term = value) FROM json_each(?)",
                (json.dumps(tokens),),
            ).fetchall()
        fresh = {}
        for token, listed in rows:
            occurrences = np.fromstring(listed or "", np.int32, sep=" ")
            numbers, counts = np.unique(occurrences, return_counts=True)
            fresh[token] = Postings(numbers, counts.astype(np.float32))
        return fresh

    def _extend(self, token: str, counts: Counter[int]) -> None:
        old = self._drop(token)
        if old is not None and (not len(old.numbers) or old.numbers[-1] < next(iter(counts))):
            numbers = np.concatenate([old.numbers, np.fromiter(counts, np.int32)])
            added = np.fromiter(counts.values(), np.float32)
            self._put(token, Postings(numbers, np.concatenate([old.counts, added])))

    def _put(self, token: str, postings: Postings) -> None:
        self._drop(token)
        self._cached[token] = postings
        self._bytes += _size(postings)
        while self._bytes > _CACHE_BYTES:
            self._drop(next(iter(self._cached)))

    def _drop(self, token: str) -> Postings | None:
        postings = self._cached.pop(token, None)
        if postings is not None:
            self._bytes -= _size(postings)
        return postings


def _size(postings: Postings) -> int:
    return _BYTES_PER_TERM + postings.numbers.nbytes + postings.counts.nbytes
