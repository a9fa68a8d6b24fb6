"""What follows from a conversation's replies: its lessons, and what it leaves open.

A hook has this done after every reply. Turns that came over the socket are caught up with when
the conversation is handed over or closed.
"""

from collections.abc import Sequence

from vault.model.draft import Draft
from vault.model.history.digest import is_for_all
from vault.model.history.lessons import TURNS_BACK, lesson_of
from vault.model.history.prompts import verdict_on_a_fix
from vault.model.history.subjects import subject_of
from vault.model.record import AUTOMATIC, Record
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations import handoffs
from vault.service.conversations.lookup import proposer
from vault.service.vault import Vault
from vault.service.writing.plan import apply
from vault.service.writing.rules import was_forgotten
from vault.service.writing.write_path import decide
from vault.store import conversation_records, shelves
from vault.store import conversations as table
from vault.store.conversation_records import Bounds

_MOST_CAUGHT_UP = 120
_LESSONS_COMPARED = 20


def refresh_handoff(vault: Vault, caller: Caller, name: str | None = None) -> str | None:
    """Write or update the handoff, and return its id. None if nothing is open."""
    caller.require_write()
    with vault.change(caller) as change:
        return hand_over(change, caller, name)


def hand_over(change: Change, caller: Caller, name: str | None = None) -> str | None:
    conversation = table.find(
        change.connection, name or caller.viewer.conversation or "", caller.name, caller.project
    )
    if conversation is None:
        return None
    follow_replies(change, caller, conversation, for_tasks_alone=True)
    handoff = handoffs.open_handoff(change, conversation)
    return handoff.id if handoff else None


def follow_replies(
    change: Change,
    caller: Caller,
    conversation: table.Conversation,
    *,
    for_tasks_alone: bool = False,
    before: int = 2**62,
) -> None:
    """Read the turns that came since last time. In a group chat, anyone may have written them."""
    if caller.viewer.shared:
        return
    visible, bounds = change.records.seen_by(caller.viewer), bounds_of(conversation, caller)
    unread = conversation_records.count_turns_after(
        visible, bounds, conversation.followed, _MOST_CAUGHT_UP
    )
    turns = conversation_records.latest_turns(visible, bounds, before, unread + TURNS_BACK)
    turns = [turn for turn in turns if turn.details.get("audience") != "shared"]
    new = [position for position, turn in enumerate(turns) if turn.number > conversation.followed]
    for position in new:
        _learn(change, proposer(caller), turns[: position + 1])
    exchanges = [(turns[position - 1] if position else None, turns[position]) for position in new]
    if new:
        handoffs.tick_off_steps(change, caller, exchanges)
        table.note(change.connection, conversation, followed=turns[-1].number)
    handoffs.update_handoff(
        change, caller, conversation, bounds, exchanges, for_tasks_alone=for_tasks_alone
    )


def bounds_of(conversation: table.Conversation, writer: Caller | None) -> Bounds:
    proposed_by = proposer(writer).name if writer else conversation.source
    return Bounds(
        conversation.id,
        conversation.source,
        proposed_by,
        conversation.project,
        conversation.opened_at,
    )


def _learn(change: Change, writer: Caller, turns: Sequence[Record]) -> None:
    """From the last of `turns`. A fix that the user says did not work is unlearned."""
    if turns[-1].speaker == "user" and verdict_on_a_fix(turns[-1].text) == "failed":
        for made in shelves.made_from(change.records, [turn.id for turn in turns[-2:-1]]):
            if made.kind == "lesson" and made.is_current(change.now):
                with change.acting_as(THE_VAULT):
                    change.move(made, "expire")
        return
    lesson = lesson_of(turns)
    if not lesson or not all(map(is_for_all, lesson.sources)) or was_forgotten(change, lesson.text):
        return
    known = shelves.latest_lessons(change.records.seen_by(writer.viewer), _LESSONS_COMPARED)
    subject = subject_of(lesson.text)
    if any(len(subject - subject_of(other.text)) <= len(subject) // 5 for other in known):
        return
    # The agent may have saved it during this very exchange, in better words.
    began = turns[-2:][0].created_at
    saved = (other for other in known if AUTOMATIC not in other.tags and other.created_at >= began)
    if any(len(subject & subject_of(other.text)) >= len(subject) / 4 for other in saved):
        return
    draft = Draft(
        text=lesson.text,
        kind="lesson",
        conversation=turns[-1].conversation,
        occurred_at=lesson.sources[-1].occurred_at,
        derived_from=tuple(source.id for source in lesson.sources),
        tags=(AUTOMATIC,),
    )
    if (plan := decide(change, writer, draft)).is_accepted:
        apply(change, writer, plan)
