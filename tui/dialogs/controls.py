"""A form's controls. Each is one line high where it can be, and shows its state without colour."""

import glob
import os
from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import TextArea

from tui.dialogs.picker import Option, Picker
from tui.display import ACCENT, MUTED, line
from tui.link import in_thread
from vault.model.text import printable


class Entered(Message):
    """Enter was pressed in a control."""


class Control(Widget, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "enter", "Go on")]

    def action_enter(self) -> None:
        self.post_message(Entered())


class Tick(Control):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "flip", "Tick")]

    def __init__(self, label: str, value: bool) -> None:
        super().__init__()
        self._label = label
        self.value = value

    def render(self) -> Content:
        box = ("[x] ", f"bold {ACCENT}") if self.value else ("[ ] ", MUTED)
        return Content.assemble(box, line(self._label))

    def action_flip(self) -> None:
        self.value = not self.value
        self.refresh()

    def on_click(self) -> None:
        self.action_flip()


class Choice(Control):
    """Left and right step through the options, a letter jumps, and Space lists them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)", "Next"),
        Binding("left", "step(-1)", "Previous"),
        Binding("space", "list", "List"),
    ]

    def __init__(self, title: str, options: Sequence[Option[str]], value: str) -> None:
        super().__init__()
        self._title = title
        self._options = list(options)
        self._chosen = next((n for n, each in enumerate(options) if each.value == value), 0)

    @property
    def value(self) -> str:
        return self._options[self._chosen].value

    def render(self) -> Content:
        option = self._options[self._chosen]
        aside = option.aside if isinstance(option.aside, Content) else line(option.aside, MUTED)
        return Content.assemble(("‹ ", MUTED), line(option.label), (" ›  ", MUTED), aside)

    def action_step(self, steps: int) -> None:
        self._choose((self._chosen + steps) % len(self._options))

    def action_list(self) -> None:
        numbered = [Option(n, each.label, each.aside) for n, each in enumerate(self._options)]
        self.app.push_screen(Picker(self._title, numbered, self._chosen), self._choose)

    def on_click(self) -> None:
        self.action_list()

    def on_key(self, event: events.Key) -> None:
        letter, count = (event.character or "").lower(), len(self._options)
        if letter.isalnum():
            order = [(self._chosen + step) % count for step in range(1, count + 1)]
            labels = [each.label.lower() for each in self._options]
            self._choose(next((n for n in order if labels[n].startswith(letter)), None))

    def _choose(self, number: int | None) -> None:
        if number is not None:
            self._chosen = number
            self.refresh()


class PathSuggester(Suggester):
    """Offers the rest of a file's name, which the right arrow accepts."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        return await in_thread(lambda: _completed(value))


def _completed(typed: str) -> str | None:
    if "\0" in typed:
        return None
    start = os.path.expanduser(typed)
    found = sorted(path for path in glob.glob(glob.escape(start) + "*") if printable(path) == path)
    return typed + found[0][len(start) :] + "/" * os.path.isdir(found[0]) if found else None


class Paragraphs(TextArea):
    """Most memories are one sentence, so Enter saves and ctrl+j starts a new line."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Go on", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", "New line"),
    ]

    def __init__(self, value: str, placeholder: str) -> None:
        super().__init__(
            value, compact=True, highlight_cursor_line=False, placeholder=line(placeholder)
        )

    @property
    def value(self) -> str:
        return self.text

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def action_enter(self) -> None:
        self.post_message(Entered())

    def action_new_line(self) -> None:
        self.insert("\n")
