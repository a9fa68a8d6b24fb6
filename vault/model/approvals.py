"""An approval's terms, and the judgement of a request against them.

Only terms authorise. They are in a record's `details`, which no agent can write; the record's
text merely describes them.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Self

from vault.model.amounts import EXACT, format_amount, format_money, parse_amount
from vault.model.errors import VaultError
from vault.model.record import Record, RecordView

State = Literal["live", "used_up", "requested", "other_device", "expired", "revoked", "superseded"]
Refusal = Literal[
    "over_limit", "wrong_currency", "used_up", "other_device", "expired", "revoked", "none"
]

ACTION_CHARS = 120


def normalise_action(action: str) -> str:
    """Actions match exactly, apart from case and spacing. There are no wildcards."""
    return " ".join(unicodedata.normalize("NFC", action).lower().split())


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    action: str
    limit: Decimal | None
    currency: str | None
    uses: int | None
    device: str
    """The one device that may spend it, since two could not agree on the balance."""
    account: str
    """What spending is counted under. An approval that changes a limit keeps the old one's."""

    @classmethod
    def of(cls, record: RecordView) -> Self | None:
        """None unless the record is an approval with sound terms; an import's may be anything."""
        match record.kind, record.expires_at, record.details:
            case "approval", int(), {
                "action": str(action),
                "limit": str() | None as limit,
                "currency": str() | None as currency,
                "uses": int() | None as uses,
                "device": str(device),
                "account": str(account),
            }:
                try:
                    total = None if limit is None else parse_amount(limit)
                except VaultError:
                    return None
                return cls(
                    action=action,
                    limit=total,
                    currency=currency,
                    uses=uses,
                    device=device,
                    account=account,
                )
        return None

    def as_details(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "limit": None if self.limit is None else format_amount(self.limit),
            "currency": self.currency,
            "uses": self.uses,
            "device": self.device,
            "account": self.account,
        }

    def describe(self, agent: str | None) -> str:
        parts = [f'Approval for {agent or "any agent"} to do "{self.action}"']
        if self.uses is not None:
            parts.append("once" if self.uses == 1 else f"at most {self.uses} times")
        if self.limit is not None:
            in_all = "" if self.uses == 1 else " in all"
            parts.append(f"up to {format_money(self.limit, self.currency)}{in_all}")
        elif self.currency is not None:
            parts.append(f"in {self.currency}")
        return ", ".join(parts)


@dataclass(frozen=True, slots=True)
class Approval:
    """A record's terms, with what was spent under them."""

    record: Record
    terms: Terms
    spent: Decimal
    used: int
    issued_here: bool
    """Whether this vault issued these very terms. What came by sync or import never counts."""

    @property
    def remaining(self) -> Decimal | None:
        if self.terms.limit is None:
            return None
        return max(EXACT.subtract(self.terms.limit, self.spent), Decimal(0))

    @property
    def uses_left(self) -> int | None:
        return None if self.terms.uses is None else max(self.terms.uses - self.used, 0)

    def state(self, now: int) -> State:
        status = self.record.status_at(now)
        if status == "expired" or status == "superseded":
            return status
        if status == "proposed":
            return "requested"
        if status != "confirmed" or not self.record.is_current(now):
            return "revoked"
        if not self.issued_here:
            return "other_device"
        return "used_up" if self.uses_left == 0 else "live"

    def describe_balance(self) -> str:
        parts = []
        if self.remaining is not None:
            parts.append(f"{format_money(self.remaining, self.terms.currency)} left")
        if self.uses_left is not None:
            parts.append(f"{self.uses_left} {'use' if self.uses_left == 1 else 'uses'} left")
        return ", ".join(parts) or "no limit on amount or uses"

    def carries_over_to(self, uses: int | None) -> bool:
        """Whether a successor that allows `uses` continues this one's account.

        Once its uses are gone an approval is finished, and the next purchase that the owner
        approves starts from nothing. Raising the number of uses does continue it.
        """
        return self.uses_left != 0 or (uses is not None and uses > self.used)


@dataclass(frozen=True, slots=True)
class Verdict:
    approval: Approval | None
    refusal: Refusal | None


def judge(
    approvals: Sequence[Approval], amount: Decimal | None, currency: str | None, now: int
) -> Verdict:
    """Choose which of an action's approvals to spend, or the most telling reason for none.

    One that names the agent goes before one for every agent, and a newer before an older.
    """
    ordered = sorted(
        approvals, key=lambda each: (each.record.for_agent is None, -each.record.created_at)
    )
    live = [each for each in ordered if each.state(now) == "live"]
    if amount is None and live and all(each.terms.limit is not None for each in live):
        raise VaultError(
            "invalid",
            "This action's approval has a limit, so give the `amount`. Nothing was spent.",
            "amount_required",
        )
    verdicts = [Verdict(each, _objection(each, amount, currency)) for each in live]
    if verdicts:
        return min(verdicts, key=lambda verdict: verdict.refusal is not None)
    for each in sorted(approvals, key=lambda each: -each.record.created_at):
        state = each.state(now)
        if state in ("used_up", "other_device", "expired", "revoked"):
            return Verdict(each, state)
    return Verdict(None, "none")


def _objection(approval: Approval, amount: Decimal | None, currency: str | None) -> Refusal | None:
    terms, remaining = approval.terms, approval.remaining
    counts_money = terms.limit is not None or (terms.currency is not None and amount is not None)
    if counts_money and currency != terms.currency:
        return "wrong_currency"
    if remaining is not None and (amount is None or amount > remaining):
        return "over_limit"
    return None
