"""Where a search's words stand in a text, for the CLI and the TUI to show."""

import re
from collections.abc import Sequence


def spans_of(text: str, phrases: Sequence[str]) -> list[tuple[int, int]]:
    """Case and accents do not count, as in the search."""
    if not phrases:
        return []
    words = (r"\s+".join(map(re.escape, _bare(phrase).split())) for phrase in phrases)
    return [match.span() for match in re.finditer(rf"(?<![a-z])(?:{'|'.join(words)})", _bare(text))]


def from_first_match(text: str, phrases: Sequence[str], lead: int) -> str:
    """A text whose first match comes late starts about `lead` characters before it."""
    start, end = next(iter(spans_of(text, phrases)), (0, 0))
    if end <= 3 * lead or start <= lead:
        return text
    return "…" + text[text.find(" ", start - lead, start) + 1 or start - lead :]


def _bare(text: str) -> str:
    """Folded letter by letter, so that every letter keeps its place."""
    if text.isascii():
        return text.lower()
    from vault.recall.terms import fold  # Slow to import, and every command loads this module.

    return "".join(fold(letter)[:1] or letter for letter in text)
