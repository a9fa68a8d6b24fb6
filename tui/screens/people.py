"""People: the owner, the people and the topics that keep coming up, and a page for each."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from memvault.types import Record
from tui.display import ACCENT, MUTED, ago, date_and_time, dotted, line
from tui.flows import forgetting
from tui.screens.conversation import Reader
from tui.screens.record_keys import RecordKeys
from tui.screens.section import ListSection
from tui.widgets.blocks import Block, empty_state, gap, hanging, heading, paragraph
from tui.widgets.records import record_look, record_row
from tui.widgets.row_list import Heading, ListEntry, Look, Row, RowList
from tui.widgets.search_box import SearchBox
from tui.wording import who
from vault.model.record import KINDS_OF, WORK_KINDS
from vault.model.text import count_of
from vault.protocol.subjects import SUBJECT_LIST, SUBJECT_SHOW, SubjectInfo, SubjectPage

_PREVIEWED = 40
_GROUPS = {
    "Rules": KINDS_OF["policy"],
    "Personal facts": ("personal", "correction"),
    "Relationships": ("relationship",),
    "Preferences": ("preference",),
    "Facts and decisions": ("fact", "decision", "milestone"),
    "Unfinished": WORK_KINDS,
    "What happened": ("event", "lesson"),
}


class Subject(NamedTuple):
    name: str | None
    """None is the owner."""
    info: SubjectInfo | None = None


class People(ListSection[list[SubjectInfo], Subject]):
    TITLE = "People"
    HELP = "You, and the people and topics that recur. Type / and any name for its page."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", key_display="enter", priority=True),
        Binding("slash", "search", "Find", tooltip="Any person or topic, listed or not"),
        Binding("F,f", "forget", "Forget", tooltip="All that names them, after a preview"),
        Binding("M,m", "mark_private", "Mark private", tooltip="All that names them, now or later"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.listing.has_notes = False
        self._search = SearchBox("Find a person or a topic")
        self._subjects: list[SubjectInfo] = []

    def compose(self) -> ComposeResult:
        yield self._search.in_a_bar()
        yield from super().compose()

    async def fetch(self) -> list[SubjectInfo]:
        return await self.app.link.items(SUBJECT_LIST)

    def show(self, fetched: list[SubjectInfo]) -> None:
        self._subjects = fetched
        self._draw()

    def page(self, data: Subject) -> list[Block]:
        return [paragraph(data.name or "You", "bold")]

    async def full_page(self, data: Subject) -> list[Block]:
        page = await self.app.link.call(SUBJECT_SHOW, name=data.name)
        blocks = [*self.page(data), paragraph(_told(page))]
        for entry in _entries(page)[:_PREVIEWED]:
            if isinstance(entry, Heading):
                blocks += [gap, heading(entry.title)]
            else:
                look = self.listing.look_of(entry)
                blocks.append(hanging(look.text[:2], paragraph(dotted(look.text[2:], look.aside))))
        return blocks

    def can_tick(self, item: Subject) -> bool:
        return item.name is not None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("forget", "mark_private"):
            return any(map(self.can_tick, self.chosen))
        return super().check_action(action, parameters)

    def wipe(self) -> None:
        self._subjects, self._search.value = [], ""
        super().wipe()

    def go_back(self) -> None:
        self._search.value = ""

    def on_input_changed(self) -> None:
        self._draw(from_top=True)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.prevent_default()
        self.action_open()

    def action_open(self) -> None:
        if self._search.has_focus:
            self._draw(from_top=True)  # The last letter typed may not have been heard of yet.
        if row := self.listing.current:
            self.open(Page(row.data.name))

    def action_search(self) -> None:
        self._search.focus()

    def action_forget(self) -> None:
        self.act(forgetting.forget_each, [{"about": subject.name} for subject in self.chosen])

    def action_mark_private(self) -> None:
        names = [subject.name for subject in self.chosen]
        what = ", ".join(f"“{name}”" for name in names)
        self.act(forgetting.mark_private, what, [{"about": name} for name in names])

    def _draw(self, *, from_top: bool = False) -> None:
        typed = " ".join(self._search.value.split())
        found = [info for info in self._subjects if typed.casefold() in info["name"].casefold()]
        exact = next((info for info in found if info["name"].casefold() == typed.casefold()), None)
        first = Subject(exact["name"] if exact else typed or None, exact)
        entries: list[ListEntry] = [Row(f"first {first.name}", first, _subject_look)]
        for title, is_person in (("People", True), ("Topics", False)):
            group = [info for info in found if info["is_person"] == is_person and info is not exact]
            entries += [Heading(title)] if group else []
            entries += [
                Row(info["name"], Subject(info["name"], info), _subject_look) for info in group
            ]
        self.listing.border_title = "People and topics"
        self.listing.show(entries, empty_state(""), from_top=from_top)


class Page(RecordKeys[SubjectPage, Record]):
    TITLE = "Page"
    HELP = "What is true now, how it changed, and where it came up. Enter on a message reads on."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", key_display="enter", priority=True),
        Binding("F", "forget_all", "Forget it all", tooltip="All that names them, after a preview"),
        Binding("M", "mark_all", "All private", tooltip="All that names them, now or later"),
        Binding("escape", "back", "Back"),
    ]

    def __init__(self, name: str | None) -> None:
        super().__init__(RowList(notes=True))
        self._subject = name
        self._headline = Static(id="headline")

    def compose(self) -> ComposeResult:
        yield self._headline
        yield self.listing

    async def fetch(self) -> SubjectPage:
        return await self.app.link.call(SUBJECT_SHOW, name=self._subject)

    def show(self, fetched: SubjectPage) -> None:
        name, entries = self._subject, _entries(fetched, [self._subject] if self._subject else [])
        self._headline.update(
            dotted(line(name or "You", "bold"), _told(fetched) if entries else None)
        )
        self.listing.border_title = (
            "The latest mentions" if fetched["more"] else "All that is known"
        )
        nothing = f"Nothing mentions “{name}”" if name else "Nothing is known about you yet"
        self.listing.show(entries, empty_state(nothing, "", ("esc", "back")))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("forget_all", "mark_all"):
            return self._subject is not None and self.selected is not None
        return super().check_action(action, parameters)

    def on_row_list_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        if (record := self.selected) is None:
            return
        if record["kind"] in ("turn", "summary") and record["conversation"]:
            self.open(Reader(record["conversation"], at=record["id"]))
        else:
            self.show_details(record)

    def action_forget_all(self) -> None:
        self.forget_and_leave({"about": self._subject})

    def action_mark_all(self) -> None:
        self.act(forgetting.mark_private, f"“{self._subject}”", [{"about": self._subject}])


def _entries(page: SubjectPage, found: Sequence[str] = ()) -> list[ListEntry]:
    groups = {
        title: [record_row(record, found) for record in page["current"] if record["kind"] in kinds]
        for title, kinds in _GROUPS.items()
    }
    groups["How it changed"] = [Row(record["id"], record, _ended_look) for record in page["ended"]]
    groups["Where it came up"] = [
        Row(
            occasion["fullest"]["id"],
            occasion["fullest"],
            partial(_occasion_look, occasion["mentions"], found),
        )
        for occasion in page["occasions"]
    ]
    entries: list[ListEntry] = []
    for title, rows in groups.items():
        entries += [Heading(title, str(len(rows))), *rows] if rows else []
    return entries


def _told(page: SubjectPage) -> Content:
    agents = ", ".join(sorted(reader["agent"] for reader in page["read_by"]))
    return line(f"told to {agents}" if agents else "no agent has been told", MUTED)


def _subject_look(subject: Subject) -> Look:
    if subject.info is None:
        return Look(line(f"› All about “{subject.name}”" if subject.name else "› You", "bold"))
    info = subject.info
    mark = Content.styled("@ " if info["is_person"] else "# ", ACCENT)
    return Look(
        mark + line(info["name"]),
        dotted(count_of(info["mentions"], "mention"), ago(info["last_at"])),
    )


def _ended_look(record: Record) -> Look:
    end = record["ended_at"] or record["expires_at"] or record["revised_at"]
    return record_look(record)._replace(aside=line(f"until {date_and_time(end)[:-6]}", MUTED))


def _occasion_look(mentions: int, found: Sequence[str], record: Record) -> Look:
    note = dotted(who(record["source"]), record["project"], count_of(mentions, "mention"))
    day = line(date_and_time(record["occurred_at"])[:-6], MUTED)
    return record_look(record, found)._replace(aside=day, note=note)
