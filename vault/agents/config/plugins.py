"""The plugins in vault/agents/plugins, as `connect` writes them into a client's folder."""

import json
from importlib.resources import files
from pathlib import Path

from vault.agents.config.clients import KnownClient
from vault.agents.config.entries import Launcher

_SOURCES = files("vault.agents") / "plugins"
_DEFAULT_COMMAND = '["memvault", "hook"]'


def plugin_paths(client: KnownClient) -> list[Path]:
    if client.plugin_folder is None:
        return []
    names = sorted(source.name for source in (_SOURCES / client.name).iterdir())
    return [client.plugin_folder() / name for name in names]


def plugin_text(client: KnownClient, path: Path, launcher: Launcher) -> str:
    """A script starts with the code that runs our hook: OpenCode loads each file as a plugin."""
    text = (_SOURCES / client.name / path.name).read_text("utf-8")
    if path.suffix != ".js":
        return text
    command = json.dumps(launcher.hook_words(client.name))
    return f"{(_SOURCES / 'hook.js').read_text('utf-8').replace(_DEFAULT_COMMAND, command)}\n{text}"
