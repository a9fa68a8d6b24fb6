"""Timeline: each day's conversations, and what changed on it."""

from collections import Counter
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from memvault.types import Record
from tui.dialogs.form import Field, Form, Values
from tui.dialogs.messages import Notice
from tui.display import (
    ACCENT,
    GOOD,
    MUTED,
    clock_time,
    date_and_time,
    day_name,
    dotted,
    line,
    local_day,
)
from tui.flows import forgetting
from tui.flows.filtering import DAY_HINT
from tui.flows.places import pick_project
from tui.screens.conversation import Reader
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, empty_state, fields, gap, heading, paragraph, section
from tui.widgets.records import covered, speaker_of, summary
from tui.widgets.row_list import Heading, ListEntry, Look, Row, RowList
from tui.wording import STATUS_WORDS, client_of, who
from vault.agents.local_time import local_zone
from vault.model.history.digest import OPENING_LABEL
from vault.model.presentation import Json
from vault.model.text import count_of
from vault.protocol.records import LIST
from vault.protocol.timeline import SHOW_CONVERSATION, TIMELINE, Conversation, Day, Timeline

_DAYS = 10
_PER_DAY, _PER_FULL_DAY = 30, 500
_PREVIEWED = 12


class Talk(NamedTuple):
    day: str
    conversation: Conversation


class Changes(NamedTuple):
    day: Day


class RestOfDay(NamedTuple):
    day: str


Event = Talk | Changes | RestOfDay


