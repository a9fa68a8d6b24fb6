"""The rules that new words must pass, whether they make a record or revise one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vault.model.briefing import split_echo
from vault.model.draft import screened
from vault.model.quotes import is_quoted_in
from vault.model.record import Record
from vault.model.secrets import mask_secrets
from vault.model.sensitivity import is_sensitive
from vault.model.spoken import spoken_text
from vault.model.times import DAY, HOUR
from vault.model.trust import Claim, Evidence
from vault.model.turns.own_words import typed_text
from vault.model.word_overlap import is_assent, shared_topics
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.privacy import marks, spreading
from vault.service.privacy.cutting import Cut
from vault.service.writing import conflicts
from vault.service.writing.plan import Plan, Remark
from vault.service.writing.triggers import without_enforcement
from vault.store.reader import CURRENT, Reader

RECENT = DAY
"""How long a user's turn can be quoted."""

_RECENT_TURNS = 200
_CITATIONS_TRIED = 20
_NOTHING_SPOKEN = "[left out]"
"""Stands for a turn that was all private or not the user's, so that its writer still succeeds."""


def vet(
    change: Change,
    caller: Caller,
    record: Record,
    before: Record | None = None,
    *,
    is_classified: bool = False,
    sensitive_odds: float = 0,
) -> Plan:
    """Check for echoes, secrets, limits and sensitivity, and for what must stay out.

    An accepted plan holds the cleaned record. `before` is the version that it would revise, and
    `is_classified` says that the owner chose its sensitivity.
    """
    is_reworded = before is None or record.text != before.text
    remarks: list[Remark] = []
    if before is None and not caller.is_owner:
        record = without_enforcement(record)
    if is_reworded:
        own_words, cited = split_echo(record.text)
        if not own_words:
            return Plan("echo", before or _first_cited(change, caller, cited) or record)
        if own_words != record.text:
            record = replace(record, text=own_words)
            remarks.append("echo")
        if record.kind == "turn" and record.speaker == "user":
            spoken = spoken_text(record.text).text
            if spoken != record.text.strip():
                record = replace(record, text=spoken or _NOTHING_SPOKEN)
    # A writer that is told of a credential can leave it out. History and files cannot be asked.
    clean = screened(record, before, refuse=record.is_state and caller.party in ("owner", "agent"))
    if clean.text != record.text:
        remarks.append("masked")
    if is_reworded and not is_classified and _is_private(change, caller, clean, sensitive_odds):
        clean = replace(clean, sensitivity="sensitive")
    if is_reworded and caller.party == "import" and (positions := _forgotten_in(change, clean)):
        cut = Cut(clean)
        cut.take(positions)
        if cut.leaves_nothing or before is not None or clean.layer == "policy":
            return Plan("forgotten", before or clean)
        clean = replace(clean, text=cut.text, quote=None)
    if is_reworded and not caller.is_owner:
        # An agent is not told that it guessed a forgotten text: the trust table holds its write.
        if caller.party != "agent" and was_forgotten(change, record.text, clean.text):
            return Plan("forgotten", before or clean)
        if change.vault.directory.is_excluded(clean.project):
            return Plan("excluded", before or clean)
        if clean.is_state and (rejected := conflicts.find_rejected(change, caller, clean)):
            return Plan("rejected", rejected)
    return Plan("created" if before is None else "updated", clean, remarks=remarks)


def claim_for(change: Change, caller: Caller, record: Record, changes: Sequence[Record]) -> Claim:
    """What the trust table needs to know of a write that would end `changes`."""
    is_proposal = not caller.is_owner and record.is_state
    return Claim(
        party=caller.party,
        kind=record.kind,
        origin=record.origin,
        sensitive=record.sensitivity == "sensitive",
        evidence=_evidence(record, changes) if caller.party == "agent" else "none",
        changes=tuple(changes),
        confined=caller.grant.projects is not None,
        owner_forgot=is_proposal and conflicts.owner_forgot(change, record),
        strict_review=change.vault.settings.review == "strict",
    )


def was_forgotten(change: Change, *wordings: str) -> bool:
    fingerprints = change.vault.fingerprints
    return any(fingerprints.matches(change.connection, text) for text in set(wordings))


def was_marked_sensitive(turn: Record) -> bool:
    """A writer's mark covers the whole turn, while detection judges each sentence by itself."""
    return turn.sensitivity == "sensitive" and not is_sensitive(turn.text)


def find_quoted_turn(visible: Reader, quote: str | None, now: int) -> Record | None:
    """The recent turn of the user's that holds the quote, which verifies it."""
    if quote is None:
        return None
    quote = mask_secrets(quote)
    # Telling typed from pasted is slow, and most turns lack even the quote's longest word.
    word = max(re.findall(r"\b[a-z]+\b", quote.lower()), key=len, default="")
    turns = (
        turn
        for turn in recent_user_turns(visible, now)
        if word in turn.text.lower() or not turn.text.isascii()
    )
    return next((turn for turn in turns if is_quoted_in(quote, typed_text(turn.text))), None)


def recent_user_turns(visible: Reader, now: int) -> list[Record]:
    """Newest first, from any conversation, since a hook and an MCP bridge share no id.

    Group chats are left out: there, `user` may be anyone.
    """
    return visible.where(
        f"kind = 'turn' AND speaker = 'user' AND occurred_at BETWEEN ? AND ? AND {CURRENT} "
        "AND origin != 'imported' AND json_extract(details, '$.audience') IS NULL "
        "ORDER BY occurred_at DESC, number DESC LIMIT ?",
        now - RECENT,
        now + HOUR,
        _RECENT_TURNS,
    )


def _is_private(change: Change, caller: Caller, record: Record, odds: float) -> bool:
    return (
        record.sensitivity == "sensitive"
        or odds >= spreading.SURE
        or is_sensitive(record.text)
        or is_sensitive(record.quote or "")
        or spreading.inherits(change, caller, record, odds)
    )


def _forgotten_in(change: Change, imported: Record) -> set[int]:
    """A transcript with no dates is taken to be old. Any other text with none is new."""
    if imported.occurred_at != change.now:
        return marks.forgotten_in(change, imported, imported.occurred_at, exact=True)
    return marks.forgotten_in(change, imported, 0, exact=True) if imported.kind == "turn" else set()


def _evidence(record: Record, changes: Sequence[Record]) -> Evidence:
    quote = record.quote
    if quote is None:
        return "none"
    # The words that an old rule rests on are no request to change it.
    repeats_old = any(old.layer == "policy" and old.quote == quote for old in changes)
    if is_assent(quote) or (repeats_old and not record.stated):
        return "quoted"
    if record.stated:
        return "stated"
    is_related = any(shared_topics(quote, other.text) for other in (record, *changes))
    return "related" if is_related else "quoted"


def _first_cited(change: Change, caller: Caller, prefixes: list[str]) -> Record | None:
    visible = change.records.seen_by(caller.reach)
    for prefix in prefixes[:_CITATIONS_TRIED]:
        for record in visible.where("id >= ? AND id < ? LIMIT 1", prefix, prefix + "~"):
            return record
    return None
