"""Works out which records a request to forget means."""

import re
from collections.abc import Sequence

from vault.model.changes.terms import FRAMING, terms
from vault.model.quotes import asks_to_forget
from vault.model.record import Record
from vault.model.triage.own_words import own_sentences
from vault.model.wording import plain

_ABOUT_MEMORY = re.compile(r"\b(?:i|my|me|we|our|that|memory|memories|remember\w*|memvault)\b")
_FOR_A_WHILE = re.compile(r"\b(?:for (?:now|today|the moment|a \w+)|until|this time)\b")
_FORGET_FRAMING = frozenset(
    terms(
        """forget delete erase remove wipe drop clear purge scratch strike stop remembering remember
        not never keep store save record memory memvault vault said told say tell know fact want
        could last thing mentioned thanks everything one ever"""
    )
)


def forget_requests(turn_text: str) -> list[str]:
    return [sentence for sentence in own_sentences(turn_text) if asks_to_forget(sentence)]


def points_back(request: str) -> bool:
    """Whether a request to forget names nothing, and so means what was said just before it."""
    return not (_named_in(request) or withholds_own_turn(request))


def withholds_own_turn(request: str) -> bool:
    return bool(re.search(r"\b(?:do not|never) \w+ this\b", plain(request)))


def forgotten_records(request: str, current: Sequence[Record]) -> list[Record]:
    """The records that a request to forget names. "Forget the tests" only changes the subject."""
    if not _ABOUT_MEMORY.search(plain(request)):
        return []
    named = _named_in(request)
    named = named - FRAMING or named
    return [
        record
        for record in current
        if named and len(named.intersection(terms(record.text))) >= 0.66 * len(named)
    ]


def could_mean(request: str, record: Record, said_before: str) -> bool:
    """Whether an agent may take this request to be about the record.

    A request that names nothing is about what was `said_before` it, if that is known.
    """
    if not asks_to_forget(request) or _FOR_A_WHILE.search(plain(request)):
        return False
    subject = set(
        terms(" ".join([record.text, record.quote or "", record.key or "", *record.tags]))
    )
    # No list of framing words exists for other scripts, so their requests are taken on trust.
    if not request.isascii() and not re.search(r"[a-z]", request):
        return True
    named = _named_in(request)
    if named:
        return bool(subject & (set(terms(request)) - _FORGET_FRAMING - FRAMING or named))
    return not said_before or bool((subject - FRAMING).intersection(terms(said_before)))


def _named_in(request: str) -> set[str]:
    clauses = re.split(r"[,;—]| - ", request)
    asking = next(filter(asks_to_forget, clauses), request)
    return set(terms(asking)) - _FORGET_FRAMING
