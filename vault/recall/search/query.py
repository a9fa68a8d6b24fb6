"""A query, taken apart: what it is about, and whom and when it names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import tzinfo

from vault.recall.search.periods import Period, named_time
from vault.recall.terms import Term, fold, query_terms, terms_of

_MOST_TERMS = 64
_NAME = re.compile(r"(\w+(?:[-.]\w+)*)(?:['’]s\b)?")
_ASKS_WHEN = re.compile(r"\b(?:^when|how long|(?:what|which) (?:year|month|day|date|time))\b")
# In the past tense only: "can you list what I said" is about the user.
_ABOUT_ASSISTANT = re.compile(
    r"\bdid (?:you|the assistant)\b|\b(?:you|assistant)(?:'ve| \w+)? (?:said|told|gave|wrote"
    r"|suggested|recommended|mentioned|provided|explained|listed|proposed|advised|described)\b"
)
_ABOUT_USER = re.compile(r"\b(?:i|my|the user)\b")
_RELATIVE_TO_NOW = frozenset(
    term.stem
    for term in terms_of(
        "yesterday today tonight last past ago night morning afternoon evening day week weekend "
        "month year couple one two three four five six seven eight nine ten eleven twelve"
    )
)


@dataclass(frozen=True, slots=True)
class Query:
    subject: str
    """What is embedded. Names and dates would pull the vector towards greetings and calendars."""
    terms: dict[Term, float]
    """Each with how much it counts."""
    names: list[Term]
    """The words that name a speaker."""
    speakers: list[int]
    role: str | None
    """`user` or `assistant`, if it asks what one of them said."""
    periods: list[Period]
    asks_when: bool


def analyse(
    text: str, now: int, zone: tzinfo, speakers_called: Callable[[str], list[int]]
) -> Query:
    text = abridged(text)
    periods, undated = named_time(text, now, zone)
    named: dict[str, list[int]] = {}

    def without_speaker(match: re.Match[str]) -> str:
        if speakers := speakers_called(fold(match[1])):
            named[match[1]] = speakers
        return "" if speakers else match[0]

    subject = _NAME.sub(without_speaker, undated)
    if any(term.is_content for term in terms_of(subject)):
        terms = dict.fromkeys(limited_terms(subject), 1.0)
    else:
        subject = text
        terms = dict.fromkeys(limited_terms(undated), 0.0 if periods else 1.0)
    if periods:
        # A text that says "yesterday" meant another day. One that says "March" may mean this one.
        share_of_dates = 1.0 if subject == text else 0.6
        of_time = set(terms_of(text)) - set(terms_of(undated))
        for term in filter(of_time.__contains__, query_terms(text)):
            terms[term] = 0.1 if term.stem in _RELATIVE_TO_NOW else share_of_dates
    lowered = text.lower()
    role = "user" if _ABOUT_USER.search(lowered) else None
    return Query(
        subject=subject,
        terms={term: share for term, share in terms.items() if share},
        names=[term for name in named for term in terms_of(name)[:1]],
        speakers=[speaker for speakers in named.values() for speaker in speakers],
        role="assistant" if _ABOUT_ASSISTANT.search(lowered) else role,
        periods=periods,
        asks_when=bool(_ASKS_WHEN.search(lowered)),
    )


def abridged(text: str, half: int = 1000) -> str:
    """A long prompt tends to state its request at one end."""
    return text if len(text) <= 2 * half else f"{text[:half]} {text[-half:]}"


def limited_terms(text: str) -> list[Term]:
    terms = query_terms(text)
    half = _MOST_TERMS // 2
    return terms if len(terms) <= _MOST_TERMS else terms[:half] + terms[-half:]
