"""What both back ends offer."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vault.recall import entries
from vault.recall.entries import Embedding
from vault.recall.passages import split_passages

Vectors = NDArray[np.float32]
STORED = np.dtype(entries.STORED)

_UNRELATED = (
    "The compiler rejects this header file.",
    "Knead the dough until it is smooth.",
    "My sister plays the cello on Sundays.",
    "Interest rates rose again last quarter.",
    "Glaciers carve deep valleys.",
    "Our goalkeeper was sent off!",
)


class EmbedderError(Exception):
    """The model cannot be loaded, or has stopped. The message holds no memory text."""


class Embedder(Protocol):
    identity: str
    batch_size: int
    """How many passages to send at once when a query may be waiting behind them."""

    def load(self) -> None: ...

    def encode(self, texts: Sequence[str], *, as_query: bool = False, threads: int = 1) -> Vectors:
        """One vector for each text, of length 1 at most."""

    def close(self) -> None: ...


def measure_baseline(embedder: Embedder) -> float:
    """The cosine that the model gives to unrelated texts: 0 for some, and 0.7 for others."""
    vectors = embedder.encode(_UNRELATED)
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    return float(np.clip(np.median(cosines), 0, 0.95))


def embed_records(
    embedder: Embedder,
    records: Sequence[tuple[str, str | None]],
    threads: Callable[[], int] = lambda: 1,
) -> list[Embedding]:
    """Embed texts, each with its speaker. `threads` is asked before each batch, and may raise."""
    passages = [
        [_named(speaker) + text[start:end] for start, end in split_passages(text)]
        for text, speaker in records
    ]
    texts = [passage for group in passages for passage in group]
    batches = []
    for start in range(0, len(texts), embedder.batch_size):
        batch = texts[start : start + embedder.batch_size]
        batches.append(embedder.encode(batch, threads=threads()))
    ends = np.cumsum([len(group) for group in passages])
    groups = np.split(np.concatenate(batches), ends[:-1])
    return [Embedding.of(embedder.identity, vectors) for vectors in groups]


def _named(speaker: str | None) -> str:
    """A name says whose "I" it is. The word "user" would only pull a text towards logins."""
    return f"{speaker}: " if speaker and speaker != "user" else ""
