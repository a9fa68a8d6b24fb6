"""Marks of a text's form, noted when it is indexed so that ranking need not read it."""

import re

ASKS = 1
"""It holds a question, which the next turn probably answers."""
ONLY_ASKS = 2
"""It ends on a question."""
TELLS_TIME = 4
"""It says when something happened or will."""

_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|weekend|(?:mon|tues|wednes|thurs|fri|satur"
    r"|sun)day|(?:last|next|this) (?:night|week|month|year|spring|summer|autumn|fall|winter)"
    r"|january|february|april|june|july|august|september|october|november|december"
    r"|(?:19|20)\d\d|\d\d?:\d\d|years|months|weeks)\b"
)


def traits_of(text: str) -> int:
    return (
        ASKS * ("?" in text or "？" in text)
        | ONLY_ASKS * text.rstrip().endswith(("?", "？"))
        | TELLS_TIME * bool(_TIME.search(text.lower()))
    )
