"""Closing a conversation: its scratch is erased, and a summary is kept."""

from dataclasses import replace

from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.record import OWNER, Record
from vault.model.scope import Viewer
from vault.model.text import require_text
from vault.model.triage.digest import Digest, summary_of, without_echoes
from vault.service.access.admission import agent_caller, require_not_paused
from vault.service.caller import THE_OWNER, THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations import suggestions
from vault.service.conversations.lookup import proposer
from vault.service.vault import Vault
from vault.service.writing.write_path import write
from vault.store import conversations as table
from vault.store.conversations import Conversation
from vault.store.reader import CURRENT

_SOURCES_OF_A_SUMMARY = 450


def close_conversation(
    vault: Vault, caller: Caller, name: str | None = None, summary: str | None = None
) -> Json:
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
    for scratch in change.records.where(
        "conversation = ? AND kind = 'scratch' AND source IN (?, ?) AND project IS ? "
        "AND number < ?",
        conversation.id,
        conversation.source,
        OWNER,
        conversation.project,
        before,
    ):
        change.erase(scratch, fingerprint=False)
    table.note(change.connection, conversation, closed_at=change.now)
    if writer is not None and writer.grant.write:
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


def records_of(
    change: Change, conversation: Conversation, caller: Caller, condition: str, *values: object
) -> list[Record]:
    """The conversation's current records that `caller` sees. `condition` may end in ORDER BY."""
    visible = change.records.seen_by(caller.viewer)
    return visible.where(
        f"conversation = ? AND source IN (?, ?) AND (project IS NULL OR project IS ?) "
        f"AND created_at >= ? AND {CURRENT} AND {condition}",
        conversation.id,
        conversation.source,
        proposer(caller).name,
        conversation.project,
        conversation.opened_at,
        *values,
    )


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
    latest = f"number < ? ORDER BY number DESC LIMIT {_SOURCES_OF_A_SUMMARY}"
    turns = records_of(change, conversation, writer, f"kind = 'turn' AND {latest}", before)[::-1]
    state = records_of(
        change,
        conversation,
        writer,
        f"status != 'recorded' AND id IS NOT ? AND {latest}",
        conversation.handoff,
        before,
    )[::-1]
    if given is None:
        digest = summary_of([each for each in turns if each.speaker == "user"], state)
    else:
        withdrawn = change.records.where(
            "conversation = ? AND source = ? AND hidden AND kind = 'turn' AND speaker = 'user'",
            conversation.id,
            conversation.source,
        )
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
        tags=("extractive",) if given is None else ("written",),
        replaces=conversation.summary if is_replaceable else None,
    )
    home = writer.in_project(conversation.project)
    table.note(change.connection, conversation, summary=write(change, home, draft).record.id)


def _outcome(change: Change, conversations: list[Conversation]) -> Json:
    summaries = [
        record
        for record in change.records.by_ids(each.summary or "" for each in conversations)
        if not record.hidden
    ]
    extracted = [
        record.id
        for conversation in conversations
        for record in change.records.where(
            "id IN (SELECT record FROM extractions WHERE conversation = ?) AND NOT hidden "
            "ORDER BY number",
            conversation.number,
        )
    ]
    suggested = [
        turn
        for conversation in conversations
        for turn in suggestions.unsettled_turns(change, conversation.number)
    ]
    summary = summaries[-1].id if summaries else None
    return {"summary": summary, "extracted": extracted, "suggested": suggested}
