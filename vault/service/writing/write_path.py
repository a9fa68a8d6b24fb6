"""The one way in for new words: `decide` reads and returns a plan, and `apply` carries it out.

A draft is composed into a record, vetted by the rules, compared with what is there, and judged by
the trust table. `update.py` does the same for changes to a stored record.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from vault.model.draft import Draft, validate
from vault.model.errors import VaultError
from vault.model.quotes import says_no_more
from vault.model.record import MAY_REPLACE, STATE_KINDS, Attachment, Kind, Origin, Record
from vault.model.scope import default_scope
from vault.model.times import DAY
from vault.model.transitions import Action
from vault.model.triggers import Trigger
from vault.model.trust import POLICY_VERSION, UNREVIEWED_LIFETIME, Verdict, judge
from vault.service.caller import Caller
from vault.service.change import Change, new_id
from vault.service.writing import conflicts
from vault.service.writing.plan import (
    UNPREPARED,
    Outcome,
    Plan,
    Prepared,
    Remark,
    apply,
    differences,
)
from vault.service.writing.rules import claim_for, find_quoted_turn, vet, was_marked_sensitive
from vault.service.writing.triggers import inherit_trigger, with_trigger


def write(
    change: Change,
    caller: Caller,
    draft: Draft,
    *,
    prepared: Prepared = UNPREPARED,
    quoted_turn: Record | None = None,
) -> Plan:
    """Decide and apply, for a writer that needs a stored record back. Raises if there is none."""
    odds = max([prepared.sensitive_odds, *(clause.sensitive for clause in prepared.clauses)])
    plan = decide(change, caller, draft, quoted_turn, odds)
    if not (plan.is_accepted or plan.record.number):
        cause = {
            "echo": "that is an echo of a briefing. Save only what is new",
            "excluded": "the owner has excluded that project from memory",
            "forgotten": "those words were forgotten",
        }[plan.outcome]
        raise VaultError("invalid", f"Nothing was stored: {cause}.", plan.outcome)
    return apply(change, caller, plan, prepared)


def decide(
    change: Change,
    caller: Caller,
    draft: Draft,
    quoted_turn: Record | None = None,
    sensitive_odds: float = 0,
) -> Plan:
    """Changes nothing. `quoted_turn` is the turn that holds `draft.quote`, if already known."""
    caller.require_write()
    validate(draft)
    visible = change.records.seen_by(caller.reach)
    named = visible.get(draft.replaces) if draft.replaces is not None else None
    kind = draft.kind or (named.kind if named else _default_kind(draft))
    sources = [visible.get(source) for source in draft.derived_from]
    wants_quote = draft.quote is not None and kind in STATE_KINDS
    turn = None
    if wants_quote:
        turn = quoted_turn or find_quoted_turn(visible, draft.quote, change.now)
    if named is not None and not draft.files:
        files = [(f.name, visible.attachment(named, f.sha256)) for f in named.attachments]
        draft = replace(draft, files=tuple(files))
    record = _compose(change, caller, draft, kind, named, sources, turn)
    if named is not None and caller.is_owner:
        record = inherit_trigger(caller, record, [named])
    record = with_trigger(caller, record, draft.trigger)
    is_classified = caller.is_owner and bool(draft.sensitivity)
    vetted = vet(change, caller, record, is_classified=is_classified, sensitive_odds=sensitive_odds)
    if not vetted.is_accepted:
        return vetted
    record = vetted.record
    if record.sensitivity == "sensitive" and not caller.is_owner:
        record = replace(record, project=caller.project)
    if named and not named.superseded_by and conflicts.was_just_ended(change, caller, named):
        named = None
    plan = resolve(change, caller, draft, record, named)
    remarks: list[Remark] = [*vetted.remarks]
    if wants_quote and turn is None:
        remarks.append("quote_unverified")
    elif wants_quote and not says_no_more(record.text, plan.content.get("quote", record.quote)):
        remarks.append("beyond_quote")
    return replace(plan, remarks=remarks) if remarks else plan


def resolve(
    change: Change, caller: Caller, draft: Draft, record: Record, named: Record | None
) -> Plan:
    """Compare a vetted record with those that are there: is it new, a repeat or a replacement?"""
    holders = conflicts.key_holders(change.records.seen_by(caller.reach), caller, record)
    extracted = conflicts.find_extracted(change, caller, record, named)
    if extracted and (plan := _reword(change, caller, draft, extracted, record, named, holders)):
        return plan

    is_proposal = record.is_state and not caller.is_owner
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
        return Plan("duplicate", twin)
    if named is not None:
        conflicts.require_replaceable(caller, named, record, change.now)
    later = None
    if draft.occurred_at is not None and named is None:
        later = conflicts.later_value(holders, record, change.now)
    old = [] if later else _distinct(named, *holders)
    verdict = judge(claim_for(change, caller, record, old))
    if draft.hold_because and record.is_state:
        verdict = Verdict("proposed", draft.hold_because, verdict.lapses)

    if twin is not None:
        if not _adds_to(twin, record, draft, verdict, old):
            return _repeat(caller, twin, record, verdict)
        if twin not in old and _may_take_over(caller, twin, verdict):
            old.append(twin)
            record = replace(record, key=record.key or twin.key, tags=record.tags or twin.tags)
            if not twin.held and not verdict.held:
                verdict = judge(claim_for(change, caller, record, old))
    if caller.is_owner and any(rule.layer == "policy" for rule in (record, *old)):
        caller.require_gate("Writing a rule")

    if not (caller.is_owner and named):
        record = inherit_trigger(caller, record, old)
    record = with_standing(record, verdict, old, change.now)
    if draft.captured and record.kind == "turn":
        retention = change.vault.settings.turn_retention_days * DAY
        record = replace(record, lapses_at=change.now + retention)
    if later and not verdict.held:
        record = replace(
            record, status="superseded", superseded_by=later.id, ended_at=later.occurred_at
        )
    replaced = [] if verdict.held else old
    return Plan(
        "updated" if replaced else "created",
        record,
        replaced=replaced,
        files=[content for _, content in draft.files],
        is_counted=is_proposal and draft.counts_toward_limit,
        held_because=verdict.held_because,
    )


def with_standing(record: Record, verdict: Verdict, old: Sequence[Record], now: int) -> Record:
    """A new record with the standing that the trust table gave it, as the successor of `old`."""
    # What the earlier wording put in doubt stays in doubt.
    doubted = {linked for earlier in old for linked in earlier.may_replace}
    if doubted := doubted - {earlier.id for earlier in old}:
        record = replace(record, details={**record.details, MAY_REPLACE: sorted(doubted)})
    return replace(
        record,
        status=verdict.status,
        held=verdict.held,
        confirmed=verdict.status == "confirmed",
        lapses_at=now + UNREVIEWED_LIFETIME if verdict.lapses else None,
        supersedes=max(old, key=lambda earlier: earlier.confirmed).id if old else None,
    )


def _compose(
    change: Change,
    caller: Caller,
    draft: Draft,
    kind: Kind,
    named: Record | None,
    sources: list[Record],
    turn: Record | None,
) -> Record:
    """Fill in a draft's defaults, from its writer and from the record that it replaces."""
    quote = draft.quote if turn else None
    if draft.scope is None and named is not None:
        project = named.project
    else:
        scope = draft.scope or default_scope(kind, f"{draft.text} {quote or ''}")
        project = caller.project if scope == "project" or kind == "scratch" else None
    sensitivity = draft.sensitivity or (named.sensitivity if named else "personal")
    origin = _origin(caller, draft, quote)
    confidence = draft.confidence
    if confidence is None:
        is_certain = caller.is_owner or kind == "turn" or says_no_more(draft.text, quote)
        confidence = 1.0 if is_certain else 0.8 if origin in ("user_stated", "imported") else 0.6
    # Each command of the owner's is a connection of its own, which is no conversation.
    in_conversation = caller.party == "agent" or kind in ("turn", "scratch")
    is_group_chat = kind == "turn" and caller.viewer.shared
    return Record(
        id=new_id(),
        text=draft.text,
        kind=kind,
        origin=origin,
        source=caller.name,
        created_at=change.now,
        occurred_at=change.now if draft.occurred_at is None else draft.occurred_at,
        policy_version=POLICY_VERSION,
        project=project,
        key=draft.key or (named.key if named and named.project == project else None),
        confidence=confidence,
        sensitivity="sensitive" if turn and was_marked_sensitive(turn) else sensitivity,
        tags=draft.tags or (named.tags if named else ()),
        speaker=draft.speaker,
        conversation=draft.conversation
        or (caller.viewer.conversation if in_conversation else None),
        expires_at=draft.expires_at,
        quote=quote,
        derived_from=tuple(source.id for source in _distinct(*sources, turn)),
        attachments=tuple(
            Attachment(name, len(content), hashlib.sha256(content).hexdigest())
            for name, content in draft.files
        ),
        for_agent=draft.for_agent or (named.for_agent if named else None),
        isolated=caller.grant.isolated or (named is not None and named.isolated),
        batch=draft.batch,
        details={"audience": "shared"} if is_group_chat else draft.details,
        status="proposed",
    )


