"""The one way in for new text, from every door.

Validate, screen for secrets, apply the trust rule, resolve conflicts, and hand the record to the
transaction, which commits it with its ledger event and indexes it.
"""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Literal

from vault.model.briefing import split_echo
from vault.model.draft import Draft, screen, validate
from vault.model.errors import VaultError
from vault.model.quotes import says_no_more
from vault.model.record import LAYER_OF, Attachment, Kind, Origin, Record
from vault.model.scope import default_scope
from vault.model.sensitivity import is_sensitive
from vault.model.times import DAY
from vault.model.trust import POLICY_VERSION, UNREVIEWED_LIFETIME, Claim, Verdict, judge
from vault.recall.index import Embedding
from vault.service import conflicts
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.evidence import find_quoted_turn
from vault.store.reader import Reader

Outcome = Literal["created", "updated", "duplicate"]
Remark = Literal["masked", "echo", "rejected_before", "quote_unverified", "quote_as_text"]


@dataclass
class Written:
    record: Record
    outcome: Outcome
    held_because: str | None = None
    replaced: list[Record] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def write(
    change: Change,
    caller: Caller,
    draft: Draft,
    *,
    embedding: Embedding | None = None,
    quoted_turn: Record | None = None,
) -> Written:
    """Store one draft. `quoted_turn` is the turn that holds `draft.quote`, if already known."""
    caller.require_write()
    validate(draft)
    with change.acting_as(caller):
        with change.seen_by(caller.reach) as visible:
            own_words, cited = split_echo(draft.text)
            if not own_words:
                return _echo(visible, cited)
            named = visible.get(draft.replaces) if draft.replaces is not None else None
            kind = draft.kind or (named.kind if named else "fact")
            clean, remarks = _cleaned(caller, draft, kind, own_words)
            clean = _with_evidence(visible, change.now, clean, kind, quoted_turn, remarks)
            record = _compose(change, caller, clean, kind, named)
            holders = conflicts.key_holders(visible, caller, record)
        written = _resolve(
            change, caller, clean, record, named, holders,
            embedding if record.text == draft.text else None,
        )  # fmt: skip
    written.remarks += remarks
    return written


def claim_for(
    change: Change, caller: Caller, record: Record, changes: list[Record], *, quoted: bool
) -> Claim:
    is_proposal = not caller.is_owner and conflicts.is_state(record)
    return Claim(
        party=caller.party,
        kind=record.kind,
        origin=record.origin,
        sensitive=record.sensitivity == "sensitive",
        quoted=quoted and caller.party == "agent",
        changes=tuple(changes),
        owner_forgot=is_proposal and conflicts.owner_forgot(change, record),
        strict_review=change.vault.settings.review == "strict",
    )


