"""Now: what is true, what is unfinished, what is allowed, and what changed."""

import asyncio
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static

from memvault.types import Record
from tui.dialogs.messages import Notice
from tui.display import CAUTION, MUTED, ago, dotted, key_hint, line, tally
from tui.flows import editing
from tui.flows.places import pick_project
from tui.screens.record_keys import RecordKeys
from tui.widgets.authority import allowed_rows, authority_page
from tui.widgets.blocks import empty_state
from tui.widgets.records import caveat, enforcement, is_private, is_record, summary
from tui.widgets.row_list import AnyRow, Heading, ListEntry, Look, Row, RowList
from tui.wording import kind_word, when_it_applies, who
from vault.protocol.authority import APPROVAL_LIST, SECRET_LIST, ApprovalInfo, CredentialInfo
from vault.protocol.records import OVERVIEW, Counted, Overview

_PANELS = ("true", "work", "allowed", "changed")


Fetched = tuple[Overview, list[ApprovalInfo], list[CredentialInfo]]


class Now(RecordKeys[Fetched, Record | ApprovalInfo | CredentialInfo]):
    TITLE = "Now"
    HELP = "What a new conversation would be told, and what agents changed since you last looked."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "project", "Project", tooltip="Look at one project, or at all of them"),
        Binding("a", "add", "Add", tooltip="Remember something yourself"),
        Binding("right,l", "app.focus_next", "Next panel", show=False),
        Binding("left,h", "app.focus_previous", "Previous panel", show=False),
    ]

    def __init__(self) -> None:
        panels = {name: RowList(notes=True, id=name) for name in _PANELS}
        super().__init__(panels["true"])
        self._panels = panels
        self.project: str | None = None
        self._headline = Static(id="headline")

    def compose(self) -> ComposeResult:
        first, *others = self._panels.values()
        yield self._headline
        yield Container(first, Vertical(*others, id="side"), id="panels")

    def on_mount(self) -> None:
        self._activate(self.listing)
        self.app.status_changed.subscribe(self, lambda _: self._write_headline())

    async def fetch(self) -> Fetched:
        link = self.app.link
        overview, approvals, credentials = await asyncio.gather(
            link.call(OVERVIEW, project=self.project, since=self.app.last_visit or "7d"),
            link.items(APPROVAL_LIST, project=self.project),
            link.items(SECRET_LIST),
        )
        return overview, approvals, credentials

    def show(self, fetched: Fetched) -> None:
        overview, approvals, credentials = fetched
        true: list[ListEntry] = []
        for title, part in (
            ("Rules", overview["rules"]),
            ("About you", overview["profile"]),
            ("Facts and decisions", overview["facts"]),
        ):
            if part["items"]:
                true += [Heading(title, _counted(part)), *_rows(part)]
        allowed = allowed_rows(approvals, credentials, self.project)
        visit = self.app.last_visit
        since = f"Since your last visit, {ago(visit)}" if visit else "Changed this week"
        begin = empty_state(
            "Nothing is remembered here yet",
            "Connect an agent and it will fill this as you work.",
            ("C", "connect"),
            ("I", "import"),
            ("a", "add"),
        )
        no_work = empty_state("Nothing is open", "Goals and tasks wait here until done.")
        no_authority = empty_state("No approval is live", "", ("7", "give one"))
        no_news = empty_state("No agent has changed anything")
        for name, title, count, entries, empty in (
            ("true", "True now", "", true, begin),
            ("work", "Unfinished", _counted(overview["work"]), _rows(overview["work"]), no_work),
            ("allowed", "Allowed", str(len(allowed)), allowed, no_authority),
            ("changed", since, _counted(overview["changed"]), _rows(overview["changed"]), no_news),
        ):
            label = dotted(line(title), count if entries else None)
            margin = int(self.screen.has_class("-narrow"))  # A lone edge gives its title none.
            self._panels[name].border_title = label.pad(margin, margin)
            panel = self._panels[name]
            panel.show(entries, empty, from_top=panel is not self.listing)
        self._write_headline()

    def on_resize(self) -> None:
        if self.is_loaded:
            self.reload()  # The panels' titles depend on the layout.

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, RowList):
            self._activate(event.widget)

    def on_row_list_bumped(self, event: RowList.Bumped) -> None:
        panels = list(self._panels.values())
        if 0 <= (number := panels.index(self.listing) + event.step) < len(panels):
            panels[number].focus()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if is_record(data := event.row.data):
            self.show_details(data)
        else:
            self.app.push_screen(Notice("Details", authority_page(data), wide=True))

    def action_project(self) -> None:
        async def choose(_: object) -> None:
            if (project := await pick_project(self.app, self.project)) is not None:
                self.project = project or None

        self.act(choose)

    def action_add(self) -> None:
        self.act(editing.add, self.project)

    def _activate(self, panel: RowList) -> None:
        self._listing = panel
        for each in self._panels.values():
            each.set_class(each is not panel, "-resting")
        self.refresh_bindings()

    def _write_headline(self) -> None:
        place = line(self.project or "All projects", "bold")
        waiting = self.app.waiting
        call = Content.styled("nothing is waiting for you", MUTED) if waiting == 0 else None
        if waiting:
            call = line(f"◆ {waiting:,} waiting for you", CAUTION) + "  " + key_hint("2", "review")
        self._headline.update(dotted(place, call))


def _rows(part: Counted) -> list[AnyRow]:
    return [Row(each["id"], each, _look) for each in part["items"]]


def _look(record: Record) -> Look:
    origin = dotted(who(record["source"]), ago(record["occurred_at"]))
    note = dotted(kind_word(record["kind"]), when_it_applies(record) or origin, caveat(record))
    aside = dotted(enforcement(record), record["project"])
    return Look(summary(record), aside, note, is_private(record))


def _counted(part: Counted) -> str:
    shown = len(part["items"])
    return tally(part) if shown >= part["total"] else f"{shown} of {tally(part)}"
