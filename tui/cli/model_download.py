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
    with Progress(*columns, console=console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task("", total=None)
        models.fetch(name, lambda done, total: progress.update(task, completed=done, total=total))


def try_fetch_model() -> None:
    try:
        fetch_model()
    except VaultError as error:
        tell(f"{error.message}\nUntil `memvault model fetch` succeeds, search uses keywords alone.")
