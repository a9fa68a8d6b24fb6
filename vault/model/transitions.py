"""Who may move a record from which status to which. Nothing else decides this."""

from typing import Literal, NamedTuple

from vault.model.errors import VaultError
from vault.model.record import LIVE_STATUSES, STATUSES, RecordView, Status

Party = Literal["owner", "agent", "import", "vault"]
Action = Literal[
    "confirm", "reject", "revoke", "complete", "reopen", "supersede", "expire",
    "reaffirm", "restore", "reinstate", "hide", "request_forget", "keep", "undo", "erase",
    "retain",
]  # fmt: skip


class Transition(NamedTuple):
    parties: tuple[Party, ...]
    sources: tuple[Status, ...]
    target: Status | None
    """None where the status stays, or returns to what it was before."""


_STATE: tuple[Status, ...] = ("proposed", "confirmed")
_ENDED: tuple[Status, ...] = ("completed", "superseded", "expired", "revoked", "rejected")
_ANY = tuple(status for status in STATUSES if status != "deleted")

TRANSITIONS: dict[Action, Transition] = {
    "confirm": Transition(("owner",), ("proposed",), "confirmed"),
    "reject": Transition(("owner",), ("proposed",), "rejected"),
    "revoke": Transition(("owner", "agent"), _STATE, "revoked"),
    "complete": Transition(("owner", "agent", "import"), _STATE, "completed"),
    "reopen": Transition(("agent",), ("completed",), "proposed"),
    "supersede": Transition(("owner", "agent", "import", "vault"), LIVE_STATUSES, "superseded"),
    "expire": Transition(("owner", "agent", "vault"), LIVE_STATUSES, "expired"),
    "reaffirm": Transition(("agent",), ("proposed",), None),
    "restore": Transition(("owner",), _ENDED, "confirmed"),
    "reinstate": Transition(("owner",), _ENDED, None),
    "hide": Transition(("owner", "agent", "vault"), _ANY, None),
    "request_forget": Transition(("agent", "import", "vault"), _ANY, None),
    "keep": Transition(("owner",), _ANY, None),
    "retain": Transition(("owner",), _ANY, None),
    "undo": Transition(("owner",), _ANY, None),
    "erase": Transition(("owner", "agent", "vault"), _ANY, "deleted"),
}


def require_transition(record: RecordView, action: Action, party: Party, now: int) -> Transition:
    transition = TRANSITIONS[action]
    if party not in transition.parties:
        raise VaultError(
            "forbidden", f"Only the owner can {action} a record. Ask them to, in memvault."
        )
    status = record.status_at(now)
    if status not in transition.sources:
        raise VaultError(
            "invalid",
            f"Cannot {action} {record.id}: it is {status}, "
            f"not {' or '.join(transition.sources)}. {_next_step(record, status)}",
        )
    return transition


def _next_step(record: RecordView, status: Status) -> str:
    if record.superseded_by:
        return f"Its newer version is {record.superseded_by}."
    if status in _ENDED:
        return "The owner can bring it back with `memvault restore`."
    return "To remove it, use forget, or revoke for a confirmed record."
