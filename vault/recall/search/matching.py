"""How well each admitted record matches a query by itself: in its words, and in its meaning."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault.recall.contents.catalog import Catalog, Mask, Numbers
from vault.recall.contents.keywords import Postings
from vault.recall.contents.vectors import VectorIndex
from vault.recall.embedding.embedder import Vectors
from vault.recall.terms import Term

Scores = NDArray[np.float32]

_SATURATION = 1.0
_LENGTH_EFFECT = 0.75
_LENGTH_PADDING = 25
"""Words added to every length. Among short texts, being shorter is hardly a merit."""


class TermMatch(NamedTuple):
    term: Term
    weight: float
    """Its rarity, from 0 to 1 whatever the size of the scope, times its share in the query."""
    numbers: Numbers
    strengths: Scores
    """About 1 for one mention in a text of usual length."""


@dataclass(frozen=True, slots=True)
class Probe:
    """A vector, and the index that it can be compared with."""

    vector: Vectors
    index: VectorIndex
    baseline: float

    def similarities(self, numbers: Numbers) -> Scores:
        """Cosines, stretched so that unrelated texts get about 0 whichever model is in use."""
        cosines = self.index.similarities(self.vector, numbers)
        return (cosines - np.float32(self.baseline)) / np.float32(1 - self.baseline)


def match_terms(
    shares: Mapping[Term, float], postings: Mapping[Term, Postings], catalog: Catalog, mask: Mask
) -> list[TermMatch]:
    """The parts of BM25, with statistics from the admitted records alone."""
    count = max(1, int(np.count_nonzero(mask)))
    total_length = int((catalog.length[: len(mask)] * mask).sum(dtype=np.int64))
    usual_length = total_length / count + _LENGTH_PADDING
    matches = []
    for term, share in shares.items():
        numbers, counts = admitted(postings[term], mask)
        lengths = catalog.length[numbers].astype(np.float32) + _LENGTH_PADDING
        damping = _SATURATION * (1 - _LENGTH_EFFECT + lengths * (_LENGTH_EFFECT / usual_length))
        strengths = counts * (_SATURATION + 1) / (counts + damping)
        weight = share * _rarity(len(numbers), count) / _rarity(1, count)
        matches.append(TermMatch(term, weight, numbers, strengths))
    return matches


def admitted(postings: Postings, mask: Mask) -> tuple[Numbers, Scores]:
    numbers = postings.numbers[: postings.numbers.searchsorted(len(mask))].astype(np.intp)
    kept = mask[numbers].nonzero()[0]
    return numbers[kept], postings.counts[kept]


def _rarity(holders: int, count: int) -> float:
    # A handful of records says little about how common a word is, so imagine some more.
    return float(np.log((count + 20) / (max(1, holders) + 0.5)))


def best(scores: Scores, k: int) -> Numbers:
    """Up to `k` positions with the highest positive scores. Later positions win ties."""
    found = (scores > 0).nonzero()[0]
    if len(found) > k:
        values = scores[found]
        found = found[values >= np.partition(values, -k)[-k]]
    return found[np.argsort(scores[found], kind="stable")[::-1][:k]]