def _default_kind(draft: Draft) -> Kind:
    return "instruction" if draft.trigger.on_path or draft.trigger.on_command else "fact"


def _origin(caller: Caller, draft: Draft, quote: str | None) -> Origin:
    if caller.is_owner:
        return "owner"
    if caller.party == "import":
        return "imported"
    if draft.origin in ("owner", "imported"):
        raise VaultError(
            "forbidden", "Only the vault sets that origin. Use inferred, user_stated or tool."
        )
    # What came from a tool is not the user's because they said "ok" to it.
    if quote is None or (draft.origin == "tool" and not says_no_more(draft.text, quote)):
        return draft.origin
    return "user_stated"


def _reword(
    change: Change,
    caller: Caller,
    draft: Draft,
    extracted: Record,
    record: Record,
    named: Record | None,
    holders: list[Record],
) -> Plan | None:
    """Triage saved these words before the agent did. They stay one record, on the agent's terms."""
    if record.quote is None or says_no_more(record.text, extracted.quote):
        record = replace(record, quote=extracted.quote, origin=extracted.origin)
    others = [other for other in _distinct(named, *holders) if other.id != extracted.id]
    old = [other for other in others if other.superseded_by != extracted.id]
    if judge(claim_for(change, caller, record, old)).held or draft.files:
        return None
    for other in old:
        conflicts.require_replaceable(caller, other, record, change.now)
    names = ["key", "tags", "expires_at", "for_agent"]
    if record.stated or not conflicts.replaces_confirmed(change, extracted):
        names += ["text", "quote"]
    content = {name: new for name, new in differences(extracted, record, names).items() if new}
    if draft.kind or draft.scope or draft.key or draft.replaces:
        content |= differences(extracted, record, ["kind", "project"])
    if extracted.sensitivity == "sensitive":
        content.pop("project", None)
    else:
        content |= differences(extracted, record, ["sensitivity"])
    if old and extracted.supersedes is None:
        content["supersedes"] = old[0].id
    outcome: Outcome = "updated" if others else "created" if content else "duplicate"
    return Plan(outcome, extracted, content, replaced=old)


