"""Inbox: what agents and imports proposed, one key each."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import ClassVar, NamedTuple, cast

from textual.binding import Binding, BindingType
from textual.content import Content

from memvault.types import Record
from tui.dialogs.picker import Option, Picker
from tui.flows.deciding import Decision, decide, naming, undoably
from tui.link import Declined, in_background
from tui.screens.record_keys import RecordKeys
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, empty_state
from tui.widgets.record_pages import Story, fetch_story, pair_page, proposal_page, record_page
from tui.widgets.records import byline, covered, is_private, place_of, summary
from tui.widgets.row_list import Heading, ListEntry, Look, Row
from tui.wording import kind_word, who
from tui.words import CAUTION, MUTED, ago, dotted, line, tally
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.records import (
    LIST,
    OVERVIEW_INBOX,
    REVIEW,
    REVIEW_KEEP_BOTH,
    REVIEW_SUPERSEDE,
    Counted,
    InboxLists,
    Review,
)

_PAGE = 100
_REVIEW_PAUSE = 2.0


class Pair(NamedTuple):
    older: Record
    newer: Record


class Inbox(ListSection[InboxLists, Record | Pair], RecordKeys[InboxLists, Record | Pair]):
    TITLE = "Inbox"
    HELP = (
        "What agents and imports proposed. Rules, private matters and changes to what you "
        "confirmed do nothing until you decide. The rest is in use already, so it can wait."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "settle('both')", "Keep both", tooltip="They are different things"),
        Binding("n", "settle('newer')", "Keep newer", tooltip="The older one becomes history"),
        Binding("o", "settle('older')", "Keep older", tooltip="The newer one becomes history"),
        Binding("A,a", "tick_all", "Select all", tooltip="Or all of one agent or one import"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._limit = _PAGE
        self._parts: dict[str, Counted] = {}
        self._review = _no_review()
        self._is_reviewing = self._wants_review = False
        self._leaving: set[str] = set()
        """Decided here and not yet at the daemon. They are gone at once, so typing never waits."""
        self._refusals = 0

    def lists_everything(self) -> bool:
        return all(len(part["items"]) == part["total"] for part in self._parts.values())

    async def fetch(self) -> InboxLists:
        self._wants_review = True
        if not self._is_reviewing:
            self._is_reviewing = True
            in_background(self, self._keep_reviewing)
        return await self.app.link.call(OVERVIEW_INBOX, limit=self._limit)

    def show(self, fetched: InboxLists) -> None:
        self._parts = {
            "Waiting for you": fetched["waiting"],
            "In use, unconfirmed": fetched["unconfirmed"],
        }
        self._draw()

    def page(self, data: Record | Pair) -> list[Block]:
        return pair_page(*data) if isinstance(data, Pair) else _page(Story(data))

    async def full_page(self, data: Record | Pair) -> list[Block]:
        if isinstance(data, Pair):
            return self.page(data)
        return _page(await fetch_story(self.app, data["id"]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "settle":
            return isinstance(self.selected, Pair) and not self.ticked
        return super().check_action(action, parameters)

    def wipe(self) -> None:
        self._review = _no_review()
        super().wipe()

    def on_row_list_near_end(self) -> None:
        if any(len(part["items"]) == self._limit for part in self._parts.values()):
            self._limit += _PAGE
            self.reload()

    def decide(self, decision: Decision, records: list[Record]) -> None:
        ids, refusals = {each["id"] for each in records}, self._refusals

        async def send(app: Shell) -> None:
            try:
                async with app.in_turn():
                    # Keys typed ahead of a refusal were meant for a list without that row.
                    if refusals == self._refusals:
                        await decide(
                            app, decision, [record["id"] for record in records], naming(records)
                        )
                        self._drop(ids)
            except (VaultError, Declined):
                self._refusals += 1
                self.return_to = list(ids)
                raise
            finally:
                self._leaving -= ids

        self._leaving |= ids
        self._draw()
        self.act(send)

    def action_tick_all(self) -> None:
        async def choose(app: Shell) -> None:
            groups = _groups(await app.link.items(LIST, inbox=True))
            options = [Option(name, name, _size(each)) for name, each in groups.items()]
            if name := await app.push_screen_wait(Picker("Select", options)):
                self.set_ticked({record["id"]: record for record in groups[name]})

        self.act(choose)

    def action_settle(self, winner: str) -> None:
        if not self.is_settled():
            return
        older, newer = cast(Pair, self.selected)
        keep, drop = (older, newer) if winner == "older" else (newer, older)

        async def send(app: Shell) -> None:
            if winner == "both":
                await app.link.call(REVIEW_KEEP_BOTH, ids=[older["id"], newer["id"]])
                app.flash(Content("Kept both."))
            else:
                params = {"keep": keep["id"], "drop": drop["id"]}
                await undoably(app, f"Kept {naming([keep])}", REVIEW_SUPERSEDE, [params])
            self._review = await app.link.call(REVIEW)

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

    def _drop(self, ids: set[str]) -> None:
        for part in self._parts.values():
            kept = [each for each in part["items"] if each["id"] not in ids]
            part["total"] -= len(part["items"]) - len(kept)
            part["items"] = kept
        for records in (self._review["stale"], self._review["expiring"]):
            records[:] = [record for record in records if record["id"] not in ids]

    def _draw(self) -> None:
        entries: list[ListEntry] = []
        seen = set(self._leaving)

        def add(title: str, records: Iterable[Record], part: Counted | None = None) -> None:
            rows = [Row(each["id"], each, _look) for each in records if each["id"] not in seen]
            seen.update(row.key for row in rows)
            if rows:
                gone = len(part["items"]) - len(rows) if part else 0
                count = tally({**part, "total": part["total"] - gone}) if part else str(len(rows))
                entries.extend([Heading(title, count), *rows])

        for title, part in self._parts.items():
            add(title, part["items"], part)
        pairs = [Pair(each["older"], each["newer"]) for each in self._review["look_alikes"]]
        if pairs:
            entries.append(Heading("Look-alikes", str(len(pairs))))
            entries += [Row(f"{p.older['id']} {p.newer['id']}", p, _pair_look) for p in pairs]
        add("Untouched for a while", self._review["stale"])
        add("Expiring soon", self._review["expiring"])
        self.listing.border_title = "Proposals"
        advice = "When an agent proposes something, it shows up here. You need not watch for it."
        self.listing.show(entries, empty_state("Nothing to review", advice, ("3", "browse")))


def _no_review() -> Review:
    return {"look_alikes": [], "stale": [], "expiring": []}


def _is_proposal(record: Record) -> bool:
    return bool(record["status"] == "proposed" or record["forget_requested"])


def _page(story: Story) -> list[Block]:
    return proposal_page(story) if _is_proposal(story.record) else record_page(story)


def _look(record: Record) -> Look:
    note = dotted(kind_word(record["kind"]), place_of(record), ago(record["occurred_at"]))
    return Look(summary(record), line(who(record["source"]), MUTED), note, is_private(record))


def _pair_look(pair: Pair) -> Look:
    text = Content.styled("≈ ", CAUTION) + summary(pair.newer)[2:]
    note = dotted(f"like “{covered(pair.older)['text'][:200]}”", byline(pair.older))
    return Look(text, note=note, is_private=any(map(is_private, pair)))


def _groups(records: list[Record]) -> dict[str, list[Record]]:
    groups = {
        "All that is in use": [r for r in records if not (r["held"] or r["forget_requested"])],
        "All that is waiting": [r for r in records if r["held"] or r["forget_requested"]],
    }
    for record in records:
        batch = f" (import {record['batch']})" if record["batch"] else ""
        groups.setdefault(f"All from {who(record['source'])}{batch}", []).append(record)
    return {name: each for name, each in groups.items() if each}


def _size(records: list[Record]) -> Content:
    held = sum(each["held"] for each in records)
    return dotted(
        count_of(len(records), "record"), line(f"{held:,} waiting", CAUTION) if held else None
    )
