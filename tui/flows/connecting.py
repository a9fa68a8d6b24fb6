"""Connecting a client such as Claude Code: choose it, see what changes, agree."""

from textual.content import Content

from tui.dialogs.form import Form, Values, tick
from tui.dialogs.messages import Notice
from tui.dialogs.picker import Option, Picker
from tui.link import in_thread
from tui.shell import Shell
from tui.widgets.blocks import barred, gap, paragraph
from tui.words import GOOD, MUTED


async def connect_client(app: Shell, cancel: str = "cancel") -> None:
    app.require_own_vault("Connecting a client")
    from vault.agents import connect

    clients = await in_thread(lambda: connect.list_clients(app.home))
    options = [
        Option(each.name, each.title, _aside(each.connected, each.installed))
        for each in sorted(clients, key=lambda each: not each.installed)
    ]
    intro = "It will be told what you have stored, and can add to it."
    name = await app.push_screen_wait(
        Picker("Connect a client", options, intro=intro, cancel=cancel)
    )
    if name is None:
        return
    plan = await in_thread(lambda: connect.preview(name, app.home))

    async def carry_out(values: Values) -> tuple[connect.Plan, bool]:
        return (
            await app.link.run(lambda owner: connect.connect(owner, name, **values)),
            values.get("capture", False),
        )

    agent = await app.link.run(lambda owner: connect.find_agent(owner, name)) or {}
    fields = [tick("sensitive", "Let it see sensitive records", agent.get("sensitive", False))]
    if plan.has_hooks:
        words = "Capture what you type and its visible replies"
        fields.insert(0, tick("capture", words, agent.get("capture", True)))
    intro = "\n".join([*connect.describe(plan.changes), *plan.cautions])
    form = Form(f"Connect {plan.title}", fields, carry_out, intro, "Connect")
    if outcome := await app.push_screen_wait(form):
        plan, captures = outcome
        blocks = [paragraph(each) for each in (plan.capture_notice(captures), *plan.notes)]
        if plan.snippet:
            blocks += [gap, barred(paragraph(plan.snippet))]
            blocks += [gap, paragraph(f"`memvault connect {name}` prints it for copying.", MUTED)]
        title = f"One step is left for {plan.title}" if plan.snippet else f"Connected {plan.title}"
        await app.push_screen_wait(Notice(title, blocks))


def _aside(is_connected: bool, is_installed: bool) -> Content:
    if is_connected:
        return Content.styled("✓ connected", GOOD)
    return Content.styled("found on this machine" if is_installed else "", MUTED)
