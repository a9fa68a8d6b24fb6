"""Dialogs to read, and perhaps to agree to."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Button

from tui.dialogs.base import Dialog, buttons
from tui.widgets.blocks import Block
from tui.widgets.sheet import Sheet


class Notice(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,question_mark", "cancel", "Close")]

    def __init__(self, title: str, blocks: Sequence[Block], *, wide: bool = False) -> None:
        super().__init__(title, ("esc", "close"), classes="-wide" * wide)
        self._blocks = blocks
        self.is_private = wide
        """Details, briefings and keys are the wide ones. They close when the owner walks away."""

    def compose_body(self) -> ComposeResult:
        yield Sheet(self._blocks)


class Question(Dialog[bool]):
    """With `danger`, Enter alone cancels."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "accept", "Yes"),
        Binding("n", "cancel", "No"),
        Binding("left,h", "app.focus_previous", "Previous"),
        Binding("right,l", "app.focus_next", "Next"),
        Binding("down,j", "read_on(1)", "Down"),
        Binding("up,k", "read_on(-1)", "Up"),
    ]

    def __init__(
        self,
        title: str,
        blocks: Sequence[Block],
        accept: str,
        cancel: str = "Cancel",
        *,
        danger: bool = False,
    ) -> None:
        super().__init__(title, ("y", accept.lower()), ("esc", cancel.lower()))
        self._sheet = Sheet(blocks)
        self._sheet.can_focus = False
        self._buttons = buttons(accept, cancel, danger=danger)
        self._default = "#cancel" if danger else "#accept"

    def compose_body(self) -> ComposeResult:
        yield self._sheet
        yield self._buttons

    def on_mount(self) -> None:
        self.query_one(self._default).focus()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.finish(event.button.id == "accept" or None)

    def action_accept(self) -> None:
        self.finish(True)

    def action_read_on(self, steps: int) -> None:
        self._sheet.action_move(steps)