def count_proposal(change: Change, caller: Caller) -> None:
    if caller.party != "agent":
        return
    (total,) = change.connection.execute(
        "INSERT INTO proposal_counts VALUES (?, ?, 1) ON CONFLICT DO UPDATE "
        "SET total = iif(day = excluded.day, total + 1, 1), day = excluded.day RETURNING total",
        (caller.name, change.now // DAY),
    ).fetchall()[0]
    limit = change.vault.settings.daily_proposals
    if total > limit:
        raise VaultError(
            "rate_limited",
            f"Nothing was stored: the limit is {limit:,} proposals a day for an agent. Try again "
            "after midnight UTC, or ask the owner to raise `daily_proposals`.",
        )


def _echo(visible: Reader, cited: list[str]) -> Written:
    for prefix in cited[:20]:
        for record in visible.where("id >= ? AND id < ? LIMIT 1", prefix, prefix + "~"):
            return Written(record, "duplicate", remarks=["echo"])
    raise VaultError(
        "invalid",
        "Nothing was stored: that is an echo of a briefing. Save only what is new.",
        "echo",
    )


def _cleaned(caller: Caller, draft: Draft, kind: Kind, text: str) -> tuple[Draft, list[Remark]]:
    is_history = LAYER_OF[kind] in ("episode", "working")
    clean = screen(replace(draft, text=text), mask=is_history or caller.party == "import")
    remarks: list[Remark] = []
    if text != draft.text:
        remarks.append("echo")
    if clean.text != text:
        remarks.append("masked")
    return clean, remarks


def _with_evidence(
    visible: Reader, now: int, draft: Draft, kind: Kind, turn: Record | None, remarks: list[Remark]
) -> Draft:
    """Keep the quote only if it is verified, and name sources only by their whole ids."""
    sources = [visible.get(each) for each in draft.derived_from]
    quote, text = draft.quote, draft.text
    if quote is not None and LAYER_OF[kind] not in ("episode", "working"):
        turn = turn or find_quoted_turn(visible, quote, now)
        if turn is None:
            quote = None
            remarks.append("quote_unverified")
        else:
            sources.append(turn)
            if not says_no_more(text, quote):
                text = quote
                remarks.append("quote_as_text")
    elif quote is None and not sources:
        return draft
    else:
        quote = None
    return replace(
        draft,
        text=text,
        quote=quote,
        derived_from=tuple(dict.fromkeys(each.id for each in sources)),
    )


def _compose(
    change: Change, caller: Caller, draft: Draft, kind: Kind, named: Record | None
) -> Record:
    sensitivity = draft.sensitivity or (named.sensitivity if named else "personal")
    owner_decided = caller.is_owner and draft.sensitivity is not None
    if not owner_decided and (is_sensitive(draft.text) or is_sensitive(draft.quote or "")):
        sensitivity = "sensitive"
    if draft.scope is None and named is not None:
        project = named.project
    else:
        scope = draft.scope or default_scope(kind, f"{draft.text} {draft.quote or ''}")
        project = caller.project if scope == "project" else None
    if kind == "scratch" or (sensitivity == "sensitive" and not caller.is_owner):
        project = caller.project
    same_scope = named is not None and named.project == project
    return Record(
        id=new_id(),
        text=draft.text,
        kind=kind,
        origin=_origin(caller, draft),
        source=caller.name,
        created_at=change.now,
        occurred_at=change.now if draft.occurred_at is None else draft.occurred_at,
        policy_version=POLICY_VERSION,
        project=project,
        key=draft.key or (named.key if named and same_scope else None),
        confidence=_confidence(caller, draft),
        sensitivity=sensitivity,
        tags=draft.tags or (named.tags if named else ()),
        speaker=draft.speaker,
        conversation=draft.conversation
        or (
            None
            if caller.is_owner and kind not in ("turn", "scratch")
            else caller.viewer.conversation
        ),
        expires_at=draft.expires_at,
        quote=draft.quote,
        derived_from=draft.derived_from,
        attachments=tuple(
            Attachment(name, len(content), hashlib.sha256(content).hexdigest())
            for name, content in draft.files
        ),
        for_agent=draft.for_agent or (named.for_agent if named else None),
        isolated=caller.grant.isolated or (named is not None and named.isolated),
        batch=draft.batch,
        details=draft.details,
        status="proposed",
    )


def _origin(caller: Caller, draft: Draft) -> Origin:
    if caller.is_owner:
        return "owner"
    if caller.party == "import":
        return "imported"
    if draft.origin in ("owner", "imported"):
        raise VaultError(
            "forbidden", "Only the vault sets that origin. Use inferred, user_stated or tool."
        )
    return "user_stated" if draft.quote else draft.origin


def _confidence(caller: Caller, draft: Draft) -> float:
    if draft.confidence is not None:
        return draft.confidence
    if caller.is_owner or draft.quote or draft.kind == "turn":
        return 1.0
    return 0.8 if draft.origin == "user_stated" or caller.party == "import" else 0.6


def _resolve(
    change: Change,
    caller: Caller,
    draft: Draft,
    record: Record,
    named: Record | None,
    holders: list[Record],
    embedding: Embedding | None,
) -> Written:
    is_proposal = conflicts.is_state(record) and not caller.is_owner
    if is_proposal and (rejected := conflicts.find_rejected(change, caller, record)):
        return Written(rejected, "duplicate", remarks=["rejected_before"])

    twin = conflicts.find_duplicate(change, caller, record, timed=draft.occurred_at is not None)
    if twin is not None and named is not None and named.superseded_by == twin.id:
        return Written(twin, "duplicate")
    if named is not None:
        conflicts.require_replaceable(caller, named, record, change.now)
    old = list({each.id: each for each in ([named] if named else []) + holders}.values())
    verdict = judge(claim_for(change, caller, record, old, quoted=record.quote is not None))
    if draft.hold_because and conflicts.is_state(record):
        verdict = Verdict("proposed", draft.hold_because, verdict.lapses)

    if twin is not None:
        if not _adds_to(twin, record, draft, verdict, old):
            return _repeat(change, caller, twin, record, verdict)
        if twin.id not in {each.id for each in old} and _may_take_over(caller, twin, verdict):
            old.append(twin)
            record = replace(record, key=record.key or twin.key, tags=record.tags or twin.tags)
            if not twin.held and not verdict.held:
                quoted = record.quote is not None
                verdict = judge(claim_for(change, caller, record, old, quoted=quoted))

    if caller.is_owner and any(each.layer == "policy" for each in (record, *old)):
        caller.require_gate("Writing a rule")
    if is_proposal and draft.counts_toward_limit:
        count_proposal(change, caller)
    return _store(change, caller, draft, record, verdict, old, embedding)


def _adds_to(twin: Record, new: Record, draft: Draft, verdict: Verdict, old: list[Record]) -> bool:
    """Whether a write with the same text as `twin` still changes something."""
    return (
        (twin.held and not verdict.held and verdict.status == "proposed")
        or (draft.expires_at is not None and draft.expires_at != twin.expires_at)
        or (draft.sensitivity is not None and new.sensitivity != twin.sensitivity)
        or any(each.id not in (twin.id, twin.supersedes if twin.held else None) for each in old)
    )


def _may_take_over(caller: Caller, twin: Record, verdict: Verdict) -> bool:
    if not conflicts.is_state(twin):
        return conflicts.may_rewrite_history(caller, twin)
    return not (twin.held and verdict.held)


def _repeat(change: Change, caller: Caller, twin: Record, new: Record, verdict: Verdict) -> Written:
    """Saying it again makes no record, but may make the one there more trusted."""
    if twin.status != "proposed":
        return Written(twin, "duplicate")
    if caller.is_owner and not (twin.held and twin.supersedes):
        if twin.held or twin.layer == "policy":
            caller.require_gate("Confirming a held record or a rule")
        return Written(change.move(twin, "confirm"), "duplicate")
    now_stated = new.origin == "user_stated" and twin.origin != "user_stated"
    if not (twin.held or verdict.held) and (now_stated or (new.quote and not twin.quote)):
        twin = change.revise(
            twin,
            origin=new.origin,
            quote=new.quote,
            confidence=max(new.confidence, twin.confidence),
            derived_from=tuple(dict.fromkeys(twin.derived_from + new.derived_from)),
        )
        if twin.lapses_at is not None:
            twin = change.move(twin, "reaffirm", lapses_at=None)
    return Written(twin, "duplicate", verdict.held_because if twin.held else None)


def _store(
    change: Change,
    caller: Caller,
    draft: Draft,
    record: Record,
    verdict: Verdict,
    old: list[Record],
    embedding: Embedding | None,
) -> Written:
    lapses_at = change.now + UNREVIEWED_LIFETIME if verdict.lapses else None
    if draft.captured and record.kind == "turn":
        lapses_at = change.now + change.vault.settings.turn_retention_days * DAY
    record = replace(
        record,
        status=verdict.status,
        held=verdict.held,
        confirmed=verdict.status == "confirmed",
        lapses_at=lapses_at,
        supersedes=max(old, key=lambda each: each.confirmed).id if old else None,
    )
    record = change.add(record, embedding, [content for _, content in draft.files])
    replaced = [] if record.held else old
    conflicts.supersede(change, replaced, record)
    for feature in change.vault.features:
        feature.stored(change, caller, record)
    return Written(record, "updated" if replaced else "created", verdict.held_because, replaced)
