"""Changes to a stored record: its text, expiry or status, as far as the writer is trusted."""

from dataclasses import dataclass, replace

from vault.model.errors import VaultError
from vault.model.quotes import says_no_more
from vault.model.record import CONTENT_FIELDS, Record, Status
from vault.model.text import require_text
from vault.model.transitions import Action, require_transition
from vault.model.trust import Evidence, Verdict, judge
from vault.model.word_overlap import could_end
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.writing import conflicts
from vault.service.writing.plan import Plan, Remark, apply, differences
from vault.service.writing.rules import claim_for, find_quoted_turn, vet, was_marked_sensitive
from vault.service.writing.write_path import with_standing

ASKED_ACTION = "asked_action"
"""In the `details` of a held proposal that asks to end a record rather than to reword it."""

_UNSTATED_CONFIDENCE = 0.8
_ACTIONS: dict[Status | None, Action] = {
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
    counts_toward_limit: bool = True

    def __post_init__(self) -> None:
        if self.text is None and self.status is None and self.expires_at is None:
            raise VaultError("invalid", "Nothing to change. Give `text`, `status` or `expires_at`.")
        if self.status is not None and self.status not in _ACTIONS:
            raise VaultError(
                "invalid",
                "`status` can be completed, revoked or expired. To replace a record, use remember "
                "with `replaces`; to remove it, use forget.",
            )
        for name, words in (("text", self.text), ("quote", self.quote)):
            if words is not None:
                require_text(words, name)

    @property
    def action(self) -> Action | None:
        return _ACTIONS.get(self.status)


def apply_update(
    change: Change, caller: Caller, asked: Update, quoted_turn: Record | None = None
) -> Plan:
    return apply(change, caller, decide_update(change, caller, asked, quoted_turn))


def decide_revision(
    change: Change, caller: Caller, record: Record, wanted: Record, *, is_classified: bool = False
) -> Plan:
    """Plan to revise a record in place, with no regard to trust: for the owner and the vault."""
    vetted = vet(change, caller, wanted, record, is_classified=is_classified)
    if not vetted.is_accepted:
        return vetted
    content = differences(record, vetted.record, CONTENT_FIELDS)
    return Plan("updated" if content else "duplicate", record, content, remarks=vetted.remarks)


def decide_update(
    change: Change, caller: Caller, asked: Update, quoted_turn: Record | None = None
) -> Plan:
    """Plan the update of an agent or an import. Changes nothing."""
    visible = change.records.seen_by(caller.reach)
    record = visible.get(asked.id)
    turn = quoted_turn or find_quoted_turn(visible, asked.quote, change.now)
    if asked.text is not None:
        record = conflicts.extracted_successor(change, caller, record, asked.quote) or record
    has_status = asked.status == record.status_at(change.now) and asked.status != "confirmed"
    action = None if has_status else asked.action
    keeps_text = asked.text in (None, record.text)
    if action in ("revoke", "expire", "complete") and conflicts.was_just_ended(
        change, caller, record
    ):
        action = None
    if action is None and keeps_text and asked.expires_at is None:
        return Plan("duplicate", record)
    _require_allowed(change, caller, record, asked, action)
    if not record.is_state or (keeps_text and not could_end(asked.quote or "", record.text)):
        turn = None

    revision = decide_revision(change, caller, record, _wanted(caller, record, asked, turn))
    if revision.outcome not in ("updated", "duplicate") or not (revision.content or action):
        return revision
    wanted = replace(record, **revision.content)
    claim = claim_for(change, caller, wanted, [record])
    remarks: list[Remark] = [*revision.remarks]
    if asked.quote and turn is None:
        remarks.append("quote_unverified")
    if wanted.text == record.text:
        # Finishing a sensitive task tells no one anything new.
        evidence: Evidence = "stated" if turn and caller.party == "agent" else "none"
        claim = replace(claim, sensitive=False, owner_forgot=False, evidence=evidence)
    elif wanted.quote and not wanted.stated:
        remarks.append("beyond_quote")
    plan = _judged(change, caller, revision, wanted, action, judge(claim))
    return replace(plan, remarks=remarks, is_counted=record.is_state and asked.counts_toward_limit)


def require_completable(record: Record) -> None:
    if record.layer != "project":
        raise VaultError(
            "invalid",
            f"{record.id} is a {record.kind}, which cannot be completed. Revoke or forget it.",
        )


def _require_allowed(
    change: Change, caller: Caller, record: Record, asked: Update, action: Action | None
) -> None:
    require_transition(record, action or "supersede", caller.party, change.now)
    conflicts.require_rewritable(caller, record)
    if record.kind == "approval" and (asked.text is not None or asked.expires_at is not None):
        raise VaultError(
            "invalid", "An approval has fixed terms. Ask for a new one: authorize, with `ask`."
        )
    if action == "complete":
        require_completable(record)
    if action == "reopen":
        visible = change.records.seen_by(caller.reach)
        holders = conflicts.key_holders(visible, caller, record)
        if holders:
            raise VaultError("invalid", f"{holders[0].id} has taken its key. Update that instead.")


def _wanted(caller: Caller, record: Record, asked: Update, turn: Record | None) -> Record:
    """Return the record with the requested changes applied."""
    if asked.expires_at is not None:
        record = replace(record, expires_at=asked.expires_at)
    if asked.text is None or asked.text == record.text:
        return record
    quote = asked.quote if turn else None
    origin = record.origin
    if quote or caller.party == "import":
        origin = "user_stated" if quote else "imported"
    # A reworded profile item keeps its origin: as a guess it would drop out of every briefing.
    elif record.layer != "profile" or origin == "owner":
        origin = "inferred"
    is_stated = says_no_more(asked.text, quote)
    return replace(
        record,
        text=asked.text,
        quote=quote,
        origin=origin,
        derived_from=(turn.id,) if turn else () if record.quote else record.derived_from,
        confidence=1.0 if is_stated else min(record.confidence, _UNSTATED_CONFIDENCE),
        sensitivity="sensitive" if turn and was_marked_sensitive(turn) else record.sensitivity,
    )


def _judged(
    change: Change,
    caller: Caller,
    revision: Plan,
    wanted: Record,
    action: Action | None,
    verdict: Verdict,
) -> Plan:
    """Choose between merging into a twin, revising in place, and a new record beside the old."""
    record, content = revision.record, revision.content
    actions = [action] if action else []
    if "text" in content and not (verdict.held or action):
        twin = conflicts.find_twin(change, caller, wanted)
        if twin is not None:
            takes_key = record.key and not (twin.key or twin.confirmed)
            return Plan(
                "updated", twin, {"key": record.key} if takes_key else {}, replaced=[record]
            )
    # What turns sensitive belongs to its writer and project, so it cannot keep another's place.
    turns_sensitive = "sensitivity" in content and record.is_state
    if not (verdict.held or turns_sensitive or (record.confirmed and content)):
        if wanted.quote and record.lapses_at is not None and record.status == "proposed":
            actions.insert(0, "reaffirm")
        return Plan("updated", record, content, actions)

    if verdict.held and action:
        wanted = replace(wanted, details={**record.details, ASKED_ACTION: action})
    if verdict.held and (earlier := conflicts.find_request(change, caller, record, wanted)):
        if earlier.status == "rejected":
            return Plan("rejected", earlier)
        return Plan("duplicate", earlier, held_because=verdict.held_because)
    proposal = replace(
        wanted,
        id=new_id(),
        number=0,
        origin="inferred" if wanted.origin == "owner" else wanted.origin,
        source=caller.name,
        project=caller.project if turns_sensitive else record.project,
        created_at=change.now,
        occurred_at=change.now,
        conversation=caller.viewer.conversation,
        batch=None,
        parent_revision=None,
        forget_requested=False,
        ended_at=None,
        disputed=False,
        doubted_by=None,
    )
    return Plan(
        "created" if verdict.held else "updated",
        with_standing(proposal, verdict, [record], change.now),
        actions=[] if verdict.held else actions,
        replaced=[] if verdict.held else [record],
        files=[change.records.attachment(record, file.sha256) for file in record.attachments],
        held_because=verdict.held_because,
    )
