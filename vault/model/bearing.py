"""Whether some words have anything to do with a record."""

import re

from vault.model.triage.wording import topic_words

_REPORTS_AN_END = re.compile(
    r"\b(?:done|finish|complet|cancel|drop|scrap|ship|merged|fixed|resolved|sorted|ended|obsolete"
    r"|expire|reopen|revoke|no longer|not true|any ?more|wrong|until)",
    re.IGNORECASE,
)


def shared_topics(one: str, other: str) -> int:
    return len(set(topic_words(one)) & set(topic_words(other)))


def could_end(quote: str, text: str) -> bool:
    """A "that's done" can end a record, and so can a sentence about it. "Good morning" cannot."""
    return shared_topics(quote, text) > 0 or bool(_REPORTS_AN_END.search(quote))
