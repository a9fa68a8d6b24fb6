"""`model use`, `model fetch`, `model status` and `model list`."""

from typing import Annotated

import typer

from tui.cli.framework import Json, command, emit, group, owner, tell
from vault.model.errors import VaultError
from vault.model.text import count_of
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
        state = client.call("model.status")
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
        client.call("model.status")  # A locked vault should refuse before a long download.
        fetch_model(name)
        tell("Loading the model…")
        state = client.call("model.use", name=name)
    emit(state, _describe(state))


def fetch(name: Annotated[str | None, typer.Argument(help=_NAME_HELP)] = None) -> None:
    """Download a model without switching to it: by default, the one that the vault uses."""
    from tui.cli.model_download import fetch_model

    name = models.full_name(name) if name else _vault_state().get("name", models.DEFAULT_MODEL)
    assert name
    fetch_model(name)
    state = _vault_state(start=False)  # Asking also makes a running daemon notice the download.
    if state.get("name") == name and not state["available"] and models.can_run(name):
        tell(f"The running daemon looks in {state['cache']}. Run `memvault stop` to restart it.")
    emit({"name": name, "cache": str(models.cache_folder())}, f"{name} is on disk.")


def _vault_state(*, start: bool = True) -> Json:
    """Empty if there is no open vault: a model can be fetched without one."""
    try:
        with owner(start=start) as client:
            return dict(client.call("model.status"))
    except VaultError:
        return {}


def _describe(state: Json) -> str:
    lines = [f"Search uses {state['name']}."] if state["available"] else []
    if state["pending"]:
        lines.append(
            f"Not embedded yet, and found by keywords: {count_of(state['pending'], 'record')}."
        )
    return "\n".join([*lines, *filter(None, [state["notice"]])])
