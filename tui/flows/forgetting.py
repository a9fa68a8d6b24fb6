"""Forgetting: the preview, the erasure and the receipt."""

from tui.dialogs.forget_preview import ForgetPreview
from tui.dialogs.messages import Notice
from tui.flows.deciding import done
from tui.shell import Shell, UndoEntry
from tui.widgets.blocks import Block, bullet, paragraph, section
from tui.wording import also_erased, erased_by_reason
from tui.words import CAUTION, GOOD
from vault.model.presentation import Json
from vault.model.text import count_of
from vault.protocol.records import ERASE, ERASE_PREVIEW, ErasePreview, Receipt


async def forget(app: Shell, selector: Json) -> None:
    async def look(wanted: Json) -> ErasePreview:
        return await app.link.call(ERASE_PREVIEW, **wanted, dry_run=True)

    preview = await look(selector)
    while True:
        if not (agreed := await app.push_screen_wait(ForgetPreview(selector, preview, look))):
            return
        wanted, seen = agreed
        if set((await look(wanted))["would_erase"]) <= set(seen["would_erase"]):
            break
        app.notify("More would go than you were shown, so nothing went. Look again.")
        preview = await look(selector)
    receipt = await app.link.call(ERASE, **wanted)
    app.forgot.publish(None)
    # Their labels quote records, perhaps these.
    app.undoable[:] = [UndoEntry("an earlier decision", each.tokens) for each in app.undoable]
    app.flash(done("Forgotten"))
    app.push_screen(Notice("Forgotten", receipt_page(receipt)))


def receipt_page(receipt: Receipt) -> list[Block]:
    return [
        paragraph(f"Erased {count_of(receipt['count'], 'record')} from the vault.", "bold"),
        *(bullet(each, "✓", GOOD) for each in [*erased_by_reason(receipt), *also_erased(receipt)]),
        section("Out of reach", [bullet(each) for each in receipt["out_of_reach"]], CAUTION),
    ]
