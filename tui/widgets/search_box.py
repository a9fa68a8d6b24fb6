"""The line above a list in which the owner types what to look for."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from tui.display import ACCENT


class SearchBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "app.focus_next", "To the results", key_display="enter"),
        Binding("escape", "app.focus_next", "Back to the list", show=False),
    ]

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, compact=True, select_on_focus=False)

    def in_a_bar(self, *beside: Widget) -> Horizontal:
        return Horizontal(Static(Content.styled("/", f"bold {ACCENT}")), self, *beside, id="search")
