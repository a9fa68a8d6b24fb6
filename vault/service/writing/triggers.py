"""Who may give a record a trigger, and how a trigger outlives the record's wording."""

from collections.abc import Sequence
from dataclasses import replace

from vault.model.draft import refuse_secrets
from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.triggers import (
    REMINDER_FIELDS,
    RULE_KINDS,
    Trigger,
    TriggerEdit,
    concerns_reading,
    without_trigger,
)
from vault.service.caller import Caller


def with_trigger(caller: Caller, record: Record, edit: TriggerEdit) -> Record:
    """Changing a rule is behind the gate already, so setting or loosening `enforce` is too."""
    given = {name: value for name, value in vars(edit).items() if value is not None}
    if not given:
        return record
    if not caller.is_owner:
        raise VaultError(
            "forbidden",
            "Only the owner says when a rule applies and how it is enforced. Save the rule "
            "without that, and tell them of `memvault edit ID --on-path GLOB`.",
        )
    old = Trigger.in_details(record.details) or Trigger()
    trigger = replace(old, **given)
    details = without_trigger(record.details)
    if not (trigger.on_path or trigger.on_command) and old != Trigger():
        return replace(record, details=details)
    if edit.reads is None and not (old.on_path and old.enforce != "remind"):
        trigger = replace(trigger, reads=concerns_reading(record.text))
    if edit.approval and edit.enforce is None and old.enforce == "remind":
        trigger = replace(trigger, enforce="ask")
    if edit.approval == "" or (edit.enforce == "remind" and edit.approval is None):
        trigger = replace(trigger, approval=None)
    trigger = trigger.checked()
    refuse_secrets(trigger.describe(), "the rule's patterns")
    if not record.is_state or record.kind == "approval":
        raise VaultError("invalid", f"A {record.kind} cannot name paths or commands.")
    if trigger.enforce != "remind" and record.kind not in RULE_KINDS:
        raise VaultError(
            "invalid", "Only a rule can ask or deny. Give it the kind instruction or constraint."
        )
    return replace(record, details=details | trigger.as_details())


def without_enforcement(record: Record) -> Record:
    """For a new record that is not the owner's. Confirming it must not arm a rule unseen."""
    reminder = {name: record.details[name] for name in REMINDER_FIELDS if name in record.details}
    details = without_trigger(record.details) | reminder
    return record if details == record.details else replace(record, details=details)


def inherit_trigger(caller: Caller, record: Record, replaced: Sequence[Record]) -> Record:
    """A rule's new wording applies where the old one did. A file names its own paths."""
    for earlier in replaced:
        if (trigger := Trigger.of(earlier)) is None:
            continue
        has_its_own = caller.party == "import" or Trigger.of(record) is not None
        if not has_its_own or (trigger.enforce != "remind" and not caller.is_owner):
            return replace(record, details=without_trigger(record.details) | trigger.as_details())
    return record
