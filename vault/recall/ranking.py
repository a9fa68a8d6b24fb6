"""From a query to scored records."""

from typing import NamedTuple

import numpy as np

from vault.model.times import DAY
from vault.recall.catalog import Catalog, Mask, Numbers
from vault.recall.query import Query, Scores, best, match_keywords
from vault.recall.vectors import VectorIndex

_POOL = 100


class Ranked(NamedTuple):
    """Parallel arrays, best first."""

    numbers: Numbers
    scores: Scores
    similarity: Scores
    overlap: Scores
    weights: list[float]


def rank(query: Query, catalog: Catalog, vectors: VectorIndex | None, mask: Mask) -> Ranked:
    words = match_keywords(query, catalog, mask)
    own = np.zeros(len(mask), np.float32)
    pool = best(words.scores, _POOL)
    own[pool] = 0.6 * _standardised(words.scores[pool])
    if vectors and query.vector is not None:
        close = vectors.nearest(query.vector, mask, _POOL)
        own[close] += 0.4 * _standardised(vectors.similarities(query.vector, close))
        pool = np.union1d(pool, close)
    total = own.copy()
    for links, shares in ((catalog.following, (0.4, 0.2)), (catalog.previous, (0.3, 0.2))):
        reached = pool
        for share in shares:
            reached = catalog.step(links, reached, mask)
            total[reached] += share * own[pool]
    total[0] = 0
    for period in query.periods:
        at = catalog.occurred_at[: len(mask)]
        total[mask & (at >= period.start) & (at < period.end + DAY)] += 5 * period.weight
    numbers = best(total, 2 * _POOL)
    similarity = np.full(len(numbers), np.nan, np.float32)
    if vectors and query.vector is not None:
        similarity = vectors.similarities(query.vector, numbers)
    return Ranked(numbers, total[numbers], similarity, words.overlap[numbers], words.weights)


def _standardised(scores: Scores) -> Scores:
    padded = np.concatenate([scores, np.zeros(max(0, _POOL - len(scores)), np.float32)])
    result: Scores = (scores - padded.min()) / (padded.std() or 1)
    return result
