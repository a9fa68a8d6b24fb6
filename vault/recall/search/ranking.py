"""From a query to scored records: gather candidates, measure signals, and add them up.

A turn is often clear only beside the turns around it ("Yes, in Lisbon!"), so it borrows from their
matches. That is worked out for each search, among the admitted records. Nothing is ever indexed
together with its neighbours, so hiding or erasing one leaves no trace in the others.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault.model.times import DAY
from vault.recall.contents import traits
from vault.recall.contents.catalog import Catalog, Mask, Numbers
from vault.recall.contents.keywords import Postings
from vault.recall.search.matching import Probe, Scores, TermMatch, best, match_terms
from vault.recall.search.query import Query
from vault.recall.terms import Term

WEIGHTS = {
    # The query's words...
    "words": 2.35,  # in the record, or less so in the two turns on either side
    "words_nearby": 0.7,  # anywhere within a few turns
    "words_in_conversation": 0.1,  # in its conversation's best turn
    "all_words": 1.2,  # every one of them in the record itself
    "all_words_alone": 1.5,  # the same, in a record that has no context to lean on
    # The query's meaning...
    "meaning": 6.9,  # in the record
    "meaning_of_question": 4.4,  # in the question that it answers
    "meaning_nearby": 1.2,  # in the two turns on either side
    "meaning_in_conversation": 4.25,  # in its conversation's best turn
    "meaning_of_short_turn": -3.5,  # a few words come close to a query by chance
    "typical": 0.9,  # it resembles the other candidates
    "echo": -1.0,  # it says again what the turn before it said
    # Whom and when the query names.
    "speaker": 2.8,
    "role": 1.6,
    "period": 4.2,
    "answers_when": 1.2,
    # What tends to be worth remembering, whatever the query.
    "asks": -0.45,
    "tells_time": 0.6,
    "first_person": 0.35,
    "opens_conversation": 0.25,
    "not_a_turn": 1.2,
}
# With no model, words alone must tell which conversation is meant.
_KEYWORD_WEIGHTS = WEIGHTS | {
    "words_nearby": 0.9,
    "words_in_conversation": 0.3,
    "all_words": 0.6,
    "opens_conversation": 0.6,
}

_CROWDING = 0.1
"""What a turn loses for each turn of its conversation that ranks above it."""
_POOL = 64
_REACH = 4
_SELF = _REACH
"""A window's rows run from the fourth turn before a candidate to the fourth after."""
_EXCHANGE = np.array([0, 0, 0.7, 0.6, 1, 0.4, 0.3, 0, 0], np.float32)[:, None]
_QUESTION_SHARE = 0.9
_IN_DIALOGUE, _IN_REQUEST = (40, 120), (8, 16)
"""In content words: between these lengths a turn goes from leaning on its neighbours to standing
alone. People who write to an assistant, or to themselves, say what they mean much sooner."""
_TOLD_WITHIN = 7 * DAY


class Ranked(NamedTuple):
    """Parallel arrays, best first."""

    numbers: Numbers
    scores: Scores
    similarity: Scores
    overlap: Scores
    circumstances: Scores
    """The part of the score that comes from whom and when the query names."""


