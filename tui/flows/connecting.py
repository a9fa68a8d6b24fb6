"""Connecting a client such as Claude Code: choose it, see what changes, agree."""

from textual.content import Content

from tui.dialogs.form import Form, Values, tick
from tui.dialogs.messages import Notice, Question
from tui.dialogs.picker import Option, Picker
from tui.display import CAUTION, GOOD, MUTED
from tui.link import Declined, in_thread
from tui.shell import Shell
from tui.widgets.blocks import Block, barred, bullet, gap, hanging, paragraph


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

    async def agree(values: Values) -> tuple[connect.Plan, bool]:
        if plan.changes or plan.cautions:
            blocks = [paragraph(each, CAUTION) for each in plan.cautions]
            blocks += [_change_line(each) for each in connect.describe(plan.changes)]
            question = Question(f"Change {plan.title}'s settings?", blocks, "Connect")
            if not await app.push_screen_wait(question):
                raise Declined
        connected = await app.link.run(lambda owner: connect.connect(owner, name, **values))
        return connected, values.get("capture", False)

    agent = await app.link.run(lambda owner: connect.find_agent(owner, name)) or {}
    fields = [tick("sensitive", "Let it see private records", agent.get("sensitive", False))]
    if plan.has_hooks:
        words = "Capture what you type and its visible replies"
        fields.insert(0, tick("capture", words, agent.get("capture", True)))
    if outcome := await app.push_screen_wait(
        Form(f"Connect {plan.title}", fields, agree, accept="Go on")
    ):
        plan, captures = outcome
        blocks = [bullet(each) for each in (plan.capture_notice(captures), *plan.notes)]
        if plan.snippet:
            blocks += [gap, barred(paragraph(plan.snippet))]
            blocks += [gap, paragraph(f"`memvault connect {name}` prints it for copying.", MUTED)]
        title = f"One step is left for {plan.title}" if plan.snippet else f"Connected {plan.title}"
        await app.push_screen_wait(Notice(title, blocks))


def _change_line(text: str) -> Block:
    """A file, a key in it, or that key's value: the further indented, the quieter."""
    words = text.lstrip()
    indent = len(text) - len(words)
    style = "bold" if indent == 0 else "" if indent <= 2 else MUTED
    return hanging(Content.blank(indent), paragraph(words, style))


def _aside(is_connected: bool, is_installed: bool) -> Content:
    if is_connected:
        return Content.styled("✓ connected", GOOD)
    return Content.styled("found on this machine" if is_installed else "", MUTED)
