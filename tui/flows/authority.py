"""Giving approvals, and storing and lending credentials."""

import os

from memvault.system import shell
from tui.dialogs.form import Field, Form, Values, choice
from tui.dialogs.messages import Notice, Question
from tui.dialogs.picker import Option, Picker
from tui.flows.deciding import done
from tui.flows.places import agent_names, local_when, project_names, typed_path
from tui.shell import Shell
from tui.widgets.blocks import paragraph
from vault.model.errors import VaultError
from vault.protocol.authority import (
    APPROVE,
    SECRET_ALLOW,
    SECRET_DISALLOW,
    SECRET_REMOVE,
    SECRET_SET,
    Allowed,
    ApprovalInfo,
    CredentialInfo,
    SecretSet,
)

_EXPIRES = Field("expires", "Expires", value="7d", hint="such as 2h or 2031-04-09", required=True)


async def approve(app: Shell) -> None:
    async def save(values: Values) -> ApprovalInfo:
        typed = {name: value.strip() or None for name, value in values.items()}
        uses, expires = typed.pop("uses"), typed.pop("expires")
        if uses and not (uses.isascii() and uses.isdigit() and len(uses) < 10):
            raise VaultError("invalid", "“Uses” is a whole number, or empty for no limit.")
        expires_at = local_when(expires or "", end_of_day=True)
        return await app.link.call(APPROVE, **typed, uses=uses and int(uses), expires_at=expires_at)

    fields = [
        Field("action", "Action", hint="such as book_travel or deploy", required=True),
        await _project_field(app),
        choice("agent", "Agent", await agent_names(app), none="any in the project"),
        Field("limit", "Limit", hint="a total such as 250.00, or none"),
        Field("currency", "Currency", hint="such as EUR"),
        Field("uses", "Uses", hint="how many times, or no limit"),
        _EXPIRES,
    ]
    if given := await app.push_screen_wait(Form("Approve", fields, save, accept="Approve")):
        app.flash(done("Approved"))
        if given["warnings"]:
            app.push_screen(Notice("Approved, but", list(map(paragraph, given["warnings"]))))


async def store_credential(app: Shell) -> None:
    app.require_own_vault("A credential in the keyring")

    async def save(values: Values) -> SecretSet:
        return await app.link.call(SECRET_SET, name=values["name"].strip(), value=values["value"])

    fields = [
        Field("name", "Name", hint="such as shop-api", required=True),
        Field("value", "Value", "secret", required=True),
    ]
    intro = "The value goes into the OS keyring, never into the vault."
    if stored := await app.push_screen_wait(Form("New credential", fields, save, intro)):
        app.flash(done(f"{'Replaced' if stored['replaced'] else 'Stored'} {stored['name']}"))


async def allow(app: Shell, credential: CredentialInfo) -> None:
    agents = await agent_names(app)
    if not agents:
        raise VaultError("invalid", "There is no agent to allow. Add one in Agents first.")

    async def save(values: Values) -> Allowed:
        try:
            command = shell.split(values["command"])
        except ValueError:
            raise VaultError("invalid", "The command has an unclosed quote. Close it.") from None
        return await app.link.call(
            SECRET_ALLOW,
            name=credential["name"],
            agent=values["agent"],
            project=values["project"],
            command=command,
            env=values["env"].strip() or None,
            folder=str(typed_path(values["folder"])),
            path=os.environ.get("PATH"),
            expires_at=local_when(values["expires"], end_of_day=True),
        )

    fields = [
        Field("command", "Command", hint="run exactly as written, with no shell", required=True),
        choice("agent", "Agent", agents),
        await _project_field(app),
        Field("env", "Variable", hint="carries the value; by default the name in capitals"),
        Field("folder", "Folder", "path", value="/", required=True),
        _EXPIRES,
    ]
    form = Form(f"Allow a command with {credential['name']}", fields, save, accept="Allow")
    if await app.push_screen_wait(form):
        app.flash(done("Allowed"))


async def disallow(app: Shell, credential: CredentialInfo) -> None:
    options = [Option(use, shell.join(use["command"]), use["agent"]) for use in credential["uses"]]
    if use := await app.push_screen_wait(Picker("Disallow which command?", options)):
        which = {"use": use["use"], "agent": use["agent"], "project": use["project"]}
        await app.link.call(SECRET_DISALLOW, name=credential["name"], **which)
        app.flash(done("Disallowed"))


async def remove_credential(app: Shell, credential: CredentialInfo) -> None:
    name = credential["name"]
    words = [paragraph("Its value is deleted from the keyring, and its allowed commands end.")]
    if await app.push_screen_wait(Question(f"Remove {name}?", words, "Remove", danger=True)):
        await app.link.call(SECRET_REMOVE, name=name)
        app.flash(done(f"Removed {name}"))


async def _project_field(app: Shell) -> Field:
    if names := await project_names(app):
        return choice("project", "Project", names)
    return Field("project", "Project", hint="a new project's name", required=True)
