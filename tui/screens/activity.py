"""Activity: how busy the vault has been, and who wrote and read what."""

import asyncio
from datetime import date
from typing import ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from tui.dialogs.picker import Option, Picker
from tui.display import ACCENT, MUTED, ago, dotted, line, when
from tui.flows.places import agent_names
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, columns, empty_state, fields, gap, hanging, paragraph, section
from tui.widgets.charts import bars
from tui.widgets.row_list import Look, Row
from tui.widgets.sheet import Sheet
from tui.widgets.trail import TrailEntry, named, trail_entries
from tui.wording import STATUS_WORDS, who
from vault.model.record import OWNER
from vault.protocol.records import ACTIVITY, OVERVIEW_TRAIL, DayActivity, Trail

_PAGE = 500
_DAYS = 30
_LISTED = 50


Fetched = tuple[Trail, list[DayActivity]]


class Activity(ListSection[Fetched, TrailEntry]):
    TITLE = "Activity"
    HELP = "Every write (→) and every read by an agent (←). The trail itself holds no text."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "agent", "Agent", tooltip="Follow one agent, or all of them")
    ]

    def __init__(self) -> None:
        super().__init__()
        self._listing.has_notes = False
        self._chart = Sheet(id="chart")
        self._chart.can_focus = False
        self._agent: str | None = None
        self._limit = _PAGE
        self._has_more = False

    def compose(self) -> ComposeResult:
        self._chart.border_title = f"The last {_DAYS} days"
        yield self._chart
        yield from super().compose()

    async def fetch(self) -> Fetched:
        trail, days = await asyncio.gather(
            self.app.link.call(OVERVIEW_TRAIL, agent=self._agent, limit=self._limit),
            self.app.link.items(ACTIVITY, days=_DAYS),
        )
        return trail, days

    def show(self, fetched: Fetched) -> None:
        trail, days = fetched
        self._has_more = len(trail["items"]) == self._limit
        writes, reads = self._plot(days, "writes", ACCENT), self._plot(days, "reads", "$secondary")
        self._chart.show([columns(writes, reads)])
        self.listing.border_title = dotted(
            Content("Who did what"), self._agent and who(self._agent)
        )
        empty = empty_state("Nothing has happened yet", "", ("C", "connect an agent"))
        self.listing.show((Row(each.key, each, _look) for each in trail_entries(trail)), empty)

    def page(self, data: TrailEntry) -> list[Block]:
        event, records = data.event, [named(each) for each in data.records[:_LISTED]]
        status = event.get("status") or ""
        listed = [hanging(each[:2], paragraph(each[2:])) for each in records]
        if len(data.records) > _LISTED:
            listed.append(paragraph(f"and {len(data.records) - _LISTED:,} more", MUTED))
        return [
            paragraph(line(who(event["agent"]), "bold") + " " + data.words),
            gap,
            fields([("When", when(event["at"])), ("Became", STATUS_WORDS.get(status, status))]),
            section("Records", listed if len(data.records) > 1 else []),
        ]

    def on_row_list_near_end(self) -> None:
        if self._has_more:
            self._has_more = False
            self._limit *= 2
            self.reload()

    def action_agent(self) -> None:
        async def choose(app: Shell) -> None:
            names = [OWNER, *await agent_names(app, revoked_too=True)]
            options = [Option("", "Everyone"), *(Option(name, who(name)) for name in names)]
            picker = Picker("Whose activity?", options, self._agent or "")
            if (name := await app.push_screen_wait(picker)) is not None:
                self._agent, self._limit = name or None, _PAGE

        self.act(choose)

    def _plot(
        self, days: list[DayActivity], series: Literal["writes", "reads"], style: str
    ) -> Block:
        def draw(width: int) -> list[Content]:
            shown = days[-width:]
            values, cell = [each[series] for each in shown], max(1, width // len(shown))
            first = date.fromisoformat(shown[0]["date"])
            span = len(shown) * cell - (cell > 1)
            axis = f"{first.day} {first:%b}".ljust(span - len("today")) + "today"
            title = line(f"{sum(values):,} {series}", f"bold {style}")
            return [
                dotted(title, f"at most {max(values):,} a day"),
                *bars(values, cell, max(1, self._chart.size.height - 2), style),
                Content.styled(axis, MUTED),
            ]

        return draw


def _look(entry: TrailEntry) -> Look:
    agent = line(who(entry.event["agent"])).truncate(12, ellipsis=True, pad=True)
    return Look(entry.mark + agent + " " + entry.words, line(ago(entry.event["at"]), MUTED))
