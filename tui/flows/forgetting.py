"""Forgetting: the preview, the erasure and the receipt."""

from collections import Counter

from tui.dialogs.forget_preview import ForgetPreview, aftermath
from tui.dialogs.messages import Notice
from tui.flows.deciding import done
from tui.shell import Shell, Undoable
from tui.widgets.blocks import Block, bullet, paragraph, section
from tui.words import CAUTION, GOOD
from vault.model.presentation import Json
from vault.model.text import count_of

_WHAT_WENT = {
    "asked": ("record that you chose", "records that you chose"),
    "predecessor": ("earlier value", None),
    "proposed_change": ("proposed change", None),
    "source": ("source turn", None),
    "repeats_it": ("turn that repeated it", "turns that repeated it"),
    "derived": ("derived record", None),
    "hidden_with_it": ("turn hidden with it", "turns hidden with it"),
}


async def forget(app: Shell, selector: Json) -> None:
    async def look(wanted: Json) -> Json:
        return await app.link.call("erase", **wanted, dry_run=True)

    preview = await look(selector)
    while True:
        if not (agreed := await app.push_screen_wait(ForgetPreview(selector, preview, look))):
            return
        wanted, seen = agreed
        if set((await look(wanted))["would_erase"]) <= set(seen["would_erase"]):
            break
        app.notify("More would go than you were shown, so nothing went. Look again.")
        preview = await look(selector)
    receipt = await app.link.call("erase", **wanted)
    app.forgot.publish(None)
    # Their labels quote records, perhaps these.
    app.undoable[:] = [Undoable("an earlier decision", each.tokens) for each in app.undoable]
    app.flash(done("Forgotten"))
    app.push_screen(Notice("Forgotten", receipt_page(receipt)))


def receipt_page(receipt: Json) -> list[Block]:
    reasons = Counter(receipt["reasons"].values())
    went = [count_of(n, *_WHAT_WENT.get(why, (why, why))) for why, n in reasons.items()]
    return [
        paragraph(f"Erased {count_of(receipt['count'], 'record')} from the vault.", "bold"),
        *(bullet(each, "✓", GOOD) for each in [*went, *aftermath(receipt)]),
        section("Out of reach", [bullet(each) for each in receipt["out_of_reach"]], CAUTION),
    ]
