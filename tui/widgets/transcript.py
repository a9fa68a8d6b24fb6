"""A list whose rows are as tall as their text, so that a conversation can be read whole."""

from bisect import bisect_left

from textual.cache import LRUCache
from textual.content import Content

from tui.widgets.blocks import hanging, paragraph
from tui.widgets.row_list import AnyRow, RowList

_INDENT = 2


class Transcript(RowList):
    """A row's `note` is its first line, and its `text` is wrapped under that."""

    def __init__(self) -> None:
        super().__init__()
        self._wrapped: LRUCache[tuple[str, str, int], list[Content]] = LRUCache(20_000)

    def action_move(self, steps: int) -> None:
        """A row that is taller than the view is read to its end before the cursor leaves it."""
        top, y = self._cursor_top(), self.scroll_offset.y
        below = top + self._cursor_height() - y - self.size.height
        if abs(steps) == 1 and (below > 0 if steps > 0 else top < y):
            self._scroll(y + steps * min(3, below if steps > 0 else y - top))
        else:
            super().action_move(steps)

    def action_page(self, pages: int) -> None:
        y = max(0, min(self.scroll_offset.y + pages * (self.size.height - 1), self.max_scroll_y))
        if y == self.scroll_offset.y:
            self._move_to(len(self._places) if pages > 0 else 0)
        else:
            self._move_to(bisect_left(self._places, self._place_at(y)))
            self._scroll(y)

    def _height_of(self, row: AnyRow) -> int:
        return len(self._lines(row))

    def _row_line(self, row: AnyRow, number: int, has_cursor: bool) -> Content:
        lines = self._lines(row)  # For a moment after a resize, it may have fewer.
        return (
            self._margin(row, number, has_cursor) + (lines[number : number + 1] or [Content()])[0]
        )

    def _lines(self, row: AnyRow) -> list[Content]:
        look = self.look_of(row)
        width = max(20, min(100, self.text_width - self._margin(row, 0, False).cell_length - 1))
        key = (look.note.plain, look.text.plain, width)
        if (lines := self._wrapped.get(key)) is None:
            body = hanging(look.text[:_INDENT], paragraph(look.text[_INDENT:]))
            lines = self._wrapped[key] = [look.note, *body(width)]
        return lines
