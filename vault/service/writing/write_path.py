"""The one way in for new text, from every door.

Validate, screen for secrets, apply the trust rule, resolve conflicts, and hand the record to the
transaction, which commits it with its ledger event and indexes it.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from vault.model.briefing import split_echo
from vault.model.draft import Draft, validate
from vault.model.errors import VaultError
from vault.model.record import Record
from vault.model.times import DAY
from vault.model.trust import UNREVIEWED_LIFETIME, Claim, Verdict, judge
from vault.recall.index import Embedding
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.writing import conflicts
from vault.service.writing.composing import Remark, cleaned, compose, with_evidence
from vault.store.reader import Reader

Outcome = Literal["created", "updated", "duplicate"]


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
            clean, remarks = cleaned(caller, draft, kind, own_words)
            clean = with_evidence(visible, change.now, clean, kind, quoted_turn, remarks)
            record = compose(change, caller, clean, kind, named)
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
    is_proposal = not caller.is_owner and record.is_state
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


def _resolve(
    change: Change,
    caller: Caller,
    draft: Draft,
    record: Record,
    named: Record | None,
    holders: list[Record],
    embedding: Embedding | None,
) -> Written:
    is_proposal = record.is_state and not caller.is_owner
    if is_proposal and (rejected := conflicts.find_rejected(change, caller, record)):
        return Written(rejected, "duplicate", remarks=["rejected_before"])

    if (reading := conflicts.earlier_reading(change, caller, record)) is not None:
        others = [each for each in (named, *holders) if each and each.id != reading.id]
        if refined := _refine(change, caller, draft, reading, record, others, embedding):
            return refined

    # An agent that merely repeats a global record needs no copy of it in its project.
    terms = (draft.scope, draft.key, draft.replaces, draft.expires_at, draft.sensitivity)
    twin = conflicts.find_duplicate(
        change,
        caller,
        record,
        timed=draft.occurred_at is not None,
        or_global=is_proposal and caller.party == "agent" and not any(terms),
    )
    if twin is not None and named is not None and named.superseded_by == twin.id:
        return Written(twin, "duplicate")
    if named is not None:
        conflicts.require_replaceable(caller, named, record, change.now)
    old = list({each.id: each for each in ([named] if named else []) + holders}.values())
    verdict = judge(claim_for(change, caller, record, old, quoted=record.quote is not None))
    if draft.hold_because and record.is_state:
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


def _refine(
    change: Change,
    caller: Caller,
    draft: Draft,
    reading: Record,
    record: Record,
    others: list[Record],
    embedding: Embedding | None,
) -> Written | None:
    """Triage kept this sentence before the agent did. It stays one record, on the agent's terms."""
    names = ["text", "key", "tags", "expires_at", "sensitivity", "for_agent"]
    if draft.kind or draft.scope or draft.key or draft.replaces:
        names += ["kind", "project"]
    content = {
        name: value
        for name in names
        if (value := getattr(record, name)) != getattr(reading, name)
        and (value or name == "project")
    }
    if reading.sensitivity == "sensitive":
        content = {k: v for k, v in content.items() if k not in ("sensitivity", "project")}
    old = list({each.id: each for each in others if each.superseded_by != reading.id}.values())
    if judge(claim_for(change, caller, record, old, quoted=True)).held or draft.files:
        return None
    for each in old:
        conflicts.require_replaceable(caller, each, record, change.now)
    if old and reading.supersedes is None:
        content["supersedes"] = old[0].id
    if content:
        reading = change.revise(reading, embedding if "text" in content else None, **content)
    conflicts.supersede(change, old, reading)
    if others:
        return Written(reading, "updated", replaced=others)
    return Written(reading, "created" if content else "duplicate")


def _adds_to(twin: Record, new: Record, draft: Draft, verdict: Verdict, old: list[Record]) -> bool:
    """Whether a write with the same text as `twin` still changes something."""
    return (
        (twin.held and not verdict.held and verdict.status == "proposed")
        or (new.key is not None and twin.key is None)
        or (draft.expires_at is not None and draft.expires_at != twin.expires_at)
        or (draft.sensitivity is not None and new.sensitivity != twin.sensitivity)
        or any(each.id not in (twin.id, twin.supersedes if twin.held else None) for each in old)
    )


def _may_take_over(caller: Caller, twin: Record, verdict: Verdict) -> bool:
    if not twin.is_state:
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
    # The quote may say more than the text, and be more private than the record.
    may_lend = not (twin.held or verdict.held) and new.sensitivity == twin.sensitivity
    if may_lend and (now_stated or (new.quote and not twin.quote)):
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
    change.vault.record_admitted(change, caller, record)
    return Written(record, "updated" if replaced else "created", verdict.held_because, replaced)
