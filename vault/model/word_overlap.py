"""Compare two texts by the words that carry their subject."""

import re

from vault.model.wording import topic_words

_REPORTS_AN_END = re.compile(
    r"\b(?:done|finish|complet|cancel|drop|scrap|ship|merged|fixed|resolved|sorted|ended|obsolete"
    r"|expire|reopen|revoke|no longer|not true|any ?more|wrong|until)",
    re.IGNORECASE,
)
_ASSENT = frozenset(
    topic_words(
        "y k yes yep yup yeah ok okay sure fine good great cool right correct agreed sounds looks "
        "lgtm go ahead let proceed continue thanks thx no nope"
    )
)
CONNECTIVES = frozenset(topic_words("over than rather instead remember"))
NEGATIONS = frozenset(topic_words("not never longer"))


def shared_topics(one: str, other: str) -> int:
    return len(set(topic_words(one)) & set(topic_words(other)))


def is_assent(text: str) -> bool:
    """Whether the text only answers, as "ok do that" does, and says nothing by itself."""
    return _ASSENT.issuperset(topic_words(text))


def could_end(quote: str, text: str) -> bool:
    """A "that's done" can end a record, and so can a sentence about it. "Good morning" cannot."""
    return shared_topics(quote, text) > 0 or bool(_REPORTS_AN_END.search(quote))


def covers(saved: str, said: str) -> bool:
    """Whether an agent's wording holds all of the user's sentence, in order, and perhaps more."""
    wanted = [word for word in topic_words(said) if word not in CONNECTIVES]
    offered = topic_words(saved)
    if len(wanted) < 3 or NEGATIONS.intersection(wanted) != NEGATIONS.intersection(offered):
        return False
    remaining = iter(offered)
    return all(word in remaining for word in wanted)
