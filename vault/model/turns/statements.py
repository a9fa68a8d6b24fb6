"""Whether two sentences say the same thing."""

from vault.model.patterns import pattern
from vault.model.splitting import sentences, words
from vault.model.word_overlap import CONNECTIVES, NEGATIONS
from vault.model.wording import plain, topic_words

_ORDERED = pattern(r"\b(?:over|than|before|after|to|from|not|into)\b")
_ASKS_TO_REMEMBER = pattern(r"^(?:please )?(?:remember|note|keep in mind)(?: that\b|[:,])")
_STATES = pattern(r"(?:i|we|my|our|the|his|her|their)\b|.*\b(?:is|are|was|were|has|have)\b")


def gist(text: str) -> str:
    said = _ASKS_TO_REMEMBER.sub("", plain(text))
    about = topic_words(said)
    tense = ["(past)"] if {"was", "were", "had", "did"}.intersection(words(said)) else []
    return " ".join((about if _ORDERED.search(said) else sorted(about)) + tense)


def telltales(sentence: str) -> list[str]:
    """Pieces of words that any other wording of the sentence holds, for a quick first search."""
    pieces = {
        # A word's last letter may change with its ending.
        word[:-1] if word.isalpha() else word
        for word in gist(sentence).split()
        if word.isascii() and word.isalnum() and word not in CONNECTIVES | NEGATIONS
    }
    return sorted(pieces, key=lambda piece: (piece.isalpha(), -len(piece), piece))[:6]


def tells_something(turn_text: str) -> bool:
    """Whether a turn states anything, as opposed to only asking."""
    return any(
        "?" not in said and _STATES.match(said) and len(topic_words(said)) > 1
        for said in map(plain, sentences(turn_text))
    )
