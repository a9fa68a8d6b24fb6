"""Getting in: making the vault on the first run, and unlocking it later."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from textual.content import Content
from textual.worker import WorkerCancelled

from tui.dialogs.form import Field, Form, Values, tick
from tui.dialogs.messages import Question
from tui.dialogs.picker import Option, Picker
from tui.display import ACCENT, plain
from tui.flows import backups, connecting, importing, syncing, upkeep
from tui.flows.passphrases import chosen_passphrase
from tui.link import Declined, in_thread
from tui.shell import Shell
from tui.widgets.blocks import paragraph
from tui.wording import NO_GATE
from vault.keys.session_bus import remember_bus
from vault.model.errors import VaultError
from vault.protocol.daemon import VaultStatus

Step = Callable[[], Awaitable[None]]

_STARTS = [
    Option("new", "Start a new vault"),
    Option("restore", "Restore a backup", "with its recovery code"),
    Option("join", "Join another device", "through a shared folder"),
]
_NEW_CODE = " The code of the vault that you come from does not open this one, or its backups."


async def first_run(app: Shell) -> Step | None:
    """Returns what is left to do once the vault is open. None if the owner left without one."""
    intro = "One memory for all your AI agents, encrypted on this machine."
    while start := await app.push_screen_wait(
        Picker("Welcome", _STARTS, intro=intro, cancel="quit")
    ):
        filling: Step | None = None
        if start == "restore" and (bundle := await backups.open_backup(app, cancel="Back")):
            filling = partial(backups.restore_opened, app, bundle)
        elif start == "join" and (values := await syncing.ask_how_to_join(app)):
            filling = partial(syncing.join_with, app, values)
        if (filling or start == "new") and (code := await _create(app)):
            await _keep_recovery_code(app, code, is_second=filling is not None)
            return partial(_settle_in, app, filling)
    return None


async def _create(app: Shell) -> str | None:
    """Returns the recovery code."""
    from vault.keys.os_keyring import is_usable
    from vault.service.creation import create_vault

    has_keyring = await in_thread(is_usable)

    async def make(values: Values) -> str:
        passphrase = await chosen_passphrase(app, values) or None
        use_keyring = values.get("keyring", False)
        if passphrase is None:
            if not use_keyring:
                raise VaultError("invalid", "With no keyring, the vault needs a passphrase.")
            question = Question("No passphrase?", [paragraph(NO_GATE)], "Go on", danger=True)
            if not await app.push_screen_wait(question):
                raise Declined
        code = await in_thread(lambda: create_vault(app.home, passphrase, use_keyring))
        app.link.passphrase = passphrase
        return code

    fields = [
        Field("passphrase", "Passphrase", "secret", required=not has_keyring),
        Field("again", "Again", "secret", repeats="passphrase"),
    ]
    if has_keyring:
        fields.append(tick("keyring", "Unlock by itself, with the OS keyring", True))
    intro = (
        "Your agents' memory will be kept encrypted on this machine. The passphrase also stops "
        "an agent from making decisions in your name."
    )
    return await app.push_screen_wait(
        Form("Create your vault", fields, make, intro, "Create", "Back")
    )


async def _settle_in(app: Shell, filling: Step | None) -> None:
    """Each step may be skipped, and may fail, without ending the others."""
    steps: tuple[Step | None, ...] = (
        filling,
        partial(upkeep.fetch_model, app),
        partial(connecting.connect_client, app, "skip"),
        partial(importing.import_memory, app, "Skip"),
        partial(backups.choose_folder, app, "Skip"),
    )
    with suppress(WorkerCancelled):  # The owner quit, or the vault was locked.
        for step in filter(None, steps):
            await app.attempt(step).wait()


async def unlock(app: Shell, status: VaultStatus) -> bool:
    """False if the owner would rather quit."""

    async def try_it(values: Values) -> bool:
        typed = values["passphrase"]
        if values["is_code"]:
            return await _recover(app, typed)
        remember_bus(app.home.folder)
        await app.link.unlock(typed or app.link.known_passphrase)
        return True

    has_keyring = status["has_keyring"] and not status["asks_passphrase"]
    hint = "or just Enter, for the keyring" if has_keyring else ""
    is_needed = not (has_keyring or app.link.known_passphrase)
    fields = [
        Field("passphrase", "Passphrase", "secret", hint=hint, required=is_needed),
        tick("is_code", "I lost it: this is my recovery code"),
    ]
    intro = "No agent has any memory until you unlock it."
    if app.is_demo:
        intro += f" The demo's passphrase is “{app.demo_passphrase}”."
    form = Form("The vault is locked", fields, try_it, intro, "Unlock", "Quit")
    return bool(await app.push_screen_wait(form))


async def unlock_quietly(app: Shell) -> bool:
    """After a restart of the daemon, with the passphrase that this run already has."""
    if passphrase := app.link.known_passphrase:
        with suppress(VaultError):
            await app.link.unlock(passphrase)
            return True
    return False


async def _recover(app: Shell, code: str) -> bool:
    async def save(values: Values) -> bool:
        await app.link.recover(code, await chosen_passphrase(app, values))
        return True

    fields = [
        Field("passphrase", "Passphrase", "secret", required=True),
        Field("again", "Again", "secret", repeats="passphrase"),
    ]
    if not await app.push_screen_wait(Form("Choose a new passphrase", fields, save)):
        raise Declined
    return True


async def _keep_recovery_code(app: Shell, code: str, *, is_second: bool) -> None:
    async def noted(values: Values) -> bool:
        return True

    intro = Content("\n\n").join(
        [
            plain(
                "Only this opens your backups, or the vault if you lose the passphrase. It is "
                f"shown only now.{_NEW_CODE * is_second}"
            ),
            plain(code, f"bold {ACCENT}"),
        ]
    )
    fields = [
        Field("kept", "", "tick", False, "I have kept it, away from this machine", required=True)
    ]
    await app.push_screen_wait(Form("Your recovery code", fields, noted, intro, "Go on", None))
