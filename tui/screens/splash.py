"""What is on screen while no memory may be: before the vault exists, opens or answers."""

from typing import ClassVar

from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from tui.display import BAD, MUTED, key_hint, plain
from tui.shell import Shell

_LOGO = """\
┏┳┓┏━╸┏┳┓╻ ╻┏━┓╻ ╻╻  ╺┳╸
┃┃┃┣╸ ┃┃┃┃┏┛┣━┫┃ ┃┃   ┃
╹ ╹┗━╸╹ ╹┗┛ ╹ ╹┗━┛┗━╸ ╹"""


class Splash(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q", "app.quit", "Quit")]
    app = getters.app(Shell)

    def compose(self) -> ComposeResult:
        yield Static(Content(_LOGO), id="logo")
        yield Static(id="state")

    def on_mount(self) -> None:
        self.app.status_changed.subscribe(self, lambda _: self._say())
        self._say()

    def _say(self) -> None:
        words = plain("One memory, for every agent.", MUTED)
        if self.app.trouble:
            keys = key_hint("ctrl+r", "try again") + "    " + key_hint("q", "quit")
            words = plain(self.app.trouble, BAD) + "\n\n" + keys
        self.query_one("#state", Static).update(words)
