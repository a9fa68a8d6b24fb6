"""What a hook tells a conversation: its briefing once, and after that only what is new to it."""

from dataclasses import dataclass, field

from vault.model.briefing import CLOSING, SHORT_ID, Briefing, Entry, compile_briefing
from vault.model.record import Record
from vault.service.caller import Caller
from vault.service.reading import context
from vault.service.reading.prompt_recall import recall_for_prompt
from vault.service.reading.timeline import chronicle_of
from vault.service.vault import Vault
from vault.store import shelves
from vault.store.ledger import tick_of
from vault.store.timeline import Thread, latest_ids

# Past 8 KB, clients write a hook's text to an unencrypted file and show the model a preview.
CONTEXT_BYTES = 7400

_PROMPT_BUDGET = 1200
_MOST_BYTES_A_TOKEN = 4
_ENDINGS_TOLD = 10
_OWN_RECORDS = 1000
_CUT_SHORT = "More: this briefing is cut short, rules included. Call `context` before you act."


@dataclass
class Told:
    """What the model of one conversation has before it."""

    known: set[str] = field(default_factory=set)
    """The records that it was given, and those that it was there for."""
    given: set[str] = field(default_factory=set)
    """Those that a prompt brought up."""
    briefed_at: int | None = None
    prompts_since_briefing: int = 0


def opening_briefing(vault: Vault, caller: Caller, request: context.Request) -> Briefing:
    return within_limit(context.brief(vault, caller, request))


def changes_since(
    vault: Vault, caller: Caller, request: context.Request, told: Told
) -> Briefing | None:
    """For a conversation that is resumed. None if it has no briefing to add to.

    After a restart, `told` is filled in again from when the conversation's turns began.
    """
    viewer, now = caller.viewer, vault.now()
    with vault.reading(viewer) as visible:
        thread = Thread(viewer.conversation or "", viewer.project)
        first = chronicle_of(visible, viewer).first_turns(thread, 1)
        told.known.update(latest_ids(visible, thread, _OWN_RECORDS))
        since = told.briefed_at or (first[0].created_at if first else None)
        if since is None:
            return None
        ended = shelves.ended_since(visible, since, _ENDINGS_TOLD)

    def has_it(record: Record) -> bool:
        if record.id in told.known:
            return True
        # What the first briefing had no room for is no change either.
        return max(record.revised_at, tick_of(record.standing_stamp)) <= since

    current = context.gather(vault, caller, request).entries
    had = {e.record.id for e in current if e.record and has_it(e.record)}
    entries = [
        entry
        for entry in current
        if entry.record and not (entry.record.id in had and _had_doubt(entry, since))
        if entry.record.conversation != viewer.conversation or entry.record.kind != "handoff"
    ]
    entries += [
        Entry("history", record)
        for record in ended
        if record.created_at <= since or record.conversation == viewer.conversation
    ]
    if told.briefed_at is None:
        told.known |= had
    zone = vault.settings.zone
    return within_limit(
        compile_briefing(entries, budget=request.budget, now=now, zone=zone, unasked=True)
    )


def for_prompt(vault: Vault, caller: Caller, prompt: str, told: Told, room: int) -> Briefing | None:
    """`room` is in bytes."""
    if not prompt.strip():
        return None
    budget = min(_PROMPT_BUDGET, room // _MOST_BYTES_A_TOKEN)
    return recall_for_prompt(
        vault, caller.viewer, prompt, known=told.known, given=told.given, budget=budget
    )


def ids_in(briefing: Briefing) -> set[str]:
    return {record.id for record in briefing.records}


def _had_doubt(entry: Entry, since: int) -> bool:
    """Whether any doubt about it is older than the briefing, which then showed it."""
    return not (entry.newer and entry.newer.record and entry.newer.record.created_at > since)


def within_limit(briefing: Briefing) -> Briefing:
    """A budget never cuts constraints, so enough of them outgrow what a hook may inject."""
    encoded = briefing.text.encode()
    if len(encoded) <= CONTEXT_BYTES:
        return briefing
    ending = f"\n{_CUT_SHORT}\n{CLOSING}"
    text = encoded[: CONTEXT_BYTES - len(ending)].rpartition(b"\n")[0].decode() + ending
    shown = [e for e in briefing.shown if e.record and f" #{e.record.id[:SHORT_ID]}\n" in text]
    return Briefing(text, briefing.tokens, shown)