class Days(ListSection[Timeline, Event]):
    TITLE = "Timeline"
    HELP = "Your conversations day by day, and what each day changed. Enter reads one."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Read", key_display="enter", priority=True),
        Binding("t", "go_to_day", "Go to a day", tooltip="Such as yesterday, or 9 April"),
        Binding("p", "project", "Project", tooltip="Look at one project, or at all of them"),
        Binding("m", "mark_private", "Mark private", tooltip="The whole conversation"),
        Binding("f", "forget", "Forget", tooltip="The whole conversation, after a preview"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._project: str | None = None
        self._until: str | None = None
        self._pages, self._per_day = 1, _PER_DAY
        self._has_more = False
        self._shown: tuple[str | None, str | None] = (None, None)

    async def fetch(self) -> Timeline:
        whole: Timeline = {"days": [], "next": self._until}
        for _ in range(self._pages):
            page = await self._days_until(whole["next"], _DAYS)
            whole = {"days": whole["days"] + page["days"], "next": page["next"]}
            if page["next"] is None:
                break
        return whole

    def show(self, fetched: Timeline) -> None:
        self._has_more = fetched["next"] is not None
        entries: list[ListEntry] = []
        for day in fetched["days"]:
            date = day["date"]
            entries.append(Heading(day_name(date)))
            for talk in day["conversations"]:
                entries.append(
                    Row(f"{date} {talk['project']} {talk['id']}", Talk(date, talk), _talk_look)
                )
            if day["changes"]:
                entries.append(Row(f"{date} changes", Changes(day), _changes_look))
            if day["more"] and self._per_day == _PER_DAY:
                entries.append(Row(f"{date} rest", RestOfDay(date), _rest_look))
        until = self._until and f"up to {self._until}"
        self.listing.border_title = dotted(line(self._project or "All projects"), until)
        if self._until or self._project:
            empty = empty_state("Nothing had happened here by then", "", ("esc", "show everything"))
        else:
            advice = "Those of a connected client appear here, and so do those that you import."
            empty = empty_state("No conversations yet", advice, ("C", "connect"), ("I", "import"))
        before, self._shown = self._shown, (self._project, self._until)
        self.listing.show(entries, empty, from_top=before != self._shown)

    def page(self, data: Event) -> list[Block]:
        if isinstance(data, RestOfDay):
            return [paragraph("This was a busy day. Enter lists more of it.", MUTED)]
        if isinstance(data, Changes):
            changes = [
                (
                    STATUS_WORDS.get(change["what"], change["what"]),
                    summary(self._shown_as(change["record"]))[2:],
                )
                for change in data.day["changes"]
            ]
            return [heading(f"What changed: {day_name(data.day['date'])}"), gap, fields(changes)]
        talk = data.conversation
        about = dotted(who(talk["source"]), talk["project"], date_and_time(talk["started_at"]))
        lines = (talk["summary"] or "").splitlines()
        told = [paragraph(words) for words in lines if not words.startswith(OPENING_LABEL)]
        return [paragraph(about), section("In short", told)]

    async def full_page(self, data: Event) -> list[Block]:
        if not isinstance(data, Talk):
            return self.page(data)
        records = await self.app.link.items(
            SHOW_CONVERSATION, id=data.conversation["id"], limit=_PREVIEWED
        )
        turns = [
            (speaker_of(r), line(self._shown_as(r)["text"])) for r in records if r["kind"] == "turn"
        ]
        return [*self.page(data), section("It began", [fields(turns)] if turns else [])]

    def can_tick(self, item: Event) -> bool:
        return isinstance(item, Talk)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("forget", "mark_private"):
            return any(map(self.can_tick, self.chosen))
        if action == "open":
            return self.selected is not None
        return super().check_action(action, parameters)

    def go_back(self) -> None:
        self._project = None
        self._go_to(None)

    def on_row_list_near_end(self) -> None:
        if self._has_more:
            self._has_more, self._pages = False, self._pages + 1
            self.reload()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.prevent_default()
        self.action_open()

    def action_open(self) -> None:
        match self.selected:
            case Talk(day, conversation):
                self.open(Reader(conversation["id"], day=day))
            case RestOfDay(day):
                self._go_to(day, _PER_FULL_DAY)
            case Changes() as changes:
                self.app.push_screen(Notice("Details", self.page(changes), wide=True))

    def action_go_to_day(self) -> None:
        async def go(values: Values) -> None:
            until = values["day"].strip() or None
            await self._days_until(until, 1)  # A bad date is refused here.
            self._go_to(until)

        self.app.push_screen(
            Form("Go to a day", [Field("day", "Day", hint=DAY_HINT)], go, accept="Go")
        )

    def action_project(self) -> None:
        async def choose(app: Shell) -> None:
            if (project := await pick_project(app, self._project)) is not None:
                self._project, self._pages = project or None, 1

        self.act(choose)

    def action_forget(self) -> None:
        ids = self._chosen_ids()

        async def forget(app: Shell) -> None:
            selector = {"conversation": ids[0]} if len(ids) == 1 else await self._all_of(ids)
            await forgetting.forget(app, selector)

        self.act(forget)

    def action_mark_private(self) -> None:
        selectors = [{"conversation": name} for name in self._chosen_ids()]
        self.act(forgetting.mark_private, count_of(len(selectors), "conversation"), selectors)

    def _chosen_ids(self) -> list[str]:
        return list({item.conversation["id"]: 0 for item in self.chosen if isinstance(item, Talk)})

    async def _all_of(self, conversations: list[str]) -> Json:
        listed = [await self.app.link.items(LIST, conversation=id) for id in conversations]
        return {"ids": [record["id"] for records in listed for record in records]}

    def _shown_as(self, record: Record) -> Record:
        return record if self.app.is_revealed else covered(record)

    def _go_to(self, until: str | None, per_day: int = _PER_DAY) -> None:
        self._until, self._pages, self._per_day = until, 1, per_day
        self.reload(own=True)

    async def _days_until(self, until: str | None, days: int) -> Timeline:
        return await self.app.link.call_in(
            self._project,
            TIMELINE,
            until=until,
            limit=days,
            per_day=self._per_day,
            timezone=local_zone(),
        )


def _talk_look(item: Talk) -> Look:
    talk = item.conversation
    began_then = local_day(talk["started_at"]) == item.day
    place = dotted(client_of(talk["source"]), talk["project"])
    aside = dotted(place, clock_time(talk["started_at"]) if began_then else None)
    note = dotted(
        count_of(talk["turns"], "message") if talk["turns"] else "only its summary is kept",
        None if began_then else f"since {date_and_time(talk['started_at'])}",
    )
    return Look(Content.styled("» ", ACCENT) + line(talk["opening"]), aside, note, talk["private"])


def _changes_look(item: Changes) -> Look:
    changes = item.day["changes"]
    counts = Counter(STATUS_WORDS.get(change["what"], change["what"]) for change in changes)
    words = ", ".join(f"{count:,} {what}" for what, count in counts.items())
    words += ", and more" * (item.day["more"] and len(changes) in (_PER_DAY, _PER_FULL_DAY))
    note = line(covered(changes[0]["record"])["text"], MUTED)
    return Look(Content.styled("± ", GOOD) + line(f"Memory: {words}", MUTED), note=note)


def _rest_look(item: RestOfDay) -> Look:
    return Look(line("› More of this day", MUTED))
