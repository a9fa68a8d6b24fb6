"""An agent's `forget`: it erases only its own guesses, and hides or asks about the rest."""

from typing import Literal

from vault.model.briefing import SHORT_ID
from vault.model.record import OWNER, Record
from vault.model.text import require_text
from vault.model.turns.forget_requests import asks_to_forget, could_mean
from vault.protocol.memory import Forgotten
from vault.recall.selection import facets_of
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.forgetting.cascade import Cascade
from vault.service.vault import Vault
from vault.service.writing.rules import find_quoted_turn, recent_user_turns
from vault.store.reader import Reader

Outcome = Literal["erased", "hidden", "requested"]

_MESSAGES: dict[Outcome, str] = {
    "erased": "Erased.",
    "hidden": "Hidden from every agent at once. The owner will erase or restore it.",
    "requested": "The owner was asked to forget it. Until they do, it stays in force.",
}


def request_forget(vault: Vault, caller: Caller, record_id: str, quote: str | None) -> Forgotten:
    caller.require_write()
    if quote is not None:
        require_text(quote, "quote")
    with vault.change(caller) as change:
        record = _find(change, caller, record_id, quote)
        if record.hidden and not _is_own(caller, record):
            return {"outcome": "hidden", "message": _MESSAGES["hidden"]}
        visible = change.records.seen_by(caller.reach)
        request = find_quoted_turn(visible, quote, change.now)
        if (
            request
            and quote
            and not could_mean(quote, record, _said_before(visible, request, quote))
        ):
            request = None
        outcome = withdraw(change, caller, record, request)
    return {"outcome": outcome, "message": _MESSAGES[outcome]}


def withdraw(
    change: Change, caller: Caller, record: Record, request: Record | None, *, erase: bool = True
) -> Outcome:
    """`request` is the user's turn that asks for this, if one was verified.

    Without `erase`, even the agent's own record is only hidden, so the owner can restore it.
    """
    with change.acting_as(caller):
        if _is_protected(record) and not (request and record.layer != "policy"):
            if not record.forget_requested:
                change.move(record, "request_forget", forget_requested=True)
            return "requested"
        companions = _companions(change, caller, record, request)
        if erase and _is_own(caller, record):
            change.erase(record)
            _withdraw_companions(change, caller, companions, None, asked=request is not None)
            return "erased"
        change.move(record, "hide", hidden=True, forget_requested=True)
        _withdraw_companions(change, caller, companions, record, asked=request is not None)
        return "hidden"


def _said_before(visible: Reader, request: Record, quote: str) -> str:
    """What a bare "forget that" can point at: the rest of its turn, and the exchange before."""
    earlier = visible.where(
        "conversation = ? AND kind = 'turn' AND number < ? ORDER BY number DESC LIMIT 4",
        request.conversation,
        request.number,
    )
    if not earlier:
        return ""
    return " ".join([request.text.replace(quote, ""), *(turn.text[:4000] for turn in earlier)])


def _find(change: Change, caller: Caller, record_id: str, quote: str | None) -> Record:
    """Besides what it sees: its own held proposal, and what triage just hid on this quote."""
    for record in change.records.where("id >= ? AND id < ? LIMIT 2", record_id, record_id + "~"):
        if len(record_id) < SHORT_ID or record.status == "rejected":
            break
        facets = facets_of(record)
        if record.held and _is_own(caller, record):
            facets = facets._replace(held=False)
        if asks_to_forget(quote or ""):
            facets = facets._replace(hidden=False)
        if (record.held or record.hidden) and caller.viewer.sees(facets):
            return record
    visible = change.records.seen_by(caller.reach)
    return visible.get(record_id)


def _companions(
    change: Change, caller: Caller, record: Record, request: Record | None
) -> list[Record]:
    """What would bring it back: its lineage, its sources, their echoes, and the request itself."""
    cascade = Cascade(change.records, within=caller.viewer)
    cascade.follow([record])
    if record.is_state:
        # The turns came through a hook, whose conversation the record may know nothing of.
        recent = recent_user_turns(change.records.seen_by(caller.reach), change.now)
        # With no quote to say so, a request is still the last thing that the user said.
        requests = [request] if request else [t for t in recent[:1] if asks_to_forget(t.text)]
        cascade.take_requests(requests)
        cascade.follow_conversations(recent)
    return [other for other in cascade.reached if other.id != record.id]


def _withdraw_companions(
    change: Change, caller: Caller, companions: list[Record], root: Record | None, *, asked: bool
) -> None:
    for each in companions:
        if root is None and _is_own(caller, each) and each.kind != "turn":
            change.erase(each)
        elif each.hidden:
            if root is None and not each.forget_requested:
                change.move(each, "hide", hidden_with=None, forget_requested=True)
        elif _is_protected(each) and (not asked or each.layer == "policy"):
            # A confirmed fact that an erased record had replaced must not vanish unnoticed.
            if each.is_current(change.now) or (root is None and each.status == "superseded"):
                change.move(each, "request_forget", forget_requested=True)
        else:
            change.move(
                each,
                "hide",
                hidden=True,
                hidden_with=root.id if root else None,
                forget_requested=root is None,
            )


def _is_protected(record: Record) -> bool:
    return record.confirmed or record.source == OWNER


def _is_own(caller: Caller, record: Record) -> bool:
    return record.source == caller.name and not record.confirmed
