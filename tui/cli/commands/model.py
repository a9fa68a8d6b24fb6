"""`model use`, `model fetch`, `model status` and `model list`."""

from typing import Annotated

import typer

from tui.cli.framework import command, emit, group, owner, tell
from vault.model.errors import VaultError
from vault.model.text import count_of
from vault.protocol.daemon import MODEL_STATUS, MODEL_USE, ModelStatus
from vault.recall import models

_NAME_HELP = "A sentence-transformers model on the hub, a model's folder, or `default`."
_SUGGESTED = {
    models.DEFAULT_MODEL: "The default: English, 24 MB, the fastest",
    "intfloat/e5-small-v2": "English, 134 MB, the best recall that we measured",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "Across languages, 480 MB",
}


def register(app: typer.Typer) -> None:
    commands = group(app, "model", "The vault", "Choose and download the model that search uses.")
    for name, function in (("status", status), ("list", list_), ("use", use), ("fetch", fetch)):
        command(commands, name)(function)


def status() -> None:
    """Show the model in use, and how many memories wait for it."""
    with owner() as client:
        state = client.call(MODEL_STATUS)
    emit(state, _describe(state))


def list_() -> None:
    """List some models worth trying. Any other sentence-transformers model works too."""
    items = [
        {"name": name, "about": about, "on_disk": models.is_on_disk(name)}
        for name, about in _SUGGESTED.items()
    ]
    lines = [f"{i['name']}\n  {i['about']}{'; downloaded' * bool(i['on_disk'])}" for i in items]
    emit({"items": items}, "\n".join(lines))


def use(name: Annotated[str, typer.Argument(help=_NAME_HELP)]) -> None:
    """Search with another model. Memories are embedded again in the background."""
    from tui.cli.model_download import fetch_model

    name = models.full_name(name)
    models.require_runnable(name)
    with owner() as client:
        client.call(MODEL_STATUS)  # A locked vault should refuse before a long download.
        fetch_model(name)
        tell("Loading the model…")
        state = client.call(MODEL_USE, name=name)
    emit(state, _describe(state))


def fetch(name: Annotated[str | None, typer.Argument(help=_NAME_HELP)] = None) -> None:
    """Download a model without switching to it: by default, the one that the vault uses."""
    from tui.cli.model_download import fetch_model

    if not name:
        name = state["name"] if (state := _vault_state()) else models.DEFAULT_MODEL
    else:
        name = models.full_name(name)
    fetch_model(name)
    state = _vault_state(start=False)  # Asking also makes a running daemon notice the download.
    if state and state["name"] == name and not state["available"] and models.can_run(name):
        tell(f"The running daemon looks in {state['cache']}. Run `memvault stop` to restart it.")
    emit({"name": name, "cache": str(models.cache_folder())}, f"{name} is on disk.")


def _vault_state(*, start: bool = True) -> ModelStatus | None:
    """None if there is no open vault: a model can be fetched without one."""
    try:
        with owner(start=start) as client:
            return client.call(MODEL_STATUS)
    except VaultError:
        return None


def _describe(state: ModelStatus) -> str:
    lines = [f"Search uses {state['name']}."] if state["available"] else []
    if state["pending"]:
        lines.append(
            f"Not embedded yet, and found by keywords: {count_of(state['pending'], 'record')}."
        )
    return "\n".join([*lines, *filter(None, [state["notice"]])])
