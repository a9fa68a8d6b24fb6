"""Download an embedding model, with a progress bar on standard error."""

from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from tui.cli.framework import tell
from tui.cli.render import console
from vault.model.errors import VaultError
from vault.recall import models


def fetch_model(name: str = models.DEFAULT_MODEL) -> None:
    if models.is_on_disk(name):
        return
    columns = (TextColumn("Fetching the search model"), BarColumn(), DownloadColumn())
    progress = Progress(*columns, console=console(stderr=True), redirect_stdout=False)
    task = progress.add_task("", total=None)

    def show(done: int, total: int) -> None:
        progress.start()  # Only now, so that a refusal does not stand under an empty bar.
        progress.update(task, completed=done, total=total)

    try:
        models.fetch(name, show)
    finally:
        if progress.live.is_started:
            progress.stop()


def try_fetch_model() -> None:
    try:
        fetch_model()
    except VaultError as error:
        tell(f"{error.message}\nUntil `memvault model fetch` succeeds, search uses keywords alone.")
