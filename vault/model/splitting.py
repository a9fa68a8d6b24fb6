"""Splits a text into sentences and words."""

import re
from itertools import pairwise

from vault.model.patterns import pattern, scanned_once
from vault.model.text import normalized

_BOUNDARY = pattern(
    r"(?<![.!?…])[.!?…]++[\"'”’)\]]*+(?=\s)|[。！？]++[」』”）]*+|\n(?=[ \t]*+(?:[^a-z \t]|$))"
)
_ABBREVIATION = pattern(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|cf|approx|incl|e\.g|i\.e|u\.s|u\.k)|^\s*\d{1,2})$", re.I
)
_MAY_END_A_SENTENCE = pattern(r"\b(?:etc|inc|ltd|jr|[ap]\.m)$", re.I)
TYPOGRAPHY = str.maketrans("‘’‚`“”„–—", "''''\"\"\"--")
CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = pattern(rf"[{CJK}]|[$€£¥%<>=≠]|[^\W{CJK}]++(?:[.:'/+#-][^\W{CJK}]++)*+[+#]*+")

_CONTRACTIONS = (
    (pattern(r"\b(?:can't|cannot)\b"), "can not"),
    (pattern(r"\bwon't\b"), "will not"),
    (pattern(r"n't\b|(?<=\bdo)nt\b"), " not"),
    (pattern(r"'(?:m|re|ve)\b|(?<=\bit)'s\b"), ""),
    (pattern(r"'ll\b"), " will"),
    (pattern(r"'d\b"), " would"),
    (pattern(r"'s\b"), ""),
)
_MAY_BE_CONTRACTED = pattern(r"'|cannot|dont")


def sentences(text: str) -> list[str]:
    """The sentences of a text, as written. A line wrapped in mid-sentence is not a boundary."""
    pieces = (text[start:end].strip() for start, end in pairwise(_boundaries(text)))
    return [sentence for sentence in pieces if sentence]


def stem(word: str) -> str:
    """Evens out only what a change of person or number does to an English word."""
    if len(word) < 3 or not word.isalpha():
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "ches", "xes", "oes")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith("ss") else word


def words(text: str) -> list[str]:
    """Folded words, with contractions spelled out."""
    folded = normal_form(text)
    for contraction, spelled_out in _CONTRACTIONS if _MAY_BE_CONTRACTED.search(folded) else ():
        folded = contraction.sub(spelled_out, folded)
    return _WORD.findall(folded)


@scanned_once
def _boundaries(text: str) -> tuple[int, ...]:
    found = [0]
    for boundary in _BOUNDARY.finditer(text):
        if _ends_sentence(text, found[-1], boundary):
            found.append(boundary.end())
    return (*found, len(text))


def _ends_sentence(text: str, start: int, boundary: re.Match[str]) -> bool:
    before = text[max(start, boundary.start() - 12) : boundary.start()]
    if boundary[0] == "\n":
        return not before.rstrip().endswith(",")
    continues = text[boundary.end() : boundary.end() + 8].lstrip()[:1].islower()
    if boundary[0] == ".":
        return not (
            _ABBREVIATION.search(before) or (continues and _MAY_END_A_SENTENCE.search(before))
        )
    return not (continues and boundary[0].startswith(("..", "…")))


def normal_form(text: str) -> str:
    """Case, spacing and the styles of quotes and dashes evened out."""
    return " ".join(normalized("NFKC", text).translate(TYPOGRAPHY).casefold().split())
