"""What a reply reports as done or changed. An assistant's word is no fact, so it only marks."""

from vault.model.changes import Signals, Statement
from vault.model.history.prompts import puts_off
from vault.model.history.replies import read_reply
from vault.model.quotes import sentences
from vault.model.record import Record
from vault.model.triage.own_words import typed_text
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations.comparing import LONGEST_COMPARED, findings, remarks_overtaken
from vault.service.conversations.retraction import user_turn_before
from vault.service.writing.conflicts import link
from vault.store import conversations as table
from vault.store import shelves, suggestions

_SENTENCES_READ = 30
_STATEMENTS = 8
_REPORTED = Signals(finishes=1.0)


def follow_reply(change: Change, caller: Caller, reply: Record) -> None:
    said = sentences(reply.text)[:_SENTENCES_READ]
    done = [remark.text for remark in read_reply(reply.text) if remark.sort == "done"]
    reports = [Statement(text, _REPORTED) for text in done]
    reports += [s for text in said if text not in done and (s := Statement(text)).reports]
    lead = Statement(done[0], _REPORTED) if done else Statement("".join(said[:1]))
    # "It is merged" names nothing, but the prompt that it answers does.
    asked = user_turn_before(change, reply) if lead.may_change_something else None
    prompt = typed_text(asked.text) if asked and len(asked.text) <= LONGEST_COMPARED else ""
    if asked and done and prompt and not puts_off(prompt):
        _drop_requests(change, asked)
    if prompt and lead.fulfils(prompt) and not puts_off(prompt):
        reports.insert(0, Statement(prompt, is_finished=True))
    for statement in reports[:_STATEMENTS]:
        for task, finding in findings(change, caller, reply, statement, "work"):
            if finding.is_plain and finding.effect == "complete":
                link(change, reply, task)
        for remark in remarks_overtaken(change, caller, reply, statement):
            if remark.row.number and remark.row.kind == "task" and remark.turn != asked:
                suggestions.drop(change.connection, remark.row.number)
    for text in done[:2]:
        _mark_values(change, caller, reply, asked, Statement(text))


def _drop_requests(change: Change, prompt: Record) -> None:
    """ "Search page next" reads like a task, until the reply shows that it was a request."""
    for made in shelves.made_from(change.records, [prompt.id]):
        is_guessed = made.text == made.quote and table.is_extraction(change.connection, made.id)
        is_new = made.derived_from == (prompt.id,) and not made.confirmed
        if made.kind == "task" and is_guessed and is_new and made.is_current(change.now):
            with change.acting_as(THE_VAULT):
                change.move(made, "expire")
    for row in suggestions.of_turns(change.connection, [prompt.id]):
        if row.number and row.kind == "task":
            suggestions.drop(change.connection, row.number)


def _mark_values(
    change: Change, caller: Caller, reply: Record, prompt: Record | None, statement: Statement
) -> None:
    """ "The limit is now 250" may be the only place where "ok, do that" gets its value."""
    if not (statement.says_changed and statement.terms.values.keys() - {"name"}):
        return
    if prompt and Statement(prompt.text[:LONGEST_COMPARED]).is_temporary:
        return
    for old, finding in findings(change, caller, reply, statement, "facts")[:1]:
        is_told = old.doubted_by or (prompt and prompt.id in old.derived_from)
        if finding.is_plain and not (finding.names_it or is_told):
            link(change, reply, old)
