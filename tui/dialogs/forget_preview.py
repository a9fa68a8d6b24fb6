"""All that forgetting would erase, with look-alikes to tick."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Button, Static

from memvault.types import Record
from tui.dialogs.base import Dialog, buttons
from tui.display import ACCENT, BAD, CAUTION, MUTED, dotted, line, plain
from tui.link import in_background
from tui.widgets.blocks import empty_state
from tui.widgets.records import is_private, summary
from tui.widgets.row_list import Heading, ListEntry, Look, Row, RowList
from tui.wording import also_erased, removed_words, why_erased
from vault.model.errors import VaultError
from vault.model.presentation import Json
from vault.model.text import count_of
from vault.protocol.records import CutPreview, ErasePreview, WithReason

_SOURCES = "sources"


class ForgetPreview(Dialog[tuple[Json, ErasePreview]]):
    """Its result is the selector that the owner agreed to, and the preview of it that they saw."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", "Tick"),
        Binding("A,a", "tick_all", "Tick all"),
        Binding("v", "app.reveal", "Show private things"),
        Binding("y", "erase", "Erase"),
        Binding("n", "cancel", "Cancel"),
    ]

    def __init__(
        self,
        selector: Json,
        preview: ErasePreview,
        look_again: Callable[[Json], Awaitable[ErasePreview]],
    ) -> None:
        alike = preview["related_items"] or (preview["look_alikes"] if "ids" in selector else [])
        has_sources = "source" in preview["reasons"].values()
        keys = [("space", "tick")] if alike or has_sources else []
        keys += [("A", "tick all")] * (len(alike) > 1)
        if any(map(is_private, [*preview["items"], *preview["cuts"], *alike])):
            keys.append(("v", "show private"))
        keys += [("y", "forget"), ("esc", "cancel")]
        super().__init__("Forget for good?", *keys, classes="-wide -danger")
        self._original = self._wanted = self._shown = selector
        self._preview = preview
        self._look_again = look_again
        self._alike = alike
        self._has_sources = has_sources
        self._ticked: set[str] = set()
        self._list = RowList(one_click=True)
        self._overview = Static(id="overview")
        self._notes = Static(id="outcome")

    def compose_body(self) -> ComposeResult:
        yield self._overview
        yield self._list
        yield self._notes
        yield buttons("Forget", danger=True)

    def on_mount(self) -> None:
        self._draw()
        self.watch(self.app, "is_revealed", self._list.redraw, init=False)

    def on_row_list_chosen(self) -> None:
        self.action_tick()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_erase() if event.button.id == "accept" else self.action_cancel()

    def action_erase(self) -> None:
        if self._shown == self._wanted:
            self.finish((self._shown, self._preview))

    def action_tick(self) -> None:
        row = self._list.current
        if row is None or not row.key.startswith("tick "):
            return
        self._ticked ^= {row.key.removeprefix("tick ")}
        self._ask_again()

    def action_tick_all(self) -> None:
        ids = {record["id"] for record in self._alike}
        self._ticked = self._ticked - ids if ids <= self._ticked else self._ticked | ids
        self._ask_again()

    def _ask_again(self) -> None:
        self._wanted = {**self._original, "keep_sources": _SOURCES in self._ticked}
        if also := sorted(self._ticked - {_SOURCES}):
            self._wanted["ids"] = [*self._original.get("ids", []), *also]
        self._list.repaint()
        in_background(self, self._update, exclusive=True)

    async def _update(self) -> None:
        wanted = self._wanted
        try:
            self._preview, self._shown = await self._look_again(wanted), wanted
        except VaultError as error:
            self._notes.update(plain(error.message, BAD))
        else:
            self._draw()

    def _draw(self) -> None:
        preview = self._preview
        count, listed = preview["count"], len(preview["items"])
        cut = f"the first {listed} are listed" if listed < count else ""
        entries: list[ListEntry] = [Heading(f"{count_of(count, 'record')} will go", cut)] * bool(
            count
        )
        entries += [Row(each["id"], each, _going) for each in preview["items"]]
        if preview["cuts"]:
            cut_from = count_of(len(preview["would_cut"]), "record")
            entries.append(
                Heading(f"These sentences will be cut from {cut_from}", "the rest stays")
            )
            entries += [Row(cut["id"], cut, _cut) for cut in preview["cuts"]]
        if others := also_erased(preview):
            entries.append(Heading("These go too"))
            entries += [Row(words, words, lambda words: Look(line(words))) for words in others]
        if self._has_sources:
            words = Look(Content("Keep the messages that it came from"))
            entries.append(Row(f"tick {_SOURCES}", (_SOURCES, words), self._box))
        if self._alike:
            entries.append(Heading("These are close to it", "tick any that should go too"))
            entries += [Row(f"tick {r['id']}", (r["id"], _look(r)), self._box) for r in self._alike]
        if preview["supported"]:
            entries.append(Heading("From the same messages", "these stay"))
            entries += [Row(r["id"], r, _look) for r in preview["supported"]]
        self._list.show(entries, empty_state("Nothing matches"))
        self._notes.update(plain(" ".join(["There is no undo.", *preview["out_of_reach"]]), MUTED))
        self._overview.update(self._in_short())
        self._overview.display = bool(preview["would_cut"] or self._alike)
        label = "Forget" if preview["would_cut"] else f"Forget {count_of(count, 'record')}"
        self.query_one("#accept", Button).label = label

    def _in_short(self) -> Content:
        """A long list hides its later parts."""
        count, cuts = self._preview["count"], len(self._preview["would_cut"])
        left = len({record["id"] for record in self._alike} - self._ticked)
        parts = (
            (count, "to forget", "bold"),
            (cuts, "to cut sentences from", "bold"),
            (left, "close to it, left unless ticked", CAUTION),
        )
        return dotted(*(line(f"{n:,} {what}", style) for n, what, style in parts if n))

    def _box(self, data: tuple[str, Look]) -> Look:
        key, words = data[0], self._list.screened(data[1]).text
        box = ("[x] ", f"bold {ACCENT}") if key in self._ticked else ("[ ] ", MUTED)
        return Look(Content.assemble(box, words))


def _cut(record: CutPreview) -> Look:
    removed: CutPreview = {**record, "text": removed_words(record)}
    return _look(removed)


def _going(record: WithReason) -> Look:
    return _look(record)._replace(aside=line(why_erased(record["why"]), MUTED))


def _look(record: Record) -> Look:
    return Look(summary(record), is_private=is_private(record))
