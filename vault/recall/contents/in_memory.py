"""The part of the index that lives in memory, and how it keeps in step with the database."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from vault.recall.contents.catalog import Catalog, Row
from vault.recall.contents.changes import Effect
from vault.recall.contents.vectors import VectorIndex
from vault.recall.database import Connection, Database
from vault.recall.embedding.embedder import STORED
from vault.recall.entries import Embedding
from vault.recall.selection import Facets

_ROWS = """
    SELECT number, speaker, conversation, created_at, occurred_at,
        min(coalesce(expires_at, lapses_at), coalesce(lapses_at, expires_at)), ended_at,
        length, traits,
        project, kind, origin, sensitivity, source, isolated, for_agent, status, held, hidden,
        confirmed, CASE kind WHEN 'scratch' THEN conversation END
    FROM records JOIN recall_entries USING (number) WHERE status != 'deleted' ORDER BY number
"""
_ROWS_AT_ONCE = 2000


class Contents:
    """Every record's facts, and its vectors from one model."""

    def __init__(self, model: str | None) -> None:
        self.model = model
        self.catalog = Catalog()
        self.vectors: VectorIndex | None = None
        self.outdated = 0
        """How many vectors of another model the database held when this was read."""

    @property
    def pending(self) -> int:
        return self.catalog.count - (self.vectors.count if self.vectors else 0)

    def read(self, connection: Connection) -> None:
        facets: dict[tuple[Any, ...], Facets] = {}
        cursor = connection.execute(_ROWS)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            for values in {row[9:] for row in rows} - facets.keys():
                facets[values] = Facets._make(bool(v) if isinstance(v, int) else v for v in values)
            self.catalog.put([Row(row[0], facets[row[9:]], *row[1:9]) for row in rows])
        if self.model is None:
            return
        cursor = connection.execute("SELECT number, model, passages, vectors FROM recall_vectors")
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            self.outdated += sum(row[1] != self.model for row in rows)
            self.add_vectors([(row[0], Embedding(*row[1:])) for row in rows])

    def apply(self, effects: Sequence[Effect]) -> None:
        """Applying an effect twice is harmless."""
        rows: dict[int, Row] = {}
        embeddings: dict[int, Embedding] = {}
        for effect in effects:
            if effect.row:
                rows[effect.number] = effect.row
            else:
                rows.pop(effect.number, None)
                self.catalog.remove(effect.number)
            if effect.drops_vector:
                embeddings.pop(effect.number, None)
                if self.vectors:
                    self.vectors.remove(effect.number)
            if effect.embedding:
                embeddings[effect.number] = effect.embedding
        self.catalog.put(list(rows.values()))
        self.add_vectors(list(embeddings.items()))

    def add_vectors(self, embeddings: Sequence[tuple[int, Embedding]]) -> None:
        """Take those of our model. Any other leaves its record pending."""
        ours = [
            (number, embedding)
            for number, embedding in embeddings
            if embedding.model == self.model and self.catalog.holds(number)
        ]
        if ours and self.vectors is None:
            first = ours[0][1]
            dimension = len(first.vectors) // first.passages // STORED.itemsize
            self.vectors = VectorIndex(first.model, dimension)
        if self.vectors:
            self.vectors.put([pair for pair in ours if self.vectors.accepts(pair[1])])


class InMemoryIndex:
    """Guards the contents. Only the background thread reloads them and adds late vectors."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._contents = Contents(None)
        self._missed: list[Effect] | None = None
        self._reworded: set[int] | None = None

    @contextmanager
    def locked(self) -> Iterator[Contents]:
        with self._lock:
            yield self._contents

    def reload(self, model: str | None) -> None:
        """Read everything afresh. Searches and commits go on meanwhile."""
        missed: list[Effect] = []
        with self._lock:
            self._missed = missed
            self._contents.vectors, self._contents.model = None, None  # Never hold two sets.
        try:
            contents = Contents(model)
            with self._database.read() as connection:
                contents.read(connection)
            with self._lock:
                contents.apply(missed)
                self._contents = contents
        finally:
            self._missed = None

    def apply(self, effects: Sequence[Effect]) -> bool:
        """Follow a commit, and say whether any record lacks a vector now."""
        with self._lock:
            self._contents.apply(effects)
            if (missed := self._missed) is not None:
                missed += effects
            if self._reworded is not None:
                self._reworded.update(effect.number for effect in effects if effect.drops_vector)
            return self._contents.pending > 0

    def take_pending(self, limit: int) -> list[int]:
        """The newest records that lack a vector. Hand their vectors to `settle`."""
        with self._lock:
            catalog, vectors = self._contents.catalog, self._contents.vectors
            if not self._contents.pending:
                self._reworded = None
                return []
            self._reworded = set()
            lacking = catalog.facets[: catalog.size] != 0
            if vectors:
                lacking &= ~vectors.has(catalog.size)
            return [int(number) for number in np.flatnonzero(lacking)[-limit:]]

    def settle(self, embeddings: Sequence[tuple[int, Embedding]]) -> None:
        with self._lock:
            stale, self._reworded = self._reworded or set(), None
            self._contents.add_vectors([pair for pair in embeddings if pair[0] not in stale])

    def clear(self) -> None:
        with self._lock:
            self._contents = Contents(None)
