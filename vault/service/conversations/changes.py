"""What a new turn does to older records: plain evidence ends one, and a likely change marks it.

It runs inside the turn's transaction, after extraction, so every search here is bounded.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from vault.model.changes import Finding, Signals, Statement, compare, search_hints
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.quotes import sentences
from vault.model.record import Kind, Record, Status
from vault.model.triage.own_words import typed_text
from vault.model.word_overlap import shared_topics
from vault.recall.selection import Selection
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.conversations.lookup import in_use
from vault.service.conversations.retraction import user_turn_before
from vault.service.look_alikes import InUse
from vault.service.writing.conflicts import link
from vault.service.writing.update import Update, apply_update
from vault.service.writing.write_path import write
from vault.store import conversations as table
from vault.store import suggestions
from vault.store.reader import CURRENT, IN_LIST, as_list
from vault.triage import Clause

_WORK: frozenset[Kind] = frozenset({"task", "goal"})
_VALUES: frozenset[Kind] = frozenset(
    {"preference", "personal", "relationship", "correction", "fact", "decision", "goal"}
    | {"instruction", "constraint"}
)
_STATEMENTS_OF_A_TURN = 8
_SENTENCES_OF_A_REPLY = 30
_RECORDS_COMPARED = 150
_LONGEST_COMPARED = 600
# Words that fit more records than this are too common to say which one is meant.
_MOST_ENDED = 3
_LEAST_SIMILARITY = 0.5
_SURE = 0.8
_I = re.compile(r"\b(?:i|im|my|me)\b", re.I)
_ONLY_HERE = re.compile(r"\bhere\b(?! on)|\bthis (?:repo|repository|project|codebase)\b", re.I)


def apply_changes(change: Change, caller: Caller, turn: Record, clauses: Sequence[Clause]) -> None:
    """Follow a turn of the user's, whose scored `clauses` extraction has already seen."""
    for statement, own in _statements(turn, clauses)[:_STATEMENTS_OF_A_TURN]:
        found = _findings(change, caller, turn, statement)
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
        still_current = change.records.where(
            f"id {IN_LIST} AND {CURRENT}", as_list(old.id for old, _ in found[:1])
        )
        # Only the owner changes a confirmed rule, so no guess may weaken one.
        for old in still_current:
            if not (old.confirmed and old.layer == "policy"):
                newer = _newer_for(change, turn, own, old)
                # A turn stays in its project, and what holds everywhere must be marked everywhere.
                is_wider = old.project is None and statement.is_about_person
                if is_wider and not newer and statement.signals.changes >= _SURE:
                    with suppress(VaultError), change.savepoint():
                        text = _new_wording(turn, statement, own)
                        newer = _save(
                            change, caller, turn, Draft(text=text, kind=old.kind, scope="global")
                        )
                link(change, newer or turn, old)


def note_finished_work(change: Change, caller: Caller, reply: Record) -> None:
    """An assistant's word that a task is done is no fact, so it only marks the task."""
    said = [Statement(sentence) for sentence in sentences(reply.text)[:_SENTENCES_OF_A_REPLY]]
    reports = [statement for statement in said if statement.reports]
    # "It is merged" names nothing, but the prompt that it answers does.
    asked = user_turn_before(change, reply) if said and said[0].may_change_something else None
    prompt = typed_text(asked.text) if asked and len(asked.text) <= _LONGEST_COMPARED else ""
    if prompt and said[0].fulfils(prompt):
        reports.append(Statement(prompt, is_finished=True))
    for statement in reports[:_STATEMENTS_OF_A_TURN]:
        for task in _candidates(change, caller, reply, statement, "work"):
            finding = compare(statement, task)
            is_done = finding and finding.is_plain and finding.effect == "complete"
            # A task that this very prompt left for later is not what the reply has done.
            if is_done and not (statement.is_finished and task.text in prompt):
                link(change, reply, task)


