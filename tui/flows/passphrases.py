"""Choosing a passphrase in a form."""

from tui.dialogs.form import Values, repeated
from tui.dialogs.messages import Question
from tui.link import Declined, in_thread
from tui.shell import Shell
from tui.widgets.blocks import paragraph
from vault.keys.strength import weakness


async def chosen_passphrase(app: Shell, values: Values, name: str = "passphrase") -> str:
    """Typed twice alike, and strong or insisted on."""
    passphrase = repeated(values, name)
    if warning := await in_thread(lambda: weakness(passphrase)):
        question = Question(
            "Use a weak passphrase?", [paragraph(warning)], "Use it", "Go back", danger=True
        )
        if not await app.push_screen_wait(question):
            raise Declined
    return passphrase
