"""Rules as a model is given them outside the opening briefing."""

from collections.abc import Sequence

from vault.model.briefing import Briefing, compile_briefing, entries_for
from vault.model.record import Record
from vault.model.triggers import Trigger
from vault.service.caller import Caller
from vault.service.conversations.telling import within_limit
from vault.service.reading.search import note_shown
from vault.service.reading.state import with_newer
from vault.service.vault import Vault
from vault.store.rules import confirmed_rules

_BUDGET = 1800


def briefing_of(
    vault: Vault, caller: Caller, records: Sequence[Record], notes: Sequence[str] = ()
) -> Briefing:
    if not (records or notes):
        return Briefing("", 0, [])
    now = vault.now()
    with vault.reading(caller.viewer) as visible:
        entries = [with_newer(visible, entry, now) for r in records for entry in entries_for(r)]
    whole = compile_briefing(
        entries, budget=_BUDGET, now=now, zone=vault.settings.zone, notes=notes
    )
    briefing = within_limit(whole)
    note_shown(vault, caller, "hook", briefing.records + briefing.index)
    return briefing


def rules_for_subagent(vault: Vault, caller: Caller) -> str:
    """A sub-agent has a context of its own, so it is given the confirmed rules, and no more."""
    with vault.reading(caller.viewer) as visible:
        rules = [rule for rule in confirmed_rules(visible) if not Trigger.of(rule)]
    return briefing_of(vault, caller, rules).text