def may_replace(change: Change, turn_id: str) -> list[str]:
    """The ids of the current records that a turn, or a record made from it, may replace."""
    doubted = change.records.where(
        "id IN (SELECT older FROM doubts WHERE newer IN "
        f"(SELECT record FROM derivations WHERE source = ?1 UNION SELECT ?1)) AND {CURRENT}",
        turn_id,
    )
    return [record.id for record in doubted]


def _statements(turn: Record, clauses: Sequence[Clause]) -> list[tuple[Statement, list[Clause]]]:
    """The sentences that could bear on an older record, each with its clauses."""
    by_sentence: dict[str, list[Clause]] = {}
    for clause in clauses:
        if clause.sentence in turn.text and len(clause.sentence) <= _LONGEST_COMPARED:
            by_sentence.setdefault(clause.sentence, []).append(clause)
    found, before = [], ""
    for sentence, own in by_sentence.items():
        scores = (max(getattr(clause, name) for clause in own) for name in Signals._fields)
        is_personal = any(clause.is_global for clause in own) or _I.search(sentence) is not None
        statement, before = Statement(sentence, Signals(*scores), before, is_personal), sentence
        if statement.may_change_something:
            found.append((statement, own))
    return found


def _findings(
    change: Change, caller: Caller, turn: Record, statement: Statement
) -> list[tuple[Record, Finding]]:
    """The strongest first, and of equals the newest."""
    found = [
        (old, finding)
        for old in _candidates(change, caller, turn, statement)
        if (finding := compare(statement, old))
    ]
    if not found and (nearest := _nearest(change, caller, turn, statement)):
        return [(nearest, Finding("replace", False, 0))]
    return sorted(found, key=lambda pair: (pair[1].strength, pair[0].number), reverse=True)


def _candidates(
    change: Change, caller: Caller, turn: Record, statement: Statement, *shelves: str
) -> list[Record]:
    hints = search_hints(statement)
    records = in_use(change, caller, *shelves, hints=hints) if hints else []
    older = [record for record in records if _is_older(record, turn)]
    older.sort(key=lambda record: sum(hint in record.text.lower() for hint in hints))
    return older[-_RECORDS_COMPARED:]


def _is_older(record: Record, turn: Record) -> bool:
    return (
        record.kind in _VALUES | _WORK
        and turn.id not in record.derived_from
        and min(record.occurred_at, record.created_at) <= turn.occurred_at
        and len(record.text) <= _LONGEST_COMPARED
    )


def _nearest(change: Change, caller: Caller, turn: Record, statement: Statement) -> Record | None:
    """If a change names its subject in other words, it likely means the nearest record."""
    signals = statement.signals
    if max(signals.changes, signals.ends, signals.finishes) < 0.5 or statement.is_temporary:
        return None
    kinds = _WORK if signals.finishes > signals.changes + signals.ends else _VALUES
    selection = Selection(InUse(caller.viewer, kinds), unexpired_at=change.now)
    said = ", ".join(statement.parts)
    least = _LEAST_SIMILARITY - (0.05 if signals.changes >= _SURE else 0)
    number = change.vault.index.nearest(said, selection, least) if said else None
    for old in change.records.seen_by(caller.viewer).where(f"number = ? AND {CURRENT}", number):
        if _is_older(old, turn) and statement.could_replace(old.text):
            return old
    return None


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
    has_successor = finding.effect == "replace" or (newer and old.kind not in _WORK)
    if is_rule_of_the_owner or not has_successor:
        status: Status = "completed" if finding.effect == "complete" else "revoked"
        asked = Update(id=old.id, status=status, quote=statement.text, counts_toward_limit=False)
        apply_update(change, caller, asked, turn)
        return
    draft = Draft(
        text=newer.text if newer else _new_wording(turn, statement, own),
        kind=newer.kind if newer and newer.layer == old.layer else old.kind,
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
    if statement.context and len(both) < _LONGEST_COMPARED / 2 and both in turn.text:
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
