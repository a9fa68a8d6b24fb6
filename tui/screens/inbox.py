"""Inbox: what agents and imports proposed, and what the review asks, one key each."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import ClassVar, TypeVar

from textual.binding import Binding, BindingType
from textual.content import Content

from memvault.types import Record
from tui.dialogs.picker import Option, Picker
from tui.display import CAUTION, MUTED, ago, dotted, line, tally
from tui.flows import editing, reviewing
from tui.flows.deciding import Decision, decide, naming
from tui.flows.selecting import agree_to_listed
from tui.link import Declined, in_background
from tui.screens.record_keys import RecordKeys
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, empty_state
from tui.widgets.record_pages import Story, fetch_story, proposal_page, record_page
from tui.widgets.records import is_private, is_record, place_of, summary
from tui.widgets.review import (
    Doubt,
    Pair,
    Suggestion,
    doubt_row,
    pair_row,
    review_page,
    suggestion_row,
)
from tui.widgets.row_list import AnyRow, Heading, ListEntry, Look, Row
from tui.wording import kind_word, who
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.records import LIST, OVERVIEW_INBOX, REVIEW, Counted, InboxLists, Review

_PAGE = 100
_REVIEW_PAUSE = 2.0
_SUGGESTED = 20
"""The review lists no more at once."""

Item = Record | Pair | Doubt | Suggestion
Asked = TypeVar("Asked", Pair, Doubt, Suggestion)


class Inbox(ListSection[InboxLists, Item], RecordKeys[InboxLists, Item]):
    TITLE = "Inbox"
    HELP = (
        "What agents and imports proposed. Rules, private matters and changes to what you "
        "confirmed do nothing until you decide. The rest is in use already, so it can wait."
    )
    # A key that is bound here hides its bindings in RecordKeys, so those are repeated.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "decide('confirm')", "Confirm"),
        Binding("r", "decide('reject')", "Reject"),
        Binding("e", "edit", "Edit"),
        Binding("c", "doubt(True)", "It changed", tooltip="What may be outdated becomes history"),
        Binding("r", "doubt(False)", "Still true", tooltip="What may be outdated stays"),
        Binding("e", "mend", "Edit", tooltip="Put it right, if only a part of it changed"),
        Binding("c", "suggestion(True)", "Save", tooltip="Remember what is suggested"),
        Binding("r", "suggestion(False)", "Dismiss", tooltip="Drop what is suggested"),
        Binding("e", "reword", "Edit and save", tooltip="Remember it in other words"),
        Binding("b", "settle('both')", "Keep both", tooltip="They are different things"),
        Binding("n", "settle('newer')", "Keep newer", tooltip="The older one becomes history"),
        Binding("o", "settle('older')", "Keep older", tooltip="The newer one becomes history"),
        Binding(
            "A,a",
            "tick_all",
            "Select all",
            tooltip="All of this sort, of one agent or of one import",
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._limit = _PAGE
        self._lists: InboxLists | None = None
        self._review = _no_review()
        self._is_reviewing = self._wants_review = False
        self._leaving: set[str] = set()
        """Decided here and not yet at the daemon. They are gone at once, so typing never waits."""
        self._left: set[str] = set()
        """Decided at the daemon since the lists were fetched."""
        self._refusals = 0

    @property
    def _parts(self) -> list[Counted]:
        return [self._lists["waiting"], self._lists["unconfirmed"]] if self._lists else []

    def lists_everything(self) -> bool:
        return all(len(part["items"]) == part["total"] for part in self._parts)

    async def fetch(self) -> InboxLists:
        self._wants_review = True
        if not self._is_reviewing:
            self._is_reviewing = True
            in_background(self, self._keep_reviewing)
        return await self.app.link.call(OVERVIEW_INBOX, limit=self._limit)

    def show(self, fetched: InboxLists) -> None:
        self._lists, self._left = fetched, set()
        self._draw()

    def page(self, data: Item) -> list[Block]:
        return review_page(data) if isinstance(data, tuple) else _page(Story(data))

    async def full_page(self, data: Item) -> list[Block]:
        if isinstance(data, tuple):
            return self.page(data)
        return _page(await fetch_story(self.app, data["id"]))

    def can_tick(self, item: Item) -> bool:
        """One selection holds one sort of row, so that a key has one meaning."""
        first = next(iter(self.ticked.values()), item)
        return not isinstance(item, Pair) and type(item) is type(first)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "settle":
                return bool(self._chosen_of(Pair))
            case "doubt":
                return bool(self._chosen_of(Doubt))
            case "suggestion":
                return bool(self._chosen_of(Suggestion))
            case "mend":
                return len(self._chosen_of(Doubt)) == 1
            case "reword":
                return len(self._chosen_of(Suggestion)) == 1
        return super().check_action(action, parameters)

    def wipe(self) -> None:
        self._lists, self._review = None, _no_review()
        super().wipe()

    def on_row_list_near_end(self) -> None:
        if any(len(part["items"]) == self._limit for part in self._parts):
            self._limit += _PAGE
            self.reload()

    def decide(self, decision: Decision, records: list[Record]) -> None:
        ids = [record["id"] for record in records]
        self._send(ids, lambda app: decide(app, decision, ids, naming(records)))

    def action_doubt(self, changed: bool) -> None:
        doubts = self._chosen_of(Doubt)
        flow = partial(reviewing.answer_doubts, doubts=doubts, changed=changed)
        self._answer("End" if changed else "Keep", "record", [*doubts], flow)

    def action_suggestion(self, save: bool) -> None:
        suggestions = self._chosen_of(Suggestion)
        flow = partial(reviewing.answer_suggestions, suggestions=suggestions, save=save)
        self._answer("Save" if save else "Dismiss", "suggestion", [*suggestions], flow)

    def action_mend(self) -> None:
        self.act(editing.edit, self._chosen_of(Doubt)[0].older)

    def action_reword(self) -> None:
        self.act(reviewing.reword_suggestion, self._chosen_of(Suggestion)[0])

    def action_settle(self, winner: str) -> None:
        pair = self._chosen_of(Pair)[0]

        async def settle(app: Shell) -> None:
            await reviewing.settle_pair(app, pair, winner)
            self._review = await app.link.call(REVIEW)

        if self.is_settled():
            self.act(settle)

    def action_tick_all(self) -> None:
        async def choose(app: Shell) -> None:
            groups = _groups(await app.link.items(LIST, inbox=True))
            options = [Option(name, name, _size(each)) for name, each in groups.items()]
            if name := await app.push_screen_wait(Picker("Select", options)):
                self.set_ticked({record["id"]: record for record in groups[name]})

        if is_record(self.selected):
            self.act(choose)
        else:
            rows: list[Row[Item]] = self.listing.rows
            self.set_ticked({r.key: r.data for r in rows if type(r.data) is type(self.selected)})

    def _chosen_of(self, sort: type[Asked]) -> list[Asked]:
        return [item for item in self.chosen if isinstance(item, sort)]

    def _answer(
        self,
        verb: str,
        noun: str,
        items: list[Doubt | Suggestion],
        flow: Callable[[Shell], Awaitable[None]],
    ) -> None:
        keys = [item.key for item in items]

        async def ask(app: Shell) -> None:
            if await agree_to_listed(app, verb, noun, [item.name for item in items]):
                self.set_ticked({})
                self._send(keys, flow)

        if self.ticked:
            self.act(ask)
        elif self.is_settled():
            self._send(keys, flow)

    def _send(self, keys: list[str], flow: Callable[[Shell], Awaitable[None]]) -> None:
        refusals = self._refusals

        async def send(app: Shell) -> None:
            try:
                async with app.in_turn():
                    # Keys typed ahead of a refusal were meant for a list without that row.
                    if refusals == self._refusals:
                        await flow(app)
                        self._left.update(keys)
                        for records in (self._review["stale"], self._review["expiring"]):
                            records[:] = [record for record in records if record["id"] not in keys]
            except (VaultError, Declined):
                self._refusals += 1
                self.return_to = keys
                raise
            finally:
                self._leaving.difference_update(keys)

        self._leaving.update(keys)
        self._draw()
        self.act(send)

    async def _keep_reviewing(self) -> None:
        """Comparing records is slow, so it follows the list at its own pace."""
        try:
            while self._wants_review:
                self._wants_review = False
                with suppress(VaultError):  # The list itself reports what is wrong.
                    review = await self.app.link.call(REVIEW)
                    if review != self._review:
                        self._review = review
                        self.reload()
                self._wants_review = self._wants_review and self.display
                if self._wants_review:
                    await asyncio.sleep(_REVIEW_PAUSE)
        finally:
            self._is_reviewing = False

    def _draw(self) -> None:
        if (lists := self._lists) is None:
            return
        entries: list[ListEntry] = []
        seen = self._leaving | self._left

        def add(title: str, listed: Iterable[AnyRow], part: Counted | None = None) -> None:
            rows = [row for row in listed if row.key not in seen]
            seen.update(row.key for row in rows)
            if rows:
                gone = len(part["items"]) - len(rows) if part else 0
                count = tally({**part, "total": part["total"] - gone}) if part else str(len(rows))
                entries.extend([Heading(title, count), *rows])

        turns = [clause["turn"] for clause in lists["suggestions"]]
        likeliest: Counted = {"items": turns, "total": len(turns), "more": len(turns) >= _SUGGESTED}
        add("Waiting for you", map(_row, lists["waiting"]["items"]), lists["waiting"])
        add("Outdated?", map(doubt_row, lists["changes"]))
        add("Worth keeping?", map(suggestion_row, lists["suggestions"]), likeliest)
        add("In use, unconfirmed", map(_row, lists["unconfirmed"]["items"]), lists["unconfirmed"])
        add("Look-alikes", map(pair_row, self._review["look_alikes"]))
        add("Untouched for a while", map(_row, self._review["stale"]))
        add("Expiring soon", map(_row, self._review["expiring"]))
        self.listing.border_title = "To review"
        advice = "When an agent proposes something, it shows up here. You need not watch for it."
        self.listing.show(entries, empty_state("Nothing to review", advice, ("3", "browse")))


def _no_review() -> Review:
    return {"changes": [], "suggestions": [], "look_alikes": [], "stale": [], "expiring": []}


def _is_proposal(record: Record) -> bool:
    return bool(record["status"] == "proposed" or record["forget_requested"])


def _page(story: Story) -> list[Block]:
    return proposal_page(story) if _is_proposal(story.record) else record_page(story)


def _row(record: Record) -> Row[Record]:
    return Row(record["id"], record, _look)


def _look(record: Record) -> Look:
    note = dotted(kind_word(record["kind"]), place_of(record), ago(record["occurred_at"]))
    return Look(summary(record), line(who(record["source"]), MUTED), note, is_private(record))


def _groups(records: list[Record]) -> dict[str, list[Record]]:
    groups = {
        "All that is in use": [r for r in records if not (r["held"] or r["forget_requested"])],
        "All that is waiting": [r for r in records if r["held"] or r["forget_requested"]],
    }
    for record in records:
        batch = f" ({record['batch']})" if record["batch"] else ""
        groups.setdefault(f"All from {who(record['source'])}{batch}", []).append(record)
    return {name: each for name, each in groups.items() if each}


def _size(records: list[Record]) -> Content:
    held = sum(each["held"] for each in records)
    return dotted(
        count_of(len(records), "record"), line(f"{held:,} waiting", CAUTION) if held else None
    )
