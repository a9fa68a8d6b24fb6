"""What a new turn does to older records: plain evidence ends one, and a likely change marks it.

It runs inside the turn's transaction, after extraction, so every search here is bounded.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from vault.model.changes import Finding, Signals, Statement, compare, remainder
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.record import Record, Status
from vault.model.word_overlap import shared_topics
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.conversations import comparing
from vault.service.conversations.comparing import LONGEST_COMPARED, WORK
from vault.service.conversations.suggestions import suggest
from vault.service.reading.remarks import Remark
from vault.service.writing.conflicts import link
from vault.service.writing.update import Update, apply_update
from vault.service.writing.write_path import write
from vault.store import conversations as table
from vault.store import suggestions
from vault.store.reader import CURRENT
from vault.triage import Clause

_STATEMENTS_OF_A_TURN, _STATEMENTS_OF_AN_ESSAY = 8, 2
_ESSAY = 2000
# Words that fit more records than this are too common to say which one is meant.
_MOST_ENDED = 3
_SURE = 0.8
_I = re.compile(r"\b(?:i|im|my|me)\b", re.I)
_ONLY_HERE = re.compile(r"\bhere\b(?! on)|\bthis (?:repo|repository|project|codebase)\b", re.I)


def apply_changes(change: Change, caller: Caller, turn: Record, clauses: Sequence[Clause]) -> None:
    """Follow a turn of the user's, whose scored `clauses` extraction has already seen."""
    statements = _statements(turn, clauses)
    remarks = comparing.remarks_before(change, caller, turn) if statements else []
    for statement, own in statements:
        found = comparing.findings(change, caller, turn, statement)
        overtaken = comparing.overtaken(remarks, statement)
        # What its own words point at leaves no room for a guess by meaning.
        is_placed = found or any(compare(statement, r.as_record("fact")) for r in overtaken)
        if not is_placed and (nearest := comparing.nearest(change, caller, turn, statement)):
            found = [(nearest, Finding("replace", False, 0))]
        if caller.project and _ONLY_HERE.search(statement.text):
            found = [(old, finding) for old, finding in found if old.project]
        plain = [
            (old, finding)
            for old, finding in found
            if finding.is_plain
            and (statement.is_about_person or finding.is_bare or _is_local(change, caller, old))
        ]
        if plain and len(plain) <= _MOST_ENDED:
            for old, finding in _unambiguous(plain):
                # What the write path refuses is no reason to lose the turn.
                with suppress(VaultError), change.savepoint():
                    _end(change, caller, turn, statement, own, old, finding)
                    _settle_suggestions(change, turn, statement)
                    _keep_remainder(change, caller, statement, old)
        if found and (old := change.records.get(found[0][0].id)).is_current(change.now):
            with suppress(VaultError), change.savepoint():
                _mark(change, caller, turn, statement, own, old)
        if overtaken:
            _replace_remarks(change, turn, statement, own, overtaken)


def _mark(
    change: Change,
    caller: Caller,
    turn: Record,
    statement: Statement,
    own: list[Clause],
    old: Record,
) -> None:
    # Only the owner changes a confirmed rule, so no guess may weaken one.
    if old.confirmed and old.layer == "policy":
        return
    newer = _newer_for(change, turn, own, old)
    # A turn stays in its project, and what holds everywhere must be marked everywhere.
    is_wider = old.project is None and statement.is_about_person and (not newer or newer.project)
    if is_wider and statement.signals.changes >= _SURE:
        draft = Draft(
            text=newer.text if newer else _new_wording(turn, statement, own),
            kind=old.kind,
            scope="global",
            replaces=newer.id if newer else None,
        )
        with suppress(VaultError), change.savepoint():
            newer = _save(change, caller, turn, draft) or newer
    link(change, newer or turn, old)
    _keep_remainder(change, caller, statement, old)


def _keep_remainder(change: Change, caller: Caller, statement: Statement, old: Record) -> None:
    """ "We build with Hugo and host on Pages" must not lose Hugo when the host changes."""
    if old.confirmed or old.text != old.quote or old.kind not in ("fact", "personal"):
        return
    for source in change.records.seen_by(caller.viewer).by_ids(old.derived_from[:1]):
        for text in remainder(old.text, statement) if old.text in source.text else ():
            draft = Draft(
                text=text,
                kind=old.kind,
                scope="project" if old.project else "global",
                sensitivity=old.sensitivity,
            )
            _save(change, caller, source, draft)


def _replace_remarks(
    change: Change, turn: Record, statement: Statement, own: list[Clause], overtaken: list[Remark]
) -> None:
    """The new value of something that was said in passing is as likely to last as the old one."""
    for remark in overtaken:
        suggestions.drop(change.connection, remark.row.number or 0)
    values = [remark for remark in overtaken if remark.row.kind not in WORK]
    conversation = table.find(change.connection, turn.conversation or "", turn.source, turn.project)
    if values and conversation and not _newer_for(change, turn, own, values[0].turn):
        _settle_suggestions(change, turn, statement)
        row = values[0].row
        clause = Clause(
            text=statement.text, sentence=statement.text, kind=row.kind, lasts=row.score
        )
        suggest(change, conversation.number, turn, clause)


