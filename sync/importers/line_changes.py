"""Telling a changed line from a new one, in a file whose lines have no ids."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_IN_PLACE = 0.3
_MOVED = 0.65
_MOST_COMPARISONS = 250_000


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def likeness(one: str, other: str) -> float:
    """The share of words that two texts have in common, from 0 to 1."""
    ours, theirs = _words(one), _words(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def changed_lines(old: Sequence[str], new: Sequence[tuple[str, str]]) -> dict[int, int]:
    """Map each of the `new` (subject, whole text) lines to the `old` line that it rewrites.

    Only a line that has left the file can have been rewritten. One that stood in the same place
    needs to be a little alike, and one from elsewhere very much so.
    """
    texts = [text for _, text in new]
    before, after = set(old), set(texts)
    gone = [index for index, text in enumerate(old) if text not in after]
    fresh = [index for index, text in enumerate(texts) if text not in before]
    if not gone or not fresh:
        return {}
    needed: dict[tuple[int, int], float] = {}
    if len(gone) * len(fresh) <= _MOST_COMPARISONS:
        needed = {(n, o): _MOVED for n in fresh for o in gone}
    for tag, o1, o2, n1, n2 in SequenceMatcher(None, old, texts).get_opcodes():
        if tag == "replace":
            for n in range(n1, n2):
                level = o1 + n - n1
                nearby = range(max(o1, level - 10), min(o2, level + 11))
                needed |= {(n, o): _IN_PLACE for o in nearby}
    scored = (
        (_likeness_past_subject(old[o], *new[n]), -abs(n - o), n, o)
        for n, o in needed
        if old[o] not in after and texts[n] not in before
    )
    pairs: dict[int, int] = {}
    taken = set()
    for score, _, n, o in sorted(scored, reverse=True):
        if score >= needed[n, o] and n not in pairs and o not in taken:
            pairs[n] = o
            taken.add(o)
    return pairs


def _likeness_past_subject(old: str, subject: str, new: str) -> float:
    """All the lines under one heading start alike, which says nothing."""
    shared = len(subject) if old.startswith(subject) else 0
    return likeness(old[shared:], new[shared:])
