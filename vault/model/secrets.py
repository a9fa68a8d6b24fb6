"""Finds text that looks like a credential, so that it can be refused or masked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vault.model.patterns import scanned_once
from vault.model.secret_patterns import MASK, PATTERNS, Pattern
from vault.model.text import lower_in_place

_HINTS = frozenset(hint for pattern in PATTERNS for hint in pattern.hints)


@dataclass(frozen=True, slots=True)
class FoundSecret:
    kind: str
    """What it looks like, in words that fit a sentence: "a GitHub token"."""
    start: int
    end: int


@scanned_once
def find_secrets(text: str) -> tuple[FoundSecret, ...]:
    """Findings in the order of the text. They never overlap."""
    lowered = lower_in_place(text)
    places = {hint: list(_places(hint, lowered)) for hint in _HINTS if hint in lowered}
    found = []
    for pattern in PATTERNS:
        if pattern.hints and pattern.hints.isdisjoint(places):
            continue
        part = "secret" if "secret" in pattern.regex.groupindex else 0
        for match in _matches(pattern, text, places):
            if pattern.accepts(match):
                found.append(FoundSecret(pattern.kind, *match.span(part)))
    return tuple(_merged(found))


def mask_secrets(text: str) -> str:
    """The text with each credential replaced. The result has no findings."""
    # A mask changes what its neighbours stand next to, so look again until nothing is left.
    while findings := find_secrets(text):
        starts = [0, *(finding.end for finding in findings)]
        ends = [*(finding.start for finding in findings), len(text)]
        text = MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return text


def _places(hint: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(hint, place + 1)) >= 0:
        yield place


def _matches(pattern: Pattern, text: str, places: dict[str, list[int]]) -> Iterator[re.Match[str]]:
    """As `finditer`, but tried only beside the hints, which in a long paste is far quicker."""
    if not pattern.hints:
        yield from pattern.regex.finditer(text)
        return
    start = 0
    for place in sorted(at for hint in pattern.hints & places.keys() for at in places[hint]):
        start = max(start, place - pattern.before)
        while start <= min(place + pattern.after, len(text)):
            if match := pattern.regex.match(text, start):
                yield match
            start = match.end() if match else start + 1


def _merged(found: list[FoundSecret]) -> list[FoundSecret]:
    merged: list[FoundSecret] = []
    # The sort is stable, so a provider's own pattern names a finding before a general one does.
    for finding in sorted(found, key=lambda each: each.start):
        if merged and finding.start < merged[-1].end:
            last = merged[-1]
            merged[-1] = FoundSecret(last.kind, last.start, max(last.end, finding.end))
        else:
            merged.append(finding)
    return merged
