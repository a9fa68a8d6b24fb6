"""The automatic handoff: one record for a conversation, which lists the work it leaves open.

It holds the conversation's tasks, and the steps that only its replies name. It is rewritten as
they are finished, here or in a later conversation, and ends with the last of them.
"""

from collections.abc import Sequence
from dataclasses import replace

from vault.model.draft import Draft
from vault.model.history import open_work
from vault.model.history.digest import is_for_all
from vault.model.record import AUTOMATIC, Record
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations.lookup import proposer
from vault.service.writing.plan import apply
from vault.service.writing.rules import was_forgotten
from vault.service.writing.update import decide_revision
from vault.service.writing.write_path import decide
from vault.store import conversation_records, shelves
from vault.store import conversations as table
from vault.store.conversation_records import Bounds

Exchanges = Sequence[tuple[Record | None, Record]]
"""The turns that are new, each after the one before it."""

_TASK_KINDS = ("task", "goal")
_OTHER_HANDOFFS = 12


def update_handoff(
    change: Change,
    caller: Caller,
    conversation: table.Conversation,
    bounds: Bounds,
    exchanges: Exchanges,
    *,
    for_tasks_alone: bool,
) -> None:
    earlier = open_handoff(change, conversation)
    steps = open_work.steps_in(earlier) if earlier else []
    sources = []
    for prompt, turn in exchanges:
        if is_for_all(turn):
            before, steps = steps, open_work.steps_after(steps, turn, prompt)
            sources += [turn] if set(steps) - set(before) else []
    visible = change.records.seen_by(caller.viewer)
    tasks = conversation_records.open_tasks(visible, bounds, open_work.MOST_TASKS)
    tasks = [task for task in tasks if is_for_all(task)]
    if earlier is not None:
        _rewrite(change, earlier, tasks, steps, sources)
    elif steps or (tasks and for_tasks_alone):
        _write(change, caller, conversation, tasks, steps, sources)


def open_handoff(change: Change, conversation: table.Conversation) -> Record | None:
    handoff = change.records.find(conversation.handoff or "")
    return handoff if handoff and _is_untouched(handoff, change.now) else None


def tick_off_steps(change: Change, caller: Caller, exchanges: Exchanges) -> None:
    """Take what these turns report done out of the handoffs of other conversations."""
    visible = change.records.seen_by(caller.viewer)
    own = exchanges[0][1].conversation
    for handoff in shelves.open_handoffs(visible, _OTHER_HANDOFFS):
        if handoff.conversation != own and _is_untouched(handoff, change.now):
            steps = listed = open_work.steps_in(handoff)
            for prompt, turn in exchanges:
                if turn.occurred_at >= handoff.created_at:
                    steps = open_work.unfinished(steps, turn, prompt)
            if steps != listed:
                _rewrite(change, handoff, _tasks_of(change, handoff), steps)


def follow_tasks(change: Change) -> None:
    """Bring up to date every handoff that lists a task which this transaction changed."""
    changed = {
        pair.before.id: pair.after
        for pair in change.touched.values()
        if pair.before and pair.after and pair.before.kind in _TASK_KINDS
    }
    if not changed:
        return
    ended = [task.text for task in changed.values() if not task.is_current(change.now)]
    for handoff in conversation_records.handoffs_listing(change.records, changed):
        if _is_untouched(handoff, change.now):
            steps = open_work.other_than(open_work.steps_in(handoff), ended)
            _rewrite(change, handoff, _tasks_of(change, handoff), steps)


def _tasks_of(change: Change, handoff: Record) -> list[Record]:
    return [
        source
        for source in change.records.by_ids(handoff.derived_from)
        if source.kind in _TASK_KINDS and source.project == handoff.project
        if source.is_current(change.now) and is_for_all(source)
    ]


def _is_untouched(handoff: Record, now: int) -> bool:
    is_open = handoff.status_at(now) == "proposed" and not handoff.hidden
    return is_open and open_work.is_automatic(handoff)


def _write(
    change: Change,
    caller: Caller,
    conversation: table.Conversation,
    tasks: Sequence[Record],
    steps: Sequence[str],
    replies: Sequence[Record],
) -> None:
    text = open_work.handoff_text([task.text for task in tasks], steps)
    # One that somebody ended or forgot is not written again, unless there is more to say.
    ended = change.records.find(conversation.handoff or "")
    if ended and set(text.splitlines()) <= set(ended.text.splitlines()):
        return
    if was_forgotten(change, text):
        return
    draft = Draft(
        text=text,
        kind="handoff",
        conversation=conversation.id,
        derived_from=tuple(source.id for source in (*tasks, *replies)),
        tags=(AUTOMATIC,),
        counts_toward_limit=False,
    )
    writer = proposer(caller)
    if (plan := decide(change, writer, draft)).is_accepted:
        table.note(change.connection, conversation, handoff=apply(change, writer, plan).record.id)


def _rewrite(
    change: Change,
    handoff: Record,
    tasks: Sequence[Record],
    steps: Sequence[str],
    replies: Sequence[Record] = (),
) -> None:
    text = open_work.handoff_text([task.text for task in tasks], steps)
    if text == handoff.text:
        return
    # Earlier revisions hold the words of earlier sources, so those stay listed.
    sources = (*handoff.derived_from, *(source.id for source in (*tasks, *replies)))
    wanted = replace(handoff, text=text, derived_from=tuple(dict.fromkeys(sources)))
    plan = decide_revision(change, THE_VAULT, handoff, wanted) if text else None
    if plan and plan.outcome != "forgotten":
        apply(change, THE_VAULT, plan)
    else:
        with change.acting_as(THE_VAULT):
            change.move(handoff, "expire")
