"""The records that triage compares a sentence with, and on whose behalf it writes.

It runs inside a turn's transaction, so every search here is bounded.
"""

from collections.abc import Sequence
from dataclasses import replace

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


def proposer(caller: Caller) -> Caller:
    """A guess of the vault's is a proposal, even when the owner's own program sent the turn."""
    return replace(caller, name=THE_VAULT.name, party="agent") if caller.is_owner else caller


def in_use(
    change: Change, caller: Caller, *shelves: str, hints: Sequence[str] = ()
) -> list[Record]:
    """The newest current records of these parts of the caller's briefing that hold any hint."""
    numbers = _newest_on(change, caller, shelves or _SHELVES, [hints] if hints else [])
    return [each for each in _in_scope(change, caller, numbers) if each.is_current(change.now)]


def saying_the_same(change: Change, caller: Caller, sentence: str) -> list[Record]:
    """Records in the caller's scope that say this already, held, hidden and rejected ones too."""
    needles: Needles = [[each] for each in telltales(sentence)]
    numbers = _newest_on(change, caller, _SHELVES, needles)
    numbers += newest_holding(
        change.connection, "(status = 'proposed' OR forget_requested)", (), needles
    )
    numbers += newest_holding(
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
    change: Change,
    caller: Caller,
    shelves: tuple[str, ...],
    needles: Needles,
) -> list[int]:
    return [
        number
        for shelf in shelves
        for project in {caller.project, None}
        for confirmed in (False, True)
        for number in newest_holding(
            change.connection,
            "shelf = ? AND project IS ? AND confirmed = ?",
            (shelf, project, confirmed),
            needles,
        )
    ]


def _in_scope(change: Change, caller: Caller, numbers: list[int]) -> list[Record]:
    found = change.records.where(f"number {IN_LIST} ORDER BY number", as_list(set(numbers)))
    return [
        each
        for each in found
        if each.project in (None, caller.project)
        and caller.viewer.sees(replace(each, held=False, hidden=False, status="proposed"))
    ]
