"""A record from which sentences were forgotten. It says so, and keeps no earlier revision."""

from collections.abc import Collection

from vault.model.record import RecordView
from vault.model.splitting import sentences

CUTS = "cuts"
"""In `details`: the stamp of each revision that cut the record."""
WEIGHED = "weighed"
"""In `details`: what had been derived from the record when it was last cut, and was seen to."""
GAP = "[Forgotten.]"


def cuts_of(record: RecordView) -> frozenset[str]:
    stamps = record.details.get(CUTS)
    return frozenset(map(str, stamps)) if isinstance(stamps, list) else frozenset()


def without_sentences(text: str, positions: Collection[int]) -> str:
    """Put one gap in the place of each run of these sentences. The rest stays as written."""
    parts: list[str] = []
    end = 0
    for position, sentence in enumerate(sentences(text)):
        start = text.index(sentence, end)
        kept = GAP if position in positions else sentence
        if kept != GAP or parts[-1:] != [GAP]:
            # A gap must end a sentence, also in scripts that put no space after one.
            space = text[end:start] or (" " if parts and GAP in (kept, parts[-1]) else "")
            parts += [space, kept]
        end = start + len(sentence)
    return "".join(parts) + text[end:]
