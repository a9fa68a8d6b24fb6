"""The records that triage compares a sentence with, and on whose behalf it writes.

It runs inside a turn's transaction, so every search here is bounded.
"""

from dataclasses import replace

from vault.model.record import Record
from vault.model.times import HOUR
from vault.model.triage.statements import covers, gist
from vault.model.triage.wording import topic_words
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.store.reader import IN_LIST, as_list
from vault.store.rows import text_hash

_SHELVES = ("rules", "profile", "work", "facts")
_NEWEST = 500
_SAME_EXCHANGE = HOUR


def proposer(caller: Caller) -> Caller:
    """A guess of the vault's is a proposal, even when the owner's own program sent the turn."""
    return replace(caller, name=THE_VAULT.name, party="agent") if caller.is_owner else caller


def in_use(change: Change, caller: Caller, *shelves: str) -> list[Record]:
    """The newest current records of these parts of the caller's briefing."""
    numbers = _newest_on(change, caller, shelves or _SHELVES, "")
    return [each for each in _in_scope(change, caller, numbers) if each.is_current(change.now)]


def saying_the_same(change: Change, caller: Caller, sentence: str) -> list[Record]:
    """Records in the caller's scope that say this already, held, hidden and rejected ones too."""
    about = [word for word in topic_words(sentence) if word.isascii() and word.isalnum()]
    # Cheap for SQLite to look for. The last letter may change with the word's ending.
    needle = max(about, key=len, default="")[:-1]
    numbers = _newest_on(change, caller, _SHELVES, needle)
    numbers += _newest(change, "(status = 'proposed' OR forget_requested)", (), needle)
    numbers += _newest(change, "kind != 'turn' AND text_hash = ?", (text_hash(sentence),), "")
    meaning = gist(sentence)

    def says_it(record: Record) -> bool:
        if meaning in (gist(record.text), gist(record.quote or "")):
            return True
        is_fresh = record.source == caller.name and record.created_at > change.now - _SAME_EXCHANGE
        return is_fresh and record.quote is None and covers(record.text, sentence)

    return [
        each
        for each in _in_scope(change, caller, numbers)
        if each.layer not in ("episode", "working") and says_it(each)
    ]


def _newest_on(change: Change, caller: Caller, shelves: tuple[str, ...], needle: str) -> list[int]:
    return [
        number
        for shelf in shelves
        for project in {caller.project, None}
        for confirmed in (False, True)
        for number in _newest(
            change,
            "shelf = ? AND project IS ? AND confirmed = ?",
            (shelf, project, confirmed),
            needle,
        )
    ]


def _newest(change: Change, condition: str, values: tuple[object, ...], needle: str) -> list[int]:
    rows = change.connection.execute(
        f"SELECT number FROM (SELECT number, text, quote FROM records WHERE {condition} "
        "ORDER BY number DESC LIMIT ?) WHERE length(text) < 1000 AND (text LIKE ? OR quote LIKE ?)",
        (*values, _NEWEST, f"%{needle}%", f"%{needle}%"),
    )
    return [number for (number,) in rows.fetchall()]


def _in_scope(change: Change, caller: Caller, numbers: list[int]) -> list[Record]:
    found = change.records.where(f"number {IN_LIST} ORDER BY number", as_list(set(numbers)))
    return [
        each
        for each in found
        if each.project in (None, caller.project)
        and caller.viewer.sees(replace(each, held=False, hidden=False, status="proposed"))
    ]
