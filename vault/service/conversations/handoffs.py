"""The automatic handoff: one record for a conversation, which lists the work it leaves open.

It is rewritten as its tasks end, so that it never presents finished work as unfinished.
"""

from dataclasses import replace

from vault.model.draft import Draft
from vault.model.record import AUTOMATIC, Record
from vault.model.times import DAY
from vault.model.triage.digest import Digest, handoff_of
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations.closing import records_of
from vault.service.conversations.lookup import proposer
from vault.service.vault import Vault
from vault.service.writing.plan import apply
from vault.service.writing.rules import was_forgotten
from vault.service.writing.update import decide_revision
from vault.service.writing.write_path import write
from vault.store import conversations as table
from vault.store.reader import CURRENT, IN_LIST, as_list

_LIFETIME = 7 * DAY
_TASK_KINDS = ("task", "goal")


def refresh_handoff(vault: Vault, caller: Caller, name: str | None = None) -> str | None:
    """Write or update the handoff, and return its id. None if nothing is open."""
    caller.require_write()
    with vault.change(caller) as change:
        conversation = table.find(
            change.connection, name or caller.viewer.conversation or "", caller.name, caller.project
        )
        if conversation is None or caller.viewer.shared:
            return None
        last = "kind = 'turn' AND speaker = 'assistant' ORDER BY number DESC LIMIT 1"
        replies = records_of(change, conversation, caller, last)
        digest = handoff_of(_open_tasks(change, caller, conversation), next(iter(replies), None))
        earlier = change.records.find(conversation.handoff or "")
        if earlier is not None and _is_untouched(earlier, change.now):
            return _rewrite(change, earlier, digest)
        # One that somebody ended or forgot is not written again, unless there is more to say.
        if digest is None or (earlier is not None and earlier.text == digest.text):
            return None
        if was_forgotten(change, digest.text):
            return None
        draft = Draft(
            text=digest.text,
            kind="handoff",
            conversation=conversation.id,
            derived_from=digest.sources,
            tags=(AUTOMATIC,),
            expires_at=change.now + _LIFETIME,
            counts_toward_limit=False,
        )
        written = write(change, proposer(caller), draft).record
        table.note(change.connection, conversation, handoff=written.id)
        return written.id


def follow_tasks(change: Change) -> None:
    """Bring up to date every handoff that lists a task which this transaction changed."""
    changed = [
        each.before.id
        for each in change.touched.values()
        if each.before and each.after and each.before.kind in _TASK_KINDS
    ]
    if not changed:
        return
    # Only this device's own: another's would be edited on both sides of a sync.
    for handoff in change.records.where(
        f"id IN (SELECT record FROM derivations WHERE source {IN_LIST}) "
        "AND EXISTS (SELECT 1 FROM conversations WHERE handoff = visible.id)",
        as_list(changed),
    ):
        if _is_untouched(handoff, change.now):
            sources = [
                each
                for each in change.records.by_ids(handoff.derived_from)
                if each.is_current(change.now) and each.project == handoff.project
            ]
            tasks = [each for each in sources if each.kind in _TASK_KINDS]
            _rewrite(change, handoff, handoff_of(tasks, None))


def _open_tasks(change: Change, caller: Caller, conversation: table.Conversation) -> list[Record]:
    """A model's tools share no conversation id with its hooks, so their tasks count too."""
    visible = change.records.seen_by(caller.viewer)
    return visible.where(
        f"shelf = 'work' AND project IS ? AND kind IN {_TASK_KINDS} AND source IN (?, ?) "
        f"AND created_at >= ? AND {CURRENT} AND (conversation = ? OR NOT EXISTS "
        "(SELECT 1 FROM records AS t WHERE t.conversation = visible.conversation "
        "AND t.kind = 'turn')) ORDER BY number",
        conversation.project,
        caller.name,
        proposer(caller).name,
        conversation.opened_at,
        conversation.id,
    )


def _is_untouched(handoff: Record, now: int) -> bool:
    is_open = handoff.status_at(now) == "proposed" and not handoff.hidden
    return is_open and handoff.revised_by in (handoff.source, THE_VAULT.name)


def _rewrite(change: Change, handoff: Record, digest: Digest | None) -> str | None:
    with change.acting_as(THE_VAULT):
        if digest is None:
            change.move(handoff, "expire")
            return None
        if digest.text != handoff.text:
            # Earlier revisions hold the words of earlier sources, so those stay listed.
            sources = tuple(dict.fromkeys(handoff.derived_from + digest.sources))
            wanted = replace(handoff, text=digest.text, derived_from=sources)
            plan = decide_revision(change, THE_VAULT, handoff, wanted)
            if plan.outcome == "forgotten":
                change.move(handoff, "expire")
                return None
            apply(change, THE_VAULT, plan)
    return handoff.id
