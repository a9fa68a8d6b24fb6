"""Finds text that looks like a credential, so that it can be refused or masked."""

import re
from dataclasses import dataclass

from vault.model.secret_patterns import MASK, PATTERNS

_ANY_HINT = re.compile("|".join(re.escape(hint) for each in PATTERNS for hint in each.hints))
_UNHINTED = tuple(pattern for pattern in PATTERNS if not pattern.hints)


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    """What it looks like, in words that fit a sentence: "a GitHub token"."""
    start: int
    end: int


def find_secrets(text: str) -> list[Finding]:
    """Findings in the order of the text. They never overlap."""
    lowered = text.lower()
    found = []
    for pattern in PATTERNS if _ANY_HINT.search(lowered) else _UNHINTED:
        if pattern.hints and not any(hint in lowered for hint in pattern.hints):
            continue
        part = "secret" if "secret" in pattern.regex.groupindex else 0
        for match in pattern.regex.finditer(text):
            if pattern.accepts(match):
                found.append(Finding(pattern.kind, *match.span(part)))
    return _merged(found)


def mask_secrets(text: str) -> str:
    """The text with each credential replaced. The result has no findings."""
    # A mask changes what its neighbours stand next to, so look again until nothing is left.
    while findings := find_secrets(text):
        starts = [0, *(finding.end for finding in findings)]
        ends = [*(finding.start for finding in findings), len(text)]
        text = MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return text


def _merged(found: list[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    # The sort is stable, so a provider's own pattern names a finding before a general one does.
    for finding in sorted(found, key=lambda each: each.start):
        if merged and finding.start < merged[-1].end:
            last = merged[-1]
            merged[-1] = Finding(last.kind, last.start, max(last.end, finding.end))
        else:
            merged.append(finding)
    return merged
