"""Recognises a request to forget, and works out which records it means."""

import re
from collections.abc import Sequence

from vault.model.changes.terms import FRAMING, terms
from vault.model.patterns import pattern
from vault.model.record import Record
from vault.model.splitting import normal_form, sentences
from vault.model.turns.own_words import own_sentences
from vault.model.wording import plain

_ABOUT_MEMORY = pattern(r"\b(?:i|my|me|we|our|that|memory|memories|remember\w*|memvault)\b")
_FOR_A_WHILE = pattern(r"\b(?:for (?:now|today|the moment|a \w+)|until|this time)\b")
_FORGET_FRAMING = frozenset(
    terms(
        """forget delete erase remove wipe drop clear purge scratch strike stop remembering remember
        not never keep store save record memory memvault vault said told say tell know fact want
        could last thing mentioned thanks everything one ever"""
    )
)

_FORGET = pattern(
    r"""(?:^|[,;:]\ |\b(?:please|you|you\ to|and|so|just|now|actually|also|ok|okay)\ )
    (?:
        forget(?!\ (?:it$|about\ it$|to\b))\b
        |(?:stop\ remembering|unlearn|disregard\ what\ i|(?:scratch|strike)\ that)\b
        |(?:do\ not|don't|never)\ (?:remember
            |(?:keep|store|save|record)\ (?:that|this|it|my|what))\b
        |(?:delete|erase|remove|wipe|drop|clear|purge)\ (?:that$|.{0,200}?
            \b(?:memory|memories|memvault|vault|remember|what\ i\ (?:said|told)
            |you\ know|the\ fact)\b
            (?!\ (?:leak|limit|cache|usage)))
        |(?:vergiss|olvida|oublie|esqueça|dimentica)\b
    )|\bi\ (?:do\ not|don't)\ want\ you\ to\ (?:remember|keep|store)\b|忘记|忘掉|忘れて""",
    re.X,
)
_KEEP = pattern(
    r"\b(?:not|never|don't|dont|won't|did|didn't|if|why|always|often|keep)"
    r"(?: (?:you|ever|want|to|just)){0,3} forget|(?:别|不要)忘|\bnicht\b|\bpas\b"
)


def asks_to_forget(quote: str) -> bool:
    return any(
        _FORGET.search(sentence) and not _KEEP.search(sentence)
        for sentence in (normal_form(each).rstrip(".!?") for each in sentences(quote))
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
