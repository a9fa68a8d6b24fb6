"""`update`: change a record's text, expiry or status, as far as the caller is trusted to."""

from dataclasses import dataclass, replace

from vault.model.bearing import could_end
from vault.model.briefing import split_echo
from vault.model.draft import Draft
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.quotes import says_no_more
from vault.model.record import Record, Status
from vault.model.secrets import mask_secrets
from vault.model.sensitivity import is_sensitive
from vault.model.text import require_text
from vault.model.transitions import Action, require_transition
from vault.model.trust import UNREVIEWED_LIFETIME, Verdict, judge
from vault.recall.index import Embedding
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.deciding import decisions
from vault.service.vault import Vault
from vault.service.writing import conflicts
from vault.service.writing.composing import Remark, cleaned
from vault.service.writing.edit import Edit, apply_edit
from vault.service.writing.evidence import find_quoted_turn, was_marked_sensitive
from vault.service.writing.remember import reply_to
from vault.service.writing.write_path import Written, claim_for, count_proposal

_REVISED = ("text", "expires_at", "quote", "origin", "derived_from", "sensitivity", "confidence")
_INHERITED = ("kind", "key", "tags", "for_agent", "isolated", "policy_version")
_UNQUOTED_CONFIDENCE = 0.8
_ACTIONS: dict[Status, Action] = {
    "confirmed": "confirm",
    "rejected": "reject",
    "revoked": "revoke",
    "completed": "complete",
    "expired": "expire",
    "proposed": "reopen",
}


@dataclass(frozen=True, kw_only=True)
class Update:
    id: str
    text: str | None = None
    status: Status | None = None
    expires_at: int | None = None
    quote: str | None = None


def update(vault: Vault, caller: Caller, asked: Update) -> Json:
    caller.require_write()
    if asked.text is None and asked.status is None and asked.expires_at is None:
        raise VaultError("invalid", "Nothing to change. Give `text`, `status` or `expires_at`.")
    if asked.status is not None and asked.status not in _ACTIONS:
        raise VaultError(
            "invalid",
            "`status` can be completed, revoked or expired. To replace a record, use remember "
            "with `replaces`; to remove it, use forget.",
        )
    if asked.quote is not None:
        require_text(asked.quote, "quote")
    embedding = None if asked.text is None else vault.index.embed(require_text(asked.text))
    with vault.change(caller) as change:
        written = apply_update(change, caller, asked, embedding)
    return {**reply_to(written, change.now), "similar": []}


def apply_update(
    change: Change,
    caller: Caller,
    asked: Update,
    embedding: Embedding | None = None,
    quoted_turn: Record | None = None,
) -> Written:
    with change.acting_as(caller):
        with change.seen_by(caller.reach) as visible:
            record = visible.get(asked.id)
            turn = quoted_turn or find_quoted_turn(visible, asked.quote, change.now)
            if turn and record.superseded_by and (newer := visible.find(record.superseded_by)):
                # Triage acted on the user's sentence before the agent did.
                record = newer if turn.id in newer.derived_from else record
        if record.speaker:
            embedding = None
        action = None
        if asked.status is not None and (
            asked.status != record.status_at(change.now)
            or (asked.status == "confirmed" and not caller.is_owner)
        ):
            action = _ACTIONS[asked.status]
        if caller.is_owner:
            return _as_owner(change, record, asked, action, embedding)
        return _as_agent(change, record, asked, action, turn, embedding)


def _as_owner(
    change: Change, record: Record, asked: Update, action: Action | None, vector: Embedding | None
) -> Written:
    if asked.text is not None or asked.expires_at is not None:
        edit = Edit(text=asked.text, expires_at=asked.expires_at)
        record = apply_edit(change, record, edit, vector)
    if action is not None and asked.status != record.status:
        record = decisions.apply(change, record, "restore" if action == "reopen" else action)
    return Written(record, "updated")


def _as_agent(
    change: Change,
    record: Record,
    asked: Update,
    action: Action | None,
    turn: Record | None,
    embedding: Embedding | None,
) -> Written:
    caller = change.caller
    if action is None and asked.text in (None, record.text) and asked.expires_at is None:
        return Written(record, "duplicate")
    require_transition(record, action or "supersede", caller.party, change.now)
    conflicts.require_rewritable(caller, record)
    _require_sensible(change, record, asked, action)
    keeps_text = asked.text in (None, record.text)
    if not record.is_state or (keeps_text and not could_end(asked.quote or "", record.text)):
        turn = None
    wanted, remarks = _wanted(caller, record, asked, turn)
    reworded = wanted.text != record.text
    changes_content = reworded or wanted.expires_at != record.expires_at
    if not changes_content and action is None:
        return Written(record, "duplicate", remarks=remarks)
    if reworded and (rejected := conflicts.find_rejected(change, caller, wanted)):
        return Written(rejected, "duplicate", remarks=["rejected_before"])
    if wanted.text != asked.text:
        embedding = None

    claim = claim_for(change, caller, wanted, [record], quoted=turn is not None)
    if not reworded:
        # Finishing a sensitive task tells no one anything new.
        claim = replace(claim, sensitive=False, owner_forgot=False, origin=record.origin)
    verdict = judge(claim)
    if record.is_state:
        count_proposal(change, caller)
    # What turns sensitive belongs to its writer and project, so it cannot keep another's place.
    turns_sensitive = wanted.sensitivity != record.sensitivity and record.is_state
    if verdict.held or turns_sensitive or (record.confirmed and changes_content):
        written = _propose_beside(change, record, wanted, action, verdict, embedding)
    else:
        if changes_content:
            record = change.revise(
                record,
                embedding,
                **{name: getattr(wanted, name) for name in _REVISED},
            )
        if record.quote and record.lapses_at is not None and record.status == "proposed":
            record = change.move(record, "reaffirm", lapses_at=None)
        if action is not None:
            # Reopening is the agent's word, even if the owner had confirmed the task.
            extra = {"confirmed": False} if action == "reopen" else {}
            record = change.move(record, action, **extra)
        written = Written(record, "updated")
    written.remarks += remarks
    return written


