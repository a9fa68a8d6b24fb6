"""The list of every screen: rows under headings, with a cursor that stays on its row."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from tui.display import ACCENT, MUTED, PRIVATE, line
from tui.widgets.blocks import Block, centred, paragraph
from tui.widgets.lines import Lines

T = TypeVar("T")

_ROOMY_SCREEN_HEIGHT = 36
_ROWS_AHEAD = 40
_NARROWEST_WITH_ASIDE = 36


class Look(NamedTuple):
    text: Content
    aside: Content = Content()
    """At the right edge."""
    note: Content = Content()
    """A second line, where the terminal is tall enough."""
    is_private: bool = False
    """Then its words, after the two columns of its mark, are covered until they are revealed."""


@dataclass(frozen=True)
class Row(Generic[T]):
    key: str
    data: T
    look: Callable[[T], Look]
    """Called with `data`, and only while the row is on screen."""


class Heading(NamedTuple):
    title: str
    aside: str = ""


AnyRow = Row[Any]
ListEntry = AnyRow | Heading


class RowList(Lines):
    COMPONENT_CLASSES = {"row-list--cursor"}  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "Open", show=False)]

    class Moved(Message):
        """The cursor is on another row, or its row has changed."""

    @dataclass
    class Chosen(Message):
        row: AnyRow

    class NearEnd(Message):
        """Time to load another page."""

    @dataclass
    class Bumped(Message):
        """The cursor was moved against the first or the last row."""

        step: int

    def __init__(
        self, *, notes: bool = False, one_click: bool = False, id: str | None = None
    ) -> None:
        super().__init__(id=id)
        self.ticked: set[str] | None = None
        """While this is a set, each row has a box, ticked if its key is in the set."""
        self.has_notes = notes
        self._one_click = one_click
        self._entries: list[ListEntry] = []
        self._tops = [0]
        self._places: list[int] = []
        """Where in `_entries` each row is."""
        self._cursor = 0
        self._empty: Block = centred(paragraph("Loading…", MUTED))

    @property
    def rows(self) -> list[AnyRow]:
        return [each for each in self._entries if isinstance(each, Row)]

    @property
    def current(self) -> AnyRow | None:
        entry = self._entries[self._places[self._cursor]] if self._places else None
        return entry if isinstance(entry, Row) else None

    def show(self, entries: Iterable[ListEntry], empty: Block, *, from_top: bool = False) -> None:
        """The cursor keeps its row and its line on screen, or takes the next row that is left."""
        before = self.rows
        followers = [] if from_top else before[self._cursor :] + before[: self._cursor][::-1]
        line_on_screen = self._cursor_top() - self.scroll_offset.y
        was_scrolled = self.scroll_offset.y > 0
        self._entries, self._empty = list(entries), empty
        self._places = [n for n, each in enumerate(self._entries) if isinstance(each, Row)]
        numbers = {row.key: number for number, row in enumerate(self.rows)}
        self._cursor = next((numbers[row.key] for row in followers if row.key in numbers), 0)
        self._measure()
        # New rows at the top come into view, as far as the cursor's row allows.
        self._scroll(self._cursor_top() - line_on_screen if followers and was_scrolled else 0)
        if not followers or 0 <= line_on_screen < self.size.height:
            self._reveal_cursor()
        self.repaint()
        self.post_message(self.Moved())

    def look_of(self, row: AnyRow) -> Look:
        return self.screened(row.look(row.data))

    def screened(self, look: Look) -> Look:
        if not look.is_private:
            return look
        label = Content.styled("private ", f"italic {PRIVATE}")
        words = look.text[2:] if self.app.has_class("-revealed") else line("░" * 12, MUTED)
        return look._replace(text=look.text[:2] + label + words)

    def go_to(self, *keys: str) -> None:
        if wanted := set(keys):
            found = (number for number, row in enumerate(self.rows) if row.key in wanted)
            self._move_to(next(found, self._cursor))

    def tick(self, keys: Iterable[str]) -> None:
        if (ticked := set(keys) or None) != self.ticked:
            self.ticked = ticked
            self.redraw()

    def redraw(self) -> None:
        self._measure()
        self.repaint()

    def action_move(self, steps: int) -> None:
        if abs(steps) == 1 and not 0 <= self._cursor + steps < len(self._places):
            self.post_message(self.Bumped(steps))
        self._move_to(self._cursor + steps)

    def action_page(self, pages: int) -> None:
        self._move_to(self._cursor + pages * max(2, self.size.height // self._row_height - 1))

    def action_choose(self) -> None:
        if self.current is not None:
            self.post_message(self.Chosen(self.current))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        place = -1 if offset is None else self._place_at(offset.y + self.scroll_offset.y)
        if place in self._places:
            self._move_to(self._places.index(place))
            if self._one_click or event.chain == 2:
                self.action_choose()

    def on_resize(self) -> None:
        self._measure()
        self._reveal_cursor()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value > max(old_value, self.max_scroll_y - _ROWS_AHEAD * self._row_height):
            self.post_message(self.NearEnd())

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._tops[-1] or len(self._empty(width))

    def render_line(self, y: int) -> Strip:
        if not self._entries:
            lines = self._empty(self.text_width)
            number = y - max(0, (self.size.height - len(lines)) * 2 // 5)
            return self.paint_words(lines[number] if 0 <= number < len(lines) else Content())
        y += self.scroll_offset.y
        place = self._place_at(y)
        if place >= len(self._entries):
            return self.paint_words(Content())
        entry = self._entries[place]
        if isinstance(entry, Heading):
            is_title = y == self._tops[place + 1] - 1
            return self.paint_words(self._heading_line(entry) if is_title else Content())
        has_cursor = place == self._places[self._cursor] and not self.has_class("-resting")
        number = y - self._tops[place]
        style = self.get_visual_style("row-list--cursor") if has_cursor else None
        words = partial(self._row_line, entry, number, has_cursor)
        return self.paint((place, number, has_cursor), words, style)

    @property
    def _is_roomy(self) -> bool:
        return self.app.size.height >= _ROOMY_SCREEN_HEIGHT

    @property
    def _row_height(self) -> int:
        return 2 if self.has_notes and self._is_roomy else 1

    def _heading_line(self, heading: Heading) -> Content:
        title = line(heading.title, "bold $secondary")
        return Content.assemble(" ", title, "  ", line(heading.aside, MUTED))

    def _margin(self, row: AnyRow, number: int, has_cursor: bool) -> Content:
        margin = Content.styled("▌", ACCENT) if has_cursor else Content(" ")
        if self.ticked is None:
            return margin
        box = ("[x] ", f"bold {ACCENT}") if row.key in self.ticked else ("[ ] ", MUTED)
        return Content.assemble(margin, "    " if number else box)

    def _height_of(self, row: AnyRow) -> int:
        return self._row_height

    def _cursor_height(self) -> int:
        place = self._places[self._cursor] if self._places else None
        return 1 if place is None else self._tops[place + 1] - self._tops[place]

    def _row_line(self, row: AnyRow, number: int, has_cursor: bool) -> Content:
        look, margin = self.look_of(row), self._margin(row, number, has_cursor)
        if number:
            return margin + "  " + look.note
        room = self.text_width - margin.cell_length - 1
        if not look.aside or room < _NARROWEST_WITH_ASIDE:
            return margin + look.text
        aside = look.aside.truncate(room * 2 // 3, ellipsis=True)
        text = look.text.truncate(room - aside.cell_length - 2, ellipsis=True, pad=True)
        return Content.assemble(margin, text, "  ", aside)

    def _measure(self) -> None:
        heading_height = 2 if self._is_roomy else 1
        heights = (
            self._height_of(entry) if isinstance(entry, Row) else heading_height if place else 1
            for place, entry in enumerate(self._entries)
        )
        self._tops = [0, *accumulate(heights)]
        self.virtual_size = Size(self.text_width, self._tops[-1])

    def _place_at(self, y: int) -> int:
        return bisect_right(self._tops, y) - 1

    def _cursor_top(self) -> int:
        return self._tops[self._places[self._cursor]] if self._places else 0

    def _move_to(self, cursor: int) -> None:
        cursor = max(0, min(cursor, len(self._places) - 1))
        if cursor != self._cursor:
            self.refresh_lines(self._cursor_top(), self._cursor_height())
            self._cursor = cursor
            self.refresh_lines(self._cursor_top(), self._cursor_height())
            self.post_message(self.Moved())
        self._reveal_cursor()

    def _reveal_cursor(self) -> None:
        top = self._cursor_top() if self._cursor else 0  # The first row brings its heading.
        lowest = self._cursor_top() + min(0, self._cursor_height() - self.size.height)
        if self.size.height:
            self._scroll(max(min(self.scroll_offset.y, top), lowest))

    def _scroll(self, y: int) -> None:
        self.scroll_to(y=y, animate=False, immediate=True, force=True)
