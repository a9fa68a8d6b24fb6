"""Follows every write: opens and closes conversations, and sends a user's turn to triage."""

from collections.abc import Sequence

from vault.model.record import AUTOMATIC, Record
from vault.model.times import HOUR
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.conversations import suggestions
from vault.service.conversations.changes import apply_changes
from vault.service.conversations.closing import close
from vault.service.conversations.extraction import Extraction
from vault.service.conversations.lookup import proposer
from vault.service.conversations.reported import follow_reply
from vault.service.conversations.retraction import hide_reply_to_hidden_turn, retract
from vault.service.writing.rules import RECENT
from vault.store import conversations as table
from vault.triage import Clause


class ConversationTracker:
    _is_writing = False
    """Set while its own writes pass back through `record_admitted`, under the writer's lock."""

    def record_admitted(
        self, change: Change, caller: Caller, record: Record, clauses: Sequence[Clause]
    ) -> None:
        if self._is_writing or caller.party not in ("owner", "agent"):
            return
        is_wrap_up = record.kind == "summary" or (
            record.kind in ("handoff", "lesson") and AUTOMATIC in record.tags
        )
        if record.conversation is None or is_wrap_up:
            return
        self._is_writing = True
        try:
            conversation = _keep_open(change, caller, record.conversation, record)
            if record.speaker == "user" and _is_live(change, caller, record):
                retract(change, proposer(caller), record)
                if not change.records.get(record.id).hidden:
                    Extraction(change, proposer(caller), conversation, record).run(clauses)
                    apply_changes(change, proposer(caller), record, clauses)
            elif record.kind == "turn" and record.speaker == "assistant":
                hide_reply_to_hidden_turn(change, record)
                if _is_live(change, caller, record):
                    follow_reply(change, proposer(caller), record)
            elif record.is_state:
                suggestions.settle(change, record)
        finally:
            self._is_writing = False


def _keep_open(change: Change, caller: Caller, name: str, record: Record) -> table.Conversation:
    """A write reopens a closed conversation, or after seven days starts one with the same id."""
    conversation = table.find(change.connection, name, caller.name, caller.project)
    if conversation is not None and conversation.is_overdue(change.now):
        close(change, conversation, caller, before=record.number)
    if conversation is None or conversation.opened_at + table.LONGEST_LIFE <= change.now:
        return table.begin(change.connection, name, caller.name, caller.project, change.now)
    if conversation.active_at != change.now or conversation.closed_at is not None:
        table.note(change.connection, conversation, active_at=change.now, closed_at=None)
    return conversation


def _is_live(change: Change, caller: Caller, record: Record) -> bool:
    """An old turn is a transcript being filled in, and in a group chat `user` may be anyone."""
    return (
        record.kind == "turn"
        and change.now - RECENT <= record.occurred_at <= change.now + HOUR
        and not caller.viewer.shared
    )
