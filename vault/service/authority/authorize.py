"""`authorize`: check an approval and spend it, in one transaction and once for each request."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import cast

from memvault.types import Authorization
from vault.model.amounts import EXACT, format_amount
from vault.model.approvals import Approval, Refusal, Verdict, judge
from vault.model.errors import VaultError
from vault.model.times import DAY
from vault.service.authority import approvals
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.vault import Vault
from vault.store import spending

_REFUSALS_KEPT = 30 * DAY
_EXPLANATIONS: dict[Refusal, str] = {
    "none": "there is no approval for this action in this project",
    "expired": "the approval has expired",
    "revoked": "the approval was revoked",
    "over_limit": "that is over the limit of the approval",
    "used_up": "the approval is used up",
    "wrong_currency": "that is the wrong currency for the approval",
    "other_device": "the approval can be spent only on the device that gave it",
}


@dataclass(frozen=True, kw_only=True)
class ActionRequest:
    action: str
    request_id: str
    amount: Decimal | None = None
    currency: str | None = None
    ask: bool = False
    """If it is refused, ask the owner for it."""


def authorize(vault: Vault, caller: Caller, asked: ActionRequest) -> Authorization:
    if caller.viewer.temporary:
        raise VaultError(
            "forbidden",
            "Nothing can be authorised in a temporary conversation. Use an ordinary one.",
            "temporary",
        )
    with vault.change(caller) as change:
        request = _request(change, asked)
        if (reply := _earlier_reply(change, request)) is not None:
            return {**reply, "replayed": True}
        verdict = judge(_candidates(change, asked.action), asked.amount, asked.currency, change.now)
        if verdict.refusal is None and verdict.approval is not None:
            return _spend(change, request, asked, verdict.approval)
        return _refuse(change, request, asked, verdict)


def may_spend(caller: Caller, for_agent: str | None) -> bool:
    """An agent that is kept from writing, or from others' state, needs an approval of its own."""
    is_restricted = caller.grant.isolated or not caller.grant.write
    return for_agent == caller.name or (for_agent is None and not is_restricted)


def _request(change: Change, asked: ActionRequest) -> spending.Request:
    amount = None if asked.amount is None else format_amount(asked.amount.normalize(EXACT))
    described = repr((change.caller.project, asked.action, amount, asked.currency))
    mac = change.vault.sealer.seal(described.encode())
    return spending.Request(change.caller.name, asked.request_id, mac, change.now)


def _earlier_reply(change: Change, request: spending.Request) -> Authorization | None:
    """A refusal is not replayed, so the same request succeeds once the owner has approved it."""
    mac, reply = spending.earlier_answer(change.connection, request) or (request.mac, None)
    if mac != request.mac:
        raise VaultError(
            "invalid",
            "This `request_id` was used before with other parameters, so nothing was spent. Use "
            "a new one for a new request.",
            "request_id_reused",
        )
    return cast(Authorization | None, reply)


def _candidates(change: Change, action: str) -> list[Approval]:
    caller = change.caller
    visible = change.records.seen_by(replace(caller.viewer, isolated=False))
    records = visible.where(
        "kind = 'approval' AND (project = ? OR project IS NULL) "
        "AND json_extract(details, '$.action') = ?",
        caller.project,
        action,
    )
    usable = [each for each in records if may_spend(caller, each.for_agent)]
    return spending.with_balances(change.connection, usable)


def _spend(
    change: Change, request: spending.Request, asked: ActionRequest, approval: Approval
) -> Authorization:
    connection, account = change.connection, approval.terms.account
    spending.spend(connection, account, asked.amount, asked.currency)
    (after,) = spending.with_balances(connection, [approval.record])
    reply = _reply(after, None, f"Allowed: {after.describe_balance()}.")
    spending.keep_allowed(connection, request, account, asked.amount, asked.currency, dict(reply))
    change.note("authorize", record=approval.record.id)
    return reply


def _refuse(
    change: Change, request: spending.Request, asked: ActionRequest, verdict: Verdict
) -> Authorization:
    approval, reason = verdict.approval, verdict.refusal or "none"
    spending.drop_refusals_before(change.connection, change.now - _REFUSALS_KEPT)
    spending.keep_refused(change.connection, request)
    change.note("refuse_authorize", reason, approval.record.id if approval else None)
    why = _EXPLANATIONS[reason]
    if approval and reason == "over_limit":
        why += f" ({approval.describe_balance()})"
    elif approval and reason == "wrong_currency":
        why += f", which names {approval.terms.currency or 'none'}"
    requested, next_step = _ask_if_wanted(change, asked)
    reply = _reply(approval, reason, f"Not allowed: {why}. Do not go ahead. {next_step}")
    return {**reply, "requested": requested}


def _ask_if_wanted(change: Change, asked: ActionRequest) -> tuple[str | None, str]:
    caller = change.caller
    if caller.is_owner or caller.project is None or caller.viewer.shared or not caller.grant.write:
        return None, "The owner can approve it, for a project, with `memvault approve`."
    if not asked.ask:
        return None, "To ask the owner for it, call again with `ask` set to true."
    requested = approvals.ask(change, asked.action, asked.amount, asked.currency)
    if requested is None:
        return None, "The owner has rejected this request before."
    return requested, "The request waits in the owner's inbox. Call again once they confirm it."


def _reply(approval: Approval | None, refusal: Refusal | None, message: str) -> Authorization:
    # What is left on an approval that has ended would read as something to spend.
    standing = approval if refusal not in ("expired", "revoked", "other_device") else None
    remaining = standing.remaining if standing else None
    return {
        "allowed": refusal is None,
        "reason": refusal,
        "approval": approval.record.id if approval else None,
        "remaining": None if remaining is None else format_amount(remaining),
        "uses_left": standing.uses_left if standing else None,
        "message": message,
        "replayed": False,
        "requested": None,
    }
