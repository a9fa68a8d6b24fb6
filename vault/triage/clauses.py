"""Cuts a sentence where one thought ends and another starts. A condition stays with its clause."""

import re
from typing import NamedTuple

from vault.model.patterns import pattern

_JOINT = pattern(
    r"""(?:[,;]|\.\.\.|\ [-–—]|[—\n])\s*+(?<![,;]) | \ (?=(?:and\ also|oh\ and|btw|by\ the\ way|but
    |and\ (?:please|i|im|i'm|we|dont|don't|never|always|stop|quit|from\ now|remember))\b)""",
    re.I | re.X,
)
_CONNECTIVE = r"(?:(?:and|also|oh|ok|okay|so|btw|by the way|plus|yeah|yes|well|please)\b[ ,]*+)*+"
# What follows one of these limits, explains or completes the clause before it.
_DEPENDS_ON_LAST = pattern(
    r"""(?:(?:but|and|at\ least)\ )?(?:if|unless|when|whenever|because|since|cause|cos|except|not
    |only|which|who|where|until|till|otherwise|instead|rather|or|nor|as|even|especially|like
    |just\ not|so\ (?:that|it|we|i)|provided|while|e\.?g|i\.?e|for|in|on|at|with|without
    |though)\b""",
    re.I | re.X,
)
# A clause that opens so is unfinished: it sets the terms of the next.
_SETS_TERMS = pattern(
    _CONNECTIVE
    + r"(?:just |only |but )?(?:if|unless|when|whenever|before|after|once|until|while|for"
    r"|in|on|at|during|from|going forward|this (?:time|once)|today|tonight|every|next time|as)\b",
    re.I,
)
_FILLER = pattern(_CONNECTIVE, re.I)
_POINTS_BACK = pattern(
    r"""^(?:(?:but|and|so)\ )?(?!.*\b(?:i|we)\ \w+\ \w+\ \w)(?!it'?s\ .{3,40}\ not\ \w)
        (?:it|its|it's|they|they're|he|she|his|her|their|that's|thats|(?:that|this|those|these)
        (?=\ (?:is|are|was|one|should|must|can|has|needs)\b))\b
    |^(?:\S+\ ){0,5}(?:it|them|that|this|those|these|there|him|her)
        (?:\ (?:again|ever|later|alone|anymore|up|out|back|directly|by\ hand|tomorrow
            |from\ now\ on|that\ way|like\ that|for\ now))*+\W*+$""",
    re.I | re.X,
)
_GIVES_A_REASON = pattern(r"(?:but )?(?:it|its|they|that|there|this|the|too|i|we)\b", re.I)
_ASKS = pattern(
    r"""(?:what|whats|which|why|how|where|wheres|who)\b(?!\ (?:i|we|you|ever)\b)
    |(?:do|does|did|is|are|should)\ (?:we|i|you|it|the|there|our|my)\b
        (?!.*\b(?:always|never|before)\b)
    |(?:can|could|would)\ (?:you|u)\b(?!.*\b(?:always|never|stop|from\ now|in\ future)\b)""",
    re.I | re.X,
)
_FEWEST_WORDS = 2
_FEWEST_WORDS_ALONE = 4


class Span(NamedTuple):
    start: int
    end: int


def split(sentence: str) -> list[Span]:
    spans, start = [], 0
    for joint in _JOINT.finditer(sentence):
        before, after = sentence[start : joint.start()], sentence[joint.end() :]
        following = _JOINT.split(after, maxsplit=1)[0]
        is_whole = _length(before) >= _FEWEST_WORDS and _length(following) > _FEWEST_WORDS
        awaits_more = _SETS_TERMS.match(before) and "," not in before
        is_choice = before.endswith((" then", " it is"))  # Its reason follows.
        if is_whole and not (awaits_more or is_choice or _DEPENDS_ON_LAST.match(after)):
            spans.append(Span(start, joint.start()))
            start = joint.end()
    return [*spans, Span(start, len(sentence))]


def without_filler(clause: str) -> str:
    """The clause less an opening "and", "oh" or "btw", which ties it to what was left behind."""
    filler = _FILLER.match(clause)
    return clause[filler.end() if filler else 0 :] or clause


def points_back(clause: str) -> bool:
    """Whether its subject or object is a pronoun for something said before it."""
    return bool(_POINTS_BACK.search(without_filler(clause)))


def is_fragment(sentence: str, span: Span) -> bool:
    """Whether a part of a sentence would lose its subject, or its verb, by standing alone."""
    clause = sentence[slice(*span)]
    if span.start and (clause.lower().startswith("but ") or points_back(clause)):
        return True
    return _length(clause) < _FEWEST_WORDS_ALONE and len(sentence.split()) < 12


def asks(clause: str) -> bool:
    """People often leave the question mark off."""
    return bool(_ASKS.match(without_filler(clause)))


def explains(clause: str) -> bool:
    """Whether it reads as the reason for the clause before it, rather than as a new request."""
    return bool(_GIVES_A_REASON.match(clause)) and not clause.endswith("?")


def _length(clause: str) -> int:
    return len(without_filler(clause).split())
