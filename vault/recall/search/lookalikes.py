"""Records that resemble a text: candidates for a conflict, or for forgetting along with it."""

from collections.abc import Sequence, Set

import numpy as np

from vault.recall.contents.catalog import Catalog, Mask, Numbers
from vault.recall.contents.keywords import Postings
from vault.recall.search.matching import admitted, best
from vault.recall.terms import Term

WORTH_READING = 0.45
"""The similarity under which a record is not alike, whatever words it shares."""

_LEAST_SIMILARITY = 0.7
_LEAST_SIMILARITY_ALONE = 0.85
"""With no word in common."""
_LEAST_SHARED = 0.55
"""Of the two texts' content words, as Dice's coefficient."""


def sharing_most_words(
    postings: Sequence[Postings], catalog: Catalog, mask: Mask, limit: int
) -> Numbers:
    shared = np.zeros(len(mask), np.float32)
    for holders in postings:
        shared[admitted(holders, mask)[0]] += 1
    lengths = np.maximum(catalog.length[: len(mask)].astype(np.float32), shared)
    return best(shared / (1 + len(postings) + lengths), limit)


def resemblance(ours: Set[Term], theirs: Set[Term], similarity: float | None) -> float:
    """From 0 to 1, and exactly 0 for texts that are not alike."""
    shared = 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))
    least = _LEAST_SIMILARITY if shared else _LEAST_SIMILARITY_ALONE
    is_alike = shared >= _LEAST_SHARED or (similarity or 0) >= least
    return min(1.0, max(shared, similarity or 0)) * is_alike
