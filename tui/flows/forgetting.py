"""Forgetting, with its preview and its receipt, and marking a subject as private."""

from textual.content import Content

from tui.dialogs.forget_preview import ForgetPreview
from tui.dialogs.messages import Notice, Question
from tui.display import CAUTION, GOOD
from tui.flows.deciding import done
from tui.shell import Shell, UndoEntry
from tui.widgets.blocks import Block, bullet, paragraph, section
from tui.widgets.records import covered, summary
from tui.wording import also_erased, erased_by_reason
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.text import count_of
from vault.protocol.records import ERASE, ERASE_PREVIEW, MARK, ErasePreview, Receipt

_LISTED = 20


async def forget_each(app: Shell, selectors: list[Json]) -> None:
    """Each subject has its own related records to tick. Backing out of one stops there."""
    for selector in selectors:
        if not await forget(app, selector):
            return


async def forget(app: Shell, selector: Json) -> bool:
    """False if the owner backed out."""

    async def look(wanted: Json) -> ErasePreview:
        return await app.link.call(ERASE_PREVIEW, **wanted, dry_run=True)

    while True:
        preview = await look(selector)
        if not (preview["would_erase"] or preview["would_cut"] or preview["documents"]):
            app.flash(Content("Nothing names that, so there is nothing to forget."))
            return True
        if not (agreed := await app.push_screen_wait(ForgetPreview(selector, preview, look))):
            return False
        wanted, seen = agreed
        if seen["warning"]:
            question = Question("So much?", [paragraph(seen["warning"])], "Forget", danger=True)
            if not await app.push_screen_wait(question):
                return False
        try:
            receipt = await app.link.call(ERASE, **wanted, previewed=seen["token"], broad=True)
            break
        except VaultError as refusal:
            if refusal.reason != "changed_since_preview":
                raise
            app.notify("The vault changed after the preview, so nothing went. Look again.")
    app.forgot.publish(None)
    app.vault_changed.publish(None)  # The list behind the receipt must not wait for it to close.
    # Their labels quote records, perhaps these.
    app.undoable[:] = [UndoEntry("an earlier decision", entry.tokens) for entry in app.undoable]
    app.flash(done("Forgotten"))
    await app.push_screen_wait(Notice("Forgotten", _receipt_page(receipt)))
    return True


async def mark_private(app: Shell, what: str, selectors: list[Json]) -> None:
    """A subject, or whole conversations. If all of it is private already, offers to end that."""

    async def mark(*, sensitive: bool, dry_run: bool) -> int:
        terms = {"sensitive": sensitive, "dry_run": dry_run}
        return sum([(await app.link.call(MARK, **one, **terms))["count"] for one in selectors])

    sensitive, count = True, await mark(sensitive=True, dry_run=True)
    if not count and (count := await mark(sensitive=False, dry_run=True)):
        sensitive, title = False, f"Stop keeping {what} private?"
        words = f"It is private now. All of your agents would see its {count_of(count, 'record')}."
    else:
        title = f"Mark {what} as private?"
        words = (
            f"{count_of(count, 'record')} will be hidden from agents that may not see private "
            "records, and so will what is added to it later."
        )
    verb = "Mark" if sensitive else "Share"
    if await app.push_screen_wait(Question(title, [paragraph(words)], verb, danger=not sensitive)):
        marked = count_of(await mark(sensitive=sensitive, dry_run=False), "record")
        app.flash(done(f"Marked {marked} as {'private' if sensitive else 'not private'}"))


def _summary(receipt: Receipt) -> str:
    cut = count_of(len(receipt["cut"]), "other")
    return (
        f"Forgot {count_of(receipt['count'], 'record')}"
        + f", and cut sentences from {cut}" * bool(receipt["cut"])
    )


def _receipt_page(receipt: Receipt) -> list[Block]:
    left = [paragraph(summary(covered(record))) for record in receipt["mentions"][:_LISTED]]
    went = [*erased_by_reason(receipt), *also_erased(receipt)]
    near = [paragraph("They did not name it, and were not ticked.")] * bool(receipt["related"])
    if receipt["searched"] and not left:
        went.append("A search finds no other mention of it.")
    return [
        paragraph(f"{_summary(receipt)}.", "bold"),
        *(bullet(words, "✓", GOOD) for words in went),
        section(
            f"Still mentioned in {count_of(len(receipt['still_mentioned']), 'record')}",
            left,
            CAUTION,
        ),
        section(f"Left {count_of(len(receipt['related']), 'record')} close to it", near, CAUTION),
        section("Out of reach", [bullet(words) for words in receipt["out_of_reach"]], CAUTION),
    ]
