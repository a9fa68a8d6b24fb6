"""Answering the review: did it change, is it worth keeping, which of two stands."""

from collections.abc import Sequence

from textual.content import Content

from tui.dialogs.form import Field, Form, Values
from tui.flows.deciding import done, naming, quoted, undoably
from tui.shell import Shell
from tui.widgets.review import Doubt, Pair, Suggestion
from vault.model.text import count_of
from vault.protocol.records import (
    REVIEW_ACCEPT,
    REVIEW_DISMISS,
    REVIEW_KEEP_BOTH,
    REVIEW_SUPERSEDE,
)


async def answer_doubts(app: Shell, doubts: Sequence[Doubt], *, changed: bool) -> None:
    what = _named(doubts, "record")
    if changed:
        calls = [{"keep": doubt.newer["id"], "drop": doubt.older["id"]} for doubt in doubts]
        return await undoably(app, f"Ended {what}", REVIEW_SUPERSEDE, calls)
    for doubt in doubts:
        await app.link.call(REVIEW_KEEP_BOTH, ids=[doubt.older["id"], doubt.newer["id"]])
    return app.flash(done(f"Still true: {what}"))


async def answer_suggestions(app: Shell, suggestions: Sequence[Suggestion], *, save: bool) -> None:
    for suggestion in suggestions:
        number = suggestion.clause["number"]
        if save:
            await app.link.call(REVIEW_ACCEPT, number=number)
        else:
            await app.link.call(REVIEW_DISMISS, number=number)
    app.flash(done(f"{'Saved' if save else 'Dismissed'} {_named(suggestions, 'suggestion')}"))


async def reword_suggestion(app: Shell, suggestion: Suggestion) -> None:
    async def save(values: Values) -> bool:
        await app.link.call(REVIEW_ACCEPT, number=suggestion.clause["number"], text=values["text"])
        return True

    field = Field("text", "Text", "paragraphs", suggestion.clause["text"], required=True)
    intro = "Word it so that it makes sense in another conversation."
    if await app.push_screen_wait(Form("Remember", [field], save, intro)):
        app.flash(done("Remembered"))


async def settle_pair(app: Shell, pair: Pair, winner: str) -> None:
    if winner == "both":
        await app.link.call(REVIEW_KEEP_BOTH, ids=[pair.older["id"], pair.newer["id"]])
        return app.flash(Content("Kept both."))
    keep, drop = pair if winner == "older" else pair[::-1]
    calls = [{"keep": keep["id"], "drop": drop["id"]}]
    return await undoably(app, f"Kept {naming([keep])}", REVIEW_SUPERSEDE, calls)


def _named(items: Sequence[Doubt | Suggestion], noun: str) -> str:
    return quoted(items[0].name) if len(items) == 1 else count_of(len(items), noun)
