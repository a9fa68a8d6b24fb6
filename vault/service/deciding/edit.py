"""The owner's edit: the record keeps its id and gains a revision."""

from dataclasses import dataclass, replace
from typing import Any

from memvault.types import Written
from vault.model.draft import Draft, as_measured, validate
from vault.model.errors import VaultError
from vault.model.record import LAYER_OF, STATE_KINDS, Kind, Record, Sensitivity
from vault.model.triggers import TriggerEdit
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.deciding import decisions
from vault.service.deciding.decisions import withhold_digests
from vault.service.vault import Vault
from vault.service.writing import conflicts
from vault.service.writing.plan import UNPREPARED, Plan, Prepared, apply
from vault.service.writing.remember import prepare, reply_to
from vault.service.writing.triggers import with_trigger
from vault.service.writing.update import Update, decide_revision


@dataclass(frozen=True, kw_only=True)
class Edit:
    """None leaves a field as it is. `clear` names the fields to empty."""

    text: str | None = None
    kind: Kind | None = None
    project: str | None = None
    key: str | None = None
    sensitivity: Sensitivity | None = None
    tags: tuple[str, ...] | None = None
    expires_at: int | None = None
    for_agent: str | None = None
    clear: tuple[str, ...] = ()
    trigger: TriggerEdit = TriggerEdit()  # noqa: RUF009 - frozen


def update_as_owner(vault: Vault, caller: Caller, asked: Update) -> Written:
    """The owner's `update` is an edit, a decision, or both."""
    caller.require_write()
    prepared = prepare(vault, asked.text)
    with vault.change(caller) as change:
        record = change.records.seen_by(caller.reach).get(asked.id)
        action = asked.action if asked.status != record.status_at(change.now) else None
        if asked.text is not None or asked.expires_at is not None:
            edit = Edit(text=asked.text, expires_at=asked.expires_at)
            record = apply_edit(change, record, edit, prepared)
        if action is not None and asked.status != record.status:
            record = decisions.apply(change, record, "restore" if action == "reopen" else action)
    return reply_to(Plan("updated", record), change.now)


def apply_edit(
    change: Change, record: Record, edit: Edit, prepared: Prepared = UNPREPARED
) -> Record:
    """What the owner has edited is theirs, so an edited proposal is confirmed too."""
    plan = _decide(change, record, edit)
    content = plan.content
    kind: Kind = content.get("kind", record.kind)
    if record.held or "policy" in (record.layer, LAYER_OF[kind]):
        change.caller.require_gate("Changing a rule or a held record")
    if record.kind == "approval" and content.keys() - {"project", "tags"}:
        raise VaultError("invalid", "An approval has fixed terms. Run `memvault approve` again.")
    if kind != record.kind and not (record.is_state and kind != "approval" and kind in STATE_KINDS):
        raise VaultError("invalid", f"A {record.kind} cannot become a {kind}. Add a new record.")
    moves = bool(content.keys() & {"project", "for_agent", "sensitivity"})
    if moves and record.sensitivity == "sensitive":
        change.caller.require_gate("Changing who sees a sensitive record")
    if content.get("project") or content.get("for_agent"):
        withhold_digests(change, record)
    record = apply(change, change.caller, plan, prepared).record
    if record.status_at(change.now) == "proposed":
        return decisions.apply(change, record, "confirm")
    if record.is_current(change.now) and content.keys() & {"key", "project", "expires_at"}:
        decisions.take_key(change, record)
    return record


def _decide(change: Change, record: Record, edit: Edit) -> Plan:
    text = record.text if edit.text is None else edit.text
    given = as_measured(text) if edit.text is None else text
    validate(Draft(text=given, key=edit.key, tags=edit.tags or (), for_agent=edit.for_agent))
    content: dict[str, Any] = {
        name: value
        for name, value in vars(edit).items()
        if value is not None and name not in ("clear", "trigger")
    }
    content |= dict.fromkeys(edit.clear) | ({"quote": None} if text != record.text else {})
    wanted = with_trigger(change.caller, replace(record, **content), edit.trigger)
    is_classified = edit.sensitivity is not None
    plan = decide_revision(change, change.caller, record, wanted, is_classified=is_classified)
    if plan.outcome == "echo":
        raise VaultError("invalid", "Nothing was changed: that text is a briefing.", "echo")
    if "text" in plan.content and record.is_current(change.now):
        twin = conflicts.find_twin(change, change.caller, replace(record, **plan.content))
        return replace(plan, replaced=[twin] if twin else [])
    return plan
