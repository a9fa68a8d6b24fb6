"""The base of each tab: it fetches in the background, and never swaps a row under a key press."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, TypeVar

from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.message import Message

from tui.dialogs.messages import Notice
from tui.display import CAUTION
from tui.link import in_background
from tui.shell import Shell
from tui.widgets.blocks import Block, empty_state
from tui.widgets.row_list import AnyRow, RowList
from tui.widgets.sheet import Sheet
from vault.model.errors import VaultError

Fetched = TypeVar("Fetched")
Item = TypeVar("Item")
P = ParamSpec("P")

SETTLING_SECONDS = 0.8
"""About how long a person takes to notice that the screen changed and hold their finger."""
_DETAIL_DELAY = 0.08


class Section(Vertical, Generic[Fetched, Item]):
    """`fetch` gives a `Fetched`, and each row stands for an `Item`."""

    TITLE: ClassVar[str]
    HELP: ClassVar[str]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", "Select", tooltip="Add this row to the selection"),
        Binding("A", "tick_all", "Select all", tooltip="All the rows that are listed", show=False),
        Binding("escape", "back", "Back", show=False),
    ]
    app = getters.app(Shell)

    @dataclass
    class Opened(Message):
        """Asks for `page` to be laid over this section, or with None for this one to close."""

        page: "AnySection | None"

    def __init__(self, listing: RowList | None = None) -> None:
        super().__init__()
        self._listing = RowList(notes=True, id="list") if listing is None else listing
        self.ticked: dict[str, Item] = {}
        self.is_loaded = False
        self.return_to: list[str] = []
        """After the next fetch, the cursor goes to the first row with one of these keys."""
        self._is_wanted = False
        self._is_fetching = False
        self._is_outdated = False
        self._is_own_doing = False
        self._settled_at = 0.0

    @property
    def listing(self) -> RowList:
        """The list that keys act on."""
        return self._listing

    @property
    def selected(self) -> Item | None:
        row = self.listing.current if self.is_loaded else None
        return None if row is None else row.data

    @property
    def chosen(self) -> list[Item]:
        """What a key acts on: the ticked rows, or else the one under the cursor."""
        return list(self.ticked.values()) or ([] if self.selected is None else [self.selected])

    def can_tick(self, item: Item) -> bool:
        return False

    def lists_everything(self) -> bool:
        """If not, a ticked row may be missing only because it has not been loaded."""
        return True

    def set_ticked(self, ticked: Mapping[str, Item]) -> None:
        self.ticked = dict(ticked)
        for listing in self.query(RowList):
            listing.tick(ticked)
        if self.display:
            self.app.selection_size = len(ticked)
            self.app.status_changed.publish(None)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("tick", "tick_all"):
            return self.selected is not None and self.can_tick(self.selected)
        return True

    def action_tick(self) -> None:
        if row := self.listing.current:
            ticked = dict(self.ticked)
            if ticked.pop(row.key, None) is None:
                ticked[row.key] = row.data
            self.set_ticked(ticked)
            self.listing.action_move(1)

    def action_tick_all(self) -> None:
        self.set_ticked({row.key: row.data for row in self.listing.rows if self.can_tick(row.data)})

    def action_back(self) -> None:
        if self.ticked:
            self.set_ticked({})
        else:
            self.go_back()

    def go_back(self) -> None:
        self.post_message(self.Opened(None))

    def open(self, page: "AnySection") -> None:
        self.post_message(self.Opened(page))

    def redraw(self) -> None:
        for listing in self.query(RowList):
            listing.redraw()

    async def fetch(self) -> Fetched:
        raise NotImplementedError

    def show(self, fetched: Fetched) -> None:
        raise NotImplementedError

    def opened(self) -> None:
        self.listing.focus()
        self.set_ticked(self.ticked)
        self.reload(own=True)

    def reload(self, *, own: bool = False) -> None:
        """With `own`, the owner caused it, and a reply already on its way is out of date."""
        self._is_wanted = True
        if own:
            self._is_outdated = self._is_own_doing = True
            self._settled_at = 0.0
        if not self._is_fetching and self.is_attached:
            self._is_fetching = True
            in_background(self, self._keep_up)

    def act(
        self,
        flow: Callable[Concatenate[Shell, P], Awaitable[object]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """Run a flow, which takes the app and then the arguments, and show what became of it."""

        async def run() -> None:
            try:
                await flow(self.app, *args, **kwargs)
            finally:
                self.reload(own=True)

        self.app.attempt(run)

    def wipe(self) -> None:
        """Something was forgotten. Out of sight, old rows would wait to show it once more."""
        self.set_ticked({})
        if not self.display:
            for each in self.query(RowList):
                each.show([], empty_state(""))

    def is_settled(self) -> bool:
        """False just after someone else changed the selected row: the key was meant for the old."""
        if time.monotonic() >= self._settled_at:
            return True
        self.app.flash(Content.styled("That row just changed. Look, then press again.", CAUTION))
        return False

    def on_row_list_moved(self) -> None:
        self.refresh_bindings()

    async def _keep_up(self) -> None:
        try:
            while self._is_wanted:
                self._is_wanted = self._is_outdated = False
                fetched = await self.fetch()
                if not self._is_outdated and self.listing.is_attached:  # It may be closing.
                    self._take(fetched)
        except VaultError as error:
            self._fail(error)
        finally:
            self._is_fetching = False

    def _take(self, fetched: Fetched) -> None:
        before = self._selection()
        self.is_loaded = True
        self.show(fetched)
        self.listing.go_to(*self.return_to)
        self.return_to = []
        self._drop_stale_ticks()
        if self._selection() != before and not self._is_own_doing:
            self._settled_at = time.monotonic() + SETTLING_SECONDS
        self._is_own_doing = False

    def _drop_stale_ticks(self) -> None:
        """A tick was for the words that the owner saw."""
        listed = {row.key: row.data for listing in self.query(RowList) for row in listing.rows}
        unlisted = {} if self.lists_everything() else self.ticked
        kept = {
            key: now
            for key, then in self.ticked.items()
            if (now := listed.get(key, unlisted.get(key))) and _whole_text(now) == _whole_text(then)
        }
        if kept != self.ticked:
            self.set_ticked(kept)

    def _selection(self) -> object:
        row = self.listing.current
        return row and (row.key, row.look(row.data).text.plain, _whole_text(row.data))

    def _fail(self, error: VaultError) -> None:
        if not self.is_loaded:
            retry = ("ctrl+r", "try again")
            self.listing.show([], empty_state("This did not load", error.message, retry))
        elif error.reason not in ("disconnected", "not_running"):  # The status line tells of those.
            self.app.complain(error)


AnySection = Section[Any, Any]


class ListSection(Section[Fetched, Item]):
    """A list, with a page about the selected row beside it or below it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "focus_pane('#detail')", "To the details", show=False),
        Binding("left,h", "focus_pane('#list')", "To the list", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.detail = Sheet(id="detail")
        self._detailed: AnyRow | None = None

    def compose(self) -> ComposeResult:
        yield Container(self._listing, self.detail, id="panes")

    def page(self, data: Item) -> list[Block]:
        """What can be said at once."""
        raise NotImplementedError

    async def full_page(self, data: Item) -> list[Block]:
        """What can be said after asking the daemon."""
        return self.page(data)

    def redraw(self) -> None:
        super().redraw()
        self._detailed = None
        self.on_row_list_moved()

    def action_focus_pane(self, pane: str) -> None:
        self.query_one(pane).focus()

    def on_row_list_moved(self) -> None:
        row, before = self.listing.current, self._detailed
        self._detailed = row
        self.set_class(row is None, "-empty")
        if row is None:
            self.detail.show([])
            return
        if self._is_covered(row):
            self.detail.show([empty_state("This is private", "", ("v", "show private things"))])
        elif before is None or (before.key, before.data) != (row.key, row.data):
            self.detail.show(self.page(row.data), row.key)
        in_background(self, self._fill_in, exclusive=True)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        async def enlarge() -> None:
            blocks = await self.full_page(event.row.data)
            self.app.push_screen(Notice("Details", blocks, wide=True))

        self.app.attempt(enlarge)

    async def _fill_in(self) -> None:
        await asyncio.sleep(_DETAIL_DELAY)  # While a key is held down, nothing is fetched.
        if (row := self._detailed) and not self._is_covered(row):
            with suppress(VaultError):  # The row is gone or the daemon is; the list will say so.
                self.detail.show(await self.full_page(row.data), row.key)

    def _is_covered(self, row: AnyRow) -> bool:
        return row.look(row.data).is_private and not self.app.is_revealed


def _whole_text(item: object) -> object:
    return item.get("text") if isinstance(item, dict) else None
