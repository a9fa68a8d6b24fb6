"""A scrolling view that draws only the lines on screen, however many there are."""

from collections.abc import Callable, Hashable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual

_KEPT_LINES = 500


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

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._painted: LRUCache[Hashable, Strip] = LRUCache(_KEPT_LINES)

    @property
    def text_width(self) -> int:
        return max(1, self.scrollable_content_region.width)

    def action_move(self, steps: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + steps, animate=False, immediate=True)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painted.clear()

    def repaint(self) -> None:
        """Call this when what the lines say has changed."""
        self._painted.clear()
        self.refresh(layout=self.styles.is_auto_height)

    def paint(
        self, key: Hashable, words: Callable[[], Content], style: Style | None = None
    ) -> Strip:
        """Scrolling redraws every line, so each is kept under its `key` once it is painted."""
        width, style = self.text_width, style or self.visual_style
        if (strip := self._painted.get((key, width, style))) is None:
            fitted = words().truncate(width, ellipsis=True, pad=True)
            strip = Visual.to_strips(self, fitted, width, 1, style)[0]
            self._painted[key, width, style] = strip
        return strip

    def paint_words(self, words: Content) -> Strip:
        return self.paint((words.plain, *words.spans), lambda: words)
