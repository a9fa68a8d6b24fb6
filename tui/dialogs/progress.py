"""Long work, with a bar and a way to stop it."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from textual.app import App, ComposeResult
from textual.widgets import Static

from tui.dialogs.base import Dialog
from tui.display import MUTED, line
from tui.link import Declined
from tui.widgets.charts import gauge

T = TypeVar("T")
Report = Callable[[str, float | None], None]
"""Takes the stage and the share done, from any thread. Raises `Declined` once it is stopped."""

_REDRAW_SECONDS = 0.1


class Progress(Dialog[None]):
    def __init__(self, title: str) -> None:
        super().__init__(title, ("esc", "stop"))
        self.is_stopped = False
        self._stage = "Starting"
        self._share: float | None = None
        self._view = Static(id="progress")

    def compose_body(self) -> ComposeResult:
        yield self._view

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(_REDRAW_SECONDS, self._draw)

    def report(self, stage: str, share: float | None) -> None:
        if self.is_stopped:
            raise Declined
        self._stage, self._share = stage, share

    def action_cancel(self) -> None:
        self.is_stopped = True

    def _draw(self) -> None:
        stage = "Stopping" if self.is_stopped else self._stage[:1].upper() + self._stage[1:]
        percent = "" if self._share is None else f" {self._share:.0%}"
        bar = gauge(self._share or 0, max(10, self._view.size.width))
        self._view.update(line(f"{stage}…") + line(percent, MUTED).pad_left(1) + "\n" + bar)


async def with_progress(app: App[Any], title: str, work: Callable[[Report], Awaitable[T]]) -> T:
    dialog = Progress(title)
    await app.push_screen(dialog)
    try:
        return await work(dialog.report)
    finally:
        dialog.is_stopped = True  # Also ends the thread, if the vault was locked meanwhile.
        dialog.finish(None)