def _adds_to(twin: Record, new: Record, draft: Draft, verdict: Verdict, old: list[Record]) -> bool:
    """Whether a write with the same text as `twin` still changes something."""
    return (
        (twin.held and not verdict.held and verdict.status == "proposed")
        or (new.key is not None and twin.key is None)
        or Trigger.in_details(new.details) not in (None, Trigger.in_details(twin.details))
        or (draft.expires_at is not None and draft.expires_at != twin.expires_at)
        or (draft.sensitivity is not None and new.sensitivity != twin.sensitivity)
        or any(other.id not in (twin.id, twin.supersedes if twin.held else None) for other in old)
    )


def _may_take_over(caller: Caller, twin: Record, verdict: Verdict) -> bool:
    if not twin.is_state:
        return conflicts.may_rewrite_history(caller, twin)
    return not (twin.held and verdict.held)


def _repeat(caller: Caller, twin: Record, new: Record, verdict: Verdict) -> Plan:
    """A repeat makes no record, but may make the one that is there more trusted."""
    if twin.status != "proposed":
        return Plan("duplicate", twin)
    if caller.is_owner and not (twin.held and twin.supersedes):
        if twin.held or twin.layer == "policy":
            caller.require_gate("Confirming a held record or a rule")
        return Plan("duplicate", twin, actions=["confirm"])
    now_said = new.origin == "user_stated" and twin.origin != "user_stated"
    better_quote = new.quote and (not twin.quote or (new.stated and not twin.stated))
    # The quote may say more than the text, and be more private than the record.
    may_lend = not (twin.held or verdict.held) and new.sensitivity == twin.sensitivity
    if not (may_lend and (now_said or better_quote)):
        return Plan("duplicate", twin, held_because=verdict.held_because if twin.held else None)
    content = {
        "origin": new.origin,
        "quote": new.quote,
        "confidence": max(new.confidence, twin.confidence),
        "derived_from": tuple(dict.fromkeys(twin.derived_from + new.derived_from)),
    }
    actions: list[Action] = [] if twin.lapses_at is None else ["reaffirm"]
    return Plan("duplicate", twin, content, actions)


def _distinct(*records: Record | None) -> list[Record]:
    return list({record.id: record for record in records if record}.values())
