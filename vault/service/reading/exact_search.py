"""The records that hold all of some words. The index names candidates, and their text decides."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from vault.model.phrases import phrases_of
from vault.model.presentation import present
from vault.model.record import RecordView
from vault.protocol.subjects import Matches
from vault.recall.english import STOP_WORDS
from vault.recall.terms import fold
from vault.service.reading.browse import Filter
from vault.service.reading.search import as_it_read, present_hit
from vault.service.vault import Vault
from vault.store.reader import IN_LIST, UnverifiedReader, as_list

_READ_AT_ONCE = 250
_RELATED = 20
_LEAST_SIMILARITY = 0.3
_LEAST_OVERLAP = 0.5


def search(
    vault: Vault, wanted: Filter, query: str, limit: int | None, count_to: int | None
) -> Matches:
    """What is held true comes first, then all else by time. Counting stops at `count_to`."""
    now = vault.now()
    with vault.inspecting() as everything:
        numbers = list(islice(matching(vault, everything, wanted, phrases_of(query)), count_to))
        records = in_order(everything, numbers[:limit])
        related = []
        if len(numbers) < _RELATED * 5:
            selection, zone = wanted.selection(), vault.settings.zone
            hits = {
                hit.number: hit
                for hit in vault.index.search(
                    query, selection, _RELATED + len(numbers), now=now, zone=zone
                )
                if hit.number not in numbers
                and ((hit.similarity or 0) >= _LEAST_SIMILARITY or hit.overlap >= _LEAST_OVERLAP)
            }
            kept = [number for number, _ in _passing(everything, wanted, list(hits))][:_RELATED]
            related = [(record, hits[record.number]) for record in in_order(everything, kept)]
        if wanted.as_of is not None:
            records = [as_it_read(everything, record, wanted.as_of) for record in records]
            related = [
                (as_it_read(everything, record, wanted.as_of), replace(hit, passage=None))
                for record, hit in related
            ]
    return {
        "items": [present(record, now) for record in records],
        "total": len(numbers),
        "more": len(numbers) == count_to,
        "related": [present_hit(record, hit, now) for record, hit in related],
    }


def matching(
    vault: Vault, everything: UnverifiedReader, wanted: Filter, phrases: list[str]
) -> Iterator[int]:
    """Their numbers. Case and accents do not count."""
    folded = [fold(phrase) for phrase in phrases]
    candidates = vault.index.holding(" ".join(folded), wanted.selection()) if folded else []
    patterns = list(map(_pattern, folded))
    for start in range(0, len(candidates), _READ_AT_ONCE):
        for number, text in _passing(everything, wanted, candidates[start : start + _READ_AT_ONCE]):
            text = " ".join(fold(text).split())
            if all(pattern.search(text) for pattern in patterns):
                yield number


def _pattern(phrase: str) -> re.Pattern[str]:
    """The index vouches for the other words, but "he" would be found in "the"."""
    first, last = phrase.partition(" ")[0], phrase.rpartition(" ")[2]
    before, after = r"\b" * (first in STOP_WORDS), r"\b" * (last in STOP_WORDS)
    return re.compile(before + re.escape(phrase) + after)


def in_order(everything: UnverifiedReader, numbers: list[int]) -> list[RecordView]:
    found = everything.by_numbers(numbers)
    return [found[number] for number in numbers if number in found]


def _passing(
    everything: UnverifiedReader, wanted: Filter, numbers: list[int]
) -> list[tuple[int, str]]:
    """Those that pass the whole filter, in the same order, each with its searchable words."""
    condition, values = wanted.condition()
    words = everything.words_where(f"number {IN_LIST} AND {condition}", as_list(numbers), *values)
    return [(number, words[number]) for number in numbers if number in words]
