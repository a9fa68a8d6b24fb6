"""Plain statements, which become worth keeping only when the user keeps making them."""

from dataclasses import dataclass

from vault.model.quotes import words
from vault.model.triage import cues
from vault.model.triage.candidates import is_asserted, usable_sentences
from vault.model.triage.cues import phrases
from vault.model.triage.wording import plain, topic_words

CONVERSATIONS_TO_CONSOLIDATE = 3

_DECLARES = phrases(
    r"""^(?:(?:i|we) \w+ \w|(?:the|our|my) \w.* \w+ \w
    |\w.* (?:is|are|has|have|runs|uses|lives|takes|needs|goes|starts|opens|closes) \w)"""
)
_OF_THE_MOMENT = phrases(
    r"""^(?:it|that|this|these|those|there|here|he|she|they|you|your|thank|thanks|good|have|see
    |sounds|looks|nice|hope|sorry|what|how)\b
    |^(?:i|we) (?:will|think|see|hope|agree|appreciate|mean|get|got|just|tried|ran|feel|understand
    |do not (?:know|understand|get|see))\b
    |\b(?:you|your|it|this|that|still|again|fail\w*|broken|crash\w*|errors?|pass(?:es|ing)?|wrong
    |tired|hungry|busy|back|done|ready|fine|great|good|weather|raining|sunny|late)\b"""
)
_ORDERED = phrases(r"\b(?:over|than|before|after|to|from|not|into)\b")
_CONNECTIVES = frozenset(topic_words("over than rather instead remember"))
_NEGATIONS = frozenset(topic_words("not never longer"))


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    gist: str
    """The same for two sentences that differ only in grammar, filler or harmless word order."""


def statements(turn_text: str) -> list[Statement]:
    found = {}
    for sentence in usable_sentences(turn_text):
        said = plain(sentence)
        if not is_asserted(said) or not _DECLARES.match(said) or len(topic_words(said)) < 2:
            continue
        if not any(cue.search(said) for cue in (cues.REQUEST, cues.PASSING, _OF_THE_MOMENT)):
            found[gist(sentence)] = Statement(sentence, gist(sentence))
    return list(found.values())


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