def _statements(turn: Record, clauses: Sequence[Clause]) -> list[tuple[Statement, list[Clause]]]:
    """The sentences that could bear on an older record, each with its clauses."""
    by_sentence: dict[str, list[Clause]] = {}
    for clause in clauses:
        if clause.sentence in turn.text and len(clause.sentence) <= LONGEST_COMPARED:
            by_sentence.setdefault(clause.sentence, []).append(clause)
    found, before = [], ""
    for sentence, own in by_sentence.items():
        scores = (max(getattr(clause, name) for clause in own) for name in Signals._fields)
        is_personal = any(clause.is_global for clause in own) or _I.search(sentence) is not None
        statement, before = Statement(sentence, Signals(*scores), before, is_personal), sentence
        if statement.may_change_something:
            found.append((statement, own))
    most = _STATEMENTS_OF_A_TURN if len(turn.text) < _ESSAY else _STATEMENTS_OF_AN_ESSAY
    likeliest = sorted(found, key=lambda pair: -sum(pair[0].signals[1:]))[:most]
    return [pair for pair in found if pair in likeliest]


def _is_local(change: Change, caller: Caller, old: Record) -> bool:
    """A remark about one project is no plain evidence against what came from elsewhere."""
    if old.project == caller.project:
        return True
    sources = change.records.by_ids(old.derived_from[:1]) if old.kind != "preference" else []
    return any(source.project == caller.project for source in sources)


def _unambiguous(plain: list[tuple[Record, Finding]]) -> list[tuple[Record, Finding]]:
    """Everything that is named as over ends. A new value or a report has one target, or none."""
    (_, best), *others = plain
    if best.names_it:
        return [pair for pair in plain if pair[1].names_it]
    tied = [old for old, finding in others if finding.strength == best.strength]
    return [] if tied and best.effect == "replace" else plain[: 1 + len(tied)]


def _end(
    change: Change,
    caller: Caller,
    turn: Record,
    statement: Statement,
    own: list[Clause],
    old: Record,
    finding: Finding,
) -> None:
    newer = _newer_for(change, turn, own, old)
    is_rule_of_the_owner = old.confirmed and old.layer == "policy"
    has_successor = finding.effect == "replace" or (newer and old.kind not in WORK)
    if is_rule_of_the_owner or not has_successor:
        status: Status = "completed" if finding.effect == "complete" else "revoked"
        asked = Update(id=old.id, status=status, quote=statement.text, counts_toward_limit=False)
        apply_update(change, caller, asked, turn)
        return
    # A fact's new value is no task, however much it sounds like one: it would end when done.
    is_alike = newer and newer.layer == old.layer and newer.kind not in WORK
    draft = Draft(
        text=newer.text if newer else _new_wording(turn, statement, own),
        kind=newer.kind if newer and is_alike else old.kind,
        replaces=old.id,
        scope="global" if newer and newer.project is None else None,
    )
    _save(change, caller, turn, draft)


def _save(change: Change, caller: Caller, turn: Record, draft: Draft) -> Record | None:
    """Save the user's own words as extraction would. None if they are not in use."""
    draft = replace(
        draft,
        quote=draft.text,
        occurred_at=turn.occurred_at,
        expires_at=turn.expires_at,
        conversation=turn.conversation,
        for_agent=turn.for_agent,
        counts_toward_limit=False,
    )
    written = write(change, caller, draft, quoted_turn=turn)
    if not written.is_accepted:
        return None
    conversation = table.find(change.connection, turn.conversation or "", turn.source, turn.project)
    if conversation and not table.is_extraction(change.connection, written.record.id):
        table.add_extraction(change.connection, conversation, written.record.id)
    return written.record if written.record.is_current(change.now) else None


def _settle_suggestions(change: Change, turn: Record, statement: Statement) -> None:
    """The sentence has been acted on, so nobody need be asked about it."""
    start = turn.text.index(statement.text)
    conversation = table.find(change.connection, turn.conversation or "", turn.source, turn.project)
    for row in suggestions.of_conversation(
        change.connection, conversation.number if conversation else 0
    ):
        if row.turn == turn.id and row.number and 0 <= row.start - start < len(statement.text):
            suggestions.drop(change.connection, row.number)


def _new_wording(turn: Record, statement: Statement, own: list[Clause]) -> str:
    """The clause that gives the new value, with the sentence before if that says what "it" is."""
    both = f"{statement.before} {statement.text}"
    if statement.context and len(both) < LONGEST_COMPARED / 2 and both in turn.text:
        return both
    return own[0].text if len(own) == 1 else statement.text


def _newer_for(change: Change, turn: Record, own: list[Clause], old: Record) -> Record | None:
    """The record that was made of these clauses. Of several, the likeliest to be about `old`."""
    made = change.records.where(
        f"id IN (SELECT record FROM derivations WHERE source = ?) AND created_at = ? AND {CURRENT}",
        turn.id,
        change.now,
    )
    ours = [new for new in made if new.is_state and any(c.text in new.text for c in own)]
    return max(ours, key=lambda new: shared_topics(new.text, old.text), default=None)
