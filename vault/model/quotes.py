"""Checks what an agent claims the user said against what the user did say."""

import re

from vault.model.patterns import pattern
from vault.model.splitting import TYPOGRAPHY, normal_form, sentences, stem, words

_BULLET = pattern(r"^(?:[-*•]|\d{1,2}[.)]) +")
_PERSON = pattern(r"i|me|my|mine|myself|we|us|our|user|owner|they|them|their")
_GRAMMAR = pattern(r"a|an|the|am|is|are|be|do|does|has|have|that|please")
_LEAD_IN = pattern(
    r"(?:(?:actually|also|and|btw|by the way|fyi|oh|ok|okay|so|well|please|remember(?= that|[:,])"
    r"|note(?= that|[:,])|for the record|(?:the )?user (?:said|says))\b[\s,:]*+)*+"
)
_QUALIFIER = pattern(
    r"not|no|never|none|nor|neither|nobody|nothing|without|hardly|rarely|seldom|stop|stopped|avoid"
    r"|if|unless|when|whenever|until|while|except|only|but|provided|would|could|might|may|maybe"
)


def is_quoted_in(quote: str, turn_text: str) -> bool:
    """Whether the quote is one or more whole sentences of the turn, one after another."""
    said = _comparable(turn_text)
    unwrapped = quote.strip().translate(TYPOGRAPHY).strip("\"'")
    return any(wanted.strip() and wanted in said for wanted in map(_comparable, {quote, unwrapped}))


def says_no_more(text: str, quote: str | None) -> bool:
    """Whether the text is the quote, or sentences of it, give or take grammar and person.

    Words may be neither added, dropped nor reordered. No list of negations and conditions is
    complete, and "tea over coffee" has the same words as "coffee over tea".
    """
    if quote is None or quote == text:
        return quote == text
    claimed = _content(text)
    if not claimed or ("?" in quote) != ("?" in text):
        return False
    if _persons(text) and not _persons(quote):
        return False
    # The user's "they" is someone else, so who did what to whom must stay as it was said.
    if {"they", "them", "their"} & set(_persons(quote)) and _persons(text) != _persons(quote):
        return False
    if claimed == _content(quote):
        return True
    parts = [_content(sentence) for sentence in sentences(quote)]
    others = [word for part in parts if part != claimed for word in part]
    return claimed in parts and not any(_QUALIFIER.fullmatch(word) for word in others)


def repeats(reply_text: str, text: str) -> bool:
    """Whether a reply restates a memory: it has most of its words, or a number of its.

    A year is too common to count.
    """
    wanted = {word for word in _content(text) if len(word) > 2 or not word.isascii()}
    shared = wanted.intersection(_content(reply_text))
    numbers = [word for word in shared if len(word) >= 4 and re.search(r"\d", word)]
    if any(not re.fullmatch(r"(?:19|20)\d\d", word) for word in numbers):
        return True
    return bool(shared) and len(shared) >= max(0.6 * len(wanted), min(2, len(wanted)))


def _comparable(text: str) -> str:
    """Each sentence on a line of its own. A question keeps its mark: it asserts nothing."""
    lines, is_qualified = [], False
    for sentence in sentences(text):
        folded = normal_form(sentence)
        # Under "Never do this:", an item alone would say the opposite of what was meant.
        is_qualified = is_qualified and bool(_BULLET.match(folded))
        lines.append((" " if is_qualified else "\n") + _BULLET.sub("", folded).rstrip(".!。 "))
        if folded.endswith(":") and any(map(_QUALIFIER.fullmatch, words(folded))):
            is_qualified = True
    return "".join(lines) + "\n"


def _content(text: str) -> list[str]:
    folded = normal_form(text)
    lead_in = _LEAD_IN.match(folded)
    return [
        stem(word)
        for word in words(folded[lead_in.end() if lead_in else 0 :])
        if not _GRAMMAR.fullmatch(word) and not _PERSON.fullmatch(word)
    ]


def _persons(text: str) -> list[str]:
    return [word for word in words(text) if _PERSON.fullmatch(word)]
