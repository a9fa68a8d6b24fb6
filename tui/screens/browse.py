"""Browse: search and filter everything, as it is or as it was."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input, Static

from memvault.types import Record
from tui.flows import editing, filtering
from tui.screens.record_keys import RecordKeys
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, empty_state
from tui.widgets.record_pages import Story, fetch_story, record_page
from tui.widgets.records import record_row
from tui.widgets.row_list import RowList
from tui.words import ACCENT, CAUTION, dotted, line
from vault.model.presentation import Json
from vault.model.text import count_of
from vault.protocol.records import LIST, RecordPage

Fetched = tuple[Json, RecordPage]

PAGE = 100
_TYPING_PAUSE = 0.12


class SearchBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "app.focus_next", "To the results", key_display="enter"),
        Binding("escape", "app.focus_next", "Back to the list", show=False),
    ]


class Browse(ListSection[Fetched, Record], RecordKeys[Fetched, Record]):
    TITLE = "Browse"
    HELP = "Every record, newest first, or best first while you search."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search", tooltip="Search as you type"),
        Binding("F", "filter", "Filter", tooltip="By layer, kind, project, status, agent or date"),
        Binding("t", "as_of", "As of", tooltip="See what was held true on another day"),
        Binding("a", "add", "Add", tooltip="Remember something yourself"),
        Binding("w", "save_file", "Save attachment", tooltip="Write an attachment to a file"),
        Binding("escape", "clear", "Clear", tooltip="Drop the search and the filters", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._search = SearchBox(placeholder="Search", compact=True, select_on_focus=False)
        self._chips = Static(id="chips")
        self._typing: Timer | None = None
        self._filters: dict[str, str] = {}
        self._page: RecordPage = {"items": [], "total": 0, "cursor": None}
        self._listed_for: Json | None = None
        self._is_paging = False

    def compose(self) -> ComposeResult:
        yield Horizontal(Static(Content.styled("/", f"bold {ACCENT}")), self._search, self._chips)
        yield from super().compose()

    async def fetch(self) -> Fetched:
        wanted = {"query": self._search.value.strip() or None, **filtering.as_params(self._filters)}
        loaded = len(self._page["items"]) if wanted == self._listed_for else 0
        page = await self.app.link.call(LIST, **wanted, limit=max(loaded, PAGE))
        # New records push the selected one down, perhaps off the end of what was loaded.
        pushed = (page["total"] or 0) - (self._page["total"] or 0) if loaded else 0
        selected = self.selected and self.selected["id"]
        if pushed > 0 and page["cursor"] and all(r["id"] != selected for r in page["items"]):
            more = min(pushed, 50 * PAGE)
            page = _joined(page, await self._page_after(page, wanted, more))
        return wanted, page

    def show(self, fetched: Fetched) -> None:
        wanted, self._page = fetched
        is_new, self._listed_for = wanted != self._listed_for, wanted
        self._draw(from_top=is_new)

    def page(self, data: Record) -> list[Block]:
        return record_page(Story(data))

    async def full_page(self, data: Record) -> list[Block]:
        story = await fetch_story(self.app.link, data["id"])
        if self._filters.get("as_of"):
            story.record["text"] = data["text"]
        return record_page(story)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "save_file":
            return bool(self.selected and self.selected["attachments"])
        return super().check_action(action, parameters)

    def on_input_changed(self) -> None:
        if self._typing is not None:
            self._typing.stop()
        self._typing = self.set_timer(_TYPING_PAUSE, lambda: self.reload(own=True))

    def on_row_list_near_end(self) -> None:
        if self._page["cursor"] and not self._is_paging:
            self._is_paging = True
            self.app.attempt(self._turn_page)

    def on_row_list_bumped(self, event: RowList.Bumped) -> None:
        if event.step < 0 and self._search.value:
            self._search.focus()

    def action_search(self) -> None:
        self._search.focus()

    def action_filter(self) -> None:
        self.act(self._refilter, filtering.ask_filters)

    def action_as_of(self) -> None:
        self.act(self._refilter, filtering.ask_day)

    def action_add(self) -> None:
        self.act(editing.add, self._filters.get("project"))

    def action_save_file(self) -> None:
        if record := self.selected:
            self.act(editing.save_attachment, record)

    def action_clear(self) -> None:
        self._filters, self._search.value = {}, ""
        self.listing.focus()
        self.reload(own=True)

    async def _refilter(self, app: Shell, ask: filtering.Ask) -> None:
        if (filters := await ask(app, self._filters)) is not None:
            self._filters = filters

    async def _turn_page(self) -> None:
        try:
            page = self._page
            more = await self._page_after(page, self._listed_for or {}, PAGE)
            if page is self._page and self.is_attached:
                self._page = _joined(page, more)
                self._draw()
        finally:
            self._is_paging = False

    async def _page_after(self, page: RecordPage, wanted: Json, limit: int) -> RecordPage:
        return await self.app.link.call(LIST, **wanted, limit=limit, cursor=page["cursor"])

    def _draw(self, *, from_top: bool = False) -> None:
        query = (self._listed_for or {}).get("query")
        total, shown = self._page["total"] or 0, len(self._page["items"])
        title = count_of(total, "match", "matches") if query else count_of(total, "record")
        part = f"{shown:,} loaded" if shown < total else None
        self.listing.border_title = dotted(Content(title), part)
        self._chips.update(self._filter_chips())
        if query or self._filters:
            empty = empty_state("Nothing matches", "", ("esc", "clear the search and filters"))
        else:
            keys = (("a", "add"), ("C", "connect"), ("I", "import"))
            empty = empty_state("The vault is empty", "All that it holds will be here.", *keys)
        self.listing.show(map(record_row, self._page["items"]), empty, from_top=from_top)

    def _filter_chips(self) -> Content:
        chips = [
            line(filtering.in_words(name, value), CAUTION if name == "as_of" else ACCENT)
            for name, value in self._filters.items()
        ]
        return dotted(*chips)


def _joined(page: RecordPage, more: RecordPage) -> RecordPage:
    return {**page, "items": page["items"] + more["items"], "cursor": more["cursor"]}
