"""What every screen may rely on: the link, the vault's status, and ways to tell the owner."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from textual import events
from textual.app import App
from textual.content import Content
from textual.reactive import var
from textual.signal import Signal
from textual.worker import Worker

from tui.dialogs.form import Field, Form, Values
from tui.dialogs.messages import Notice
from tui.failure import from_os_error
from tui.link import Declined, Link
from vault.home import Home
from vault.model.errors import VaultError
from vault.model.text import printable
from vault.protocol.daemon import VaultStatus

ACTIONS = "actions"
"""The group of workers that act for the owner. Locking cancels it."""


class UndoEntry(NamedTuple):
    what: str
    tokens: list[str]


class Shell(App[None]):
    is_revealed = var(False, toggle_class="-revealed")
    """Whether private records are shown, or covered."""

    def __init__(self, home: Home, demo_passphrase: str | None = None) -> None:
        # Asked for the terminal's own colours, Textual drops all colour instead of turning grey.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.home = home
        self.demo_passphrase = demo_passphrase
        self.link = Link(home, self._ask_passphrase, start=not self.is_demo)
        self.link.passphrase = demo_passphrase
        self.status: VaultStatus | None = None
        self.trouble: str | None = None
        """Why the daemon cannot be reached, while it cannot."""
        self.last_visit: str | None = None
        self.undoable: list[UndoEntry] = []
        self.selection_size = 0
        self.idle_minutes: float | None = None
        self._last_input = time.time()  # The monotonic clock stops while a laptop sleeps.
        self._turn = asyncio.Lock()
        self._turn_holder: object = None
        self.vault_changed: Signal[None] = Signal(self, "vault_changed")
        self.status_changed: Signal[None] = Signal(self, "status_changed")
        self.forgot: Signal[None] = Signal(self, "forgot")
        self.flashed: Signal[Content] = Signal(self, "flashed")

    @property
    def waiting(self) -> int | None:
        """How many records wait for the owner, once that is known."""
        return self.status["counts"].get("waiting") if self.status else None

    @property
    def is_demo(self) -> bool:
        return self.demo_passphrase is not None

    def action_reveal(self) -> None:
        self.is_revealed = not self.is_revealed
        self.flash(Content(f"Private things are {'shown' if self.is_revealed else 'covered'}."))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste):
            self.drop_if_idle()  # The first key after a sleep comes before the timer does.
            self._last_input = time.time()
        await super().on_event(event)

    def drop_if_idle(self) -> None:
        """Whoever finds the terminal unattended gets neither the passphrase nor private records."""
        if self.idle_minutes and time.time() - self._last_input > self.idle_minutes * 60:
            self.link.passphrase = self.demo_passphrase
            self.is_revealed = False
            if isinstance(self.screen, Notice) and self.screen.is_private:
                self.screen.finish(None)

    def attempt(self, action: Callable[..., Awaitable[object]], *arguments: Any) -> Worker[None]:
        """Run `action` in the background. A refusal becomes a message, with its next step."""

        async def run() -> None:
            try:
                await action(*arguments)
            except Declined:
                self.flash(Content("Cancelled."))
            except VaultError as error:
                self.complain(error)
            except OSError as error:
                self.complain(from_os_error(error))

        return self.run_worker(run, group=ACTIONS)

    @property
    def is_deciding(self) -> bool:
        return self._turn.locked()

    @asynccontextmanager
    async def in_turn(self) -> AsyncIterator[None]:
        """Decisions and undos reach the daemon in the order of the keys that made them."""
        if self._turn_holder is asyncio.current_task():
            yield
            return
        async with self._turn:
            self._turn_holder = asyncio.current_task()
            try:
                yield
            finally:
                self._turn_holder = None

    def flash(self, message: Content) -> None:
        self.flashed.publish(message)

    def complain(self, error: VaultError) -> None:
        if error.code != "locked":  # The lock screen is about to say so.
            self.notify(printable(error.message), severity="error", timeout=8, markup=False)

    def require_own_vault(self, action: str) -> None:
        if self.is_demo:
            raise VaultError(
                "forbidden",
                f"{action} would outlast the demo. Quit, and run `memvault` for your own vault.",
            )

    async def _ask_passphrase(self, refusal: VaultError) -> str | None:
        async def check(values: Values) -> str:
            await self.link.unlock(values["passphrase"])
            return str(values["passphrase"])

        intro = "This needs your passphrase, so that no agent can do it for you."
        field = Field("passphrase", "Passphrase", "secret", required=True)
        return await self.push_screen_wait(Form("Is it you?", [field], check, intro, "Continue"))
