"""The trust table: what becomes of a write, given who made it and what it would change."""

from dataclasses import dataclass
from typing import NamedTuple

from vault.model.record import LAYER_OF, STATE_KINDS, Kind, Origin, Record, RecordView, Status
from vault.model.times import DAY
from vault.model.transitions import Party

POLICY_VERSION = 1
"""Stored with each record. Raise it whenever `judge` would decide a case differently."""

UNREVIEWED_LIFETIME = 30 * DAY


@dataclass(frozen=True, kw_only=True)
class Claim:
    party: Party
    kind: Kind
    origin: Origin
    sensitive: bool = False
    quoted: bool = False
    changes: tuple[Record, ...] = ()
    owner_forgot: bool = False
    strict_review: bool = False


class Verdict(NamedTuple):
    status: Status
    held_because: str | None = None
    lapses: bool = False

    @property
    def held(self) -> bool:
        return self.held_because is not None


def judge(claim: Claim) -> Verdict:
    layer = LAYER_OF[claim.kind]
    if claim.kind not in STATE_KINDS:
        return Verdict("recorded")
    if claim.party == "owner":
        return Verdict("confirmed")
    reason = _reason_to_hold(claim)
    guessed_profile = layer == "profile" and claim.origin == "inferred"
    lapses = (reason is not None or guessed_profile) and claim.origin != "user_stated"
    return Verdict("proposed", reason, lapses)


def _reason_to_hold(claim: Claim) -> str | None:
    layer = LAYER_OF[claim.kind]
    if claim.strict_review:
        return "the owner reviews every proposal"
    if claim.owner_forgot:
        return "only the owner can let this one in"
    if claim.kind == "approval":
        return "only the owner can approve"
    if any(record.layer == "policy" for record in claim.changes):
        return "it changes a rule"
    if claim.quoted:
        return None
    if layer == "policy":
        return "it is a rule"
    if claim.sensitive:
        return "it is sensitive"
    if layer == "profile" and claim.origin == "tool":
        return "it describes the user but came from a tool"
    if any(record.confirmed for record in claim.changes):
        return "it changes something that the owner confirmed"
    return None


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
