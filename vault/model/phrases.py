"""A search as the owner types it: words, and phrases in quotes."""

import re

_PART = re.compile(r'["“„]([^"“”]*)["“”]?|[^\s"“”„]+')
_PUNCTUATION = ",.;:!?()[]"


def phrases_of(query: str) -> list[str]:
    """Each must be in a text for it to match. An unclosed quote runs to the end."""
    parts = (
        (part[0].strip(_PUNCTUATION) or part[0]) if part[1] is None else " ".join(part[1].split())
        for part in _PART.finditer(query)
    )
    return list(dict.fromkeys(filter(None, parts)))
