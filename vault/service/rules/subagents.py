"""A sub-agent has a context of its own, so it is given the confirmed rules, and no more."""

from vault.model.triggers import Trigger
from vault.service.caller import Caller
from vault.service.reading.search import note_shown
from vault.service.rules.wording import for_subagent
from vault.service.vault import Vault
from vault.store.rules import confirmed_rules


def rules_for_subagent(vault: Vault, caller: Caller) -> str:
    with vault.reading(caller.viewer) as visible:
        rules = [rule for rule in confirmed_rules(visible) if not Trigger.of(rule)]
    text, shown = for_subagent(rules)
    note_shown(vault, caller, "hook", shown)
    return text
