"""One vault as it grows: recall beside its floor, the briefing, memory and idle time.

    MEMVAULT_TEST_DATA=FOLDER python -m tests.bench.scale [--records 1000000]

The vectors are generated, since embedding a million texts takes hours: each is a blend of two real
ones, with noise. One record in twenty is a fact, and the rest are turns.
"""

import argparse
import itertools
import re
import sqlite3
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from statistics import mean, median
from typing import NamedTuple

import faiss
import numpy as np
import psutil

from tests.bench import corpus, waits
from tests.support.local import open_local_vault
from tests.support.vaults import RunningVault
from vault.recall import models
from vault.recall.contents.vectors import VectorIndex
from vault.recall.embedding.onnx import OnnxEmbedder
from vault.recall.english import STOP_WORDS
from vault.recall.entries import Embedding
from vault.service.access.admission import agent_caller

QUERIES = 200
_REAL_VECTORS = 500
_FACT_EVERY = 20
_IDLE_SECONDS = 5


class Figures(NamedTuple):
    records: int
    recall: float
    recall_p95: float
    floor: float
    context: float
    megabytes: float
    start_seconds: float
    first_briefing: float
    bare_start: float
    idle_cpu_ms: float
    kept_of_exact: float
    disk_megabytes: float


class Floor:
    """The least that a hybrid search must do, run bare, in memory and unencrypted."""

    def __init__(self, embedder):
        faiss.omp_set_num_threads(1)
        self.embedder = embedder
        self.flat = faiss.IndexFlatIP(384)
        self.words = sqlite3.connect(":memory:")
        self.words.execute(
            "CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize='porter unicode61')"
        )

    def add(self, texts, vectors):
        self.flat.add(vectors)
        with self.words:
            self.words.executemany("INSERT INTO words VALUES (?)", zip(texts))

    def search(self, query):
        self.flat.search(self.embedder.encode([query]), 100)
        words = [word for word in re.findall(r"\w\w+", query.lower()) if word not in STOP_WORDS]
        sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT 100"
        self.words.execute(sql, (" OR ".join(f'"{word}"' for word in words),)).fetchall()


class GrowingVault:
    def __init__(self, folder):
        models.fetch(models.DEFAULT_MODEL)
        embedder = OnnxEmbedder(models.locate(models.DEFAULT_MODEL))
        embedder.load()
        self.floor = Floor(embedder)
        self._turns = corpus.distinct_turns()
        self._real = embedder.encode([next(self._turns)["text"] for _ in range(_REAL_VECTORS)])
        self._chance = np.random.default_rng(3)
        self.vault = RunningVault(folder, model=True)
        self.client = self.vault.agent("bench", "bench")
        self.vault.add_agent("claude-code")
        kinds = ("turn", "fact")
        self._patterns = self.client.remember_many({"text": "Hello", "kind": k} for k in kinds)
        self.vault.wait_until_indexed()

    def close(self):
        self.vault.close()

    def measure_at(self, records):
        corpus.say(f"Growing the vault to {records:,} records…")
        self._grow(records)
        asked = corpus.questions()[: QUERIES + 1]
        first_briefing = waits.first_briefing(self.vault, self.vault.user_home / "bench")
        begun = time.perf_counter()
        self.vault.start()
        self.client.recall(asked.pop())
        start_seconds = time.perf_counter() - begun
        assert self.vault.owner.call("status")["index"]["pending"] == 0
        ours, bare = [], []
        for some in corpus.batches(asked, 20):  # In turns, so that both meet the same machine.
            ours += [corpus.milliseconds(self.client.recall, query) for query in some]
            bare += [corpus.milliseconds(self.floor.search, query) for query in some]
        context = median(corpus.milliseconds(self.client.context) for _ in range(100))
        daemon = psutil.Process(self.vault.process.pid)
        return Figures(
            records,
            median(ours),
            corpus.p95(ours),
            median(bare),
            context,
            daemon.memory_info().rss / 1e6,
            start_seconds,
            *first_briefing,
            _idle_cpu_ms(daemon),
            self._kept_of_exact(asked[:50]),
            self.vault.home.database.stat().st_size / 1e6,
        )

    def _grow(self, records):
        """With the daemon off, since no client can bring its own vectors."""
        self.vault.stop()
        with closing(open_local_vault(self.vault.home.folder)) as local:
            with local.reading() as visible:
                turn, fact = visible.by_ids(self._patterns)
            caller = agent_caller(local.directory.agents["bench"], "bench", None)
            while (start := self.floor.flat.ntotal) < records:
                batch = list(itertools.islice(self._turns, min(5000, records - start)))
                vectors = self._generated(len(batch))
                self.floor.add([item["text"] for item in batch], vectors)
                with local.change(caller) as change:
                    for position, (item, vector) in enumerate(zip(batch, vectors, strict=True)):
                        fields = item | {"id": f"bench{start + position:011}"}
                        if position % _FACT_EVERY:
                            record = replace(turn, **fields)
                        else:
                            record = replace(fact, id=fields["id"], text=item["text"])
                        change.add(record, Embedding.of(self.floor.embedder.identity, vector[None]))

    def _generated(self, count):
        pairs = self._chance.integers(len(self._real), size=(2, count))
        noise = self._chance.standard_normal((count, 384), np.float32)
        vectors = self._real[pairs[0]] + 0.6 * self._real[pairs[1]] + 0.03 * noise
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _kept_of_exact(self, asked):
        """The 16-bit index against the 32-bit scan: the worse of all records and a hundredth."""
        exact = self.floor.flat.reconstruct_n(0, min(self.floor.flat.ntotal, 100_000))
        index = VectorIndex("m", 384)
        index.put([(n, Embedding.of("m", vector[None])) for n, vector in enumerate(exact, 1)])
        queries = self.floor.embedder.encode(asked)
        shares = []
        for scope in (1, 0.01):
            mask = np.concatenate([[False], self._chance.random(len(exact)) < scope])
            inside = np.flatnonzero(mask)
            best = inside[np.argsort(-(exact[inside - 1] @ queries.T), axis=0)[:10]].T
            found = [index.nearest(query, mask, 10) for query in queries]
            shares.append(mean(np.isin(*pair).mean() for pair in zip(best, found, strict=True)))
        return min(shares)


def _idle_cpu_ms(daemon):
    time.sleep(2)  # The read log is written shortly after the last read.
    before = sum(daemon.cpu_times()[:2])
    time.sleep(_IDLE_SECONDS)
    return (sum(daemon.cpu_times()[:2]) - before) * 1000 / _IDLE_SECONDS


def measure(sizes):
    with tempfile.TemporaryDirectory() as folder, closing(GrowingVault(folder)) as growing:
        return [growing.measure_at(size) for size in sizes]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, nargs="+", default=[1000, 10_000, 100_000])
    print_figures(measure(sorted(parser.parse_args().records)))


def print_figures(measured):
    print(
        "| Records | `recall`, median / p95, ms | Floor, ms | `context`, ms | Daemon, MB "
        "| Start to first `recall`, s | On disk, MB |\n|---|---|---|---|---|---|---|"
    )
    for each in measured:
        print(
            f"| {each.records:,} | {each.recall:.1f} / {each.recall_p95:.1f} | {each.floor:.1f} "
            f"| {each.context:.1f} | {each.megabytes:.0f} | {each.start_seconds:.1f} "
            f"| {each.disk_megabytes:.0f} |"
        )


if __name__ == "__main__":
    main()
