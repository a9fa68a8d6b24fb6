"""The search index of one unlocked vault. It deals in record numbers, and hands out no text."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from typing import TypedDict

import numpy as np

from vault.model.errors import VaultError
from vault.recall import models
from vault.recall.contents import changes as tables
from vault.recall.contents import keywords
from vault.recall.contents.changes import Effect
from vault.recall.contents.in_memory import InMemoryIndex
from vault.recall.database import Connection, Database
from vault.recall.embedding.embedder import EmbedderError, embed_records
from vault.recall.entries import Embedding, Hit, IndexChange
from vault.recall.indexer import Indexer
from vault.recall.passages import PASSAGE_BYTES
from vault.recall.search.searcher import Searcher
from vault.recall.search_priority import SearchPriority
from vault.recall.selection import Selection

_WRITE_PATIENCE = 3
"""Seconds that a write waits for a model that is loading."""
_LONGEST_INLINE = 12 * PASSAGE_BYTES


class IndexStatus(TypedDict):
    pending: int
    model: str | None
    notice: str | None


class RecallIndex:
    def __init__(self, db: Database, model_name: str) -> None:
        self._database = db
        self._postings = keywords.PostingsCache(db)
        self._in_memory = InMemoryIndex(db)
        self._indexer = Indexer(db, self._in_memory, model_name)
        self._was_rebuilt = False
        self._searcher = Searcher(db, self._postings, self._in_memory, self._indexer)
        self.priority = SearchPriority()
        self._trial = threading.Lock()
        self._written: dict[int, tuple[IndexChange, Effect]] = {}

    def start(self, *, afresh: bool = False) -> None:
        with self._database.read() as connection:
            up_to_date = keywords.is_up_to_date(connection)
        if afresh:
            self._derive_tables()
        elif not up_to_date:
            with self._database.write() as connection:
                keywords.rebuild(connection)
        self._indexer.start()

    def close(self) -> None:
        """Call it before closing the database, and not under the writer's lock."""
        self._indexer.close()
        self._in_memory.clear()
        self._postings.clear()

    def use_model(self, name: str) -> None:
        self._indexer.restart(name)

    @contextmanager
    def trying_model(self, name: str) -> Iterator[None]:
        """Change to a model, and back again if it does not load or the block fails."""
        models.require_runnable(name)
        if self._indexer.locate(name) is None:
            raise VaultError(
                "not_found",
                f"The daemon finds no whole model {name}; its cache is {models.cache_folder()}. "
                "Run `memvault stop`, then `memvault model use NAME`, which downloads it.",
            )
        with self._trial:
            previous = self._indexer.model_name
            self.use_model(name)
            try:
                if self._indexer.embedder(None) is None:
                    raise VaultError(
                        "invalid",
                        f"{name} did not load ({self._indexer.failure}). The vault keeps "
                        f"{previous}. Choose a model that sentence-transformers can run.",
                    )
                yield
            except BaseException:
                self.use_model(previous)
                raise

    def rebuild(self) -> None:
        """Derive everything from the records again. The vectors follow in the background."""
        self._derive_tables()
        self._postings.clear()
        self._indexer.restart(self._indexer.model_name)
        self._indexer.wait_for_index()

    def _derive_tables(self) -> None:
        with self._database.write() as connection:
            keywords.rebuild(connection)
            connection.execute("DELETE FROM recall_vectors")

    def count_mismatches(self) -> int:
        with self._database.read() as connection:
            return tables.count_mismatches(connection)

    def status(self) -> IndexStatus:
        indexer = self._indexer
        indexer.wait_for_index()
        with self._in_memory.locked() as contents:
            pending, outdated = contents.pending, contents.outdated
        name, notice = indexer.model_name, None
        keywords_only = "Recall uses keywords only"
        if obstacle := models.obstacle(name):
            notice = f"{keywords_only}: {obstacle}"
        elif indexer.model is None:
            notice = f"{keywords_only}: the model {name} is missing. Run `memvault model fetch`."
        elif indexer.failure:
            notice = (
                f"{keywords_only}: the model {name} failed ({indexer.failure}). "
                "If that lasts, run `memvault model use default`."
            )
        elif pending and outdated:
            notice = f"The model changed to {name}. Memories are being embedded again."
        return {"pending": pending, "model": name if indexer.model else None, "notice": notice}

    def embed(self, text: str, speaker: str | None = None) -> Embedding | None:
        """None leaves the text to the background: there is no model, or it would take long."""
        if len(text) > _LONGEST_INLINE or not (embedder := self._indexer.embedder(_WRITE_PATIENCE)):
            return None
        try:
            return embed_records(embedder, [(text, speaker)])[0]
        except EmbedderError as error:
            self._indexer.give_up(embedder, error)
            return None

    def embed_query(self, text: str) -> Embedding | None:
        """For comparing with vectors that are kept outside the index. None with no model."""
        model, vector = self._searcher.embed_query(text[:PASSAGE_BYTES])
        return None if model is None or vector is None else Embedding.of(model, vector[None])

    def write(self, conn: Connection, changes: Sequence[IndexChange]) -> None:
        """Change the index's tables, inside the transaction that changed the records."""
        rebuilding = tables.erases_most(conn, changes)
        effects = [tables.effect_of(c, rebuilding=rebuilding) for c in self.priority.paced(changes)]
        self._was_rebuilt |= tables.store(conn, effects, rebuilding=rebuilding)
        self._written |= {id(c): (c, effect) for c, effect in zip(changes, effects, strict=True)}

    def committed(self, changes: Sequence[IndexChange]) -> None:
        """Follow that transaction's commit, before the writer's lock is released."""
        written, self._written = self._written, {}
        effects = [written[id(c)][1] if id(c) in written else tables.effect_of(c) for c in changes]
        self._postings.update(
            added=[(effect.number, effect.new_words) for effect in effects if effect.new_words],
            removed=[effect.old_words for effect in effects if effect.old_words],
        )
        if self._was_rebuilt:
            self._was_rebuilt = False
            self._postings.clear()
        if self._in_memory.apply(effects):
            self._indexer.wake()

    def search(
        self, query: str, selection: Selection, limit: int, *, now: int, zone: tzinfo
    ) -> list[Hit]:
        """The best records in `selection`, best first."""
        return self._searcher.search(query, selection, limit, now, zone)

    def nearest(self, text: str, selection: Selection, limit: int) -> list[tuple[int, float]]:
        """The closest records, with their cosines. It waits for nothing, so a writer may ask."""
        embedding = self.embed(text) if self._indexer.embedder(0) else None
        return self._searcher.nearest(embedding, selection, limit) if embedding else []

    def neighbours(
        self, text: str, embedding: Embedding | None, selection: Selection, limit: int
    ) -> list[Hit]:
        """The records in `selection` that resemble `text`, which may be none."""
        return self._searcher.neighbours(text, embedding, selection, limit)

    def holding(self, words: str, selection: Selection) -> list[int]:
        """Those in `selection` with all of `words` in some form: live state, then the latest."""
        numbers, times, is_live_state = self._searcher.holding(words, selection)
        return list(numbers[np.lexsort((times, is_live_state))[::-1]].tolist())

    def count_holding(self, words: str, selection: Selection) -> tuple[int, int]:
        """How many those are, and the time of the latest."""
        times = self._searcher.holding(words, selection).times
        return len(times), int(times.max(initial=0))

    def sample(self, selection: Selection, most: int) -> list[int]:
        """Records from all over `selection`, evenly spread."""
        numbers = self._searcher.holding("", selection).numbers[::-1]
        return list(numbers[:: len(numbers) // most + 1].tolist())
