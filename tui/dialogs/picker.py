"""Choosing one of several."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from tui.dialogs.base import Dialog
from tui.display import MUTED, line, plain
from tui.widgets.blocks import empty_state
from tui.widgets.row_list import Look, Row, RowList

T = TypeVar("T")


class Option(NamedTuple, Generic[T]):
    value: T
    label: str
    aside: Content | str = ""


class Picker(Dialog[T]):
    def __init__(
        self,
        title: str,
        options: Sequence[Option[T]],
        current: T | None = None,
        *,
        intro: str = "",
        cancel: str = "cancel",
    ) -> None:
        super().__init__(title, ("enter", "choose"), ("esc", cancel))
        self._options = options
        self._current = current
        self._intro = intro

    def compose_body(self) -> ComposeResult:
        if self._intro:
            yield Static(plain(self._intro), id="intro")
        yield RowList(one_click=True)

    def on_mount(self) -> None:
        rows = [Row(str(number), each, _look) for number, each in enumerate(self._options)]
        choices = self.query_one(RowList)
        choices.show(rows, empty_state("There is nothing to choose from"))
        choices.go_to(next((row.key for row in rows if row.data.value == self._current), ""))

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.finish(event.row.data.value)


def _look(option: Option[T]) -> Look:
    aside = option.aside
    return Look(line(option.label), aside if isinstance(aside, Content) else line(aside, MUTED))
