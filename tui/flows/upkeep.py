"""Looking after the vault: its switch, settings, projects, passphrase and health."""

from tui.dialogs.form import Field, Form, Values, choice
from tui.dialogs.messages import Notice, Question
from tui.dialogs.picker import Option, Picker
from tui.dialogs.progress import Report, with_progress
from tui.display import BAD, GOOD, MUTED, line
from tui.flows import forgetting
from tui.flows.deciding import done
from tui.flows.passphrases import chosen_passphrase
from tui.flows.places import project_names
from tui.link import Declined, in_thread
from tui.shell import Shell
from tui.widgets.blocks import bullet, paragraph
from tui.wording import setting_word
from vault.keys.session_bus import remember_bus
from vault.model.errors import VaultError
from vault.protocol.access import (
    CONFIG_SET,
    PAUSE,
    PROJECT_EXCLUDE,
    PROJECT_INCLUDE,
    PROJECT_MERGE,
    PROJECT_RENAME,
    RESUME,
    MovedProject,
    ProjectInfo,
    SettingInfo,
    SettingValue,
)
from vault.protocol.daemon import (
    CHECK,
    KEY_EXPORT,
    KEY_KEYRING,
    LOCK,
    MODEL_STATUS,
    MODEL_USE,
    PASSPHRASE_SET,
    STATUS,
)

_CHOICES = {"review": ["normal", "strict"]}


async def toggle_memory(app: Shell) -> None:
    async with app.in_turn():
        was_off = (await app.link.call(STATUS))["paused"]
        await app.link.call(RESUME if was_off else PAUSE)
    app.flash(done("Memory is on") if was_off else line(""))


async def lock(app: Shell) -> None:
    await app.link.call(LOCK)


async def change_setting(app: Shell, setting: SettingInfo) -> None:
    name, value = setting["name"], setting["value"]

    async def save(values: Values) -> SettingValue:
        typed = values["value"].strip()
        is_number = (
            isinstance(value, int) and typed.isascii() and typed.isdigit() and len(typed) < 19
        )
        wanted = {"name": name, "value": int(typed) if is_number else typed}
        try:
            return await app.link.call(CONFIG_SET, **wanted)
        except VaultError as refusal:
            if refusal.reason != "would_erase":
                raise
            cost = [paragraph(f"{refusal.message.partition(', so nothing')[0]}.")]
        if not await app.push_screen_wait(Question("Erase them?", cost, "Erase", danger=True)):
            raise Declined
        return await app.link.call(CONFIG_SET, **wanted, may_erase=True)

    field = Field("value", "Value", value=str(value))
    if isinstance(value, bool):
        field = choice("value", "Value", ["yes", "no"], "yes" if value else "no")
    elif name in _CHOICES:
        field = choice("value", "Value", _CHOICES[name], str(value))
    if await app.push_screen_wait(Form(setting_word(name), [field], save, f"{setting['help']}.")):
        app.flash(done(f"Changed “{setting_word(name)}”"))


async def manage_project(app: Shell, project: ProjectInfo) -> None:
    name = project["name"]
    switch = "include" if project["excluded"] else "exclude"
    effect = "agents use memory here again" if project["excluded"] else "no memory for agents here"
    options = [
        Option(switch, switch.title(), effect),
        Option("rename", "Rename"),
        Option("merge", "Merge into another"),
        Option("forget", "Forget all of it", "with a preview"),
    ]
    action = await app.push_screen_wait(Picker(name, options))
    if action == "forget":
        await forgetting.forget(app, {"project": name})
    elif action == switch:
        await app.link.call(
            PROJECT_INCLUDE if project["excluded"] else PROJECT_EXCLUDE, project=name
        )
        app.flash(done(f"{switch.title()}d {name}"))
    elif action is not None:
        await _move_project(app, name, action)


async def _move_project(app: Shell, name: str, action: str) -> None:
    async def save(values: Values) -> MovedProject:
        method = PROJECT_MERGE if action == "merge" else PROJECT_RENAME
        return await app.link.call(method, project=name, to=values["to"].strip())

    field = Field("to", "Name", value=name, required=True)
    if action == "merge":
        if not (others := [each for each in await project_names(app) if each != name]):
            raise VaultError("invalid", "There is no other project to merge it into.")
        field = choice("to", "Into", others)
    form = Form(f"{action.title()} {name}", [field], save, accept=action.title())
    if moved := await app.push_screen_wait(form):
        app.flash(done(f"{name} is now {moved['project']}"))


async def change_passphrase(app: Shell) -> None:
    app.require_own_vault("A passphrase of yours")

    async def save(values: Values) -> bool:
        new = await chosen_passphrase(app, values)
        await app.link.call(PASSPHRASE_SET, new_passphrase=new, passphrase=values.get("present"))
        app.link.passphrase = new
        return True

    fields = [
        Field("present", "Present", "secret", required=True),
        Field("passphrase", "New", "secret", required=True),
        Field("again", "Again", "secret", required=True),
    ]
    fields = fields[1:] if app.status and not app.status["has_passphrase"] else fields
    if await app.push_screen_wait(Form("Change the passphrase", fields, save)):
        app.flash(done("The passphrase is changed"))


async def use_keyring(app: Shell, enabled: bool) -> None:
    app.require_own_vault("An entry in the keyring")
    remember_bus(app.home.folder)
    await app.link.call(KEY_KEYRING, enabled=enabled)
    app.flash(done(f"The keyring {'now' if enabled else 'no longer'} unlocks this vault"))


async def show_key(app: Shell) -> None:
    warning = [paragraph("Whoever has this key and vault.db can read everything.")]
    if await app.push_screen_wait(Question("Show the key?", warning, "Show", danger=True)):
        key = (await app.link.call(KEY_EXPORT))["key"]
        app.push_screen(Notice("The key of vault.db", [paragraph(key, "bold")], wide=True))


async def check(app: Shell) -> None:
    app.flash(line("Checking every record against the ledger…", MUTED))
    problems = (await app.link.call(CHECK))["problems"]
    app.flash(line(""))
    blocks = [bullet(f"{each['message']} {each['fix']}", "✕", BAD) for each in problems[:100]]
    sound = [bullet("Every record matches the signed ledger.", "✓", GOOD)]
    app.push_screen(
        Notice(f"Problems: {len(problems):,}" if problems else "Sound", blocks or sound)
    )


async def fetch_model(app: Shell) -> None:
    from vault.recall import models

    name = (await app.link.call(MODEL_STATUS))["name"]
    words = (
        "A small model lets search find memories by meaning as well as by keyword. It runs on "
        "this machine, and fetching it is memvault's only use of the network."
    )
    question = Question("Fetch the search model?", [paragraph(words)], "Fetch", "Not now")
    if await in_thread(lambda: models.is_on_disk(name)) or not await app.push_screen_wait(question):
        return

    async def work(report: Report) -> None:
        def on_progress(fetched: int, total: int | None) -> None:
            report("Downloading", fetched / total if total else None)

        await in_thread(lambda: models.fetch(name, on_progress))

    await with_progress(app, "Fetching the search model", work)
    await app.link.call(MODEL_USE, name=name)
    app.flash(done("Search now works by meaning too"))
