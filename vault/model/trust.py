"""The trust table: what becomes of a write, given who made it and what it would change."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from vault.model.record import LAYER_OF, STATE_KINDS, Kind, Origin, Record, RecordView, Status
from vault.model.times import DAY
from vault.model.transitions import Party

POLICY_VERSION = 2
"""Stored with each record. Raise it whenever `judge` would decide a case differently."""

UNREVIEWED_LIFETIME = 30 * DAY

Evidence = Literal["none", "quoted", "related", "stated"]
"""How far a verified quote of the user's supports a write, from least to most.

`quoted` may be a bare "ok". `related` is about the same subject. `stated` says all of it.
"""


@dataclass(frozen=True, kw_only=True)
class Claim:
    party: Party
    kind: Kind
    origin: Origin
    sensitive: bool = False
    evidence: Evidence = "none"
    changes: tuple[Record, ...] = ()
    confined: bool = False
    """The writer's grant covers only some projects."""
    owner_forgot: bool = False
    strict_review: bool = False

    @property
    def is_guess(self) -> bool:
        return LAYER_OF[self.kind] == "profile" and self.origin == "inferred"


class Verdict(NamedTuple):
    status: Status
    held_because: str | None = None
    lapses: bool = False

    @property
    def held(self) -> bool:
        return self.held_because is not None


def judge(claim: Claim) -> Verdict:
    if claim.kind not in STATE_KINDS:
        return Verdict("recorded")
    if claim.party == "owner":
        return Verdict("confirmed")
    reason = _reason_to_hold(claim)
    lapses = (reason is not None or claim.is_guess) and claim.origin != "user_stated"
    return Verdict("proposed", reason, lapses)


def _reason_to_hold(claim: Claim) -> str | None:
    layer = LAYER_OF[claim.kind]
    is_backed = claim.evidence in ("related", "stated")
    if claim.strict_review:
        return "the owner reviews every proposal"
    if claim.owner_forgot:
        return "only the owner can let this one in"
    if claim.kind == "approval":
        return "only the owner can approve"
    if any(old.layer == "policy" and (old.confirmed or not is_backed) for old in claim.changes):
        return "it changes a rule"
    if claim.evidence == "stated":
        return None
    if layer == "policy" and claim.evidence == "none":
        return "it is a rule"
    if claim.sensitive and not is_backed:
        return "it is sensitive"
    if layer == "profile" and claim.origin == "tool":
        return "it describes the user but came from a tool"
    if any(old.confirmed for old in claim.changes):
        return "it changes something that the owner confirmed"
    if not is_backed and any(_outranks(old, claim) for old in claim.changes):
        return "it changes what the user said, without their words as `quote`"
    return None


def _outranks(old: Record, claim: Claim) -> bool:
    """A guess cannot end the user's own statement, nor can one project's agent end it for all."""
    if old.origin != "user_stated":
        return False
    ends_it_elsewhere = claim.confined and old.project is None
    return claim.is_guess or (ends_it_elsewhere and (old.stated or claim.origin != "user_stated"))


def precedence(record: RecordView) -> tuple[bool, bool, bool, bool, int, int]:
    """A sort key: of two records that disagree, the greater one wins."""
    return (
        record.confirmed,
        record.origin in ("owner", "user_stated"),
        record.is_state,
        record.project is not None,
        record.occurred_at,
        record.number,
    )
