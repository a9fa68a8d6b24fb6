"""Forgetting, with its preview and its receipt, and marking a subject as private."""

from textual.content import Content

from tui.dialogs.forget_preview import ForgetPreview
from tui.dialogs.messages import Notice, Question
from tui.flows.deciding import done
from tui.shell import Shell, UndoEntry
from tui.widgets.blocks import Block, bullet, paragraph, section
from tui.widgets.records import covered, summary
from tui.wording import also_erased, erased_by_reason
from tui.words import CAUTION, GOOD
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.text import count_of
from vault.protocol.records import ERASE, ERASE_PREVIEW, MARK, ErasePreview, Receipt

_LISTED = 20


async def forget(app: Shell, selector: Json) -> None:
    async def look(wanted: Json) -> ErasePreview:
        return await app.link.call(ERASE_PREVIEW, **wanted, dry_run=True)

    while True:
        preview = await look(selector)
        if not (preview["would_erase"] or preview["would_cut"] or preview["documents"]):
            return app.flash(Content("Nothing names that, so there is nothing to forget."))
        if not (agreed := await app.push_screen_wait(ForgetPreview(selector, preview, look))):
            return None
        wanted, seen = agreed
        if seen["warning"]:
            question = Question("So much?", [paragraph(seen["warning"])], "Forget", danger=True)
            if not await app.push_screen_wait(question):
                return None
        try:
            receipt = await app.link.call(ERASE, **wanted, previewed=seen["token"], broad=True)
            break
        except VaultError as refusal:
            if refusal.reason != "changed_since_preview":
                raise
            app.notify("The vault changed after the preview, so nothing went. Look again.")
    app.forgot.publish(None)
    # Their labels quote records, perhaps these.
    app.undoable[:] = [UndoEntry("an earlier decision", entry.tokens) for entry in app.undoable]
    app.flash(done("Forgotten"))
    app.push_screen(Notice("Forgotten", _receipt_page(receipt)))
    return None


async def mark_private(app: Shell, what: str, selectors: list[Json]) -> None:
    """A subject, or whole conversations. What is said of them later is private too."""
    counts = [(await app.link.call(MARK, **one, dry_run=True))["count"] for one in selectors]
    words = (
        f"{count_of(sum(counts), 'record')} will be hidden from agents that may not see private "
        "records, and so will what is added to it later."
    )
    if await app.push_screen_wait(Question(f"Mark {what} as private?", [paragraph(words)], "Mark")):
        for selector in selectors:
            await app.link.call(MARK, **selector)
        app.flash(done(f"Marked {count_of(sum(counts), 'record')} as private"))


def _receipt_page(receipt: Receipt) -> list[Block]:
    left = [paragraph(summary(covered(record))) for record in receipt["mentions"][:_LISTED]]
    went = [*erased_by_reason(receipt), *also_erased(receipt)]
    if receipt["cut"]:
        went.append(f"sentences cut from {count_of(len(receipt['cut']), 'other record')}")
    if receipt["searched"] and not left:
        went.append("A search finds no other mention of it.")
    return [
        paragraph(f"Forgot {count_of(receipt['count'], 'record')}.", "bold"),
        *(bullet(words, "✓", GOOD) for words in went),
        section(
            f"Still mentioned in {count_of(len(receipt['still_mentioned']), 'record')}",
            left,
            CAUTION,
        ),
        section("Out of reach", [bullet(words) for words in receipt["out_of_reach"]], CAUTION),
    ]
