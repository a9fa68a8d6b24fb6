"""Giving an approval, asking for one, and listing them. `authorize` spends them."""

from dataclasses import dataclass
from decimal import Decimal

from vault.model.amounts import format_amount
from vault.model.approvals import Approval, Terms
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.times import DAY, format_optional, format_time
from vault.protocol.authority import ApprovalInfo
from vault.service.access.agents import require_agent
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.vault import Vault
from vault.service.writing.plan import Plan
from vault.service.writing.write_path import write
from vault.store import spending
from vault.store.reader import CURRENT, LIVE

REQUEST_LIFETIME = DAY
_LISTED_SPENDS = 1000
_STILL_MATTER = ("live", "used_up", "requested", "other_device")


@dataclass(frozen=True, kw_only=True)
class Offer:
    """What the owner approves."""

    action: str
    project: str
    agent: str | None
    limit: Decimal | None
    currency: str | None
    uses: int | None
    expires_at: int
    fresh: bool = False
    """Count from nothing, even when it replaces an approval that has been spent from."""


def close_erased_accounts(change: Change) -> None:
    """Forgetting an approval also erases what was spent under it."""
    for record in change.erased_records:
        if terms := Terms.of(record):
            spending.close_if_unused(change.connection, terms.account)


def approve(vault: Vault, owner: Caller, offer: Offer) -> ApprovalInfo:
    """It supersedes the approval of the same action, project and agent, if there is one."""
    if offer.agent is not None:
        require_agent(vault, offer.agent)
    key = f"approval: {offer.action}"
    with vault.change(owner) as change:
        if offer.expires_at <= change.now:
            raise VaultError("invalid", "That expiry has passed. Give a later one, such as 7d.")
        holders = change.records.where(
            f"key = ? AND project = ? AND for_agent IS ? AND {CURRENT} ORDER BY number DESC",
            key,
            offer.project,
            offer.agent,
        )
        accounts = [
            each.terms.account
            for each in spending.with_balances(change.connection, holders)
            if each.issued_here and each.carries_over_to(offer.uses) and not offer.fresh
        ]
        terms = Terms(
            action=offer.action,
            limit=offer.limit,
            currency=offer.currency,
            uses=offer.uses,
            device=vault.ledger.device,
            account=accounts[0] if accounts else new_id(),
        )
        caller = owner.in_project(offer.project)
        written = _write(change, caller, terms, offer.agent, offer.expires_at, key)
        (approval,) = spending.with_balances(change.connection, [written.record])
    return {**present_approval(approval, change.now), "supersedes": written.record.supersedes}


def hindrances(vault: Vault, offer: Offer) -> list[str]:
    """What will have a request refused although the approval stands."""
    found, directory = [], vault.directory
    if offer.limit is not None and offer.currency is None:
        found.append(
            "This limit has no currency, so every payment that names one will be refused. If it "
            "is money, approve it again with a currency, such as EUR."
        )
    if directory.is_excluded(offer.project):
        found.append(f"Memory is off in {offer.project}, so no agent there can use this.")
    if agent := directory.agents.get(offer.agent or ""):
        if agent.token_hash is None or agent.muted:
            found.append(f"{agent.name} is muted or revoked, so it cannot use this.")
        elif not agent.grant.covers(offer.project):
            found.append(f"{agent.name} has no access to {offer.project}, so it cannot use this.")
    return found


def ask(change: Change, action: str, amount: Decimal | None, currency: str | None) -> str | None:
    """Put a request for this one action in the inbox. None if the owner has rejected it before.

    Once confirmed, it stands beside the agent's other approvals and replaces none of them.
    """
    caller = change.caller
    waiting = change.records.where(
        f"kind = 'approval' AND project = ? AND source = ? AND held AND {LIVE}",
        caller.project,
        caller.name,
    )
    for each in spending.with_balances(change.connection, waiting):
        asked = (each.terms.action, each.terms.limit, each.terms.currency, each.terms.uses)
        if each.issued_here and asked == (action, amount, currency, 1):
            return each.record.id
    terms = Terms(
        action=action,
        limit=amount,
        currency=currency,
        uses=1,
        device=change.vault.ledger.device,
        account=new_id(),
    )
    written = _write(change, caller, terms, caller.name, change.now + REQUEST_LIFETIME, None)
    return None if written.outcome == "rejected" else written.record.id


def list_approvals(vault: Vault, project: str | None, *, ended_too: bool) -> list[ApprovalInfo]:
    now = vault.now()
    with vault.snapshot() as everything:
        records = everything.where(
            "kind = 'approval' AND (? IS NULL OR project = ?)", project, project
        )
        approvals = spending.with_balances(everything.connection, records)
    return [
        present_approval(each, now)
        for each in sorted(approvals, key=lambda each: -each.record.number)
        if ended_too or each.state(now) in _STILL_MATTER
    ]


def describe_approval(vault: Vault, approval_id: str) -> ApprovalInfo:
    """The approval with its latest spends, those under the limits that it replaced included."""
    with vault.snapshot() as everything:
        record = everything.get(approval_id)
        approvals = spending.with_balances(everything.connection, [record])
        if not approvals:
            raise VaultError(
                "not_found",
                f"{record.id} has no terms and authorises nothing. See `memvault approval list`.",
            )
        spends = spending.spends(everything.connection, approvals[0].terms.account, _LISTED_SPENDS)
    return {
        **present_approval(approvals[0], vault.now()),
        "spends": [
            {
                "agent": agent,
                "request_id": request_id,
                "at": format_time(at),
                "amount": amount,
                "currency": currency,
            }
            for agent, request_id, at, amount, currency in spends
        ],
    }


def present_approval(approval: Approval, now: int) -> ApprovalInfo:
    record, terms, remaining = approval.record, approval.terms, approval.remaining
    return {
        "id": record.id,
        "text": record.text,
        "state": approval.state(now),
        "action": terms.action,
        "project": record.project,
        "agent": record.for_agent,
        "device": terms.device,
        "limit": None if terms.limit is None else format_amount(terms.limit),
        "currency": terms.currency,
        "uses": terms.uses,
        "spent": format_amount(approval.spent),
        "used": approval.used,
        "remaining": None if remaining is None else format_amount(remaining),
        "uses_left": approval.uses_left,
        "balance": approval.describe_balance(),
        "expires_at": format_optional(record.expires_at),
    }


def _write(
    change: Change, caller: Caller, terms: Terms, agent: str | None, until: int, key: str | None
) -> Plan:
    draft = Draft(
        text=terms.describe(agent),
        kind="approval",
        key=key,
        scope="project",
        # Money is a sensitive subject, but an approval must reach the agents that it is for.
        sensitivity="personal",
        expires_at=until,
        for_agent=agent,
        details=terms.as_details(),
    )
    written = write(change, caller, draft)
    if written.outcome != "duplicate":
        spending.issue(change.connection, terms)
    return written
