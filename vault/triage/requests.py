"""Explicit requests about memory. These are rules, so they work whatever the model thinks."""

import re

from vault.model.patterns import pattern
from vault.model.record import Kind
from vault.model.turns.forget_requests import asks_to_forget

_REMEMBER_THAT = pattern(
    r"""(?:^|[,;:—–]\ ?|\ -\ |\b(?:can|could|will)\ you\ |\bwant\ you\ to\ )
    (?:(?:and|but|so|please|just|also|oh|ok|btw)[ ,]+)*+
    (?:(?:remember|(?:keep|bear|have)\ in\ mind|(?:do\ not|don'?t|never)\ forget|make\ a\ note)
        (?:\ that\b|(?:\ this)?:|,?\ (?=(?:i|my|we|our|the)\b(?!\ (?:time|day)\b)))
    |^(?:decision|todo|to-do):|for\ future\ reference\b|note\ to\ self\b
    |(?:recuerda|lembre-se\ de|lembra|retiens|souviens-toi)\ que\b|merk\ dir\b)""",
    re.I | re.X,
)
_REMEMBER_IT = pattern(
    r"(?:^|[,;—–-] ?)(?:so |and )?(?:please )?remember (?:that|this|it)(?: please)?[.!]*$", re.I
)
_INTRODUCTION = pattern(r"(?:Hi|Hello|Hey)[,!]? I['’]m [A-Z][a-z]+(?: [A-Z][a-z]+)?[.!]?$")
_POLITE_QUESTION = pattern(r"(?:can|could|will) you\b", re.I)
_OFF_THE_RECORD = pattern(r"\boff the record\b|\bbetween (?:us|you and me)\b", re.I)


def asked_to_remember(sentence: str, following: str = "") -> str | None:
    """What the user asks to have remembered, if this sentence or the next is such a request."""
    if "?" in sentence and not _POLITE_QUESTION.match(sentence):
        return None
    if _REMEMBER_IT.search(sentence) or _REMEMBER_IT.match(following):
        wanted = _REMEMBER_IT.sub("", sentence)
    elif request := _REMEMBER_THAT.search(sentence):
        wanted = sentence[request.end() :].strip(" ,:?")
    else:
        return None
    return wanted if len(wanted.split()) > 1 else None


def is_bare_request(sentence: str) -> bool:
    """ "Remember that" alone, which has no content of its own."""
    return bool(_REMEMBER_IT.match(sentence))


def is_introduction(sentence: str) -> bool:
    """The model sees no capitals, so it cannot tell a rare name from a word."""
    return bool(_INTRODUCTION.match(sentence))


def labelled_kind(sentence: str) -> Kind | None:
    label = sentence.partition(":")[0].lower()
    return "decision" if label == "decision" else "task" if label in ("todo", "to-do") else None


def is_withheld(sentences: list[str]) -> bool:
    """ "Don't remember this" may point either way, so it covers the whole turn."""
    return any(_OFF_THE_RECORD.search(said) or asks_to_forget(said) for said in sentences)
