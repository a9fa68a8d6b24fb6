"""The steps of one search, from the text that was asked to the hits."""

import json
import math
import re
from dataclasses import replace
from datetime import tzinfo
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault.model.record import LIVE_STATUSES, STATE_KINDS
from vault.recall.contents import keywords, traits
from vault.recall.contents.catalog import Numbers
from vault.recall.contents.in_memory import Contents, InMemoryIndex
from vault.recall.database import Database
from vault.recall.embedding.embedder import EmbedderError, Vectors
from vault.recall.entries import Embedding, Hit
from vault.recall.indexer import Indexer
from vault.recall.passages import best_passage
from vault.recall.search.lookalikes import WORTH_READING, resemblance, sharing_most_words
from vault.recall.search.matching import Probe
from vault.recall.search.precedence import apply_precedence
from vault.recall.search.query import abridged, analyse, limited_terms
from vault.recall.search.ranking import Ranked, Ranking
from vault.recall.selection import Selection
from vault.recall.terms import Term, query_terms

_JOINTS = re.compile(r"[-./:@_]+")
_PATIENCE = 60
"""Seconds to wait for a model that is loading."""


class Holders(NamedTuple):
    """The records that have every one of some terms, in order of number."""

    numbers: Numbers
    times: NDArray[np.int64]
    is_live_state: NDArray[np.bool_]


