"""Records that resemble a text: candidates for a conflict, or for forgetting along with it."""

from collections.abc import Sequence

import numpy as np

from vault.recall.catalog import Catalog, Mask
from vault.recall.keywords import Postings
from vault.recall.matching import Probe, admitted, best
from vault.recall.ranking import Ranked

_LEAST_SIMILARITY = 0.7
_LEAST_SIMILARITY_ALONE = 0.85
"""With no word in common."""
_LEAST_SHARED = 0.55
"""Of the two texts' content words, as Dice's coefficient."""


def lookalikes(
    postings: Sequence[Postings], probe: Probe | None, catalog: Catalog, mask: Mask, limit: int
) -> Ranked:
    shared = np.zeros(len(mask), np.float32)
    for holders in postings:
        shared[admitted(holders, mask)[0]] += 1
    lengths = np.maximum(catalog.length[: len(mask)].astype(np.float32), shared)
    dice = 2 * shared / (max(1, len(postings)) + lengths)
    numbers = best(dice * (dice >= _LEAST_SHARED), limit)
    similarity = np.full(len(numbers), np.nan, np.float32)
    if probe:
        numbers = np.union1d(numbers, probe.index.nearest(probe.vector, mask, limit))
        similarity = probe.similarities(numbers)
    least = np.where(shared[numbers] > 0, _LEAST_SIMILARITY, _LEAST_SIMILARITY_ALONE)
    close = (similarity >= least) | (dice[numbers] >= _LEAST_SHARED)
    scores = np.fmax(similarity, dice[numbers])
    kept = best(scores * close, limit)
    overlap = shared[numbers[kept]] / np.float32(max(1, len(postings)))
    return Ranked(numbers[kept], scores[kept], similarity[kept], overlap, np.zeros_like(overlap))
