"""One model's vectors in memory, searched exactly by FAISS. Not thread-safe."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from vault.recall.contents.catalog import Mask, Numbers, grown
from vault.recall.embedding.embedder import STORED, Vectors
from vault.recall.entries import Embedding

_BLOCK_ROWS = 32_768
"""Rows lie in blocks, so that growing never copies more than one."""


class VectorIndex:
    """A record has one row for each of its passages, side by side. Row 0 is an empty one."""

    def __init__(self, model: str, dimension: int) -> None:
        self.model = model
        self.dimension = dimension
        self.count = 0
        """Of records."""
        self.rows = 0
        """Taken or vacant."""
        self._blocks: list[Any] = []
        self._owner = np.zeros(1, np.int32)
        self._first_row = np.zeros(1, np.int32)
        self._passages = np.zeros(1, np.int32)
        self._vacant: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        """The first rows of the runs that removed records left, by the length of the run."""
        self._append(np.zeros((1, dimension), STORED))

    def accepts(self, embedding: Embedding) -> bool:
        size = embedding.passages * self.dimension * STORED.itemsize
        return embedding.model == self.model and 0 < len(embedding.vectors) == size

    def has(self, size: int) -> Mask:
        """Which of the numbers below `size` have a vector."""
        self._make_room(size)
        return self._passages[:size] > 0

    def put(self, embeddings: Sequence[tuple[int, Embedding]]) -> None:
        if not embeddings:
            return
        numbers = np.array([number for number, _ in embeddings])
        self._make_room(int(numbers.max()) + 1)
        for number in numbers[self._passages[numbers] > 0]:
            self.remove(int(number))
        unplaced = []
        for number, embedding in embeddings:
            if vacant := self._vacant.get(embedding.passages):
                self._put_at(vacant.pop(), number, embedding)
            else:
                unplaced.append((number, embedding))
        if unplaced:
            self._put_at_end(unplaced)
        self.count += len(embeddings)

    def remove(self, number: int) -> None:
        """Overwrite the record's rows, and keep them for the next record of that length."""
        if number >= len(self._passages) or not self._passages[number]:
            return
        first, passages = int(self._first_row[number]), int(self._passages[number])
        self._overwrite(first, 0, np.zeros((passages, self.dimension), STORED))
        self._vacant[passages].append(first)
        self._first_row[number] = self._passages[number] = 0
        self.count -= 1

    def nearest(self, query: Vectors, mask: Mask, k: int) -> Numbers:
        """The records of the `k` closest passages among those that `mask` admits."""
        faiss.omp_set_num_threads(1)  # The setting is per thread. A pool would spin when idle.
        admitted = mask.take(self._owner[: self.rows])
        scores, rows = [np.zeros(0, np.float32)], [np.zeros(0, np.int64)]
        for position, block in enumerate(self._blocks):
            start = position * _BLOCK_ROWS
            wanted = admitted[start : start + block.ntotal]
            if wanted.any():
                bitmap = np.packbits(wanted, bitorder="little")
                only = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bitmap))
                block_scores, block_rows = block.search(query[None], k, params=only)
                found = block_rows[0] >= 0
                scores.append(block_scores[0][found])
                rows.append(block_rows[0][found] + start)
        best = np.concatenate(rows)[np.argsort(-np.concatenate(scores), kind="stable")[:k]]
        return np.unique(self._owner[best]).astype(np.intp)

    def similarities(self, query: Vectors, numbers: Numbers) -> Vectors:
        """The cosine of each record's closest passage, and NaN where it has no vector."""
        self._make_room(int(numbers.max(initial=0)) + 1)
        passages = self._passages[numbers]
        taken = np.maximum(passages, 1)
        starts = np.cumsum(taken) - taken
        rows = np.repeat(self._first_row[numbers] - starts, taken) + np.arange(taken.sum())
        best: Vectors = np.maximum.reduceat(self._decode(rows) @ query, starts)
        best[passages == 0] = np.nan
        return best

    def closest_passage(self, query: Vectors, number: int) -> int:
        self._make_room(number + 1)
        rows = self._first_row[number] + np.arange(max(1, self._passages[number]))
        return int(np.argmax(self._decode(rows) @ query))

    def leading(self, numbers: Numbers) -> Vectors:
        """Each record's first vector, and zeros where it has none."""
        self._make_room(int(numbers.max(initial=0)) + 1)
        return self._decode(self._first_row[numbers])

    def _put_at(self, first: int, number: int, embedding: Embedding) -> None:
        vectors = np.frombuffer(embedding.vectors, STORED).reshape(-1, self.dimension)
        self._overwrite(first, number, vectors)
        self._first_row[number], self._passages[number] = first, embedding.passages

    def _put_at_end(self, embeddings: Sequence[tuple[int, Embedding]]) -> None:
        numbers = np.array([number for number, _ in embeddings])
        passages = np.array([embedding.passages for _, embedding in embeddings])
        start, end = self.rows, self.rows + int(passages.sum())
        self._owner = grown(self._owner, end)
        self._owner[start:end] = np.repeat(numbers, passages)
        self._first_row[numbers] = start + np.cumsum(passages) - passages
        self._passages[numbers] = passages
        packed = b"".join([embedding.vectors for _, embedding in embeddings])
        self._append(np.frombuffer(packed, STORED).reshape(-1, self.dimension))

    def _overwrite(self, first: int, owner: int, vectors: NDArray[np.float16]) -> None:
        for row, vector in enumerate(vectors, first):
            self._codes(row // _BLOCK_ROWS)[row % _BLOCK_ROWS] = vector
            self._owner[row] = owner

    def _decode(self, rows: NDArray[Any]) -> Vectors:
        faiss.omp_set_num_threads(1)
        if len(self._blocks) == 1:
            codes = self._codes(0)[rows]
        else:
            codes = np.empty((len(rows), self.dimension), STORED)
            blocks, offsets = np.divmod(rows, _BLOCK_ROWS)
            for block in np.unique(blocks):
                inside = blocks == block
                codes[inside] = self._codes(block)[offsets[inside]]
        decoded: Vectors = self._blocks[0].sa_decode(codes.view(np.uint8))
        return decoded

    def _codes(self, block: int) -> NDArray[np.float16]:
        """A view of FAISS's own memory, which is valid until the block next grows."""
        codes = self._blocks[block].codes
        view: NDArray[np.uint8] = faiss.rev_swig_ptr(codes.data(), codes.size())
        return view.view(STORED).reshape(-1, self.dimension)

    def _append(self, vectors: NDArray[np.float16]) -> None:
        while len(vectors):
            if self.rows == len(self._blocks) * _BLOCK_ROWS:
                self._blocks.append(
                    faiss.IndexScalarQuantizer(
                        self.dimension, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
                    )
                )
            room = _BLOCK_ROWS - self._blocks[-1].ntotal
            fitting, vectors = vectors[:room], vectors[room:]
            self._blocks[-1].add_sa_codes(fitting.view(np.uint8))
            self.rows += len(fitting)

    def _make_room(self, size: int) -> None:
        self._first_row = grown(self._first_row, size)
        self._passages = grown(self._passages, size)
