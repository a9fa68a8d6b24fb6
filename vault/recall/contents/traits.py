"""Marks of a text's form, noted when it is indexed so that ranking need not read it."""

import re

from vault.recall.passages import PASSAGE_BYTES

ASKS = 1
"""It holds a question, which the next turn probably answers."""
FIRST_PERSON = 2
"""Its writer speaks of themselves."""
TELLS_TIME = 4
"""It says when something happened or will."""
LONG = 8
"""It has more than one passage."""

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|our)\b")
_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|weekend|(?:mon|tues|wednes|thurs|fri|satur"
    r"|sun)day|(?:last|next|this) (?:night|week|month|year|spring|summer|autumn|fall|winter)"
    r"|january|february|april|june|july|august|september|october|november|december"
    r"|(?:19|20)\d\d|\d\d?:\d\d|years|months|weeks)\b"
)


def traits_of(text: str) -> int:
    is_long = len(text.encode(errors="replace")) > PASSAGE_BYTES
    text = text.lower()
    return (
        ASKS * ("?" in text or "？" in text)
        | FIRST_PERSON * bool(_FIRST_PERSON.search(text))
        | TELLS_TIME * bool(_TIME.search(text))
        | LONG * is_long
    )
