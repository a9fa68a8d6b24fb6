"""Closing a conversation: its scratch is erased, and a summary is kept."""

from dataclasses import replace

from memvault.types import Closed
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.history import open_work
from vault.model.history.digest import Digest, Item, summary_of, without_echoes
from vault.model.record import OWNER
from vault.model.scope import Viewer
from vault.model.text import require_text
from vault.service.access.admission import agent_caller, require_not_paused
from vault.service.caller import THE_OWNER, THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations import suggestions
from vault.service.conversations.handoffs import open_handoff
from vault.service.conversations.replies import bounds_of, follow_replies
from vault.service.vault import Vault
from vault.service.writing.plan import apply
from vault.service.writing.write_path import decide, write
from vault.store import conversation_records
from vault.store import conversations as table
from vault.store.conversations import Conversation

_SOURCES_OF_A_SUMMARY = 450


def close_conversation(
    vault: Vault, caller: Caller, name: str | None = None, summary: str | None = None
) -> Closed:
    """Close the caller's conversation, by default its connection's. Closing twice is harmless."""
    name = name or caller.viewer.conversation or ""
    if summary is not None:
        caller.require_write()
        require_text(summary, "summary")
    if caller.viewer.temporary:
        return {"summary": None, "extracted": [], "suggested": []}
    with vault.change(caller) as change:
        conversations = _named(change, caller, name)
        if summary is not None and not conversations:
            conversations = [
                table.begin(change.connection, name, caller.name, caller.project, change.now)
            ]
        for position, conversation in enumerate(conversations):
            given = summary if position == 0 else None
            if conversation.closed_at is None or given is not None:
                is_own = (conversation.source, conversation.project) == (
                    caller.name,
                    caller.project,
                )
                writer = caller if is_own or given else writer_of(vault, conversation)
                close(change, conversation, writer, given)
        return _outcome(change, conversations)


def close_overdue(vault: Vault) -> None:
    with vault.database.read() as connection:
        still_open = table.where(connection, "closed_at IS NULL")
    for number in [each.number for each in still_open if each.is_overdue(vault.now())]:
        with vault.change(THE_VAULT) as change:
            for conversation in table.where(change.connection, "number = ?", number):
                if conversation.is_overdue(change.now):
                    close(change, conversation, writer_of(vault, conversation))


def close(
    change: Change,
    conversation: Conversation,
    writer: Caller | None,
    summary: str | None = None,
    *,
    before: int = 2**62,
) -> None:
    """Without a `writer` there is no summary. Records numbered from `before` on are left out."""
    bounds = bounds_of(conversation, writer)
    for scratch in conversation_records.scratch(change.records, bounds, before):
        change.erase(scratch, fingerprint=False)
    table.note(change.connection, conversation, closed_at=change.now)
    if writer is not None and writer.grant.write:
        follow_replies(change, writer.in_project(conversation.project), conversation, before=before)
        _summarise(change, conversation, writer, summary, before)


def writer_of(vault: Vault, conversation: Conversation) -> Caller | None:
    """None if its agent may no longer write there."""
    if conversation.source == OWNER:
        viewer = Viewer(project=conversation.project, conversation=conversation.id)
        return replace(THE_OWNER, viewer=viewer)
    agent = vault.directory.agents.get(conversation.source)
    if agent is None or agent.token_hash is None:
        return None
    try:
        caller = agent_caller(agent, conversation.project, conversation.id)
        require_not_paused(vault, caller)
    except VaultError:
        return None
    return caller


def _named(change: Change, caller: Caller, name: str) -> list[Conversation]:
    """An agent closes only its own. The owner closes anybody's."""
    if not caller.is_owner:
        return (
            [found]
            if (found := table.find(change.connection, name, caller.name, caller.project))
            else []
        )
    found_all = table.where(change.connection, "id = ? ORDER BY source != ?", name, OWNER)
    return [each for each in found_all if caller.project in (None, each.project)]


def _summarise(
    change: Change, conversation: Conversation, writer: Caller, given: str | None, before: int
) -> None:
    earlier = change.records.find(conversation.summary or "")
    if given is None and earlier is not None and earlier.tags != ("extractive",):
        return
    visible, bounds = change.records.seen_by(writer.viewer), bounds_of(conversation, writer)
    turns = conversation_records.latest_turns(visible, bounds, before, _SOURCES_OF_A_SUMMARY)
    state = conversation_records.latest_state(visible, bounds, before, _SOURCES_OF_A_SUMMARY)
    state = [record for record in state if record.id != conversation.handoff]
    if given is None:
        handoff = open_handoff(change, conversation)
        steps = open_work.steps_in(handoff) if handoff else []
        # A step rests on the reply that named it, and outlasts the handoff in the summary.
        left = [
            Item("Left", step, reply)
            for step in steps
            for reply in [turn for turn in turns if step[:40] in turn.text.replace("**", "")][-1:]
        ]
        digest = summary_of(turns, state, left)
    else:
        withdrawn = conversation_records.withdrawn_turns(change.records, bounds)
        # There is no telling which turns an agent drew on, so it goes with any of them.
        digest = Digest(without_echoes(given, withdrawn), tuple(r.id for r in turns + state))
    if digest is None or not digest.text:
        return
    is_replaceable = (
        earlier is not None
        and earlier.is_current(change.now)
        and earlier.source == writer.name
        and writer.viewer.sees(earlier)
    )
    draft = Draft(
        text=digest.text,
        kind="summary",
        scope="project",
        conversation=conversation.id,
        derived_from=digest.sources,
        occurred_at=turns[-1].occurred_at if turns else None,
        tags=("extractive",) if given is None else ("written",),
        replaces=conversation.summary if is_replaceable else None,
    )
    home = writer.in_project(conversation.project)
    if given is not None:
        table.note(change.connection, conversation, summary=write(change, home, draft).record.id)
    elif (plan := decide(change, home, draft)).is_accepted:
        table.note(change.connection, conversation, summary=apply(change, home, plan).record.id)


def _outcome(change: Change, conversations: list[Conversation]) -> Closed:
    summaries = [
        record
        for record in change.records.by_ids(each.summary or "" for each in conversations)
        if not record.hidden
    ]
    extracted = [
        record.id
        for conversation in conversations
        for record in conversation_records.extracted(change.records, conversation.number)
    ]
    suggested = [
        turn
        for conversation in conversations
        for turn in suggestions.unsettled_turns(change, conversation.number)
    ]
    summary = summaries[-1].id if summaries else None
    return {"summary": summary, "extracted": extracted, "suggested": suggested}
