"""What goes into the index and comes out of it. The use cases import this without NumPy."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from vault.model.record import Record, RecordView
from vault.recall.passages import Span

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

STORED = "<f2"


@dataclass(frozen=True, slots=True)
class Embedding:
    """A record's vectors, as they are stored."""

    model: str
    passages: int
    vectors: bytes

    @classmethod
    def of(cls, model: str, vectors: "NDArray[float32]") -> "Embedding":
        return cls(model, len(vectors), vectors.astype(STORED).tobytes())

    def matrix(self) -> "NDArray[float32]":
        import numpy as np

        return np.frombuffer(self.vectors, STORED).reshape(self.passages, -1).astype(np.float32)


@dataclass(frozen=True, slots=True)
class IndexChange:
    before: RecordView | None
    """None for a new record."""
    after: Record | None
    """None for an erasure."""
    embedding: Embedding | None = None
    """Of the new text. Without one, a new text is embedded in the background."""


@dataclass(frozen=True, slots=True)
class Hit:
    number: int
    score: float
    similarity: float | None
    """Of its closest passage: about 0 for an unrelated text, and 1 for the same. None if there is
    no vector to compare."""
    overlap: float
    """The share of the query's words that it holds, rare words counting for more."""
    passage: Span | None = None
    """The characters that matched, if the text is longer than one passage."""
