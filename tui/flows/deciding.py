"""Deciding on records with one key, and taking it back with another."""

from collections.abc import Callable, Iterable

from textual.content import Content

from tui.shell import Shell, Undoable
from tui.words import GOOD, dotted, key_hint, line
from vault.model.errors import VaultError
from vault.model.limits import BATCH_ITEMS
from vault.model.presentation import Json
from vault.model.record import LIVE_STATUSES, WORK_KINDS
from vault.model.text import count_of, one_line

_PAST = {
    "confirm": "Confirmed",
    "reject": "Rejected",
    "keep": "Kept",
    "complete": "Completed",
    "restore": "Restored",
    "expire": "Expired",
    "revoke": "Revoked",
}


def _is_contested(record: Json) -> bool:
    return bool(record["forget_requested"] or record["hidden"])


def _is_proposal(record: Json) -> bool:
    return record["status"] == "proposed" and not _is_contested(record)


def _is_in_use(record: Json) -> bool:
    return record["status"] in ("proposed", "confirmed") and not (
        record["held"] or record["hidden"]
    )


APPLIES: dict[str, Callable[[Json], bool]] = {
    "confirm": _is_proposal,
    "reject": _is_proposal,
    "keep": _is_contested,
    "complete": lambda record: _is_in_use(record) and record["kind"] in WORK_KINDS,
    "restore": lambda record: record["status"] not in LIVE_STATUSES and not _is_contested(record),
    "expire": _is_in_use,
    "revoke": _is_in_use,
}
"""Which keys to offer. Whether a decision is allowed is still the daemon's to say."""


def naming(records: list[Json]) -> str:
    if len(records) == 1:
        return f"“{one_line(records[0]['text'], 40)}”"
    return count_of(len(records), "record")


async def decide(app: Shell, decision: str, records: list[Json]) -> None:
    method = "restore" if decision == "keep" else decision
    ids = [each["id"] for each in records]
    batches = [{"ids": ids[at : at + BATCH_ITEMS]} for at in range(0, len(ids), BATCH_ITEMS)]
    await undoably(app, f"{_PAST[decision]} {naming(records)}", method, batches)


async def undoably(app: Shell, what: str, method: str, calls: Iterable[Json]) -> None:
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
                app.undoable.append(Undoable(what, tokens))
                app.flash(dotted(done(what), key_hint("u", "undo")))


async def undo(app: Shell) -> list[Json]:
    """Returns the records that went back to how they were."""
    async with app.in_turn():
        if not app.undoable:
            app.flash(Content("There is nothing to undo."))
            return []
        what, tokens = app.undoable[-1]
        records: list[Json] = []
        try:
            while tokens:
                records += await app.link.items("undo", undo=tokens[-1])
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
