"""What `decide` concludes about a write, and `apply`, which carries it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.times import DAY
from vault.model.transitions import Action
from vault.recall.entries import Embedding
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.writing import conflicts
from vault.store import admission
from vault.triage import Clause

Outcome = Literal["created", "updated", "duplicate", "echo", "excluded", "forgotten", "rejected"]
"""All but the first two store no new words. `updated` revises a record or replaces one."""
Remark = Literal["masked", "echo", "quote_unverified", "beyond_quote"]

# Reopening is the agent's word, even if the owner had confirmed the task.
_STANDING: dict[Action, dict[str, Any]] = {
    "reaffirm": {"lapses_at": None},
    "reopen": {"confirmed": False},
}


@dataclass(frozen=True)
class Plan:
    outcome: Outcome
    record: Record
    """The record that the write is about: a stored one, or a new one that has no number yet."""
    content: Mapping[str, Any] = field(default_factory=dict)
    """The fields to revise in a stored record."""
    actions: Sequence[Action] = ()
    replaced: Sequence[Record] = ()
    files: Sequence[bytes] = ()
    is_counted: bool = False
    """Whether it counts toward an agent's daily limit."""
    held_because: str | None = None
    remarks: Sequence[Remark] = ()

    @property
    def is_accepted(self) -> bool:
        return self.outcome in ("created", "updated")

    @property
    def text(self) -> str:
        return str(self.content.get("text", self.record.text))


class Prepared(NamedTuple):
    """The slow work on a text, done before the write lock is taken."""

    text: str | None = None
    embedding: Embedding | None = None
    clauses: Sequence[Clause] = ()
    """What triage found, if the text is a user's turn."""
    sensitive_odds: float = 0
    """The triage model's probability that it is sensitive, if it has no clauses to say so."""


UNPREPARED = Prepared()


def apply(change: Change, caller: Caller, plan: Plan, prepared: Prepared = UNPREPARED) -> Plan:
    """Return the plan with its record as now stored."""
    record = plan.record
    embedding = prepared.embedding if prepared.text == plan.text else None
    is_new = plan.is_accepted and not record.number
    with change.acting_as(caller):
        if plan.is_counted and caller.party == "agent":
            _count_proposal(change, caller)
        if is_new:
            record = change.add(record, embedding, plan.files)
        elif plan.content:
            # A turn is embedded together with its speaker, which the caller did not know.
            is_reworded = "text" in plan.content and not record.speaker
            record = change.revise(record, embedding if is_reworded else None, **plan.content)
        conflicts.supersede(change, plan.replaced, record)
        for action in plan.actions:
            record = change.move(record, action, **_STANDING.get(action, {}))
        if is_new:
            change.vault.record_admitted(change, caller, record, prepared.clauses)
    return replace(plan, record=record)


def differences(record: Record, wanted: Record, names: Sequence[str]) -> dict[str, Any]:
    """The values of `wanted` that `record` does not have yet, among the named fields."""
    values = {name: getattr(wanted, name) for name in names}
    return {name: value for name, value in values.items() if value != getattr(record, name)}


def _count_proposal(change: Change, caller: Caller) -> None:
    limit = change.vault.settings.daily_proposals
    if admission.count_proposal(change.connection, caller.name, change.now // DAY) > limit:
        raise VaultError(
            "rate_limited",
            f"Nothing was stored: the limit is {limit:,} proposals a day for an agent. Try again "
            "after midnight UTC, or ask the owner to raise `daily_proposals`.",
        )