def _require_sensible(change: Change, record: Record, asked: Update, action: Action | None) -> None:
    if record.kind == "approval" and (asked.text is not None or asked.expires_at is not None):
        raise VaultError(
            "invalid", "An approval has fixed terms. Ask for a new one: authorize, with `ask`."
        )
    if action == "complete":
        decisions.require_completable(record)
    if action == "reopen":
        with change.seen_by(change.caller.reach) as visible:
            holders = conflicts.key_holders(visible, change.caller, record)
        if holders:
            raise VaultError("invalid", f"{holders[0].id} has taken its key. Update that instead.")


def _wanted(
    caller: Caller, record: Record, asked: Update, turn: Record | None
) -> tuple[Record, list[Remark]]:
    """The record as the agent would have it."""
    remarks: list[Remark] = ["quote_unverified"] if asked.quote and turn is None else []
    if asked.expires_at is not None:
        record = replace(record, expires_at=asked.expires_at)
    if asked.text is None or asked.text == record.text:
        return record, remarks
    text, _ = split_echo(asked.text)
    if not text:
        return record, ["echo"]
    draft, cleaning = cleaned(caller, Draft(text=asked.text), record.kind, text)
    text = draft.text
    remarks += cleaning
    quote = mask_secrets(asked.quote) if asked.quote and turn else None
    if quote and not says_no_more(text, quote):
        text = quote
        remarks.append("quote_as_text")
    is_private = (
        is_sensitive(text) or is_sensitive(quote or "") or (turn and was_marked_sensitive(turn))
    )
    # A reworded profile item keeps its origin: as a guess it would drop out of every briefing.
    keeps_origin = record.layer == "profile" and record.origin != "owner"
    unquoted_origin = record.origin if keeps_origin else "inferred"
    return replace(
        record,
        text=text,
        quote=quote,
        origin="user_stated" if quote else unquoted_origin,
        derived_from=(turn.id,) if turn else () if record.quote else record.derived_from,
        confidence=1.0 if quote else min(record.confidence, _UNQUOTED_CONFIDENCE),
        sensitivity="sensitive" if is_private else record.sensitivity,
    ), remarks


def _propose_beside(
    change: Change,
    record: Record,
    wanted: Record,
    action: Action | None,
    verdict: Verdict,
    embedding: Embedding | None,
) -> Written:
    """Make the change a record of its own, so that the original stays as it was."""
    caller = change.caller
    details = dict(record.details) | ({decisions.ASKED_ACTION: action} if action else {})
    for earlier in change.records.where("supersedes = ? AND held", record.id):
        same = (earlier.text, earlier.expires_at, earlier.details)
        if verdict.held and same == (wanted.text, wanted.expires_at, details):
            if earlier.status == "rejected":
                return Written(earlier, "duplicate", remarks=["rejected_before"])
            if earlier.source == caller.name and earlier.status_at(change.now) == "proposed":
                return Written(earlier, "duplicate", verdict.held_because)
    origin = "inferred" if wanted.origin == "owner" else wanted.origin
    proposal = Record(
        **{name: getattr(wanted, name) for name in (*_REVISED, *_INHERITED) if name != "origin"},
        id=new_id(),
        origin=origin,
        source=caller.name,
        project=caller.project if wanted.sensitivity != record.sensitivity else record.project,
        created_at=change.now,
        occurred_at=change.now,
        conversation=caller.viewer.conversation,
        supersedes=record.id,
        details=details if verdict.held else record.details,
        status="proposed",
        held=verdict.held,
        lapses_at=change.now + UNREVIEWED_LIFETIME if verdict.lapses else None,
    )
    proposal = change.add(proposal, embedding)
    if verdict.held:
        return Written(proposal, "created", verdict.held_because)
    conflicts.supersede(change, [record], proposal)
    if action is not None:
        proposal = change.move(proposal, action)
    return Written(proposal, "updated", replaced=[record])
