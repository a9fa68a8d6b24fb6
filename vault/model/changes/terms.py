"""A text as the terms that carry its subject, and the sort of value that a term is."""

import re
from collections.abc import Iterable
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from vault.model.patterns import pattern
from vault.model.splitting import words
from vault.model.wording import root, topic_words

_KEY_LETTERS = 6
_LISTENS = pattern(r"\blisten(?:s|ing)? on(?= \d)")
_CENTURY = pattern(r"^19(?=\d0s$)")
_IRREGULAR = dict(
    pair.split(":")
    for pair in """bought:buy wrote:write written:write rewrote:rewrite sent:send paid:pay made:make
    went:go gone:go built:build ran:run took:take taken:take got:get gave:give met:meet found:find
    sold:sell saw:see spoke:speak redid:redo redone:redo brought:bring drew:draw taught:teach
    """.split()  # noqa: SIM905
)
_SYNONYMS = dict(
    pair.split(":")
    for pair in """production:prod database:db documentation:doc maximum:max cap:max limit:max
    minimum:min mail:email two:2 three:3 four:4 five:5 six:6 seven:7 eight:8
    nine:9 ten:10
    """.split()  # noqa: SIM905
)


def terms(text: str) -> list[str]:
    """Topic words, cut so that "attendance" meets "attend" and "1980s" meets "80s"."""
    return [_key(word) for word in topic_words(_LISTENS.sub("port", text))]


def _key(word: str) -> str:
    if not word.isalpha():
        return _CENTURY.sub("", word)
    word = _BY_ROOT.get(word, word)
    return (word[:-1] + "i" if word.endswith("y") else word)[:_KEY_LETTERS]


_BY_ROOT = {root(form): root(base) for form, base in (_IRREGULAR | _SYNONYMS).items()}
IRREGULAR_PAST = "|".join(_IRREGULAR) + "|read|set|put|cut"


def _set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


FRAMING = _set(
    """prefer preference like love enjoy hate dislike favourite favorite fan keen into rather better
    best work suit want use using over than instead not no never longer anymore more most less much
    change mind meant move switch nowadays remember correction update decide decision chose let go
    going usually always only think thought find found lately recently honestly definitely quite
    absolutely totally huge big bit lot idea thing stuff something btw fyi ok okay yeah well anyway
    oh sorry pls please ever as if when because since then there how who which get make keep new
    old current currently set must need thru through via per every each own one way heads both
    myself drawn realize realise notice come grown yesterday ago last default
    after all start long um uh"""
)
"""Words that frame a statement, and so do not tell one subject from another."""

CATEGORIES = _set(
    """book read reading author writing movie film watch actor acting director music listen song
    genre style travel trip visit destination vacation holiday food eat drink play game topic theme
    climate weather tool setup run app project"""
)
"""Words for a whole class of things. Two tastes that share only these are unrelated."""

MEASURES = _set("ms seconds minutes hours days weeks months percent kb mb gb")
"""Units that anything may be counted in."""

_SCALES = (_set("ms seconds minutes hours days weeks months years"), _set("kb mb gb tb"))

# Words that answer the same question, so that one displaces another.
_ALTERNATIVES = tuple(
    map(
        _set,
        (
            "morning afternoon evening night midday noon lunchtime",
            "monday tuesday wednesday thursday friday saturday sunday weekday weekend",
            "january february march april june july august september october november december",
            "hourly daily weekly fortnightly monthly quarterly yearly",
            "email e-mail phone sms slack",
            "short brief concise terse detailed verbose",
            "vegan vegetarian pescatarian",
            "metric imperial",
            "celsius fahrenheit",
            "formal informal casual",
            "dark light",
            "tabs spaces",
            "window aisle",
            "tea coffee",
        ),
    )
)
_SHAPES = tuple(
    (sort, pattern(shape))
    for sort, shape in (
        ("time", r"\d\d?:\d\d(?:[ap]m)?|\d\d?[ap]m"),
        ("address", r"\d+(?:\.\d+){3}(?::\d+)?|[\w.-]+:\d{2,5}|[a-z][\w-]*(?:\.[a-z][\w-]+){2,}"),
        ("version", r"v?\d+\.\d+(?:\.\d+)?|v\d+"),
        ("number", r"\d[\d.,]*[a-z]{0,3}"),
        ("path", r".*/.*|[\w-]+\.[a-z]{2,4}"),
        ("code", r".*\d.*"),
    )
)
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs"), "seconds"),
    **dict.fromkeys(("m", "min", "mins"), "minutes"),
    **dict.fromkeys(("h", "hr", "hrs"), "hours"),
    "d": "days",
    "%": "percent",
}
_NAME = pattern(r"(?<=[\w,] )[A-Z][a-z][\w'’-]*")
# What has a version is a subject, even if it is an everyday word like "Go".
_VERSIONED = pattern(r"(\w+) (?:is )?v?\d+\.\d")
_SPEAKER = pattern(r"(?:i|we)\b", re.I)
_VERB = pattern(r"\b(?:i|we|keep|must|should|(?:have|need|want) to) (\w+)", re.I)
_WITH_UNIT = pattern(r"(?<![\w.])(?=(\d[\d.,]*+) ?([a-z%]+))")
_DOTFILE = pattern(r"(?<!\S)~?/?\.[A-Za-z]\w+")


