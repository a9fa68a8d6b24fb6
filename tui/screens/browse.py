"""Browse: search and filter everything, as it is or as it was."""

from typing import ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from memvault.types import Record
from tui.display import ACCENT, CAUTION, dotted, line, tally
from tui.flows import editing, filtering
from tui.screens.record_keys import RecordKeys
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, empty_state
from tui.widgets.record_pages import Story, fetch_story, record_page
from tui.widgets.records import record_row
from tui.widgets.row_list import Heading, ListEntry, RowList
from tui.widgets.search_box import SearchBox
from vault.model.phrases import phrases_of
from vault.model.presentation import Json
from vault.model.text import count_of
from vault.protocol.records import LIST, RecordPage
from vault.protocol.subjects import SEARCH, Matches

Listed = RecordPage | Matches
Fetched = tuple[Json, Listed]

PAGE = 100
_COUNTED_AHEAD = 900
_TYPING_PAUSE = 0.12


class Browse(ListSection[Fetched, Record], RecordKeys[Fetched, Record]):
    TITLE = "Browse"
    HELP = (
        "Every record, newest first. A search lists those that hold all of its words, "
        "then what is only related. Escape clears it."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search", tooltip="Search as you type"),
        Binding(
            "F", "filter", "Filter", tooltip="By kind, project, status, agent, privacy or date"
        ),
        Binding("t", "as_of", "As of", tooltip="See what was true on another day"),
        Binding("a", "add", "Add", tooltip="Remember something yourself"),
        Binding("w", "save_file", "Save attachment", tooltip="Write an attachment to a file"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._search = SearchBox('Search for words, or "a phrase"')
        self._chips = Static(id="chips")
        self._typing: Timer | None = None
        self._filters: dict[str, str] = {}
        self._page: Listed = {"items": [], "total": 0, "cursor": None}
        self._listed_for: Json | None = None
        self._is_paging = False

    def compose(self) -> ComposeResult:
        yield self._search.in_a_bar(self._chips)
        yield from super().compose()

    async def fetch(self) -> Fetched:
        wanted = {"query": self._search.value.strip() or None, **filtering.as_params(self._filters)}
        loaded = len(self._page["items"]) if wanted == self._listed_for else 0
        if wanted["query"]:
            return wanted, await self._search_for(wanted, max(loaded, PAGE))
        page: Listed = await self.app.link.call(LIST, **wanted, limit=max(loaded, PAGE))
        # New records push the selected one down, perhaps off the end of what was loaded.
        pushed = (page["total"] or 0) - (self._page["total"] or 0) if loaded else 0
        selected = self.selected and self.selected["id"]
        if pushed > 0 and page.get("cursor") and all(r["id"] != selected for r in page["items"]):
            page = await self._longer(page, wanted, min(pushed, 50 * PAGE))
        return wanted, page

    def show(self, fetched: Fetched) -> None:
        wanted, self._page = fetched
        is_new, self._listed_for = wanted != self._listed_for, wanted
        self._draw(from_top=is_new)

    def page(self, data: Record) -> list[Block]:
        return record_page(Story(data), self._phrases)

    async def full_page(self, data: Record) -> list[Block]:
        story = await fetch_story(self.app, data["id"])
        if self._filters.get("as_of"):
            story.record["text"] = data["text"]
        return record_page(story, self._phrases)

    @property
    def _phrases(self) -> list[str]:
        return phrases_of((self._listed_for or {}).get("query") or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "save_file":
            return bool(self.selected and self.selected["attachments"])
        return super().check_action(action, parameters)

    def on_input_changed(self) -> None:
        if self._typing is not None:
            self._typing.stop()
        self._typing = self.set_timer(_TYPING_PAUSE, lambda: self.reload(own=True))

    def on_row_list_near_end(self) -> None:
        if len(self._page["items"]) < (self._page["total"] or 0) and not self._is_paging:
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

    def go_back(self) -> None:
        self._filters, self._search.value = {}, ""
        self.listing.focus()
        self.reload(own=True)

    async def _refilter(self, app: Shell, ask: filtering.Ask) -> None:
        if (filters := await ask(app, self._filters)) is not None:
            self._filters = filters

    async def _turn_page(self) -> None:
        try:
            page = self._page
            longer = await self._longer(page, self._listed_for or {}, PAGE)
            if page is self._page and self.is_attached:
                self._page = longer
                self._draw()
        finally:
            self._is_paging = False

    async def _search_for(self, wanted: Json, limit: int) -> Matches:
        return await self.app.link.call(
            SEARCH, **wanted, limit=limit, count_to=limit + _COUNTED_AHEAD
        )

    async def _longer(self, page: Listed, wanted: Json, by: int) -> Listed:
        if wanted["query"]:
            return await self._search_for(wanted, len(page["items"]) + by)
        more = await self.app.link.call(LIST, **wanted, limit=by, cursor=page.get("cursor"))
        return {
            "items": page["items"] + more["items"],
            "total": page["total"],
            "cursor": more["cursor"],
        }

    def _draw(self, *, from_top: bool = False) -> None:
        page, phrases = self._page, self._phrases
        total, shown = page["total"] or 0, len(page["items"])
        entries: list[ListEntry] = [record_row(record, phrases) for record in page["items"]]
        title = count_of(total, "record")
        if (self._listed_for or {}).get("query"):
            found = cast(Matches, page)
            title = (
                f"{tally(found)} {'match' if total == 1 else 'matches'}" if total else "No match"
            )
            if found["related"]:
                entries += [Heading("Related", "close in meaning, without all of your words")]
                entries += [record_row(record) for record in found["related"]]
        part = f"{shown:,} loaded" if shown < total else None
        self.listing.border_title = dotted(Content(title), part)
        self._chips.update(self._filter_chips())
        if self._search.value.strip() or self._filters:
            empty = empty_state("Nothing matches", "", ("esc", "clear the search and filters"))
        else:
            keys = (("a", "add"), ("C", "connect"), ("I", "import"))
            empty = empty_state("The vault is empty", "All that it holds will be here.", *keys)
        self.listing.show(entries, empty, from_top=from_top)

    def _filter_chips(self) -> Content:
        chips = [
            line(filtering.in_words(name, value), CAUTION if name == "as_of" else ACCENT)
            for name, value in self._filters.items()
        ]
        return dotted(*chips)
