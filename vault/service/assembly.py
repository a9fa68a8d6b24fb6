"""The open vault with all of its parts, and the order in which they run."""

from collections.abc import Sequence
from contextlib import ExitStack

from vault.model.record import Record
from vault.service.authority.approvals import close_erased_accounts
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.conversations import private_words, suggestions
from vault.service.conversations.closing import close_overdue
from vault.service.conversations.handoffs import follow_tasks
from vault.service.conversations.hooks import Hooks
from vault.service.conversations.tracking import ConversationTracker
from vault.service.deciding.inbox import drop_undo_of_erased
from vault.service.forgetting.retention import erase_lapsed_turns
from vault.service.privacy import spreading
from vault.service.rules.guard import Guard
from vault.service.upkeep import housekeeping
from vault.service.upkeep.upgrade import upgrade_records
from vault.service.uploads import UploadStaging
from vault.service.vault import Vault
from vault.store import conversations as table
from vault.store import kept_pairs
from vault.triage import Clause


class OpenVault(Vault):
    def _start(self, opened: ExitStack) -> None:
        self._tracker = ConversationTracker()
        self.hooks = Hooks(self)
        self.guard = Guard(self)
        self.uploads = UploadStaging(self.now)
        upgrade_records(self)
        opened.enter_context(housekeeping.in_background(self, self.tidy))

    def record_admitted(
        self, change: Change, caller: Caller, record: Record, clauses: Sequence[Clause]
    ) -> None:
        self._tracker.record_admitted(change, caller, record, clauses)

    def _before_commit(self, change: Change) -> None:
        spreading.follow_marks(change)
        follow_tasks(change)
        suggestions.drop_of_changed_turns(change)
        if change.erased:
            close_erased_accounts(change)
            kept_pairs.drop(change.connection, change.erased)
            names = {record.conversation for record in change.erased_records if record.conversation}
            table.drop_traces(change.connection, change.erased, list(names))

    def _after_commit(self, change: Change) -> None:
        drop_undo_of_erased(change)
        spreading.drop_cached_wordings(change)
        self.hooks.committed(change)
        self.guard.committed(change)

    def tidy(self) -> None:
        """Runs soon after unlocking, and then every ten minutes."""
        self.uploads.drop_abandoned()
        housekeeping.run_chores(
            self,
            housekeeping.drop_old_replies,
            erase_lapsed_turns,
            close_overdue,
            suggestions.drop_lapsed,
            private_words.drop_old,
            Vault.scrub_if_due,
        )
