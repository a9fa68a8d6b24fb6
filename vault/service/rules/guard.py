"""The answer to a tool that is about to run: nothing, a reminder, `ask` or `deny`."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vault.model.record import Record
from vault.model.triggers import Trigger
from vault.protocol.hooks import ToolAnswer
from vault.service.authority.authorize import ActionRequest, authorize
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.reading.search import note_shown
from vault.service.rules import wording
from vault.service.rules.briefings import briefing_of
from vault.service.rules.tool_calls import ToolCall
from vault.service.vault import Vault
from vault.store.rules import with_triggers

_CONVERSATIONS_KEPT = 500


@dataclass(frozen=True, kw_only=True)
class Asker:
    """What the client says of the call, and of what it can do with an answer."""

    call_id: str = ""
    subagent: str = ""
    can_ask: bool = True
    can_remind: bool = True
    """If not, the first call is stopped so that the model reads the rule."""
    answer_by: float | None = None


class _Rule(NamedTuple):
    record: Record
    trigger: Trigger


class Guard:
    """Keeps the rules in memory, since it stands before every tool."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._rules: list[_Rule] | None = None
        self._shown: dict[tuple[str, str | None], set[tuple[str, str]]] = {}
        """For each conversation: which of its sub-agents has had which revision of a rule."""

    def committed(self, change: Change) -> None:
        records = (
            record for pair in change.touched.values() for record in (pair.before, pair.after)
        )
        if any(record and Trigger.of(record) for record in records):
            with self._lock:
                self._rules = None

    def start_over(self, caller: Caller) -> None:
        """The model has lost what it was shown, as it does in a compaction."""
        with self._lock:
            self._shown.pop((caller.name, caller.viewer.conversation), None)

    def before_tool(self, caller: Caller, call: ToolCall, asker: Asker) -> ToolAnswer:
        matched, binding = self._matching(caller, call)
        if not matched or (asker.answer_by is not None and time.time() > asker.answer_by):
            return _answer()
        # A rule binds an agent that may not read it, but its words come only through the views.
        with self._vault.reading(caller.viewer) as visible:
            readable = visible.by_ids(rule.record.id for rule in matched)
        shown = self._shown_in(caller)
        enforced = {rule.record.id for rule in binding}
        unseen = [
            record
            for record in readable
            if record.id not in enforced and (asker.subagent, record.revision) not in shown
        ]
        pauses = bool(unseen) and not asker.can_remind
        # Nothing is spent on a call that will be stopped anyway.
        stopping, spent = (binding, []) if pauses else self._after_approvals(caller, binding, asker)
        cited = [record for record in readable if any(record.id == r.record.id for r in stopping)]
        triggers = [rule.trigger for rule in stopping]
        asks = bool(stopping) and asker.can_ask and all(t.enforce == "ask" for t in triggers)
        # A question goes to the person, so the model gets the rule beside it.
        told = cited + unseen if asks and not pauses else unseen
        briefing = briefing_of(self._vault, caller, told, [*map(wording.spent, spent)])
        # One that is too long for any briefing is named in it, and must not stop every call.
        shown.update((asker.subagent, record.revision) for record in briefing.records or unseen)
        if pauses and (asks or all(trigger.approval for trigger in triggers)):
            return _answer("deny", wording.pause(briefing.text))
        if not stopping:
            return _answer(context=briefing.text)
        note_shown(self._vault, caller, "hook", cited)
        if asks:
            return _answer("ask", wording.question(cited), briefing.text)
        reason = wording.refusal(cited, triggers)
        if pauses:
            return _answer("deny", f"{reason}\n{briefing.text}")
        return _answer("deny", reason, briefing.text)

    def _matching(self, caller: Caller, call: ToolCall) -> tuple[list[_Rule], list[_Rule]]:
        """The rules that concern the call, and those of them that ask or deny."""
        matched, binding, now = [], [], self._vault.now()
        for rule in self._all_rules():
            record, trigger = rule
            applies = record.project in (None, caller.project) and record.is_current(now)
            if not applies or record.for_agent not in (None, caller.name):
                continue
            anywhere = record.project is None
            acts = call.runs(trigger) or call.changes(trigger, anywhere=anywhere)
            if acts or call.reads(trigger, anywhere=anywhere):
                matched.append(rule)
                if trigger.enforce != "remind" and (acts or trigger.reads):
                    binding.append(rule)
        return matched, binding

    def _after_approvals(
        self, caller: Caller, binding: Sequence[_Rule], asker: Asker
    ) -> tuple[list[_Rule], list[str]]:
        """The rules that still stop the call, and the actions whose approvals were spent."""
        plain = [rule.trigger.enforce for rule in binding if not rule.trigger.approval]
        if caller.viewer.temporary or "deny" in plain or (plain and not asker.can_ask):
            return list(binding), []
        spent = []
        call_id = f"{caller.viewer.conversation}:{asker.call_id or new_id()}"
        for action in sorted({rule.trigger.approval or "" for rule in binding} - {""}):
            # Under the call's own id, so that a hook that fires twice spends once.
            request_id = self._vault.sealer.seal(f"{call_id}:{action}".encode()).hex()
            if authorize(self._vault, caller, ActionRequest(action=action, request_id=request_id))[
                "allowed"
            ]:
                spent.append(action)
        return [rule for rule in binding if rule.trigger.approval not in spent], spent

    def _all_rules(self) -> list[_Rule]:
        with self._lock:
            if self._rules is None:
                with self._vault.reading() as records:
                    found = ((record, Trigger.of(record)) for record in with_triggers(records))
                    self._rules = [_Rule(record, trigger) for record, trigger in found if trigger]
            return self._rules

    def _shown_in(self, caller: Caller) -> set[tuple[str, str]]:
        name = (caller.name, caller.viewer.conversation)
        with self._lock:
            shown = self._shown[name] = self._shown.pop(name, set())
            if len(self._shown) > _CONVERSATIONS_KEPT:
                del self._shown[next(iter(self._shown))]
        return shown


def _answer(decision: str = "", reason: str = "", context: str = "") -> ToolAnswer:
    return {"decision": decision, "reason": reason, "context": context}
