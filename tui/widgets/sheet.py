"""A page of text that wraps to its pane."""

from collections.abc import Iterable

from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from tui.widgets.blocks import Block, stack
from tui.widgets.lines import Lines

_MARGIN = 1
"""Between the text and the scrollbar."""


class Sheet(Lines):
    def __init__(self, blocks: Iterable[Block] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._page = stack(blocks)
        self._subject: object = None
        self._lines: list[Content] = []

    def show(self, blocks: Iterable[Block], subject: object = None) -> None:
        """Stays where it was scrolled to while the subject stays the same."""
        self._page = stack(blocks)
        if subject != self._subject:
            self.scroll_to(y=0, animate=False, immediate=True)
        self._subject = subject
        longest = len(self._lines)
        self._lay_out()
        if self.styles.is_auto_height:
            self.repaint()
        else:
            self.refresh_lines(0, max(longest, len(self._lines)))

    def on_resize(self) -> None:
        self._lay_out()
        self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._page(width - _MARGIN))

    def render_line(self, y: int) -> Strip:
        number = self.scroll_offset.y + y
        return self.paint_words(self._lines[number] if number < len(self._lines) else Content())

    def _lay_out(self) -> None:
        if self.size.width:
            self._lines = self._page(self.text_width - _MARGIN)
            self.virtual_size = Size(self.text_width, len(self._lines))
