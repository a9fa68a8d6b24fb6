"""Whether two sentences say the same thing."""

from vault.model.quotes import words
from vault.model.triage import cues
from vault.model.triage.candidates import is_asserted, usable_sentences
from vault.model.triage.cues import phrases
from vault.model.wording import plain, topic_words

_ORDERED = phrases(r"\b(?:over|than|before|after|to|from|not|into)\b")
_CONNECTIVES = frozenset(topic_words("over than rather instead remember"))
_NEGATIONS = frozenset(topic_words("not never longer"))


def gist(text: str) -> str:
    said = plain(text)
    if request := cues.ASKED_TO_REMEMBER.search(said):
        said = said[request.end() :]
    about = topic_words(said)
    tense = ["(past)"] if {"was", "were", "had", "did"}.intersection(words(said)) else []
    return " ".join((about if _ORDERED.search(said) else sorted(about)) + tense)


def telltales(sentence: str) -> list[str]:
    """Pieces of words that any other wording of the sentence holds, for a quick first search."""
    pieces = {
        # A word's last letter may change with its ending.
        word[:-1] if word.isalpha() else word
        for word in gist(sentence).split()
        if word.isascii() and word.isalnum() and word not in _CONNECTIVES | _NEGATIONS
    }
    return sorted(pieces, key=lambda piece: (piece.isalpha(), -len(piece), piece))[:6]


def tells_something(turn_text: str) -> bool:
    """Whether a turn states anything, as opposed to only asking."""
    return any(
        is_asserted(said) and not cues.REQUEST.search(said) and len(topic_words(said)) > 1
        for said in map(plain, usable_sentences(turn_text))
    )
