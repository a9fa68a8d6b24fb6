"""The background thread: it loads the index and the model, then embeds whatever lacks a vector.

It sleeps until it is woken. A model that arrives later is noticed by the next request.
"""

import json
import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from vault.bug_log import log_bug
from vault.model.errors import VaultError
from vault.recall import models
from vault.recall.contents.changes import store_vectors
from vault.recall.contents.in_memory import InMemoryIndex
from vault.recall.database import Database
from vault.recall.embedding.embedder import Embedder, EmbedderError, embed_records, measure_baseline
from vault.recall.embedding.onnx import OnnxEmbedder
from vault.recall.embedding.transformers import TransformersEmbedder
from vault.recall.entries import Embedding
from vault.recall.model_cache import usual_cache
from vault.recall.models import LocalModel

log = logging.getLogger(__name__)

_BATCH_RECORDS = 256
_BATCH_SECONDS = 1
_RETRY_SECONDS = 10
_QUIET_SECONDS = 2
_SETTLING_SECONDS = 0.05
_MOST_THREADS = 4

_Text = tuple[int, str, str | None]
"""A record's number, text and speaker."""


class _Interrupted(Exception):
    """The vault is closing, or another model is wanted."""


class Indexer:
    def __init__(self, database: Database, in_memory: InMemoryIndex, model_name: str) -> None:
        self._database = database
        self._in_memory = in_memory
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="recall-indexer", daemon=True)
        self.model_name = model_name
        self.model: LocalModel | None = None
        self.failure: str | None = None
        """Why the model on disk is not in use."""
        self._embedder: Embedder | None = None
        self.baseline = 0.0
        self._usual_cache: Path | None = None
        self._failed_at = self._last_request = 0.0
        self._failures = 0
        self._unreadable = False
        self._closed = self._has_work = False
        # Each wish for a model or a reload is a round, met in two steps.
        self._round = self._index_round = self._model_round = 0

    def start(self) -> None:
        self._usual_cache = usual_cache(self._database)
        self.restart(self.model_name)
        self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            embedder, self._embedder = self._embedder, None
            self._changed.notify_all()
        if embedder:
            embedder.close()
        if self._thread.is_alive():
            self._thread.join()

    def restart(self, model_name: str) -> None:
        """Read the index afresh, for this model."""
        model = self.locate(model_name)
        with self._changed:
            if model != self.model:
                self.failure, self._failures = None, 0
            self.model_name, self.model = model_name, model
            self._round += 1
            self._changed.notify_all()

    def locate(self, name: str) -> LocalModel | None:
        if not models.can_run(name):
            return None
        return models.locate(name) or models.locate(name, self._usual_cache)

    def wake(self) -> None:
        with self._changed:
            self._has_work = True
            self._changed.notify_all()

    def wait_for_index(self) -> None:
        self._look_again()
        self._wait(lambda: self._index_round == self._round, None)
        if self._unreadable:
            raise VaultError(
                "unavailable", "The search index cannot be read. Run `memvault check --repair`."
            )

    def embedder(self, patience: float | None) -> Embedder | None:
        """The model, if there is one and it has loaded within `patience` seconds."""
        self._last_request = time.monotonic()
        self._look_again()
        if not (self.failure and patience):  # A model that failed before is not worth a wait.
            self._wait(lambda: self._model_round == self._round, patience)
        return self._embedder if self._model_round == self._round else None

    def give_up(self, embedder: Embedder | None, error: EmbedderError) -> None:
        """Go on with keywords. A later request tries the model again."""
        with self._changed:
            if embedder is self._embedder and not self._closed:
                log.warning("The embedding model failed: %s", error)
                self._failures += 1
                self._embedder, self.failure, self._failed_at = None, str(error), time.monotonic()
                self._changed.notify_all()

    def _look_again(self) -> None:
        with self._changed:
            if self._embedder or self._model_round != self._round or self._closed:
                return
            due = self.failure and time.monotonic() - self._failed_at > self._retry_after()
            if due or self._unreadable or self.locate(self.model_name) != self.model:
                self.restart(self.model_name)

    def _retry_after(self) -> float:
        """Each try reloads the index, so a model that keeps failing is tried ever more seldom."""
        return min(_RETRY_SECONDS * 2.0 ** min(self._failures - 1, 10), 3600)

    def _wait(self, ready: Callable[[], bool], patience: float | None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or ready(), patience)

    def _run(self) -> None:
        while not self._closed:
            self._wait(lambda: self._has_work or self._model_round != self._round, None)
            # Whoever wrote is often still waiting for an answer, which embedding would slow.
            self._wait(lambda: self._model_round != self._round, _SETTLING_SECONDS)
            self._has_work = False
            try:
                if self._model_round != self._round:
                    self._load()
                while (embedder := self._embedder) and self._embed_some(embedder):
                    pass
            except _Interrupted:
                continue
            except Exception as error:  # A full disk, say. The next write wakes us to try again.
                log_bug(log, "background indexing", error)

    def _load(self) -> None:
        with self._changed:
            this_round, model = self._round, self.model
        try:
            self._load_index(this_round, model)
            if not (self._embedder and model and self._embedder.identity == model.identity):
                self._load_model(model)
        finally:
            with self._changed:
                self._model_round = this_round
                self._changed.notify_all()

    def _load_index(self, this_round: int, model: LocalModel | None) -> None:
        unreadable = True
        try:
            self._in_memory.reload(model.identity if model else None)
            unreadable = False
        finally:
            with self._changed:
                self._index_round, self._unreadable = this_round, unreadable
                self._changed.notify_all()

    def _load_model(self, model: LocalModel | None) -> None:
        with self._changed:
            old, self._embedder = self._embedder, None
        if old:
            old.close()
        if model is None:
            return
        is_default = model.name == models.DEFAULT_MODEL
        embedder: Embedder = OnnxEmbedder(model) if is_default else TransformersEmbedder(model)
        with self._changed:
            if self._closed:
                return
            self._embedder = embedder  # From here `close` can cut a slow load short.
        try:
            embedder.load()
            self.baseline = measure_baseline(embedder)
            self.failure = None
        except EmbedderError as error:
            self.give_up(embedder, error)

    def _embed_some(self, embedder: Embedder) -> bool:
        self._check_wanted()
        numbers = self._in_memory.take_pending(_BATCH_RECORDS)
        if not numbers:
            return False
        query = (
            "SELECT number, text, speaker FROM records"
            " WHERE number IN (SELECT value FROM json_each(?))"
        )
        with self._database.read() as connection:
            rows = connection.execute(query, (json.dumps(numbers),)).fetchall()
        try:
            made = self._embed_for_a_while(embedder, rows)
        except EmbedderError as error:
            self.give_up(embedder, error)
            return False
        with self._database.write() as connection:
            # A record that was edited or erased meanwhile must not get the old text's vector.
            done = json.dumps([row[0] for row in made])
            rows = connection.execute(query, (done,)).fetchall()
            embeddings = [(row[0], made[row]) for row in rows if row in made]
            for number, embedding in embeddings:
                store_vectors(connection, number, embedding)
        self._in_memory.settle(embeddings)
        return bool(made)

    def _embed_for_a_while(self, embedder: Embedder, rows: list[_Text]) -> dict[_Text, Embedding]:
        made: dict[_Text, Embedding] = {}
        rows = sorted(rows, key=lambda row: len(row[1]))  # A batch is padded to its longest text.
        stop_at = time.monotonic() + _BATCH_SECONDS
        for start in range(0, len(rows), embedder.batch_size):
            batch = rows[start : start + embedder.batch_size]
            embeddings = embed_records(embedder, [row[1:] for row in batch], self._threads)
            made |= dict(zip(batch, embeddings, strict=True))
            if time.monotonic() > stop_at:
                break
        return made

    def _threads(self) -> int:
        """Every core when nobody is searching, and one when somebody is."""
        self._check_wanted()
        if time.monotonic() - self._last_request < _QUIET_SECONDS:
            return 1
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, _MOST_THREADS)

    def _check_wanted(self) -> None:
        if self._closed or self._model_round != self._round:
            raise _Interrupted
