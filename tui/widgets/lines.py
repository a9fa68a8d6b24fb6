"""A scrolling view that draws only the lines on screen, however many there are."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("pagedown,ctrl+d", "page(1)", "Page down", show=False),
        Binding("pageup,ctrl+u", "page(-1)", "Page up", show=False),
        Binding("home,g", "move(-1000000000)", "First", show=False),
        Binding("end,G", "move(1000000000)", "Last", show=False),
    ]

    @property
    def text_width(self) -> int:
        return max(1, self.scrollable_content_region.width)

    def action_move(self, steps: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + steps, animate=False, immediate=True)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def paint(self, content: Content, style: Style | None = None) -> Strip:
        width = self.text_width
        fitted = content.truncate(width, ellipsis=True, pad=True)
        return Visual.to_strips(self, fitted, width, 1, style or self.visual_style)[0]
