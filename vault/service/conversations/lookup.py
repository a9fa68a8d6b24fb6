"""The records that triage compares a sentence with, and on whose behalf it writes.

It runs inside a turn's transaction, so every search here is bounded.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from vault.model.record import Record
from vault.model.times import HOUR
from vault.model.turns.statements import gist, telltales
from vault.model.word_overlap import covers
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.store.conversations import newest_holding
from vault.store.reader import IN_LIST, as_list
from vault.store.rows import text_hash

Needles = Sequence[Sequence[str]]
"""A record must hold one string of every group."""

_SHELVES = ("rules", "profile", "work", "facts")
_SAME_EXCHANGE = HOUR
_READ_AT_ONCE = 16


def proposer(caller: Caller) -> Caller:
    """A guess of the vault's is a proposal, even when the owner's own program sent the turn."""
    return replace(caller, name=THE_VAULT.name, party="agent") if caller.is_owner else caller


def in_use(change: Change, caller: Caller) -> list[Record]:
    """The newest current records of the caller's briefing."""
    return _current(change, caller, _newest_on(change, caller, _SHELVES, []))


def hinted_at(
    change: Change, caller: Caller, hints: Sequence[str], shelves: Sequence[str]
) -> Iterator[Record]:
    """Those in use that hold any hint, read as they are needed. The rarest hints come first."""
    wordings = _newest_on(change, caller, shelves or _SHELVES, [hints])
    lowered = {number: wording.lower() for number, wording in wordings.items()}
    weights = dict.fromkeys(lowered, 0.0)
    for hint in dict.fromkeys(hints):
        holders = [number for number, wording in lowered.items() if hint in wording]
        for number in holders:
            weights[number] += 1 / len(holders)
    best = sorted(weights, key=lambda number: (weights[number], number), reverse=True)
    for start in range(0, len(best), _READ_AT_ONCE):
        records = _current(change, caller, best[start : start + _READ_AT_ONCE])
        yield from sorted(records, key=lambda record: -weights[record.number])


def saying_the_same(change: Change, caller: Caller, sentence: str) -> list[Record]:
    """Records in the caller's scope that say this already, held, hidden and rejected ones too."""
    needles: Needles = [[each] for each in telltales(sentence)]
    numbers = _newest_on(change, caller, _SHELVES, needles)
    numbers |= newest_holding(
        change.connection, "(status = 'proposed' OR forget_requested)", (), needles
    )
    numbers |= newest_holding(
        change.connection, "kind != 'turn' AND text_hash = ?", (text_hash(sentence),), []
    )
    meaning = gist(sentence)

    def says_it(record: Record) -> bool:
        if meaning in (gist(record.text), gist(record.quote or "")):
            return True
        is_fresh = record.source == caller.name and record.created_at > change.now - _SAME_EXCHANGE
        return is_fresh and record.quote is None and covers(record.text, sentence)

    return [each for each in _in_scope(change, caller, numbers) if each.is_state and says_it(each)]


def _newest_on(
    change: Change, caller: Caller, shelves: Sequence[str], needles: Needles
) -> dict[int, str]:
    found: dict[int, str] = {}
    condition = "shelf = ? AND project IS ? AND confirmed = ?"
    for place in product(shelves, {caller.project, None}, (False, True)):
        found |= newest_holding(change.connection, condition, place, needles)
    return found


def _current(change: Change, caller: Caller, numbers: Iterable[int]) -> list[Record]:
    return [each for each in _in_scope(change, caller, numbers) if each.is_current(change.now)]


def _in_scope(change: Change, caller: Caller, numbers: Iterable[int]) -> list[Record]:
    found = change.records.where(f"number {IN_LIST} ORDER BY number", as_list(numbers))
    return [
        each
        for each in found
        if each.project in (None, caller.project)
        and caller.viewer.sees(replace(each, held=False, hidden=False, status="proposed"))
    ]
