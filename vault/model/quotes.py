"""Checks what an agent claims the user said against what the user did say."""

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
_BULLET = pattern(r"^(?:[-*•]|\d{1,2}[.)]) +")
_TYPOGRAPHY = str.maketrans("‘’‚`“”„–—", "''''\"\"\"--")
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = pattern(rf"[{_CJK}]|[$€£¥%<>=≠]|[^\W{_CJK}]++(?:[.:'/+#-][^\W{_CJK}]++)*+[+#]*+")

_CONTRACTIONS = (
    (pattern(r"\b(?:can't|cannot)\b"), "can not"),
    (pattern(r"\bwon't\b"), "will not"),
    (pattern(r"n't\b|(?<=\bdo)nt\b"), " not"),
    (pattern(r"'(?:m|re|ve)\b|(?<=\bit)'s\b"), ""),
    (pattern(r"'ll\b"), " will"),
    (pattern(r"'d\b"), " would"),
    (pattern(r"'s\b"), ""),
)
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


def sentences(text: str) -> list[str]:
    """The sentences of a text, as written. A line wrapped in mid-sentence is not a boundary."""
    pieces = (text[start:end].strip() for start, end in pairwise(_boundaries(text)))
    return [sentence for sentence in pieces if sentence]


def is_quoted_in(quote: str, turn_text: str) -> bool:
    """Whether the quote is one or more whole sentences of the turn, one after another."""
    said = _comparable(turn_text)
    unwrapped = quote.strip().translate(_TYPOGRAPHY).strip("\"'")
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


def asks_to_forget(quote: str) -> bool:
    return any(
        _FORGET.search(sentence) and not _KEEP.search(sentence)
        for sentence in (_folded(each).rstrip(".!?") for each in sentences(quote))
    )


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
    folded = _folded(text)
    for contraction, spelled_out in _CONTRACTIONS:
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


def _folded(text: str) -> str:
    return " ".join(normalized("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def _comparable(text: str) -> str:
    """Each sentence on a line of its own. A question keeps its mark: it asserts nothing."""
    lines, is_qualified = [], False
    for sentence in sentences(text):
        folded = _folded(sentence)
        # Under "Never do this:", an item alone would say the opposite of what was meant.
        is_qualified = is_qualified and bool(_BULLET.match(folded))
        lines.append((" " if is_qualified else "\n") + _BULLET.sub("", folded).rstrip(".!。 "))
        if folded.endswith(":") and any(map(_QUALIFIER.fullmatch, words(folded))):
            is_qualified = True
    return "".join(lines) + "\n"


def _content(text: str) -> list[str]:
    folded = _folded(text)
    lead_in = _LEAD_IN.match(folded)
    return [
        stem(word)
        for word in words(folded[lead_in.end() if lead_in else 0 :])
        if not _GRAMMAR.fullmatch(word) and not _PERSON.fullmatch(word)
    ]


def _persons(text: str) -> list[str]:
    return [word for word in words(text) if _PERSON.fullmatch(word)]