class Terms(NamedTuple):
    """A statement's terms, split into what it is about and the values that it gives."""

    subject: list[str]
    values: dict[str, set[str]]
    """By their sort: a number, a weekday, a name."""
    units: set[str]
    """What its numbers count."""

    @classmethod
    def of(cls, text: str, as_written: str) -> "Terms":
        """`text` is a folded part of `as_written`, whose capitals show the names."""
        names = set(terms(" ".join(_NAME.findall(as_written))))
        paths = set(terms(" ".join(_DOTFILE.findall(as_written))))
        subject: list[str] = []
        values: dict[str, set[str]] = {}
        units: set[str] = set()
        unit_of = dict(reversed(_WITH_UNIT.findall(text)))  # A number's first mention counts.
        for term in content(terms(text)):
            sort = _sort_of(term) or ("path" if term in paths else "name" if term in names else "")
            if sort == "number" and (unit := unit_of.get(term.rstrip(ascii_lowercase))):
                units.update(content(terms(_UNITS.get(unit, unit))))
            if sort:
                values.setdefault(sort, set()).add(term)
            else:
                subject.append(term)
        subject += [name for name in terms(" ".join(_VERSIONED.findall(text))) if name in FRAMING]
        return cls(subject, values, units)

    @property
    def all(self) -> set[str]:
        return set(self.subject).union(*self.values.values())


def content(found: Iterable[str]) -> list[str]:
    return [term for term in found if term not in FRAMING and (len(term) > 1 or term.isdigit())]


def measure_the_same(units: set[str], others: set[str]) -> bool:
    """Seconds and minutes do, and seconds and megabytes do not."""
    return any(scale & units and scale & others for scale in _SCALES)


def alternatives_to(named: set[str]) -> set[str]:
    return {other for group in _ALTERNATIVES if group & named for other in group}


def spellings(term: str) -> list[str]:
    """Pieces of the words that give this term. A word's last letter may change with its ending."""
    forms = [term, *(form for form, base in _BY_ROOT.items() if _key(base) == term)]
    forms += ["listen"] * (term == "port")
    return [form[:-1] if form.isalpha() and len(form) > 3 else form for form in forms]


def swaps_a_modifier(one: str, other: str) -> bool:
    """ "The orders table" and "the invoices table" share a word, and are different things."""

    def modified(text: str, others: set[str]) -> set[str]:
        in_order = [terms(word) for word in words(text)]
        verbs = terms(" ".join(_VERB.findall(text)))
        subject = [term for term in content(terms(text)) if term not in CATEGORIES]
        # "Staging runs Postgres" differs from "prod runs Postgres" in the same way.
        opening = [] if _SPEAKER.match(text) else subject[:2]
        pairs = [opening, *(first + second for first, second in pairwise(in_order))]
        heads = [
            head
            for word, head in {tuple(pair) for pair in pairs if len(pair) == 2}
            if word in subject and word.isalpha() and word not in others and head in others
            if word not in verbs
        ]
        # "Tokens last an hour, refresh tokens a month" is also about plain tokens.
        return set(heads) - set(subject[:1])

    heads = modified(one, set(terms(other)))
    return bool(heads and heads & modified(other, set(terms(one))))


def _sort_of(term: str) -> str | None:
    if term.isalpha():
        return next((min(group) for group in _ALTERNATIVES if term in group), None)
    return next((sort for sort, shape in _SHAPES if shape.fullmatch(term)), None)