class Searcher:
    """Embeds and reads the database outside the lock on what is in memory."""

    def __init__(
        self,
        database: Database,
        postings: keywords.PostingsCache,
        in_memory: InMemoryIndex,
        indexer: Indexer,
    ) -> None:
        self._database = database
        self._postings = postings
        self._in_memory = in_memory
        self._indexer = indexer
        self._last_query: tuple[str, str, Vectors] | None = None

    def search(
        self, query: str, selection: Selection, limit: int, now: int, zone: tzinfo
    ) -> list[Hit]:
        self._indexer.wait_for_index()
        with self._in_memory.locked() as contents:
            catalog, mask = contents.catalog, contents.catalog.select(selection)
            asked = analyse(query, now, zone, lambda name: catalog.speakers_called(name, mask))
        if not mask.any():
            return []
        model, vector = self.embed_query(asked.subject)
        postings = self._look_up([*asked.terms, *asked.names])
        with self._in_memory.locked() as contents:
            catalog, probe = contents.catalog, self._probe(contents, model, vector)
            ranking = Ranking(asked, postings, probe, catalog, catalog.select(selection))
            ranked = ranking.best(limit)
            hits = _hits(ranked, apply_precedence(ranked, catalog, probe, limit))
            closest = {
                hit.number: probe.index.closest_passage(probe.vector, hit.number) if probe else 0
                for hit in hits
                if catalog.traits[hit.number] & traits.LONG
            }
        terms = [(match.term, match.weight) for match in ranking.matches]
        passages = {
            number: best_passage(text, terms, closest[number])
            for number, text in self._texts(list(closest))
        }
        return [replace(h, passage=passages[h.number]) if h.number in passages else h for h in hits]

    def neighbours(
        self, text: str, embedding: Embedding | None, selection: Selection, limit: int
    ) -> list[Hit]:
        self._indexer.wait_for_index()
        text = abridged(text)
        similarities = self._candidates(text, embedding, selection, limit + 2)
        ours, hits = set(query_terms(text)), []
        for number, other in self._texts(list(similarities)):
            theirs = set(query_terms(abridged(other)))
            if score := resemblance(ours, theirs, similarities[number]):
                overlap = len(ours & theirs) / max(1, len(ours))
                hits.append(Hit(number, score, similarities[number], overlap))
        return sorted(hits, key=lambda hit: (hit.score, hit.number), reverse=True)[:limit]

    def holding(self, words: str, selection: Selection) -> Holders:
        """An identifier is looked up by its parts, since it may be part of a longer one."""
        self._indexer.wait_for_index()
        postings = self._look_up(query_terms(_JOINTS.sub(" ", words))).values()
        with self._in_memory.locked() as contents:
            catalog = contents.catalog
            mask = catalog.select(selection)
            for holders in postings:
                held, mask = mask, np.zeros_like(mask)
                known = holders.numbers[: np.searchsorted(holders.numbers, len(mask))]
                mask[known] = held[known]
            numbers = np.flatnonzero(mask)
            is_live = [
                facets.kind in STATE_KINDS and facets.status in LIVE_STATUSES
                for facets in catalog.known_facets.values
            ]
            is_state = np.array([False, *is_live])[catalog.facets[numbers]]
            return Holders(numbers, catalog.occurred_at[numbers], is_state)

    def nearest(
        self, embedding: Embedding, selection: Selection, limit: int
    ) -> list[tuple[int, float]]:
        with self._in_memory.locked() as contents:
            mask = contents.catalog.select(selection)
            probe = self._probe(contents, embedding.model, embedding.matrix()[0])
            if not (probe and mask.any()):
                return []
            close = probe.index.nearest(probe.vector, mask, limit)
            found = zip(close.tolist(), probe.similarities(close).tolist(), strict=True)
            return sorted(found, key=lambda pair: -pair[1])

    def _candidates(
        self, text: str, embedding: Embedding | None, selection: Selection, limit: int
    ) -> dict[int, float | None]:
        """Possible look-alikes with their similarities. Words are a slower, second resort."""
        model, vector = (embedding.model, embedding.matrix()[0]) if embedding else (None, None)
        found: dict[int, float | None] = {}
        with self._in_memory.locked() as contents:
            mask, probe = contents.catalog.select(selection), self._probe(contents, model, vector)
            if not mask.any():
                return found
            if probe:
                close = probe.index.nearest(probe.vector, mask, limit)
                pairs = zip(close.tolist(), probe.similarities(close).tolist(), strict=True)
                found |= {number: value for number, value in pairs if value >= WORTH_READING}
                is_understood = probe.vector @ probe.vector > 0.9
                if is_understood and not (mask & ~probe.index.has(len(mask))).any():
                    return found
        postings = list(self._look_up(limited_terms(text)).values())
        with self._in_memory.locked() as contents:
            catalog = contents.catalog
            sharing = sharing_most_words(postings, catalog, catalog.select(selection), limit)
        return dict.fromkeys(sharing.tolist()) | found

    def _look_up(self, terms: list[Term]) -> dict[Term, keywords.Postings]:
        return dict(zip(terms, self._postings.lookup([term.token for term in terms]), strict=True))

    def embed_query(self, text: str) -> tuple[str | None, Vectors | None]:
        if embedder := self._indexer.embedder(_PATIENCE):
            # A briefing searches twice for one query: among state, and among episodes.
            if (last := self._last_query) and last[:2] == (embedder.identity, text):
                return last[0], last[2]
            try:
                vector = embedder.encode([text], as_query=True)[0]
            except EmbedderError as error:
                self._indexer.give_up(embedder, error)
            else:
                self._last_query = (embedder.identity, text, vector)
                return embedder.identity, vector
        return None, None

    def _probe(self, contents: Contents, model: str | None, vector: Vectors | None) -> Probe | None:
        """Vectors of different models are never compared."""
        if vector is None or contents.vectors is None or contents.vectors.model != model:
            return None
        return Probe(vector, contents.vectors, self._indexer.baseline)

    def _texts(self, numbers: list[int]) -> list[tuple[int, str]]:
        if not numbers:
            return []
        query = "SELECT number, text FROM records WHERE number IN (SELECT value FROM json_each(?))"
        with self._database.read() as connection:
            return list(connection.execute(query, (json.dumps(numbers),)))


def _hits(ranked: Ranked, positions: Numbers) -> list[Hit]:
    """Scores stay with the places, so they fall even where precedence has reordered records."""
    return [
        Hit(number, score, None if math.isnan(similarity) else similarity, min(1.0, overlap))
        for number, score, similarity, overlap in zip(
            ranked.numbers[positions].tolist(),
            ranked.scores[: len(positions)].tolist(),
            ranked.similarity[positions].tolist(),
            ranked.overlap[positions].tolist(),
            strict=True,
        )
    ]
