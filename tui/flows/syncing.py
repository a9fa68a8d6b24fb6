"""Sync through a shared folder: starting, joining, and removing a device."""

from sync.folder.protocol import (
    SYNC_CODE,
    SYNC_INIT,
    SYNC_JOIN,
    SYNC_LEAVE,
    SYNC_NOW,
    SYNC_REMOVE_DEVICE,
    DeviceInfo,
    SyncStarted,
)
from tui.dialogs.form import Field, Form, Values
from tui.dialogs.messages import Notice, Question
from tui.display import ACCENT, CAUTION, MUTED, line
from tui.flows.deciding import done
from tui.flows.places import typed_path
from tui.link import in_thread
from tui.shell import Shell
from tui.widgets.blocks import Block, bullet, gap, paragraph, section
from tui.wording import sync_summary
from vault.model.presentation import Json
from vault.model.text import require_label

_FOLDER = Field(
    "folder", "Folder", "path", hint="one that Syncthing or Dropbox shares", required=True
)
_CODE = Field("code", "Code", "secret", hint="shown on the first device", required=True)
_NAME = Field("name", "This device", hint="a name to know it by")


async def start(app: Shell) -> None:
    app.require_own_vault("Sync")

    async def save(values: Values) -> SyncStarted:
        return await app.link.call(SYNC_INIT, **_params(values))

    intro = "Only signed, encrypted files go into the folder."
    if result := await app.push_screen_wait(
        Form("Start sync", [_FOLDER, _NAME], save, intro, "Start")
    ):
        app.push_screen(Notice("Sync is on", _code_page(result["code"]), wide=True))


async def join(app: Shell) -> None:
    app.require_own_vault("Sync")

    async def save(values: Values) -> bool:
        await join_with(app, values)
        return True

    await app.push_screen_wait(Form("Join", [_FOLDER, _CODE, _NAME], save, accept="Join"))


async def ask_how_to_join(app: Shell) -> Values | None:
    """It needs no vault, so a wrong folder or code leaves no empty one behind."""
    from sync.folder.pairing import read_roster, require_apart

    async def check(values: Values) -> Values:
        folder = typed_path(values["folder"])
        require_apart(app.home.folder, folder)
        if name := values["name"].strip():
            require_label(name, "name")
        await in_thread(lambda: read_roster(folder, values["code"].strip()))
        return values

    return await app.push_screen_wait(
        Form("Join", [_FOLDER, _CODE, _NAME], check, accept="Go on", cancel="Back")
    )


async def join_with(app: Shell, values: Values) -> None:
    result = await app.link.call(SYNC_JOIN, **_params(values), code=values["code"].strip())
    app.flash(done(f"Joined. {sync_summary(result)}"))


async def sync_now(app: Shell) -> None:
    app.flash(line("Syncing…", MUTED))
    result = await app.link.call(SYNC_NOW)
    if result["problems"]:
        app.flash(line(f"{sync_summary(result)} {result['problems'][0]['message']}", CAUTION))
    else:
        app.flash(done(f"Synced. {sync_summary(result)}"))


async def show_code(app: Shell) -> None:
    code = (await app.link.call(SYNC_CODE))["code"]
    app.push_screen(Notice("Add a device", _code_page(code), wide=True))


async def remove_device(app: Shell, device: DeviceInfo) -> None:
    words = [paragraph("It keeps what it has, and can read nothing that is written from now on.")]
    if await app.push_screen_wait(
        Question(f"Remove {device['name']}?", words, "Remove", danger=True)
    ):
        result = await app.link.call(SYNC_REMOVE_DEVICE, device=device["id"])
        rotate = section("Change these credentials", list(map(bullet, result["rotate"])), CAUTION)
        app.push_screen(Notice("Removed", [paragraph("The earlier code no longer works."), rotate]))


async def leave(app: Shell) -> None:
    words = [paragraph("This vault keeps all that it has, and stops using the folder.")]
    if await app.push_screen_wait(Question("Stop syncing?", words, "Stop", danger=True)):
        await app.link.call(SYNC_LEAVE)
        app.flash(done("Sync is off"))


def _params(values: Values) -> Json:
    return {"folder": str(typed_path(values["folder"])), "name": values["name"].strip() or None}


def _code_page(code: str) -> list[Block]:
    return [
        paragraph("On the other device, choose Join in Vault and give it this code:"),
        gap,
        paragraph(code, f"bold {ACCENT}"),
        gap,
        paragraph("Whoever has the code and the folder can read the vault.", CAUTION),
    ]
