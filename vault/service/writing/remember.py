"""`remember` and `remember_many`, and telling the writer plainly what became of its write."""

from collections.abc import Sequence
from typing import NamedTuple

from vault.model.draft import Draft, validate
from vault.model.errors import VaultError
from vault.model.presentation import Json, present
from vault.model.record import Record
from vault.recall.index import Embedding
from vault.service.caller import Caller
from vault.service.change import Change
from vault.service.reading.search import look_alikes
from vault.service.vault import Vault
from vault.service.writing.composing import Remark
from vault.service.writing.replies import Retry
from vault.service.writing.write_path import Written, write

_REMARKS: dict[Remark, str] = {
    "masked": "Something that looked like a credential was masked.",
    "echo": "An echo of the briefing was left out.",
    "rejected_before": "The owner rejected this before: do not propose it again.",
    "quote_unverified": "The quote is not a whole sentence of a recent user turn, so it counted "
    "for nothing.",
    "quote_as_text": "The text said more than the quote, so the quote was saved in its place.",
}


class Item(NamedTuple):
    draft: Draft
    request_id: str | None = None
    as_sent: object = None
    """What a retry must repeat. The draft will not do: a span like `2h` differs each time."""


def remember(vault: Vault, caller: Caller, item: Item) -> Json:
    caller.require_write()
    validate(item.draft)
    embedding = vault.index.embed(item.draft.text, item.draft.speaker)
    with vault.change(caller) as change:
        written, reply = _write_once(change, item, embedding)
    similar: list[Record] = []
    if written and written.outcome != "duplicate" and written.record.is_state:
        similar = look_alikes(vault, caller.viewer, written.record, embedding)
        if not caller.is_owner:
            vault.read_log.note(change.now, caller.name, "remember", (each.id for each in similar))
    if similar:
        reply["message"] += " If it replaces one of `similar`, save it again with `replaces`."
    return {**reply, "similar": [present(each, change.now) for each in similar]}


def remember_many(
    vault: Vault,
    caller: Caller,
    items: Sequence[Item],
    request_id: str | None = None,
) -> Json:
    """All or nothing. The records are embedded afterwards."""
    caller.require_write()
    with vault.change(caller) as change:
        retry = Retry(change, request_id, [item.as_sent for item in items])
        if (earlier := retry.earlier_reply()) is not None:
            return earlier
        ids = []
        for position, item in enumerate(vault.index.priority.paced(items)):
            try:
                ids.append(_write_once(change, item, None)[1]["id"])
            except VaultError as error:
                message = f"Item {position}: {error.message} None of the batch was stored."
                raise VaultError(error.code, message, error.reason) from None
        retry.keep({"ids": ids})
    return {"ids": ids}


def reply_to(written: Written, now: int) -> Json:
    record = written.record
    return {
        "id": record.id,
        "status": record.status_at(now),
        "held": record.held,
        "outcome": written.outcome,
        "message": " ".join([_fate(written, now), *(_REMARKS[each] for each in written.remarks)]),
    }


def _write_once(
    change: Change, item: Item, embedding: Embedding | None
) -> tuple[Written | None, Json]:
    retry = Retry(change, item.request_id, item.as_sent)
    if (earlier := retry.earlier_reply()) is not None:
        return None, earlier
    written = write(change, change.caller, item.draft, embedding=embedding)
    reply = reply_to(written, change.now)
    retry.keep(reply)
    return written, reply


def _fate(written: Written, now: int) -> str:
    record = written.record
    if written.outcome == "duplicate":
        if record.status == "rejected":
            return "Nothing was stored."
        waiting = " It is waiting for the owner." if record.held else ""
        return f"Nothing new was stored: this is already there.{waiting}"
    if record.held:
        return (
            f"Held for the owner to confirm, because {written.held_because}. Until then no agent "
            "sees it and it changes nothing."
        )
    status = record.status_at(now)
    if status == "recorded":
        fate = "Recorded as history."
    elif status == "confirmed":
        fate = "Saved."
    elif status != "proposed":
        fate = f"Saved as {status}."
    elif record.layer == "policy":
        fate = "Saved as a reference. It is not a rule until the owner confirms it."
    elif record.is_guess:
        fate = "Saved as a guess: recall finds it, but briefings leave it out until confirmed."
    else:
        fate = "Saved and in use, labelled unconfirmed."
    if written.replaced:
        fate += f" It replaces {', '.join(each.id for each in written.replaced)}."
    return fate