class Ranking:
    """One search. The caller holds the catalog still meanwhile."""

    def __init__(
        self,
        query: Query,
        postings: Mapping[Term, Postings],
        probe: Probe | None,
        catalog: Catalog,
        mask: Mask,
    ) -> None:
        self._query, self._probe, self._catalog, self._mask = query, probe, catalog, mask
        self.matches = match_terms(query.terms, postings, catalog, mask)
        self._named = match_terms(dict.fromkeys(query.names, 1.0), postings, catalog, mask)
        self._words = np.zeros(len(mask), np.float32)
        for match in self.matches:
            self._words[match.numbers] += match.weight * match.strengths
        self._closeness = np.zeros(len(mask), np.float32)

    def best(self, limit: int) -> Ranked:
        numbers, signals, similarity = self.signals(max(_POOL, limit))
        table = WEIGHTS if self._probe else _KEYWORD_WEIGHTS
        weights = np.array([table[name] for name in signals], np.float32)
        scores = weights @ np.array(list(signals.values()), np.float32)
        order = np.argsort(scores, kind="stable")[::-1][: limit + _POOL]
        if self._probe:
            scores[order] -= _CROWDING * self._ahead_in_conversation(numbers[order])
            order = order[np.argsort(-scores[order], kind="stable")]
        circumstances = signals["speaker"] + signals["period"]
        numbers = numbers[order]
        overlap = self._overlap(numbers)
        return Ranked(numbers, scores[order], similarity[order], overlap, circumstances[order])

    def signals(self, pool_size: int) -> tuple[Numbers, dict[str, Scores], Scores]:
        """The candidates, each signal's value for them, and their similarities."""
        pool = self._pool(pool_size)
        numbers = np.unique(self._catalog.window(pool, 2, self._mask))
        numbers = numbers[numbers > 0]
        window = self._catalog.window(numbers, _REACH, self._mask)
        is_turn = self._catalog.thread[numbers] > 0
        leaning = self._leaning(window) * is_turn
        answers = self._catalog.traits[window[_SELF - 1]] & traits.ASKS > 0
        similarity = np.full(len(numbers), np.nan, np.float32)
        signals = self._word_signals(window, leaning, answers, pool)
        if self._probe:
            similarity = self._probe.similarities(numbers)
            signals |= self._meaning_signals(
                self._probe, window, leaning, answers, pool, similarity
            )
        return numbers, signals | self._other_signals(window, is_turn, leaning), similarity

    def _ahead_in_conversation(self, ranked: Numbers) -> Scores:
        """Turns that borrow from each other rise together, and would crowd out other days."""
        threads = self._catalog.thread[ranked]
        ahead = np.tril(threads[:, None] == threads, -1).sum(axis=1, dtype=np.float32)
        leaning = self._leaning(self._catalog.window(ranked, _REACH, self._mask))
        crowding: Scores = ahead * leaning * (threads > 0)
        return crowding

    def _leaning(self, window: Numbers) -> Scores:
        """How much a turn needs its context. At 0 it ranks as it would with no conversation."""
        speakers = self._catalog.speaker[window]
        own, user = speakers[_SELF], self._catalog.speakers.ids.get("user", -1)
        has_partner = ((speakers != own) & (window > 0)).any(axis=0) | (own == 0)
        short, long = np.where((has_partner & (own != user))[:, None], _IN_DIALOGUE, _IN_REQUEST).T
        shortness = (long - self._catalog.length[window[_SELF]]) / (long - short)
        leaning: Scores = np.clip(shortness, 0, 1).astype(np.float32)
        return leaning

    def _pool(self, size: int) -> Numbers:
        """The best by words and by meaning, in the whole selection and in the period named."""
        found = [best(self._words, size)]
        if self._probe:
            close = self._probe.index.nearest(self._probe.vector, self._mask, size)
            cosines = self._probe.similarities(close)
            floor = max(cosines.min(initial=1), cosines.max(initial=0) / 2)
            self._closeness[close] = np.maximum(cosines - floor, 0)
            found.append(close)
        if self._query.speakers:
            speakers = self._catalog.speaker[: len(self._mask)]
            found.append(best(self._words * _among(speakers, self._query.speakers), size // 2))
            found += [match.numbers[-size // 4 :] for match in self._named]
        if self._query.periods:
            times = self._catalog.occurred_at[: len(self._mask)]
            for period in self._query.periods:
                inside = self._mask & (times >= period.start) & (times < period.end)
                if inside.any():
                    found.append(best((self._words + 1e-3) * inside, size))
                    if self._probe:
                        found.append(self._probe.index.nearest(self._probe.vector, inside, size))
        return np.unique(np.concatenate(found))

    def _word_signals(
        self, window: Numbers, leaning: Scores, answers: Mask, pool: Numbers
    ) -> dict[str, Scores]:
        """Each word counts once, where it is strongest, so a window gains by covering the query."""
        shares = _EXCHANGE * leaning
        shares[_SELF - 1, answers] = _QUESTION_SHARE * leaning[answers]
        shares[_SELF] = 1
        own = self._words[window[_SELF]]
        exchange, nearby = np.zeros_like(own), np.zeros_like(own)
        spread = np.zeros(len(self._mask), np.float32)
        for match in self.matches:
            if len(match.numbers):
                spread[match.numbers] = match.weight * match.strengths
                around = spread[window]
                exchange += (around * shares).max(axis=0)
                nearby += around.max(axis=0)
                spread[match.numbers] = 0
        # Without this, a long query's words would drown every other signal.
        scale = np.float32(1 / np.sqrt(own.max(initial=1)))
        complete = self._overlap(window[_SELF]) ** 4
        in_conversation = self._best_of_conversation(self._words, window[_SELF], pool)
        return {
            "words": exchange * scale,
            "all_words": complete,
            "all_words_alone": complete * (1 - leaning),
            "words_nearby": (own + (nearby - own) * leaning) * scale,
            "words_in_conversation": (own + (in_conversation - own) * leaning) * scale,
        }

    def _meaning_signals(
        self,
        probe: Probe,
        window: Numbers,
        leaning: Scores,
        answers: Mask,
        pool: Numbers,
        similarity: Scores,
    ) -> dict[str, Scores]:
        around = self._closeness[window[_SELF - 2 : _SELF + 3]]
        own = around[2]
        in_conversation = self._best_of_conversation(self._closeness, window[_SELF], pool)
        vectors = probe.index.leading(window[_SELF])
        meaning = similarity
        if (waiting := np.isnan(similarity)).any():
            # A record that is not embedded yet is taken to be as close as its words suggest.
            words = self._words[window[_SELF]]
            closest = similarity.max(initial=0.5, where=~waiting)
            meaning = np.where(waiting, closest * words / (words.max() or 1), similarity)
        return {
            "meaning": meaning,
            "meaning_of_question": around[1] * answers * leaning,
            # What stands alone is its own context, or any chatter would outrank it.
            "meaning_nearby": (around.sum(axis=0) - own) * leaning + own * (1 - leaning),
            "meaning_in_conversation": own + (in_conversation - own) * leaning,
            "meaning_of_short_turn": own * leaning,
            "typical": vectors @ vectors.mean(axis=0) * leaning if len(vectors) else own,
            "echo": (vectors * probe.index.leading(window[_SELF - 1])).sum(axis=1) * leaning,
        }

    def _other_signals(self, window: Numbers, is_turn: Mask, leaning: Scores) -> dict[str, Scores]:
        numbers = window[_SELF]
        marks = self._catalog.traits[numbers]
        tells_time = marks & traits.TELLS_TIME > 0
        speakers, ids = self._catalog.speaker[numbers], self._catalog.speakers.ids
        in_role = speakers == ids.get(self._query.role or "", -1)
        signals = {
            "speaker": self._concerns_speaker(window),
            "role": (in_role | ~is_turn) & bool(self._query.role),
            "period": self._in_period(numbers, tells_time),
            "answers_when": tells_time & self._query.asks_when,
            # A person tells an assistant most things while asking it something.
            "asks": leaning * (marks & traits.ASKS > 0) * (speakers != ids.get("user", -1)),
            "tells_time": leaning * tells_time,
            "first_person": leaning * (marks & traits.FIRST_PERSON > 0),
            "opens_conversation": leaning * (window[_SELF - 1] == 0),
            "not_a_turn": ~is_turn,
        }
        return {name: values.astype(np.float32) for name, values in signals.items()}

    def _concerns_speaker(self, window: Numbers) -> Mask:
        """Said by them, or about them. A name spoken to its bearer is only a form of address."""
        theirs = _among(self._catalog.speaker[window], self._query.speakers)
        mentioned = np.zeros(len(self._mask), bool)
        for match in self._named:
            mentioned[match.numbers] = True
        concerns: Mask = theirs[_SELF] | (mentioned[window[_SELF]] & ~theirs.any(axis=0))
        return concerns

    def _in_period(self, numbers: Numbers, tells_time: Mask) -> Scores:
        """Things are often told some days after they happened, and then with a word of when."""
        times = self._catalog.occurred_at[numbers]
        told_later = np.where(tells_time, 0.7, 0.35)
        fit = np.zeros(len(numbers), np.float32)
        for start, end, weight in self._query.periods:
            inside = (times >= start) & (times < end)
            near = (times >= start - DAY) & (times < end + _TOLD_WITHIN)
            fit = np.maximum(fit, weight * np.where(inside, 1, near * told_later))
        return fit

    def _best_of_conversation(self, values: Scores, numbers: Numbers, pool: Numbers) -> Scores:
        thread = self._catalog.thread
        highest = np.zeros(self._catalog.thread_count + 1, np.float32)
        np.maximum.at(highest, thread[pool], values[pool])
        highest[0] = 0
        return np.maximum(highest[thread[numbers]], values[numbers])

    def _overlap(self, numbers: Numbers) -> Scores:
        matches: list[TermMatch] = self.matches + self._named
        held = np.zeros(len(self._mask), np.float32)
        for match in matches:
            held[match.numbers] += match.weight
        return held[numbers] / np.float32(sum(match.weight for match in matches) or 1)


def _among(values: NDArray[np.int32], wanted: list[int]) -> Mask:
    """`np.isin`, but faster for a few."""
    found = np.zeros(values.shape, bool)
    for value in wanted:
        found |= values == value
    return found
