"""A query, analysed, and its match with the records of one selection."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault.recall.catalog import Catalog, Mask, Numbers
from vault.recall.embedding.embedder import Vectors
from vault.recall.keywords import Postings
from vault.recall.periods import Period
from vault.recall.terms import Term

Scores = NDArray[np.float32]

_SATURATION = 1.2
_LENGTH_EFFECT = 0.75


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[Term]
    postings: list[Postings]
    periods: list[Period]
    vector: Vectors | None


class KeywordMatch(NamedTuple):
    """Both arrays are indexed by record number."""

    scores: Scores
    overlap: Scores
    weights: list[float]


def match_keywords(query: Query, catalog: Catalog, mask: Mask) -> KeywordMatch:
    """BM25, with statistics from the admitted records alone."""
    count = int(np.count_nonzero(mask))
    mean_length = max(1.0, float(catalog.length[: len(mask)].sum(where=mask)) / max(1, count))
    scores, overlap = np.zeros(len(mask), np.float32), np.zeros(len(mask), np.float32)
    weights = []
    for postings in query.postings:
        numbers = postings.numbers[: np.searchsorted(postings.numbers, len(mask))]
        admitted = np.flatnonzero(mask[numbers])
        numbers, counts = numbers[admitted], postings.counts[admitted]
        weight = float(np.log1p((count - len(numbers) + 0.5) / (max(1, len(numbers)) + 0.5)))
        relative = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * catalog.length[numbers] / mean_length
        scores[numbers] += weight * counts * (_SATURATION + 1) / (counts + _SATURATION * relative)
        overlap[numbers] += weight
        weights.append(weight)
    return KeywordMatch(scores, overlap / np.float32(sum(weights) or 1), weights)


def best(scores: Scores, k: int) -> Numbers:
    """Up to `k` positions with the highest positive scores. Later positions win ties."""
    found = np.flatnonzero(scores > 0)
    if len(found) > k:
        values = scores[found]
        found = found[values >= np.partition(values, -k)[-k]]
    return found[np.argsort(scores[found], kind="stable")[::-1][:k]]
