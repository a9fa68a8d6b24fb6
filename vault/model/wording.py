"""Brings a sentence into the one plain form that the rules are written for."""

import re
from functools import lru_cache

from vault.model.patterns import pattern
from vault.model.splitting import stem, words

_SPELLED_OUT = tuple(
    (pattern(short), long)
    for short, long in (
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b|(?<=\bdo)nt\b|(?<=\bdoes)nt\b", " not"),
        (r"\bi'?m\b", "i am"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (r"\blet'?s\b", "let us"),
        (r"\b(it|that|he|she|there|here|what|name)'s\b", r"\1 is"),
    )
)
_MAY_BE_SHORTENED = pattern(r"'|nt\b|cannot|im\b|lets")
_LEAD_IN = pattern(
    r"(?:[-*•] |\d{1,2}[.)] )?(?:(?:actually|also|and|but|btw|by the way|fyi|oh|ok|okay|so|well|hi"
    r"|hey|hello|yes|yeah|yep|right|great|good|thanks|sorry|anyway|honestly|personally|plus|again"
    r"|no(?=,)|nope|wait(?=,)|just so you know|for the record|for context|one more thing|alright"
    r"|as (?:i said|usual|always|you know)|like i said|p\.?s\.?)\b[\s,:;!—–-]++)*+"
)
_FUNCTION_WORD = pattern(
    r"a|an|the|i|me|my|mine|we|us|our|you|your|user|it|its|this|that|these|those|they|them|their"
    r"|am|is|are|was|were|be|been|being|do|does|did|have|has|had|will|would|can|should|to|of|in|on"
    r"|at|for|with|by|from|as|and|or|but|so|about|any|all|some|very|really|just|also|too|still|now"
    r"|again|actually|please|here|there|what|up|out"
)


def plain(sentence: str) -> str:
    """Lower case, contractions spelled out, and no greeting or filler in front."""
    text = sentence.strip('"“”').lower().replace("’", "'").replace("**", "")
    text = " ".join(text.replace("\n", ", ").split())
    for short, long in _SPELLED_OUT if _MAY_BE_SHORTENED.search(text) else ():
        text = short.sub(long, text)
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() if lead_in else 0 :].rstrip(".!… ")


def topic_words(text: str) -> list[str]:
    """The words that say what a text is about, cut so that "migrating" meets "migration"."""
    return [root(word) for word in words(plain(text)) if not _FUNCTION_WORD.fullmatch(word)]


@lru_cache(maxsize=8192)
def root(word: str) -> str:
    word = stem(word)
    if not word.isalpha() or word == "evening":  # which is not a form of "even"
        return word
    cut = re.sub(r"(?<=.{3})(?:ing|ion|ed|e)$", "", word)
    return re.sub(r"([b-z])\1$", r"\1", cut)
