"""What happens at each moment of a conversation that a client's hooks report."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from vault.model.briefing import Briefing
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.spoken import spoken_text
from vault.model.text import count_of
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.conversations import private_words, suggestions, telling
from vault.service.conversations.closing import close_conversation
from vault.service.conversations.replies import hand_over, refresh_handoff
from vault.service.reading import context
from vault.service.reading.search import note_shown
from vault.service.vault import Vault
from vault.service.writing.plan import Prepared
from vault.service.writing.remember import triaged
from vault.service.writing.write_path import write
from vault.triage.model import MODEL

Moment = Literal["start", "prompt", "reply", "compact", "end"]

PROMPTS_BETWEEN_BRIEFINGS = 25

_CONVERSATIONS_KEPT = 500


@dataclass(frozen=True, kw_only=True)
class Event:
    moment: Moment
    text: str = ""
    turn: str = ""
    """The client's id for a prompt and its reply, if it has one."""
    private_words: Sequence[str] = ()
    """Words that the user wrote only inside `<private>`, which a reply may repeat."""
    headless: bool = False
    """A script started the client, so nobody need have typed the prompt."""
    scheduled: Sequence[str] = ()
    """Prompts that the client will send by itself."""
    resumed: bool = False
    """The conversation starts again with all that it was told before."""
    has_tool_hook: bool = False
    discarded: bool = False
    """The client will not show this answer to the model."""
    repeat_briefing: bool = False
    """The client compacts without telling."""
    answer_by: float | None = None
    """When the hook stops waiting, in seconds since the epoch."""
    notes: Sequence[str] = ()
    folder: Path | None = None


class Answer(NamedTuple):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""


@dataclass
class _Conversation:
    told: telling.Told = field(default_factory=telling.Told)
    last_turns: dict[str, int] = field(default_factory=dict)
    scheduled: set[str] = field(default_factory=set)


class Hooks:
    """Keeps its notes in memory only. Losing them costs a conversation one more briefing."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._conversations: dict[tuple[str, str | None], _Conversation] = {}
        self._lock = threading.Lock()

    def handle(self, caller: Caller, event: Event) -> Answer:
        state = self._conversation(caller)
        if event.moment == "start":
            if not event.resumed:
                state.told = telling.Told()
            answer = self._answer(caller, event, state)
            MODEL.load_soon()  # The first prompt will need it.
            return answer
        if event.moment == "prompt":
            if _may_capture(caller):
                private_words.note_prompt(self.vault, caller, event.text, event.private_words)
            is_scripted = event.headless and not self.vault.settings.headless_is_mine
            note = ""
            if not (is_scripted or _opening(event.text) in state.scheduled):
                note = self._capture(caller, state, "user", event.text, event.turn)
            answer = self._answer(caller, event, state)
            return answer._replace(context=f"{answer.context}\n{note}".strip())
        if event.moment == "reply":
            state.scheduled = {_opening(spoken_text(prompt).text) for prompt in event.scheduled}
            text = private_words.masked(self.vault, caller, event.text)
            self._capture(caller, state, "assistant", text, event.turn)
            return Answer()
        if event.moment == "compact":
            state.told = telling.Told()
        if caller.grant.write and not caller.viewer.temporary:
            refresh_handoff(self.vault, caller)
        if event.moment == "end":
            close_conversation(self.vault, caller)
        return Answer()

    def committed(self, change: Change) -> None:
        """What a conversation was told is out of date once the record is edited."""
        edited = {
            record_id
            for record_id, each in change.touched.items()
            if each.before and each.after and each.before.text != each.after.text
        }
        if edited:
            with self._lock:
                for state in self._conversations.values():
                    state.told.known -= edited

    def _conversation(self, caller: Caller) -> _Conversation:
        name = (caller.name, caller.viewer.conversation)
        with self._lock:
            state = self._conversations.pop(name, None) or _Conversation()
            self._conversations[name] = state
            if len(self._conversations) > _CONVERSATIONS_KEPT:
                del self._conversations[next(iter(self._conversations))]
        return state

    def _capture(
        self, caller: Caller, state: _Conversation, speaker: str, text: str, turn: str
    ) -> str:
        """Store a turn, and return triage's note on it."""
        # Clients repeat events. With no turn id, the same words after an answer are new.
        mark = hash((turn, text))
        if not (text.strip() and _may_capture(caller)) or state.last_turns.get(speaker) == mark:
            return ""
        draft = Draft(text=text, kind="turn", speaker=speaker, captured=True)
        prepared = Prepared(clauses=triaged(self.vault, caller, draft))
        try:
            # The vector follows in the background, so a prompt does not wait for it.
            with self.vault.change(caller) as change:
                turn_id = write(change, caller, draft, prepared=prepared).record.id
                note = suggestions.note_on(change, turn_id) if prepared.clauses else ""
                if speaker == "assistant":
                    # A client's last event comes late or never, so each reply may be the last.
                    hand_over(change, caller)
        except VaultError as error:
            if error.reason != "echo":  # Else it was nothing but our own briefing.
                raise
            return ""
        state.told.known.update(change.touched)
        state.last_turns = {**(state.last_turns if turn else {}), speaker: mark}
        return note

    def _answer(self, caller: Caller, event: Event, state: _Conversation) -> Answer:
        """A conversation that missed its briefing, or lost it, gets it with its next prompt."""
        vault, told = self.vault, state.told
        request = context.Request(
            budget=vault.settings.briefing_tokens,
            notes=event.notes,
            folder=event.folder,
            has_tool_hook=event.has_tool_hook,
            counts_all=False,
        )
        is_lost = event.repeat_briefing and told.prompts_since_briefing >= PROMPTS_BETWEEN_BRIEFINGS
        now = vault.now()
        opening = telling.changes_since(vault, caller, request, told) if event.resumed else None
        is_whole = opening is None and (told.briefed_at is None or is_lost)
        if is_whole:
            opening = telling.opening_briefing(vault, caller, request)
        briefings: list[Briefing] = []
        if opening and (opening.shown or (is_whole and event.moment == "start")):
            briefings.append(opening)
        after = replace(told, known=told.known.union(*map(telling.ids_in, briefings)))
        room = telling.CONTEXT_BYTES - sum(len(sent.text.encode()) + 1 for sent in briefings)
        if relevant := telling.for_prompt(vault, caller, event.text, after, room):
            briefings.append(relevant)
            after.known |= telling.ids_in(relevant)
            after.given = told.given | telling.ids_in(relevant)
        after.briefed_at = now if opening else told.briefed_at
        after.prompts_since_briefing = 0 if is_whole else told.prompts_since_briefing + 1

        for sent in briefings:
            note_shown(vault, caller, "hook", sent.records + sent.index)
        is_late = event.answer_by is not None and time.time() > event.answer_by
        if not (event.discarded or is_late):
            state.told = after
        notice = self._waiting_notice(caller) if event.moment == "start" else ""
        return Answer("\n".join(sent.text for sent in briefings), notice)

    def _waiting_notice(self, caller: Caller) -> str:
        waiting = context.count_waiting(self.vault, caller.viewer)
        if not waiting:
            return ""
        proposals = count_of(waiting, "proposal")
        return f"memvault: {proposals} waiting for you. Run `memvault` to decide."


def _may_capture(caller: Caller) -> bool:
    return caller.grant.capture and caller.grant.write and not caller.viewer.temporary


def _opening(prompt: str) -> str:
    """Enough to know a prompt again, though a client may list a long one cut short."""
    return " ".join(prompt.split())[:200]
