"""Records that resemble a text: candidates for a conflict, or for forgetting along with it."""

import numpy as np

from vault.recall.catalog import Catalog, Mask
from vault.recall.query import Query, best
from vault.recall.ranking import Ranked
from vault.recall.vectors import VectorIndex

_LEAST_COSINE = 0.7
_LEAST_SHARED = 0.5


def lookalikes(
    query: Query, catalog: Catalog, vectors: VectorIndex | None, mask: Mask, limit: int
) -> Ranked:
    shared = np.zeros(len(mask), np.float32)
    for postings in query.postings:
        shared[postings.numbers[: np.searchsorted(postings.numbers, len(mask))]] += 1
    shared *= mask
    numbers = np.flatnonzero(shared)
    dice = np.zeros(len(mask), np.float32)
    dice[numbers] = np.minimum(
        1, 2 * shared[numbers] / (len(query.terms) + catalog.length[numbers])
    )
    numbers = best(dice, limit)
    similarity = np.full(len(numbers), np.nan, np.float32)
    if vectors and query.vector is not None:
        numbers = np.union1d(numbers, vectors.nearest(query.vector, mask, limit))
        similarity = vectors.similarities(query.vector, numbers)
    close = (similarity >= _LEAST_COSINE) | (dice[numbers] >= _LEAST_SHARED)
    scores = np.fmax(similarity, dice[numbers])
    kept = best(scores * close, limit)
    overlap = shared[numbers[kept]] / np.float32(max(1, len(query.terms)))
    return Ranked(numbers[kept], scores[kept], similarity[kept], overlap, [])
