"""A long text is embedded passage by passage, since a model reads only so far."""

import re
from collections.abc import Sequence

from vault.recall.terms import Term, fold

Span = tuple[int, int]

PASSAGE_BYTES = 800
"""About 200 tokens. Bytes track tokens across scripts better than characters do."""

_BREAKS = (re.compile(r"\n\s*|[.!?]\s+|[。！？]"), re.compile(r"\s+"))


def split_passages(text: str) -> list[Span]:
    """Spans that cover `text`, ending with a sentence or else a word where they can."""
    spans: list[Span] = []
    start = 0
    while True:
        window = text[start : start + PASSAGE_BYTES].encode(errors="replace")[:PASSAGE_BYTES]
        end = start + len(window.decode(errors="ignore"))
        if end >= len(text):
            return [*spans, (start, len(text))]
        end = _last_break(text, (start + end) // 2, end)
        spans.append((start, end))
        start = end


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


def best_passage(text: str, terms: Sequence[tuple[Term, float]], closest: int) -> Span | None:
    """The passage that holds most of the weighted `terms`; else `closest`, the best by meaning."""
    spans = split_passages(text)
    if len(spans) == 1:
        return None
    # A stem's last letter may be its own ("happi"). Searching for the rest is near enough, and
    # far cheaper than stemming the whole text.
    needles = [(t.stem[:-1] if len(t.stem) > 4 else t.stem, weight) for t, weight in terms]

    def merit(position: int) -> tuple[float, bool]:
        passage = fold(text[slice(*spans[position])])
        return sum(weight for needle, weight in needles if needle in passage), position == closest

    return spans[max(range(len(spans)), key=merit)]
