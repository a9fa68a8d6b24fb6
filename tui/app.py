"""The terminal UI. This module follows the vault through its states; the screens do the rest."""

import asyncio
import os
import traceback
from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.screen import Screen

from tui.flows import entering
from tui.link import in_background
from tui.screens.main import MainScreen
from tui.screens.palette import Commands
from tui.screens.splash import Splash
from tui.shell import ACTIONS, Shell
from tui.theme import DARK, LIGHT, chosen_theme
from vault.home import Home
from vault.model.errors import VaultError
from vault.protocol.daemon import STATUS, WAIT
from vault.protocol.records import VISIT

_LONGEST_WAIT = 25
"""Times such as "2m ago", and what has expired, are brought up to date at least this often."""
_QUIET_SECONDS = 0.2
_RETRY_SECONDS = 1.0
_IDLE_CHECK_SECONDS = 5
_STOPPED = "The daemon was stopped."


class MemvaultApp(Shell):
    TITLE = "memvault"
    CSS_PATH = ["styles/screens.tcss", "styles/dialogs.tcss"]  # noqa: RUF012
    COMMANDS = {Commands}  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", "Quit", show=False),
        Binding("ctrl+r", "reconnect", "Refresh", show=False),
    ]

    def __init__(self, home: Home, demo_passphrase: str | None = None) -> None:
        super().__init__(home, demo_passphrase)
        for name in list(self.available_themes):
            self.unregister_theme(name)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = chosen_theme(home)
        self.main: MainScreen | None = None
        self._settle_in: entering.Step | None = None
        self._is_visiting = False
        self._is_unlocking = False

    def get_default_screen(self) -> Screen[None]:
        return Splash()

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return dict(DARK.variables)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.screen is self.main if action == "command_palette" else True

    def on_mount(self) -> None:
        in_background(self, self._follow)
        self.set_interval(_IDLE_CHECK_SECONDS, self.drop_if_idle)

    def on_unmount(self) -> None:
        self.link.close()

    def action_reconnect(self) -> None:
        async def reconnect() -> None:
            await self.link.call(STATUS)
            self.vault_changed.publish(None)

        self.attempt(reconnect)

    async def _follow(self) -> None:
        if not self.home.has_vault:
            self._settle_in = await entering.first_run(self)
            if self._settle_in is None:
                return self.exit()
        version, may_start = -1, True
        while True:
            try:
                if may_start:
                    await self.link.call(WAIT, timeout=0, passphrase=None)
                change = await self.link.watch(WAIT, version=version, timeout=_LONGEST_WAIT)
                version, may_start = change["version"], False
                await (self._show_locked() if change["locked"] else self._show_open())
                await asyncio.sleep(_QUIET_SECONDS)
            except VaultError as error:
                self.trouble = _STOPPED if error.reason == "not_running" else error.message
                self.status_changed.publish(None)
                await asyncio.sleep(_RETRY_SECONDS)
                # A daemon that is stopped takes its socket away. One that crashed leaves it.
                version, may_start = -1, error.reason == "not_running" and self.home.socket.exists()

    async def _show_open(self) -> None:
        self.trouble = None
        if self.main is not None:
            self.vault_changed.publish(None)
        else:
            await self._open_main()
        self.status = await self.link.watch(STATUS)
        self.idle_minutes = self.status.get("idle_minutes")
        self.status_changed.publish(None)

    async def _open_main(self) -> None:
        if not self._is_visiting:
            with suppress(VaultError):  # A full disk must not keep the owner from looking.
                self.last_visit = (await self.link.watch(VISIT))["previous"]
            self._is_visiting = True
        await self.link.unlocking_done()
        await self._clear_screens()
        self.main = MainScreen()
        await self.push_screen(self.main)
        if self._settle_in is not None:
            self.attempt(self._settle_in)
            self._settle_in = None

    async def _show_locked(self) -> None:
        status = await self.link.watch(STATUS)
        self.trouble = None
        if self._is_unlocking or not status["locked"]:
            return
        is_new_daemon = self.status is None or status["pid"] != self.status["pid"]
        if is_new_daemon and not status["locked_by_owner"] and await entering.unlock_quietly(self):
            return
        await self._clear_screens()
        self.link.passphrase, self.status, self.undoable = None, None, []
        self.status_changed.publish(None)

        async def ask() -> None:
            if not await entering.unlock(self, status):
                self.exit()

        self._is_unlocking = True
        self.attempt(ask)

    async def _clear_screens(self) -> None:
        """Nothing that was read from the vault stays on screen, or behind it."""
        self.main, self._is_unlocking = None, False
        self.is_revealed = False
        self.workers.cancel_group(self, ACTIONS)
        self.clear_notifications()
        while len(self.screen_stack) > 1:
            await self.pop_screen()

    def _fatal_error(self) -> None:
        # Textual's own report prints local variables, which here are memories and passphrases.
        error = getattr(self._exception, "error", self._exception)
        frames = traceback.format_tb(error.__traceback__) if error else []
        report = f"memvault: This is a bug ({type(error).__name__}). Please report it"
        if os.environ.get("MEMVAULT_DEBUG"):
            self.panic(Text(f"{''.join(frames)}{report}."))
        else:
            self.panic(Text(f"{report}, with what MEMVAULT_DEBUG=1 prints."))


def run_tui(home: Home, demo_passphrase: str | None = None) -> None:
    app = MemvaultApp(home, demo_passphrase)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
