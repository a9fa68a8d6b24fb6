"""Progress through work that has stages: a bar on a terminal, else a line now and then."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress

from sync.progress import OnProgress, Progress
from tui.cli.framework import tell
from tui.cli.render import console

_LOGGED_EVERY_SECONDS = 5


@contextmanager
def showing_stages() -> Iterator[OnProgress]:
    out = console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        console=out,
        transient=True,
        redirect_stdout=False,
    )
    due = time.monotonic() + _LOGGED_EVERY_SECONDS

    def show(now: Progress) -> None:
        nonlocal due
        if out.is_terminal:
            if not bar.tasks or bar.tasks[0].description != now.stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(now.stage, total=now.total)
            bar.update(bar.task_ids[0], completed=now.done)
            bar.start()  # Not sooner: the first request may prompt for the passphrase.
        elif time.monotonic() >= due:
            due = time.monotonic() + _LOGGED_EVERY_SECONDS
            tell(f"{now.stage}: {now.done:,} of {now.total:,}" if now.total else f"{now.stage}…")

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
