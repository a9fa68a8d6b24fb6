"""Inbox: what agents and imports proposed, one key each."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from tui.dialogs.picker import Option, Picker
from tui.flows.deciding import decide, naming, undoably
from tui.link import Declined, in_background
from tui.screens.record_keys import RecordKeys
from tui.screens.section import ListSection
from tui.shell import Shell
from tui.widgets.blocks import Block, empty_state
from tui.widgets.record_pages import Story, fetch_story, pair_page, proposal_page, record_page
from tui.widgets.records import byline, summary
from tui.widgets.row_list import Heading, Look, Row
from tui.words import CAUTION, MUTED, ago, dotted, line, tally, who
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.text import count_of

_PAGE = 100
_REVIEW_PAUSE = 2.0
_LISTS = {"waiting": "Waiting for you", "unconfirmed": "In use, unconfirmed"}
_REMINDERS = {"stale": "Untouched for a while", "expiring": "Expiring soon"}


class Pair(NamedTuple):
    older: Json
    newer: Json


class Inbox(ListSection, RecordKeys):
    TITLE = "Inbox"
    HELP = (
        "What agents and imports proposed. Rules, sensitive matters and changes to what you "
        "confirmed do nothing until you decide. The rest is in use already, so it can wait."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "settle('both')", "Keep both", tooltip="They are different things"),
        Binding("n", "settle('newer')", "Keep newer", tooltip="The older one becomes history"),
        Binding("o", "settle('older')", "Keep older", tooltip="The newer one becomes history"),
        Binding("space", "tick", "Select", tooltip="Add this row to the selection"),
        Binding("a", "tick_many", "Select all", tooltip="Or all of one agent or one import"),
        Binding("escape", "untick", "Select none", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._limit = _PAGE
        self._parts: Json = {}
        self._review: Json = {}
        self._is_reviewing = self._wants_review = False
        self._ticked: dict[str, Json] = {}
        self._leaving: set[str] = set()
        """Decided here and not yet at the daemon. They are gone at once, so typing never waits."""
        self._refusals = 0

    @property
    def targets(self) -> list[Json]:
        return list(self._ticked.values()) or super().targets

    async def fetch(self) -> Json:
        self._wants_review = True
        if not self._is_reviewing:
            self._is_reviewing = True
            in_background(self, self._keep_reviewing)
        return await self.app.link.call("overview.inbox", limit=self._limit)

    def show(self, fetched: Json) -> None:
        self._parts = fetched
        listed = {each["id"]: each for part in fetched.values() for each in part["items"]}
        is_whole = all(len(part["items"]) == part["total"] for part in fetched.values())
        for record_id, ticked in list(self._ticked.items()):
            current = listed.get(record_id, None if is_whole else ticked)
            if current is None or current["text"] != ticked["text"]:
                del self._ticked[record_id]  # A tick was for the words that the owner saw.
        self._draw()

    def page(self, data: Any) -> list[Block]:
        return pair_page(*data) if isinstance(data, Pair) else _page(Story(data))

    async def full_page(self, data: Any) -> list[Block]:
        if isinstance(data, Pair):
            return self.page(data)
        return _page(await fetch_story(self.app.link, data["id"]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "settle":
            return isinstance(self.selected, Pair) and not self._ticked
        if action in ("tick", "tick_many"):
            return isinstance(self.selected, dict) and _is_proposal(self.selected)
        return (
            bool(self._ticked) if action == "untick" else super().check_action(action, parameters)
        )

    def wipe(self) -> None:
        self._review = {}
        super().wipe()

    def on_row_list_near_end(self) -> None:
        if any(len(part["items"]) == self._limit for part in self._parts.values()):
            self._limit += _PAGE
            self.reload()

    def decide(self, decision: str, records: list[Json]) -> None:
        ids, refusals = {each["id"] for each in records}, self._refusals

        async def send(app: Shell) -> None:
            try:
                async with app.in_turn():
                    # Keys typed ahead of a refusal were meant for a list without that row.
                    if refusals == self._refusals:
                        await decide(app, decision, records)
                        self._drop(ids)
            except (VaultError, Declined):
                self._refusals += 1
                self.return_to = list(ids)
                raise
            finally:
                self._leaving -= ids

        self._leaving |= ids
        self._ticked.clear()
        self._draw()
        self.act(send)

    def action_tick(self) -> None:
        record = self.selected
        if self._ticked.pop(record["id"], None) is None:
            self._ticked[record["id"]] = record
        self._draw()
        self.listing.action_move(1)

    def action_untick(self) -> None:
        self._ticked.clear()
        self._draw()

    def action_tick_many(self) -> None:
        async def choose(app: Shell) -> None:
            groups = _groups(await app.link.items("list", inbox=True))
            options = [Option(name, name, _size(each)) for name, each in groups.items()]
            if name := await app.push_screen_wait(Picker("Select", options)):
                self._ticked = {each["id"]: each for each in groups[name]}
                self._draw()

        self.act(choose)

    def action_settle(self, winner: str) -> None:
        if not self.is_settled():
            return
        older, newer = self.selected
        keep, drop = (older, newer) if winner == "older" else (newer, older)

        async def send(app: Shell) -> None:
            if winner == "both":
                await app.link.call("review.keep_both", ids=[older["id"], newer["id"]])
                app.flash(Content("Kept both."))
            else:
                params = {"keep": keep["id"], "drop": drop["id"]}
                await undoably(app, f"Kept {naming([keep])}", "review.supersede", [params])
            self._review = await app.link.call("review")

        self.act(send)

    async def _keep_reviewing(self) -> None:
        """Comparing records is slow, so it follows the list at its own pace."""
        try:
            while self._wants_review:
                self._wants_review = False
                with suppress(VaultError):  # The list itself reports what is wrong.
                    review = await self.app.link.call("review")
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
            part.update(items=kept, total=part["total"] - len(part["items"]) + len(kept))
        for name in _REMINDERS.keys() & self._review.keys():
            self._review[name] = [each for each in self._review[name] if each["id"] not in ids]

    def _draw(self) -> None:
        entries: list[Row | Heading] = []
        seen = set(self._leaving)

        def add(title: str, records: Iterable[Json], part: Json | None = None) -> None:
            rows = [Row(each["id"], each, _look) for each in records if each["id"] not in seen]
            seen.update(row.key for row in rows)
            if rows:
                gone = len(part["items"]) - len(rows) if part else 0
                count = tally({**part, "total": part["total"] - gone}) if part else str(len(rows))
                entries.extend([Heading(title, count), *rows])

        for name, part in self._parts.items():
            add(_LISTS[name], part["items"], part)
        pairs = [Pair(each["older"], each["newer"]) for each in self._review.get("look_alikes", [])]
        if pairs:
            entries.append(Heading("Look-alikes", str(len(pairs))))
            entries += [Row(f"{p.older['id']} {p.newer['id']}", p, _pair_look) for p in pairs]
        for name, title in _REMINDERS.items():
            add(title, self._review.get(name, []))
        self.listing.ticked = set(self._ticked) or None
        selected = f"{len(self._ticked):,} selected" if self._ticked else None
        self.listing.border_title = dotted(Content("Proposals"), selected)
        advice = "When an agent proposes something, it shows up here. You need not watch for it."
        self.listing.show(entries, empty_state("Nothing to review", advice, ("3", "browse")))


def _is_proposal(record: Json) -> bool:
    return bool(record["status"] == "proposed" or record["forget_requested"])


def _page(story: Story) -> list[Block]:
    return proposal_page(story) if _is_proposal(story.record) else record_page(story)


def _look(record: Json) -> Look:
    note = dotted(record["kind"], record["project"] or "global", ago(record["occurred_at"]))
    return Look(summary(record), line(who(record["source"]), MUTED), note)


def _pair_look(pair: Pair) -> Look:
    text = Content.styled("≈ ", CAUTION) + summary(pair.newer)[2:]
    return Look(text, note=dotted(f"like “{pair.older['text'][:200]}”", byline(pair.older)))


def _groups(records: list[Json]) -> dict[str, list[Json]]:
    groups = {
        "All that is in use": [r for r in records if not (r["held"] or r["forget_requested"])],
        "All that is waiting": [r for r in records if r["held"] or r["forget_requested"]],
    }
    for record in records:
        batch = f" (import {record['batch']})" if record["batch"] else ""
        groups.setdefault(f"All from {who(record['source'])}{batch}", []).append(record)
    return {name: each for name, each in groups.items() if each}


def _size(records: list[Json]) -> Content:
    held = sum(each["held"] for each in records)
    return dotted(
        count_of(len(records), "record"), line(f"{held:,} held", CAUTION) if held else None
    )
