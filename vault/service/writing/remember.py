"""`remember`, `remember_many` and an agent's `update`, and telling the writer what came of it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from memvault.types import Written
from vault.model.draft import Draft, validate
from vault.model.errors import VaultError
from vault.model.limits import TEXT_BYTES
from vault.model.presentation import present
from vault.model.secrets import mask_secrets
from vault.model.spoken import spoken_text
from vault.model.text import require_label
from vault.protocol.memory import Ids
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.look_alikes import look_alikes
from vault.service.vault import Vault
from vault.service.writing.plan import UNPREPARED, Plan, Prepared, Remark, apply
from vault.service.writing.rules import RECENT
from vault.service.writing.update import Update, decide_update
from vault.service.writing.write_path import write
from vault.store import admission
from vault.triage import Clause, sensitivity, spot

Reply = TypeVar("Reply")

# The two models are most of a save's time, so triage runs beside the embedder.
_BESIDE = ThreadPoolExecutor(thread_name_prefix="triage")

_REMARKS: dict[Remark, str] = {
    "masked": "Something that looked like a credential was masked.",
    "echo": "An echo of the briefing was left out.",
    "quote_unverified": "The quote is not a whole sentence of a recent user turn, so it counted "
    "for nothing.",
    "beyond_quote": "The text is kept as your wording, with the user's quote beside it.",
}


class Item(NamedTuple):
    draft: Draft
    request_id: str | None = None
    as_sent: object = None
    """What a retry must repeat. The draft will not do: a span like `2h` differs each time."""


def remember(vault: Vault, caller: Caller, item: Item) -> Written:
    caller.require_write()
    validate(item.draft)
    is_judged = not caller.is_owner and item.draft.kind not in ("turn", "scratch")
    odds = _BESIDE.submit(sensitivity, item.draft.text) if is_judged else None
    prepared = prepare(vault, item.draft.text, item.draft.speaker)._replace(
        clauses=triaged(vault, caller, item.draft), sensitive_odds=odds.result() if odds else 0
    )
    with vault.change(caller) as change:
        reply = _write_once(change, item, prepared)
    touched = change.touched.get(reply["id"])
    record = touched.after if touched and reply["outcome"] != "duplicate" else None
    if record is None or not record.is_state:
        return reply
    similar = look_alikes(vault, caller.viewer, record, prepared.embedding)
    if not caller.is_owner:
        vault.read_log.note(change.now, caller.name, "remember", (other.id for other in similar))
    if similar and not caller.is_owner:
        reply["message"] += " If it replaces one of `similar`, save it again with `replaces`."
    return {**reply, "similar": [present(other, change.now) for other in similar]}


def remember_many(
    vault: Vault, caller: Caller, items: Sequence[Item], request_id: str | None = None
) -> Ids:
    """All or nothing. The records are embedded afterwards."""

    def write_all() -> Ids:
        ids = []
        for position, item in enumerate(vault.index.priority.paced(items)):
            try:
                ids.append(_write_once(change, item, prepared[position])["id"])
            except VaultError as error:
                message = f"Item {position}: {error.message} None of the batch was stored."
                raise VaultError(error.code, message, error.reason) from None
        return {"ids": ids}

    caller.require_write()
    prepared = [Prepared(clauses=triaged(vault, caller, item.draft)) for item in items]
    with vault.change(caller) as change:
        return _once(change, request_id, [item.as_sent for item in items], write_all)


def update(vault: Vault, caller: Caller, asked: Update) -> Written:
    caller.require_write()
    prepared = prepare(vault, asked.text)
    with vault.change(caller) as change:
        done = apply(change, caller, decide_update(change, caller, asked), prepared)
    return reply_to(done, change.now)


def prepare(vault: Vault, text: str | None, speaker: str | None = None) -> Prepared:
    return UNPREPARED if text is None else Prepared(text, vault.index.embed(text, speaker))


def triaged(vault: Vault, caller: Caller, draft: Draft) -> Sequence[Clause]:
    """What triage finds in a draft, if that is a turn which the user has just typed."""
    is_old = draft.occurred_at is not None and draft.occurred_at < vault.now() - RECENT
    if draft.kind != "turn" or draft.speaker != "user" or is_old or caller.viewer.shared:
        return ()
    return spot(mask_secrets(spoken_text(draft.text[:TEXT_BYTES]).text))


def reply_to(done: Plan, now: int) -> Written:
    record = done.record
    remarks = [*done.remarks, "echo"] if done.outcome == "echo" else done.remarks
    return {
        "id": record.id,
        "status": record.status_at(now),
        "held": record.held,
        "outcome": done.outcome if done.outcome in ("created", "updated") else "duplicate",
        "message": " ".join([_in_words(done, now), *(_REMARKS[remark] for remark in remarks)]),
        "similar": [],
    }


def _write_once(change: Change, item: Item, prepared: Prepared) -> Written:
    def save() -> Written:
        return reply_to(write(change, change.caller, item.draft, prepared=prepared), change.now)

    # Answers that the first release kept have no `similar`.
    return {**_once(change, item.request_id, item.as_sent, save), "similar": []}


def _once(
    change: Change, request_id: str | None, request: object, work: Callable[[], Reply]
) -> Reply:
    """Make a retry safe: a request with a known id gets its first answer again.

    The answer outlives an erasure, so it must hold no text of a record.
    """
    if not request_id:
        return work()
    require_label(request_id, "request_id")
    caller = change.caller
    mac = change.vault.sealer.seal(repr((caller.project, request)).encode(errors="replace"))
    reply: Reply
    if earlier := admission.find_reply(change.connection, caller.name, request_id):
        earlier_mac, reply = earlier
        if earlier_mac != mac:
            raise VaultError(
                "invalid",
                "This `request_id` was used before with other parameters, so nothing was done. "
                "Use a new one for a new request.",
            )
        return reply
    reply = work()
    admission.keep_reply(change.connection, caller.name, request_id, mac, change.now, reply)
    return reply


def _in_words(done: Plan, now: int) -> str:
    record = done.record
    if done.outcome == "rejected":
        return "Nothing was stored. The owner rejected this before: do not propose it again."
    if not done.is_accepted:
        waiting = " It is waiting for the owner." if record.held else ""
        return f"Nothing new was stored: this is already there.{waiting}"
    if record.held:
        return (
            f"Held for the owner to confirm, because {done.held_because}. Until then no agent "
            "sees it and it changes nothing."
        )
    status = record.status_at(now)
    if status == "recorded":
        words = "Recorded as history."
    elif status == "confirmed":
        words = "Saved."
    elif status == "superseded":
        words = f"Saved as history: {record.superseded_by} has a later value for its key."
    elif status != "proposed":
        words = f"Saved as {status}."
    elif record.layer == "policy":
        words = (
            "Saved, and briefed from now on. It is not a rule until the owner confirms it in "
            "memvault's inbox: you need do nothing more."
        )
    elif record.is_guess:
        words = "Saved as a guess: recall finds it, but briefings leave it out until confirmed."
    else:
        words = "Saved and in use, labelled unconfirmed."
    if done.replaced:
        words += f" It replaces {', '.join(old.id for old in done.replaced)}."
    return words
