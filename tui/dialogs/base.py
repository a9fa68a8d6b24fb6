"""What all dialogs share: a titled frame over the dimmed screen, and Escape to go back."""

from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button

from tui.display import key_hint, line

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Its result is None when the owner backs out."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "Cancel"),
        Binding("ctrl+c", "copy_or_cancel", "Cancel"),
    ]

    def __init__(self, title: str, *keys: tuple[str, str], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._heading = title
        self._hints = keys

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self.set_class(len(self.app.screen_stack) == 2, "-alone")  # Only the logo is behind it.
        with Vertical(id="frame") as frame:
            frame.border_title = line(self._heading)
            frame.border_subtitle = Content("  ").join(key_hint(*each) for each in self._hints)
            yield from self.compose_body()

    def action_cancel(self) -> None:
        self.finish(None)

    def action_copy_or_cancel(self) -> None:
        if selected := self.get_selected_text():
            self.app.copy_to_clipboard(selected)
        else:
            self.action_cancel()

    def finish(self, result: T | None) -> None:
        """A second key press may arrive before the first has closed the dialog."""
        if self.is_active:
            self.dismiss(result)


def buttons(accept: str, cancel: str | None = "Cancel", *, danger: bool = False) -> Horizontal:
    row = [Button(line(cancel), id="cancel", compact=True)] if cancel else []
    row.append(Button(line(accept), id="accept", classes="-danger" * danger, compact=True))
    return Horizontal(*row, id="buttons")
