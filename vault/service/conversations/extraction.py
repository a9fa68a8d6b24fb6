"""Turns what triage keeps of a user's turn into proposals, through the ordinary write path."""

import hmac
from collections.abc import Sequence
from contextlib import suppress

from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.quotes import says_no_more
from vault.model.record import LAYER_OF, Record
from vault.model.turns.statements import gist
from vault.service.caller import THE_VAULT, Caller
from vault.service.change import Change
from vault.service.conversations import suggestions
from vault.service.conversations.lookup import saying_the_same
from vault.service.writing.plan import Prepared
from vault.service.writing.rules import was_marked_sensitive
from vault.service.writing.write_path import write
from vault.store import conversations as table
from vault.store.reader import CURRENT
from vault.store.suggestions import drop_of_turns, note_statement
from vault.triage import PROPOSALS_PER_CONVERSATION, Clause

_SOURCES_KEPT = 20
_CONVERSATIONS_TO_BE_SURE = 3
# A pasted essay must not keep the writer busy.
_CLAUSES_OF_A_TURN = 40


class Extraction:
    """The work on one turn."""

    def __init__(
        self, change: Change, caller: Caller, conversation: table.Conversation, turn: Record
    ) -> None:
        self.change = change
        self.caller = caller
        self.conversation = conversation
        self.turn = turn

    def run(self, clauses: Sequence[Clause]) -> None:
        # They were found before the turn was screened, which may have taken words out of it.
        clauses = [clause for clause in clauses if clause.text in self.turn.text]
        for clause in clauses[:_CLAUSES_OF_A_TURN]:
            if clause.tier is None or not self._may_save(clause) or self._is_known(clause.text):
                continue
            if clause.tier == "sure":
                self._propose(clause, [self.turn])
            elif sources := self._if_often_said(clause):
                self._propose(clause, sources)
            else:
                self._suggest(clause)

    def _may_save(self, clause: Clause) -> bool:
        return self.caller.grant.profile or LAYER_OF[clause.kind] != "profile"

    def _if_often_said(self, clause: Clause) -> list[Record]:
        """Note that this turn says it. Returns the turns that do, once they are enough."""
        if not clause.stands_alone:
            return []
        key = self.change.vault.keys.derive("statements")
        digest = hmac.digest(key, gist(clause.text).encode(), "sha256")[:16]
        note_statement(self.change.connection, digest, self.turn.id)
        turns = self.change.records.seen_by(self.caller.viewer).where(
            "id IN (SELECT turn FROM statements WHERE digest = ?) AND "
            f"(project IS NULL OR project IS ?) AND {CURRENT} ORDER BY number DESC "
            f"LIMIT {_SOURCES_KEPT}",
            digest,
            self.caller.project,
        )
        is_often = len({turn.conversation for turn in turns}) >= _CONVERSATIONS_TO_BE_SURE
        return turns if is_often else []

    def _suggest(self, clause: Clause) -> None:
        suggestions.suggest(self.change, self.conversation.number, self.turn, clause)

    def _propose(self, clause: Clause, sources: list[Record]) -> None:
        change, caller = self.change, self.caller
        if self.conversation.proposals >= PROPOSALS_PER_CONVERSATION:
            self._suggest(clause)
            return
        draft = Draft(
            text=clause.text,
            quote=clause.text,
            kind=clause.kind,
            origin="user_stated",
            scope="global" if clause.is_global else "project",
            sensitivity="sensitive" if any(map(was_marked_sensitive, sources)) else None,
            occurred_at=self.turn.occurred_at,
            expires_at=self.turn.expires_at,
            conversation=self.turn.conversation,
            derived_from=tuple(each.id for each in sources),
            for_agent=self.turn.for_agent,
            counts_toward_limit=False,
        )
        # A sentence that the write path refuses is no reason to lose the turn.
        with suppress(VaultError), change.savepoint():
            scored = Prepared(sensitive_odds=clause.sensitive)
            written = write(change, caller, draft, prepared=scored, quoted_turn=self.turn)
            if written.is_accepted:
                table.add_extraction(change.connection, self.conversation, written.record.id)
                drop_of_turns(change.connection, (turn.id for turn in sources[1:]))

    def _is_known(self, sentence: str) -> bool:
        now = self.change.now
        for record in saying_the_same(self.change, self.caller, sentence):
            if record.is_current(now):
                self._support(record, sentence)
                return True
            is_waiting = record.status_at(now) == "proposed" and record.source == self.caller.name
            if is_waiting or record.hidden or record.status == "rejected":
                return True
        return False

    def _support(self, record: Record, sentence: str) -> None:
        """Saying it again adds a source, which forgetting the record will then take along."""
        if record.confirmed or len(record.derived_from) >= _SOURCES_KEPT:
            return
        if self.turn.id in record.derived_from or record.isolated != self.turn.isolated:
            return
        content: dict[str, object] = {"derived_from": (*record.derived_from, self.turn.id)}
        is_now_quoted = record.quote is None and says_no_more(record.text, sentence)
        if is_now_quoted:
            content |= {"origin": "user_stated", "quote": sentence}
        with self.change.acting_as(THE_VAULT):
            record = self.change.revise(record, None, **content)
        if is_now_quoted and record.lapses_at is not None:
            with self.change.acting_as(self.caller):
                self.change.move(record, "reaffirm", lapses_at=None)
