"""Deciding on records with one key, and taking it back with another."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from textual.content import Content

from memvault.types import Record
from tui.display import GOOD, dotted, key_hint, line
from tui.shell import Shell, UndoEntry
from tui.widgets.records import is_private
from vault.model.errors import VaultError
from vault.model.limits import BATCH_ITEMS
from vault.model.presentation import Json
from vault.model.record import LIVE_STATUSES, WORK_KINDS
from vault.model.text import count_of, one_line
from vault.model.transitions import Action
from vault.protocol import Rpc
from vault.protocol.records import DECISIONS, UNDO, Undoable

Decision = Action | Literal["keep"]

_PAST = {
    "confirm": "Confirmed",
    "reject": "Rejected",
    "keep": "Kept",
    "complete": "Completed",
    "restore": "Restored",
    "expire": "Expired",
    "revoke": "Revoked",
}


def _is_contested(record: Record) -> bool:
    return record["forget_requested"] or record["hidden"]


def _is_proposal(record: Record) -> bool:
    return record["status"] == "proposed" and not _is_contested(record)


def _is_in_use(record: Record) -> bool:
    return record["status"] in ("proposed", "confirmed") and not (
        record["held"] or record["hidden"]
    )


APPLIES: dict[Decision, Callable[[Record], bool]] = {
    "confirm": _is_proposal,
    "reject": _is_proposal,
    "keep": _is_contested,
    "complete": lambda record: _is_in_use(record) and record["kind"] in WORK_KINDS,
    "restore": lambda record: record["status"] not in LIVE_STATUSES and not _is_contested(record),
    "expire": _is_in_use,
    "revoke": _is_in_use,
}
"""Which keys to offer. Whether a decision is allowed is still the daemon's to say."""


def quoted(text: str) -> str:
    return f"“{one_line(text, 40)}”"


def naming(records: Sequence[Record]) -> str:
    if len(records) == 1:
        return "a private record" if is_private(records[0]) else quoted(records[0]["text"])
    return count_of(len(records), "record")


async def decide(app: Shell, decision: Decision, ids: list[str], what: str) -> None:
    method = DECISIONS["restore" if decision == "keep" else decision]
    batches = [{"ids": ids[at : at + BATCH_ITEMS]} for at in range(0, len(ids), BATCH_ITEMS)]
    await undoably(app, f"{_PAST[decision]} {what}", method, batches)


async def undoably(app: Shell, what: str, method: Rpc[Undoable], calls: Iterable[Json]) -> None:
    """Make the calls in order. One press of the undo key takes back all that went through."""
    tokens: list[str] = []
    async with app.in_turn():
        try:
            for params in calls:
                tokens.append((await app.link.call(method, **params))["undo"])
        except BaseException:
            what = f"Only in part: {what}"
            raise
        finally:
            if tokens:
                app.undoable.append(UndoEntry(what, tokens))
                app.flash(dotted(done(what), key_hint("u", "undo")))


async def undo(app: Shell) -> list[Record]:
    """Returns the records that went back to how they were."""
    async with app.in_turn():
        if not app.undoable:
            app.flash(Content("There is nothing to undo."))
            return []
        what, tokens = app.undoable[-1]
        records: list[Record] = []
        try:
            while tokens:
                records += await app.link.items(UNDO, undo=tokens[-1])
                tokens.pop()
        except VaultError as refusal:
            if refusal.code in ("invalid", "not_found"):  # It never will work.
                app.undoable.pop()
            raise
        app.undoable.pop()
    app.flash(done(f"Undone: {what}"))
    return records


def done(what: str) -> Content:
    return Content.assemble(("✓ ", GOOD), line(what))
