"""What a reply reports as done or changed. An assistant's word is no fact, so it only marks."""

import re
from itertools import filterfalse

from vault.model.changes import Signals, Statement
from vault.model.history.prompts import puts_off
from vault.model.history.replies import read_reply
from vault.model.history.subjects import Subject, subject_of
from vault.model.record import Record
from vault.model.splitting import sentences
from vault.model.turns.own_words import typed_text
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations.comparing import (
    LONGEST_COMPARED,
    findings,
    overtaken,
    remarks_before,
)
from vault.service.conversations.retraction import user_turn_before
from vault.service.writing.conflicts import link
from vault.store import conversations as table
from vault.store import shelves, suggestions

_SENTENCES_READ = 30
_STATEMENTS = 8
_REPORTED, _CHANGED = Signals(finishes=1.0), Signals(changes=0.5)
_NOTES_IT = re.compile(r"(?i)\b(?:backlog|to-?dos?|(?:the|your|my) list|issue|ticket|notes?)\b")
_SETS_A_VALUE = re.compile(r"\b(?:to|now(?: \w+){0,2}) `?[\w.-]*\d")


def follow_reply(change: Change, caller: Caller, reply: Record) -> None:
    said = sentences(reply.text)[:_SENTENCES_READ]
    done = [remark.text for remark in read_reply(reply.text) if remark.sort == "done"]
    reports = [Statement(text, _REPORTED) for text in done]
    reports += [s for text in said if text not in done and (s := Statement(text)).reports]
    lead = Statement(done[0], _REPORTED) if done else Statement("".join(said[:1]))
    # "It is merged" names nothing, but the prompt that it answers does.
    asked = user_turn_before(change, reply) if lead.may_change_something else None
    prompt = typed_text(asked.text) if asked and len(asked.text) <= LONGEST_COMPARED else ""
    if asked and prompt and not puts_off(prompt):
        # "Added it to the backlog" is no work.
        _drop_requests(change, asked, subject_of(" ".join(filterfalse(_NOTES_IT.search, done))))
    if prompt and lead.fulfils(prompt) and not puts_off(prompt):
        reports.insert(0, Statement(prompt, is_finished=True))
    remarks = remarks_before(change, caller, asked or reply) if reports else []
    put_off = [remark for remark in remarks if remark.row.kind == "task"]
    for statement in reports[:_STATEMENTS]:
        for task, finding in findings(change, caller, reply, statement, "work"):
            if finding.is_plain and finding.effect == "complete" and not task.doubted_by:
                link(change, reply, task)
        for remark in overtaken(put_off, statement):
            suggestions.drop(change.connection, remark.row.number or 0)
    for text in filter(_SETS_A_VALUE.search, done[:2]):
        _mark_values(change, caller, reply, asked, Statement(text, _CHANGED))


def _drop_requests(change: Change, prompt: Record, done: Subject) -> None:
    """ "Search page next" reads like a task, until the reply shows that it was a request."""
    for made in shelves.made_from(change.records, [prompt.id]):
        is_guessed = made.text == made.quote and table.is_extraction(change.connection, made.id)
        is_new = made.derived_from == (prompt.id,) and not made.confirmed
        is_begun = made.kind == "task" and not done.isdisjoint(subject_of(made.text))
        if is_begun and is_guessed and is_new and made.is_current(change.now):
            with change.acting_as(THE_VAULT):
                change.move(made, "expire")
    for row in suggestions.of_turns(change.connection, [prompt.id]):
        is_begun = not done.isdisjoint(subject_of(prompt.text[row.start : row.stop]))
        if row.number and row.kind == "task" and is_begun:
            suggestions.drop(change.connection, row.number)


def _mark_values(
    change: Change, caller: Caller, reply: Record, prompt: Record | None, statement: Statement
) -> None:
    """ "The limit is now 250" may be the only place where "ok, do that" gets its value."""
    asked = Statement(prompt.text[:LONGEST_COMPARED] if prompt else "")
    if asked.is_temporary:
        return
    values = [value for sort in statement.terms.values.values() for value in sort]
    is_the_users = any(value in asked.text for value in values if not value.isalpha())
    for old, finding in findings(change, caller, reply, statement, "facts")[:1]:
        is_told = old.doubted_by or (prompt and prompt.id in old.derived_from)
        if (finding.is_plain or is_the_users) and not (finding.names_it or is_told):
            link(change, reply, old)
